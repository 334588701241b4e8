//! One triangle of a surface in the frame of a query, as a convex shape. On ground, that is the
//! prism below it.

use super::underside::Underside;
use crate::convex::gap::Gap;
use crate::convex::gjk::WarmStart;
use crate::convex::minkowski::CorePair;
use crate::convex::support::Core;
use crate::math::Vec3;
use crate::math::exact::area_vector;
use crate::query::triangle_tree::TreeTriangle;

pub(crate) struct LocalTriangle<'a> {
    pub source: &'a TreeTriangle,
    /// The corners, relative to the shape's origin.
    pub top: [Vec3; 3],
    /// The unit normal of the front.
    pub normal: Vec3,
    pub underside: Underside,
}

impl<'a> LocalTriangle<'a> {
    /// `None` for a triangle without area, which is no part of the surface.
    #[inline(always)]
    pub fn new(source: &'a TreeTriangle, origin: Vec3, underside: Underside) -> Option<Self> {
        let [a, b, c] = source.corners;
        let top = [a - origin, b - origin, c - origin];
        Some(Self { source, top, normal: area_vector(source.corners).unit()?, underside })
    }

    #[inline]
    pub fn core(&self) -> Core<'static> {
        match self.underside.is_solid() {
            true => Core::Prism(self.underside.prism(self.top)),
            false => Core::Triangle(self.top),
        }
    }

    /// The least height of any point of a core over the triangle's plane, along `normal`. It is
    /// negative if the core reaches behind the plane.
    #[inline(always)]
    pub fn slab(&self, core: &Core<'_>, normal: Vec3) -> f64 {
        -core.reach(-normal) - self.top[0].dot(normal)
    }

    /// The normal of the side on which a core mostly lies, and its [slab](Self::slab) on that side.
    /// On ground that is always the front.
    #[inline(always)]
    pub fn plane_gap(&self, core: &Core<'_>) -> (Vec3, f64) {
        let front = self.slab(core, self.normal);
        if front > 0.0 || self.underside.is_solid() {
            return (self.normal, front);
        }
        let back = self.slab(core, -self.normal);
        if back > front { (-self.normal, back) } else { (self.normal, front) }
    }

    /// The gap to a core: in closed form if there is one, and otherwise from `query`.
    #[inline(always)]
    fn measure(
        &self,
        second: &Core<'_>,
        shift: Vec3,
        limit: f64,
        query: impl FnOnce(CorePair<'_>, f64, &mut WarmStart) -> Option<Gap>,
    ) -> Option<Gap> {
        /// A normal that points down by less than this is level, but for rounding.
        const LEVEL: f64 = 1e-13;
        // A plane that separates the core from the top also separates it from the prism, unless its
        // normal points down.
        match (CorePair { first: &Core::Triangle(self.top), second, shift }).closed_form() {
            Some(gap) if gap.normal.z > -LEVEL || !self.underside.is_solid() => {
                gap.is_within(limit).then_some(gap)
            }
            _ => query(
                CorePair { first: &self.core(), second, shift },
                limit,
                &mut WarmStart::default(),
            ),
        }
    }

    /// The gap if it lies straight between the face and the core's lowest point, as it does for most
    /// shapes that rest on a surface. That spares them GJK and EPA.
    #[inline]
    fn gap_to_face(&self, core: &Core<'_>, shift: Vec3) -> Option<Gap> {
        let ([a, b, c], normal) = (self.top, self.normal);
        let lowest = core.support(-normal).0 + shift;
        let (height, edges) = ((lowest - a).dot(normal), [[a, b], [b, c], [c, a]]);
        let is_over =
            |[start, end]: [Vec3; 2]| (end - start).cross(lowest - start).dot(normal) > 0.0;
        // If no other side of the prism is as near to that point as the top, no other way out is shorter.
        let is_far_within = |[start, end]: [Vec3; 2]| {
            let edge = end - start;
            edge.cross(lowest - start).z > -height * (edge.x.abs() + edge.y.abs())
        };
        let is_on_face = match height > 0.0 {
            true => edges.into_iter().all(is_over),
            false => {
                self.underside.thickness * normal.z > -2.0 * height
                    && lowest.z + height > self.underside.floor
                    && edges.into_iter().all(is_far_within)
            }
        };
        is_on_face.then(|| Gap::exact(height, normal, lowest - normal * height))
    }

    #[inline]
    pub fn gap(&self, core: &Core<'_>, shift: Vec3, limit: f64) -> Option<Gap> {
        self.measure(core, shift, limit, |cores, limit, start| {
            match self.gap_to_face(core, shift) {
                Some(gap) => gap.is_within(limit).then_some(gap),
                None => cores.gap(limit, start),
            }
        })
    }

    #[inline]
    pub fn distance(&self, core: &Core<'_>, shift: Vec3, limit: f64) -> Option<Gap> {
        self.measure(core, shift, limit, |cores, limit, start| cores.distance(limit, start))
    }
}
