//! What a query touched.

use std::fmt;

/// Which piece of a geometry was hit.
///
/// It prints as `X:Y:K` for ground: the cell and the triangle within it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part(Piece);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Piece {
    Ground { cell: [i64; 2], north_west: bool },
}

impl Part {
    #[inline]
    pub(crate) fn ground(cell: [i64; 2], north_west: bool) -> Self {
        Self(Piece::Ground { cell, north_west })
    }

    /// On ground, the lattice index of the cell's south-west sample.
    #[inline]
    pub fn cell(&self) -> Option<[i64; 2]> {
        match self.0 {
            Piece::Ground { cell, .. } => Some(cell),
        }
    }

    /// On ground, 0 for the cell's south-east triangle and 1 for its north-west one.
    #[inline]
    pub fn triangle(&self) -> Option<usize> {
        match self.0 {
            Piece::Ground { north_west, .. } => Some(north_west.into()),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Piece::Ground { cell: [x, y], north_west } => {
                write!(formatter, "{x}:{y}:{}", u8::from(north_west))
            }
        }
    }
}
