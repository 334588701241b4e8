//! A primitive reference: a box and an index in 32 bytes, which is all that builders know of a primitive.

use crate::math::lesser;
use std::array::from_fn;

/// Holds `[min, index, -max, 0]`, so that a union is one vector minimum. A union's index means
/// nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(32))]
pub(crate) struct PrimitiveRef(pub [f32; 8]);

/// Makes every index a normal float, since subnormal lanes slow vector arithmetic down.
const INDEX_MARK: u32 = 1 << 30;

impl PrimitiveRef {
    pub const EMPTY: Self = Self([f32::INFINITY; 8]);

    #[inline(always)]
    pub fn new(min: [f32; 3], max: [f32; 3], index: usize) -> Self {
        let index = f32::from_bits(index as u32 | INDEX_MARK);
        Self([min[0], min[1], min[2], index, -max[0], -max[1], -max[2], 0.0])
    }

    #[inline(always)]
    pub fn index(&self) -> u32 {
        self.0[3].to_bits() ^ INDEX_MARK
    }

    /// Twice the centre's coordinate.
    #[inline(always)]
    pub fn position(&self, axis: usize) -> f32 {
        self.0[axis] - self.0[axis + 4]
    }

    /// The same for all axes, and a spare lane.
    #[inline(always)]
    pub fn positions(&self) -> [f32; 4] {
        [self.position(0), self.position(1), self.position(2), 0.0]
    }

    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        Self(from_fn(|lane| lesser(self.0[lane], other.0[lane])))
    }

    pub fn around(references: &[Self]) -> Self {
        references.iter().fold(Self::EMPTY, |bounds, reference| bounds.union(reference))
    }

    /// Half the surface area.
    #[inline(always)]
    pub fn area(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.0[axis] + self.0[axis + 4]);
        x * (y + z) + y * z
    }
}
