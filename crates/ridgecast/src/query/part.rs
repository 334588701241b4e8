//! What a query touched.

use std::fmt;

/// Which piece of a geometry was hit.
///
/// It prints as `X:Y:K` for ground: the cell and the triangle within it. On a mesh it prints as
/// the triangle's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part(Piece);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Piece {
    Ground { cell: [i64; 2], north_west: bool },
    Mesh { triangle: u32 },
}

impl Part {
    #[inline]
    pub(crate) fn ground(cell: [i64; 2], north_west: bool) -> Self {
        Self(Piece::Ground { cell, north_west })
    }

    #[inline]
    pub(crate) fn of_mesh(triangle: u32) -> Self {
        Self(Piece::Mesh { triangle })
    }

    /// On ground, the lattice index of the cell's south-west sample.
    #[inline]
    pub fn cell(&self) -> Option<[i64; 2]> {
        match self.0 {
            Piece::Ground { cell, .. } => Some(cell),
            Piece::Mesh { .. } => None,
        }
    }

    /// On a mesh, the triangle's index as it was given. On ground, 0 for the cell's south-east
    /// triangle and 1 for its north-west one.
    #[inline]
    pub fn triangle(&self) -> Option<usize> {
        match self.0 {
            Piece::Ground { north_west, .. } => Some(north_west.into()),
            Piece::Mesh { triangle } => Some(triangle as usize),
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Piece::Ground { cell: [x, y], north_west } => {
                write!(formatter, "{x}:{y}:{}", u8::from(north_west))
            }
            Piece::Mesh { triangle } => write!(formatter, "{triangle}"),
        }
    }
}
