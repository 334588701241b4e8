//! The narrow phase for two convex shapes: GJK, EPA, contact manifolds and time of impact.

use super::answers::{Impact, Separation};
use super::manifold::{Contact, Manifold};
use super::part::Part;
use crate::convex::clipping::{ClipPoint, ClipPoints, clip_to_face, contact_points};
use crate::convex::feature::FACE;
use crate::convex::gjk::WarmStart;
use crate::convex::minkowski::CorePair;
use crate::convex::support::RoundedCore;
use crate::convex::supporting_face::SupportingFace;
use crate::convex::time_of_impact::{SafeTime, ShapeCast};
use crate::convex::turning::TurningCast;
use crate::convex::{Placed, Sweep};
use crate::math::{Pose, Vec3};

/// The narrow phase for two convex shapes. It caches the GJK simplex, so each query is warm-started
/// from the last.
///
/// Keep one for each pair from frame to frame. A fresh one, or one that has seen other shapes, is
/// only slower: the answers agree but for rounding and ties. The margins of the two shapes add up.
///
/// ```
/// use ridgecast::{Convex, ConvexPair, Pose};
///
/// let cube = Convex::cuboid([1.0, 1.0, 1.0])?;
/// let (below, above) = (cube.at(Pose::IDENTITY), cube.at(Pose::at([0.5, 0.0, 1.75])?));
///
/// let manifold = ConvexPair::default().contacts(&below, &above).expect("they overlap");
/// assert_eq!((manifold.contacts().len(), manifold.deepest().depth), (4, 0.25));
/// assert_eq!(manifold.normal.to_array(), [0.0, 0.0, 1.0]);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct ConvexPair(WarmStart);

/// Two shapes, translated so that the first is at the origin.
struct Bodies<'a> {
    bodies: [RoundedCore<'a>; 2],
    origin: Vec3,
    radii: [f64; 2],
    /// The radii and the margins together.
    reach: f64,
}

impl<'a> Bodies<'a> {
    #[inline(always)]
    fn new(first: &Placed<'a>, second: &Placed<'a>) -> Self {
        let origin = first.pose.translation;
        let body = |placed: &Placed<'a>| {
            placed
                .shape
                .body(&Pose { translation: placed.pose.translation - origin, ..placed.pose })
        };
        let radii = [first.shape.radius(), second.shape.radius()];
        let reach = (radii[0] + radii[1]) + (first.margin + second.margin);
        Self { bodies: [body(first), body(second)], origin, radii, reach }
    }

    #[inline(always)]
    fn cores(&self, shift: Vec3) -> CorePair<'_> {
        CorePair { first: &self.bodies[0].core, second: &self.bodies[1].core, shift }
    }
}

impl ConvexPair {
    /// Whether they touch, overlap or are within the margin.
    pub fn overlaps(&mut self, first: &Placed<'_>, second: &Placed<'_>) -> bool {
        let pair = Bodies::new(first, second);
        pair.cores(Vec3::ZERO).are_within(pair.reach, &mut self.0)
    }

    /// Their distance and closest points, by GJK. Margins play no part.
    pub fn distance(&mut self, first: &Placed<'_>, second: &Placed<'_>) -> Separation {
        self.distance_within(first, second, f64::INFINITY).expect("no distance is above infinity")
    }

    #[inline]
    pub(crate) fn distance_within(
        &mut self,
        first: &Placed<'_>,
        second: &Placed<'_>,
        limit: f64,
    ) -> Option<Separation> {
        let pair = Bodies::new(first, second);
        let reach = limit + pair.radii[0] + pair.radii[1];
        let gap = pair.cores(Vec3::ZERO).distance(reach, &mut self.0)?;
        Some(Separation::new(&gap, pair.radii, pair.origin, [Part::WHOLE; 2]))
    }

    /// Their contact manifold, if they [overlap](Self::overlaps). The normal and the greatest depth
    /// give the minimum translation of the second shape that parts them. Those come from GJK and
    /// EPA, and the points from clipping the two supporting faces.
    pub fn contacts(&mut self, first: &Placed<'_>, second: &Placed<'_>) -> Option<Manifold> {
        let mut found = None;
        self.on_contacts(first, second, Part::WHOLE, |manifold| found = Some(manifold));
        found
    }

    /// Hands the manifold to `take`, which avoids copying so large a value through a return.
    #[inline(always)]
    pub(crate) fn on_contacts(
        &mut self,
        first: &Placed<'_>,
        second: &Placed<'_>,
        part: Part,
        take: impl FnOnce(Manifold),
    ) {
        let pair = Bodies::new(first, second);
        let Some(gap) = pair.cores(Vec3::ZERO).gap(pair.reach, &mut self.0) else { return };
        let mut points = ClipPoints::new();
        contact_points(pair.bodies.each_ref(), &gap, pair.reach, &mut points);
        let contact =
            |point: &ClipPoint| Contact::new(point, gap.normal, pair.radii, pair.origin, part);
        if let Some(manifold) = Manifold::new(gap.normal, &points, contact, || {
            first.shape.size().min(second.shape.size())
        }) {
            take(manifold);
        }
    }

