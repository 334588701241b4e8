//! A convex shape as a geometry.

use super::batch::Answers;
use super::crossing::{Crossing, sort_and_merge};
use super::moller_trumbore::LocalTriangle;
use super::sealed::{Member, MemberKind, RayQueries, ShapeQueries};
use super::triangle::{Location, TriangleHit};
use super::{ConvexPair, Geometry, Hit, Impact, Manifold, Part, QueryOptions, Separation};
use crate::bvh::Visits;
use crate::convex::ray_cast::Chord;
use crate::convex::{Convex, Placed, Sweep};
use crate::math::{Pose, Ray, Vec3};
use crate::volume::Aabb;

impl Convex {
    fn impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        clearance: Option<&dyn Fn() -> f64>,
    ) -> Option<Impact> {
        options.accepts(Part::WHOLE).then_some(())?;
        let still = Sweep::new(self.at(Pose::IDENTITY), Vec3::ZERO);
        let impact = ConvexPair::default().impact_unless_passing(&still, sweep, clearance);
        impact.filter(|impact| impact.fraction <= until)
    }

    /// The hit where a chord enters (0) or leaves (1), if that is on the ray.
    #[inline(always)]
    fn hit_at_end(&self, ray: &Ray, Chord(ends): &Chord, end: usize) -> Option<(Hit, TriangleHit)> {
        let place = match ends[0].0 == ends[1].0 {
            true => Location::Boundary { holds_when_nudged: true, corners: 0 },
            false => Location::Inside,
        };
        let (t, normal) = ends[end];
        let at = TriangleHit::new(ray, t + 0.0, [1.0, -1.0][end], place);
        at.is_on(ray).then(|| {
            let (point, size) =
                (ray.origin + ray.step * t, ray.origin.sum_of_magnitudes() + self.extent());
            (
                Hit::new(
                    at.distance,
                    point,
                    normal + Vec3::ZERO,
                    Part::WHOLE,
                    [0.0; 2],
                    Vec3::ZERO,
                    size,
                ),
                at,
            )
        })
    }

    /// Visits the crossings in any order. One on an edge comes once for each triangle there.
    fn for_each_crossing(&self, ray: &Ray, take: &mut dyn FnMut(Crossing)) {
        if let Some(chord) = self.chord(ray) {
            for (hit, at) in [0, 1].into_iter().filter_map(|end| self.hit_at_end(ray, &chord, end))
            {
                take(Crossing::new(hit, at, false));
            }
        }
        self.for_each_triangle_on_ray(ray, &mut |corners, is_flat| {
            LocalTriangle::at_zero(corners).intersect(ray, ray.max_distance, |found| {
                take(Crossing::new(found.hit(Part::WHOLE), found.at, is_flat));
                Some(())
            });
        });
    }
}

/// Rays see the surface, so one that starts inside hits on its way out.
impl Geometry for Convex {
    fn bounds(&self) -> Option<Aabb> {
        Some(self.core_bounds().grown(self.radius()))
    }

    fn cast_ray(&self, ray: &Ray) -> Option<Hit> {
        match self.chord(ray) {
            None if !self.has_triangles() => return None,
            // Unless the ends tie, the nearer one on the ray is the answer.
            Some(chord @ Chord([(enter, _), (leave, _)]))
                if enter * ray.step_length < leave * ray.step_length =>
            {
                return Some(self.hit_at_end(ray, &chord, usize::from(enter < 0.0))?.0);
            }
            _ => {}
        }
        let mut nearest: Option<Hit> = None;
        self.for_each_crossing(ray, &mut |Crossing { hit, .. }| {
            nearest = nearest.filter(|best| best.order(&hit).is_le()).or(Some(hit));
        });
        nearest
    }

    fn cast_ray_any(&self, ray: &Ray) -> bool {
        self.cast_ray(ray).is_some()
    }

    fn visits(&self, ray: &Ray) -> Visits {
        self.for_each_triangle_on_ray(ray, &mut |_, _| {})
    }
}

impl RayQueries for Convex {
    fn as_any(&self) -> &dyn std::any::Any {
        self
    }

    fn answer_batch(&self, rays: &[Ray], _options: &QueryOptions<'_>, answers: Answers<'_>) {
        answers.cast_singly(self, rays);
    }

    fn gather_crossings(&self, ray: &Ray, _options: &QueryOptions<'_>, list: &mut Vec<Crossing>) {
        let first = list.len();
        self.for_each_crossing(ray, &mut |crossing| list.push(crossing));
        // Ties go by the normal, so they must be settled in the shape's own frame.
        sort_and_merge(list, first);
    }
}

impl ShapeQueries for Convex {
    fn holds(&self, point: Vec3, options: &QueryOptions<'_>) -> bool {
        self.touches(&Self::point_at(point), options)
    }

    fn touches(&self, shape: &Placed<'_>, options: &QueryOptions<'_>) -> bool {
        options.accepts(Part::WHOLE)
            && ConvexPair::default().overlaps(&self.at(Pose::IDENTITY), shape)
    }

    fn separation(
        &self,
        shape: &Placed<'_>,
        limit: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Separation> {
        options.accepts(Part::WHOLE).then_some(())?;
        let own = self.at(Pose::IDENTITY);
        if shape.sees_surfaces_only
            && let Some(manifold) = ConvexPair::default().contacts(&own, shape)
        {
            let (distance, point) = (manifold.deepest().depth.max(0.0), shape.pose.translation);
            let points = [point + manifold.normal * distance, point];
            return Some(Separation { distance, points, parts: [Part::WHOLE; 2] });
        }
        ConvexPair::default().distance_within(&own, shape, limit)
    }

    fn gather_contacts(
        &self,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        if options.accepts(Part::WHOLE) {
            list.extend(ConvexPair::default().contacts(&self.at(Pose::IDENTITY), shape));
        }
    }

    fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
    ) -> Option<Impact> {
        self.impact(sweep, until, options, None)
    }

    fn first_impact_as_piece(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        self.impact(sweep, until, options, Some(clearance))
    }

    fn solid_bounds(&self) -> Option<Aabb> {
        self.bounds()
    }

    fn only_member(&self) -> Option<Member<'_>> {
        Some(Member::whole(self, MemberKind::Convex(self)))
    }
}
