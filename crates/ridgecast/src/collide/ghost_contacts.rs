//! The tests that reject a triangle's contact because of the geometry around it: ghost collisions at
//! seams and hidden faces, and depths that one face's plane overstates.

use super::active_edges::{ContactFeature, FLAT, SupportFeature};
use super::contacts::{ContactGenerator, ON_FACE};
use super::local_triangle::LocalTriangle;
use super::manifold_collector::SAME_NORMAL;
use super::midphase::Midphase;
use crate::convex::gap::Gap;
use crate::math::{Ray, Vec3};
use crate::query::Manifold;
use crate::volume::Aabb;

/// The triangles that one query may test to confirm depths. A wide shape on rough ground would otherwise
/// test all of them for each of them. Past this, a doubtful depth counts as too deep.
const MOST_CONFIRMING_TESTS: usize = 20_000;

impl ContactGenerator<'_> {
    /// Whether a move of half the manifold's depth in another direction would free the shape here.
    /// On a flat floor it never does. But a shape that only clips a ridge or a rim can reach far
    /// behind the plane of a face, which then overstates the depth.
    pub fn is_too_deep(&self, gap: &Gap, manifold: &Manifold) -> bool {
        let Midphase { body, padding, underside, .. } = self.midphase;
        let half = (manifold.deepest().depth - body.radius) / 2.0;
        let is_confirmed = |kept: &Manifold| {
            kept.normal.dot(manifold.normal) > SAME_NORMAL
                && kept.deepest().depth - body.radius >= half
        };
        if half <= padding - gap.distance
            || self.collector.kept().iter().any(is_confirmed)
            || underside.is_solid() && self.is_buried()
        {
            return false;
        }
        if self.confirming_tests.get() > MOST_CONFIRMING_TESTS {
            return true;
        }
        let counted = |counts: bool| {
            self.confirming_tests.update(|tests| tests + 1);
            counts
        };
        let retreat = (body.core.centre() - gap.on_second()).unit();
        let near = Aabb::of_points([gap.on_first]).grown(2.0 * half);
        let leads_into_neighbour = |shift: Vec3| {
            let (others, core) = (self.around.without_piece(), self.shape.shape.core());
            others.is_within(2.0 * half, self.midphase.origin + gap.on_first)
                && others.touches(&core.at(self.shape.pose).moved(shift))
        };
        // A thin shape that slants through a sheet crosses it somewhere else once it has moved, so
        // all of the shape is checked.
        let is_level = |triangle: &LocalTriangle<'_>| {
            counted(triangle.normal.dot(manifold.normal).abs() > SAME_NORMAL)
        };
        [Some(gap.normal), retreat].into_iter().flatten().map(|way| way * half).any(|shift| {
            self.midphase.is_clear(shift, &near, &|_| counted(true))
                && !leads_into_neighbour(shift)
                && (underside.is_solid()
                    || self.midphase.is_clear(shift, &body.core.bounds().moved(shift), &is_level))
        })
    }

    /// Whether an edge is covered by something that does not share its corners, as at a T-junction.
    /// The middle of the contact decides, since one end of a pillar's edge is always on the floor.
    pub fn is_on_seam(&self, triangle: &LocalTriangle<'_>, gap: &Gap, side: Vec3) -> bool {
        self.around.covers(self.midphase.origin + gap.on_first, gap.normal)
            && self.across_gap(triangle, gap, ContactFeature::ActiveEdge, side).is_some_and(
                |manifold| {
                    let middle =
                        SupportFeature::new(triangle, gap.normal).nearest_to(manifold.middle());
                    self.around.covers(middle, gap.normal)
                },
            )
    }

    /// Whether the shape reaches the back of a sheet only through some other part of it.
    pub fn is_hidden(&self, triangle: &LocalTriangle<'_>, manifold: &Manifold) -> bool {
        /// Stops the sight line just short of the triangle itself.
        const NEARLY: f64 = 1.0 - 1e-6;
        let Midphase { tree, origin, body, .. } = self.midphase;
        let eye = *origin + body.core.centre();
        manifold.normal.dot(triangle.normal) < -ON_FACE && {
            let target = eye + (manifold.middle() - eye) * NEARLY;
            // `Ray::between` would allocate an error for equal points.
            target != eye && Ray::between(eye, target).is_ok_and(|ray| tree.blocks(&ray))
        }
    }

    /// Whether the shape reaches the triangle only through a face that the triangle does not stick out
    /// of. That is so for the sides of flush blocks, which meet under a floor or within a wall.
    #[inline]
    pub fn is_under_floor(&self, triangle: &LocalTriangle<'_>, manifold: &Manifold) -> bool {
        let (Midphase { tree, origin, body, underside, .. }, normal) =
            (self.midphase, manifold.normal);
        let is_known = |kept: &Manifold| kept.normal.dot(normal) > SAME_NORMAL;
        if underside.is_solid() && normal.dot(triangle.normal) > FLAT
            || self.collector.kept().iter().any(is_known)
        {
            return false;
        }
        // The sight line ends just in front of the contact and just beyond it, so that it crosses the
        // floor even if the contact is level with that.
        let (eye, point, probe) =
            (*origin + body.core.centre(), manifold.middle(), self.around.probe);
        let Some(beyond) = ((point - eye) - normal * (point - eye).dot(normal)).unit() else {
            return false;
        };
        let target = point + (normal + beyond) * probe;
        // A ray clears the surface itself much sooner than a shape cast would.
        let is_blocked =
            !underside.is_solid() && Ray::between(eye, target).is_ok_and(|ray| tree.blocks(&ray));
        let around = if is_blocked { self.around } else { self.around.without_piece() };
        around.obstacle(eye, target).is_some_and(|floor| {
            floor.fraction > 0.0
                && floor.normal.dot(normal).abs() < FLAT
                && triangle
                    .source
                    .corners
                    .iter()
                    .all(|&at| (at - floor.point).dot(floor.normal) <= probe / 2.0)
        })
    }
}
