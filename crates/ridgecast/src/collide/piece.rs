//! One triangle of a surface, with the solid below it if it is ground.

use super::descend::Underside;
use crate::convex::body::Core;
use crate::convex::gap::Gap;
use crate::convex::gjk::{Cores, WarmStart};
use crate::math::Vec3;
use crate::math::exact::area_vector;
use crate::query::triangle_tree::Face;

pub(super) struct Piece<'a> {
    pub face: &'a Face,
    /// The corners, counted from the shape's origin.
    pub top: [Vec3; 3],
    /// Of the front, at length 1.
    pub normal: Vec3,
    pub underside: Underside,
}

impl<'a> Piece<'a> {
    /// `None` for a triangle without area, which is no part of the surface.
    #[inline(always)]
    pub fn new(face: &'a Face, origin: Vec3, underside: Underside) -> Option<Self> {
        let [a, b, c] = face.corners;
        let top = [a - origin, b - origin, c - origin];
        Some(Self { face, top, normal: area_vector(face.corners).unit()?, underside })
    }

    #[inline]
    pub fn core(&self) -> Core<'static> {
        match self.underside.is_solid() {
            true => Core::Prism(self.underside.prism(self.top)),
            false => Core::Triangle(self.top),
        }
    }

    /// How far all of a core is from the triangle's plane, on the side that `normal` points to.
    #[inline(always)]
    pub fn slab(&self, core: &Core<'_>, normal: Vec3) -> f64 {
        -core.reach(-normal) - self.top[0].dot(normal)
    }

    /// The side of the plane that a core is more on, and its slab there. Ground has one side.
    #[inline(always)]
    pub fn plane_gap(&self, core: &Core<'_>) -> (Vec3, f64) {
        let front = self.slab(core, self.normal);
        if front > 0.0 || self.underside.is_solid() {
            return (self.normal, front);
        }
        let back = self.slab(core, -self.normal);
        if back > front { (-self.normal, back) } else { (self.normal, front) }
    }

    /// Asks `query` about this piece and a core, unless a closed form has the gap.
    #[inline(always)]
    pub fn measure(
        &self,
        second: &Core<'_>,
        shift: Vec3,
        limit: f64,
        query: impl FnOnce(Cores<'_>, f64, &mut WarmStart) -> Option<Gap>,
    ) -> Option<Gap> {
        /// A normal that points down by less than this is level, but for rounding.
        const LEVEL: f64 = 1e-13;
        // A slab above the triangle that does not lean over is also clear of the solid below it.
        match (Cores { first: &Core::Triangle(self.top), second, shift }).closed_form() {
            Some(gap) if gap.normal.z > -LEVEL || !self.underside.is_solid() => {
                gap.is_within(limit).then_some(gap)
            }
            _ => query(
                Cores { first: &self.core(), second, shift },
                limit,
                &mut WarmStart::default(),
            ),
        }
    }

    #[inline]
    pub fn gap(&self, core: &Core<'_>, shift: Vec3, limit: f64) -> Option<Gap> {
        self.measure(core, shift, limit, |cores, limit, start| cores.gap(limit, start))
    }

    #[inline]
    pub fn distance(&self, core: &Core<'_>, shift: Vec3, limit: f64) -> Option<Gap> {
        self.measure(core, shift, limit, |cores, limit, start| cores.distance(limit, start))
    }
}