    /// The contacts of the part of the second shape that lies over one face of the first. `known` is
    /// one of their contacts along another normal.
    pub(crate) fn contacts_on_face(
        first: &Placed<'_>,
        second: &Placed<'_>,
        normal: Vec3,
        known: &Contact,
    ) -> Option<Manifold> {
        let pair = Bodies::new(first, second);
        let (mut face, mut other, mut points) =
            (SupportingFace::default(), SupportingFace::default(), ClipPoints::new());
        face.set(&pair.bodies[0].core, normal);
        other.set(&pair.bodies[1].core, -normal);
        (face.normal.dot(normal) > 0.5).then_some(())?;
        clip_to_face(&face, &other, normal, normal, &mut points);
        points.retain(|point| point.distance <= pair.reach);
        // Clipping takes a polygon for a cylinder's cap, and can miss the part that is sunk.
        if points.is_empty() && pair.radii[1] == 0.0 && known.depth >= 0.0 {
            let on_second = known.points[1] - pair.origin;
            let distance = (on_second - face.corners[0].0).dot(normal);
            points.push(ClipPoint { on_second, distance, features: [FACE; 2] });
        }
        let contact =
            |point: &ClipPoint| Contact::new(point, normal, pair.radii, pair.origin, known.part);
        Manifold::new(normal, &points, contact, || first.shape.size().min(second.shape.size()))
    }

    /// The time of impact of two moving shapes, by conservative advancement: when they first touch,
    /// or come within their skin distance. The point is on the first shape as it stands then, and
    /// the normal points toward the second.
    ///
    /// See [`Geometry::sweep`](crate::Geometry::sweep) for sweeps that start in touch.
    pub fn impact(&mut self, first: &Sweep<'_>, second: &Sweep<'_>) -> Option<Impact> {
        self.impact_unless_passing(first, second, None)
    }

    /// The same, but with a `clearance` there is no impact if the shape only [passes](ShapeCast::passes).
    #[inline]
    pub(crate) fn impact_unless_passing(
        &mut self,
        first: &Sweep<'_>,
        second: &Sweep<'_>,
        clearance: Option<&dyn Fn() -> f64>,
    ) -> Option<Impact> {
        if first.is_turning() || second.is_turning() {
            return self.impact_of_turning(first, second, clearance.unwrap_or(&|| f64::INFINITY));
        }
        let pair = Bodies::new(&first.start, &second.start);
        let apart = second.start.pose.translation - pair.origin;
        let cast = ShapeCast {
            motion: second.motion - first.motion,
            radius: pair.radii[0] + pair.radii[1],
            skin: first.start.margin + second.start.margin,
            magnitude: apart.sum_of_magnitudes()
                + first.start.shape.extent()
                + second.start.shape.extent(),
            leeway: first.leeway
                + second.leeway
                + 8.0 * f64::EPSILON * first.motion.sum_of_magnitudes(),
        };
        let mut gap_at = |shift| pair.cores(shift).gap(f64::INFINITY, &mut self.0);
        let (fraction, gap) = cast.time_of_impact(SafeTime::START, 1.0, &mut gap_at)?;
        if clearance.is_some_and(|clearance| cast.passes(fraction, clearance, &mut gap_at)) {
            return None;
        }
        let point = gap.on_first + gap.normal * pair.radii[0] + first.motion * fraction;
        let normal = gap.normal + Vec3::ZERO;
        Some(Impact { fraction, point: pair.origin + point, normal, part: Part::WHOLE })
    }

    #[inline(never)]
    fn impact_of_turning(
        &mut self,
        first: &Sweep<'_>,
        second: &Sweep<'_>,
        clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        let origin = first.start.pose.translation;
        let apart = second.start.pose.translation - origin;
        let cast = TurningCast { first: Some(first), second, magnitude: apart.sum_of_magnitudes() };
        let (fraction, gap) =
            cast.time_of_impact(1.0, clearance, &mut |first, second, shift| {
                CorePair { first: first?, second, shift: apart + shift }
                    .gap(f64::INFINITY, &mut self.0)
            })?;
        let point =
            gap.on_first + gap.normal * first.start.shape.radius() + first.motion * fraction;
        Some(Impact {
            fraction,
            point: origin + point,
            normal: gap.normal + Vec3::ZERO,
            part: Part::WHOLE,
        })
    }
}
