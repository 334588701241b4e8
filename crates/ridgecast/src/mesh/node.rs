//! The layout of the wide tree: nodes of eight boxes, and leaves of up to eight triangles.

use crate::limits::MAX_PRIMITIVES;
use crate::math::Vec3;
use crate::query::triangle::Triangle;

pub(super) const WIDTH: usize = 8;

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Node {
    /// By axis, then low or high side, then child. An unused lane has them the wrong way round.
    pub sides: [[[f32; WIDTH]; 2]; 3],
    pub children: [Link; WIDTH],
}

const _: () = assert!(size_of::<Node>() == 224);

impl Node {
    pub const EMPTY: Self = Self {
        sides: [[[f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]]; 3],
        children: [Link::NONE; WIDTH],
    };

    #[inline(always)]
    pub fn set_box(&mut self, lane: usize, low: [f32; 4], high: [f32; 4]) {
        for (axis, sides) in self.sides.iter_mut().enumerate() {
            (sides[0][lane], sides[1][lane]) = (low[axis], high[axis]);
        }
    }
}

/// A node's index; or a mark, the triangles before a leaf, and those in it less one.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Link(pub u32);

const LEAF_MARK: u32 = 1 << 31;
const _: () = assert!(MAX_PRIMITIVES * WIDTH <= LEAF_MARK as usize);

impl Link {
    pub const ROOT: Self = Self(0);
    /// The root is nobody's child.
    pub const NONE: Self = Self::ROOT;

    pub fn leaf(first: usize, count: usize) -> Self {
        Self(LEAF_MARK | (first * WIDTH + count - 1) as u32)
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 >= LEAF_MARK
    }

    #[inline(always)]
    pub fn first(self) -> usize {
        (self.0 ^ LEAF_MARK) as usize / WIDTH
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0 as usize % WIDTH + 1
    }
}

/// A leaf of n triangles is ten rows of n words: by axis and then by corner their coordinates, and
/// last their indices. Rows are not padded, so a vector's spare lanes read into what follows.
pub(super) const ROWS: usize = 10;
pub(super) const INDEX_ROW: usize = ROWS - 1;

/// So many words may be read from a leaf's start. It is a little more than a full leaf, which lets
/// the compiler see that no load passes it.
pub(super) const LEAF_REACH: usize = 12 * WIDTH;

#[derive(Clone, Copy)]
pub(super) struct Leaf<'a> {
    pub words: &'a [f32; LEAF_REACH],
    pub count: usize,
}

impl<'a> Leaf<'a> {
    #[inline(always)]
    pub fn at(leaves: &'a [f32], link: Link) -> Self {
        let start = link.first() * ROWS;
        let words =
            leaves[start..start + LEAF_REACH].as_array().expect("the range has that length");
        Self { words, count: link.count() }
    }

    #[inline(always)]
    pub fn row(&self, axis: usize, corner: usize) -> &'a [f32] {
        let start = (axis % 4 * 3 + corner) * self.count;
        &self.words[start..start + WIDTH]
    }

    #[inline(always)]
    pub fn index(&self, lane: usize) -> u32 {
        self.words[INDEX_ROW * self.count + lane % WIDTH].to_bits()
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize, origin: Vec3) -> Triangle {
        let at = |axis: usize, corner: usize| self.row(axis, corner)[lane % WIDTH];
        let corner = |corner: usize| origin + [at(0, corner), at(1, corner), at(2, corner)].into();
        Triangle([corner(0), corner(1), corner(2)])
    }
}
