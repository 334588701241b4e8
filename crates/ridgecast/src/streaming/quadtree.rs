//! A restricted quadtree over the endless lattice: leaves that touch, even at a corner, differ by at most one level.

use crate::chunk::Chunk;
use crate::error::Error;
use crate::math::Region;
use rustc_hash::FxHashMap;

/// A node, by its level and its index among the chunks of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Square {
    pub level: u32,
    pub index: [i64; 2],
}

impl Square {
    pub fn of(chunk: &Chunk) -> Self {
        let points = chunk.points();
        Self {
            level: chunk.level(),
            index: points.origin().map(|at| at / (points.size()[0] as i64 - 1)),
        }
    }

    pub fn parent(self) -> Self {
        Self { level: self.level + 1, index: self.index.map(|at| at >> 1) }
    }

    pub fn children(self) -> [Self; 4] {
        let [x, y] = self.index;
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[east, north]| Self {
            level: self.level - 1,
            index: [2 * x + east, 2 * y + north],
        })
    }

    pub fn moved(self, [east, north]: [i64; 2]) -> Self {
        Self { index: [self.index[0] + east, self.index[1] + north], ..self }
    }

    /// `shift` is the power of two of a chunk's cells.
    pub fn samples(self, shift: u32) -> Region {
        Region::square(self.index, self.level + shift)
    }
}

/// A node that is split.
#[derive(Clone, Copy)]
pub(super) struct Split {
    /// For how many more updates its children morph, if they go toward their own shape. At the most, they have its shape.
    pub morph: u32,
    /// Whether they go toward its shape, to be merged.
    pub is_merging: bool,
}

#[derive(Clone)]
pub(super) struct Quadtree {
    /// The level of the roots, which tile the plane.
    pub top: u32,
    pub splits: FxHashMap<Square, Split>,
}

impl Quadtree {
    /// The nodes that must be split for this one to be: its parent, and those of its neighbours.
    pub fn supports(&self, square: Square) -> impl Iterator<Item = Square> + use<> {
        let corners =
            [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|corner| square.moved(corner).parent());
        corners.into_iter().take(if square.level < self.top { 4 } else { 0 })
    }

    /// The leaf that covers a neighbour of a leaf, or `None` if that is split.
    pub fn leaf_over(&self, neighbour: Square) -> Option<Square> {
        match neighbour.level == self.top || self.splits.contains_key(&neighbour.parent()) {
            true => (!self.splits.contains_key(&neighbour)).then_some(neighbour),
            false => Some(neighbour.parent()),
        }
    }

    /// A leaf's chunk, stitched to its neighbours.
    pub fn chunk(&self, leaf: Square, cells: usize) -> Result<Chunk, Error> {
        Chunk::new(leaf.index, cells, leaf.level)?.stitched(|cell| {
            let neighbour =
                Square { index: cell.map(|at| at >> (leaf.level + cells.ilog2())), ..leaf };
            leaf.level
                + u32::from(leaf.level < self.top && !self.splits.contains_key(&neighbour.parent()))
        })
    }

    /// Visits a node and, while `visit` says so, the nodes below it. It is told whether a node is a leaf.
    pub fn descend(&self, square: Square, visit: &mut impl FnMut(Square, bool) -> bool) {
        let is_leaf = !self.splits.contains_key(&square);
        if visit(square, is_leaf) && !is_leaf {
            square.children().into_iter().for_each(|child| self.descend(child, visit));
        }
    }
}
