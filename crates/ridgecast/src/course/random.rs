//! Counter-based random numbers, so that each tile depends only on the seed and its place.

use crate::math::splitmix;

#[derive(Clone, Copy)]
pub(super) struct Random(pub u64);

impl Random {
    /// An independent generator for each `index`.
    pub fn branch(self, index: usize) -> Self {
        Self(splitmix(splitmix(self.0) ^ index as u64))
    }

    /// Uniform in [0, 1).
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    /// Fisher and Yates's shuffle.
    pub fn shuffle<T>(self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.branch(last).below(last + 1)));
    }
}
