//! The triangles of one leaf that a probe could not rule out.

use crate::height_field::grid::FacetId;
use crate::height_field::index::Index;

#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    pub leaf: Index,
    /// As returned by `Line::cull`.
    pub bits: u32,
}

impl Candidates {
    #[inline(always)]
    pub fn only(mut self) -> Option<FacetId> {
        self.next().filter(|_| self.bits == 0)
    }
}

impl Iterator for Candidates {
    type Item = FacetId;

    #[inline(always)]
    fn next(&mut self) -> Option<FacetId> {
        if self.bits == 0 {
            return None;
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(FacetId { cell: self.leaf.child(Index::of_lane(bit)), north_west: bit >= 16 })
    }
}
