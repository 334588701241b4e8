//! The solid below ground. Each triangle is extruded downward into a prism.

use crate::math::{Vec3, greater, lesser};
use crate::volume::Aabb;

/// How deep the prisms go. Ground without a thickness is cut off at `floor`, which lies below
/// anything that the query can reach.
#[derive(Clone, Copy)]
pub(crate) struct Underside {
    /// Zero for a sheet.
    pub thickness: f64,
    pub floor: f64,
}

impl Underside {
    pub const NONE: Self = Self { thickness: 0.0, floor: 0.0 };

    /// For a query within `bounds`. The floor is so deep that no shortest way out leads through it.
    #[inline(always)]
    pub fn new(thickness: f64, bounds: &Aabb) -> Self {
        Self { thickness, floor: bounds.min().z - 2.0 * bounds.size().sum_of_magnitudes() }
    }

    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.thickness > 0.0
    }

    #[inline(always)]
    pub fn below(&self, height: f64) -> f64 {
        lesser(height, greater(height - self.thickness, self.floor))
    }

    #[inline(always)]
    pub fn deepened(&self, bounds: &Aabb) -> Aabb {
        Aabb::from_ordered(Vec3 { z: self.below(bounds.min().z), ..bounds.min() }, bounds.max())
    }

    /// The corners of the top, and then those of the bottom, which is parallel to it or level.
    #[inline]
    pub fn prism(&self, top @ [a, b, c]: [Vec3; 3]) -> [Vec3; 6] {
        let level = lesser(lesser(lesser(a.z, b.z), c.z), self.floor);
        let is_endless = greater(greater(a.z, b.z), c.z) - self.thickness < level;
        let [d, e, f] =
            top.map(|at| Vec3 { z: if is_endless { level } else { at.z - self.thickness }, ..at });
        [a, b, c, d, e, f]
    }
}
