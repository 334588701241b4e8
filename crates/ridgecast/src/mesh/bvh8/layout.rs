//! The BVH8 in memory: one array of 32-bit words, in which each node is followed by its own leaves.
//! Nodes and leaves start on a cache line.

use crate::math::Vec3;
use crate::memory::prefetch;
use crate::query::moller_trumbore::LocalTriangle;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x8, f32x16, prelude::*};

pub(crate) const WIDTH: usize = 8;
pub(crate) const LINE_WORDS: usize = 16;

/// A node is rows of eight words, one per child: the links, and then the low and the high side along
/// x, y and z. That way the links come with the first sides that a ray reads. An unused lane has
/// its sides the wrong way round. The last row has the number of the frame along whose axes the sides
/// lie, which is 0 for the mesh's own.
pub(crate) const NODE_WORDS: usize = 8 * WIDTH;
pub(crate) const LINK_ROW: usize = 0;
pub(crate) const SIDE_ROWS: usize = WIDTH;
pub(crate) const FRAME_WORD: usize = 7 * WIDTH;

/// A leaf of n triangles is rows of n words: by axis and then by corner their coordinates, and
/// then their indices. Rows are not padded, so a vector's spare lanes read into what follows.
pub(crate) const INDEX_ROW: usize = 9;

/// At least this many words follow the start of every node and leaf. Offsets from such a start are `u8`, so
/// the compiler can prove every load in bounds, and checks none.
pub(crate) const REACH: usize = 256 + 3 * LINE_WORDS;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([f32; LINE_WORDS]);

/// The word at which a child starts. That is a multiple of sixteen, so the low bits hold the number of
/// triangles, which is zero for an inner node.
///
/// To a ray, a whole oriented subtree is a kind of leaf. So the link to its root has all the low bits set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Link(pub u32);

impl Link {
    pub const ROOT: Self = Self(0);
    /// Marks an unused lane. It can equal the root's link, since the root is no node's child.
    pub const NONE: Self = Self::ROOT;
    pub const ORIENTED: u32 = LINE_WORDS as u32 - 1;

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.count() != 0
    }

    #[inline(always)]
    pub fn is_oriented(self) -> bool {
        self.count() > WIDTH
    }

    /// A link to an oriented subtree as one to the node at its root. Others stay as they are.
    #[inline(always)]
    pub fn unmarked(self) -> Self {
        if self.is_oriented() { Self(self.0 - Self::ORIENTED) } else { self }
    }

    #[inline(always)]
    pub fn start(self) -> usize {
        self.0 as usize - self.count()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.0 as usize % LINE_WORDS
    }
}

#[inline(always)]
pub(crate) fn leaf_words(count: usize) -> usize {
    ((INDEX_ROW + 1) * count).next_multiple_of(LINE_WORDS)
}

#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(pub &'a [f32]);

impl<'a> Words<'a> {
    #[inline(always)]
    pub fn node(self, link: Link) -> Bvh8Node<'a> {
        debug_assert!(!link.is_leaf());
        Bvh8Node(self.from(link.0 as usize))
    }

    #[inline(always)]
    pub fn leaf(self, link: Link) -> Bvh8Leaf<'a> {
        debug_assert!((1..=WIDTH).contains(&link.count()));
        Bvh8Leaf { words: self.from(link.start()), count: link.count() }
    }

    #[inline(always)]
    fn from(self, start: usize) -> &'a [f32; REACH] {
        self.0[start..start + REACH].as_array().expect("the slice is REACH long")
    }

    /// Prefetches all of a node, or nearly all of a leaf.
    #[inline(always)]
    pub fn fetch(self, link: Link) {
        for line in 0..NODE_WORDS / LINE_WORDS {
            prefetch(self.0.as_ptr().wrapping_add(link.0 as usize + line * LINE_WORDS));
        }
    }

    /// Prefetches all of a node or of a leaf.
    #[inline(always)]
    pub fn fetch_whole(self, link: Link) {
        self.fetch(link);
        prefetch(self.0.as_ptr().wrapping_add(link.0 as usize + NODE_WORDS));
    }

    /// Prefetches what follows: the end of a leaf and its sibling, or a node's first leaf. This ray or the
    /// next often needs that.
    #[inline(always)]
    pub fn fetch_beyond(self, link: Link) {
        for line in 0..=leaf_words(WIDTH) / LINE_WORDS {
            prefetch(
                self.0.as_ptr().wrapping_add(link.0 as usize + NODE_WORDS + line * LINE_WORDS),
            );
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bvh8Node<'a>(pub &'a [f32; REACH]);

impl Bvh8Node<'_> {
    #[inline(always)]
    pub fn row<S: Simd>(self, simd: S, start: u8) -> f32x8<S> {
        f32x8::from_slice(simd, &self.0[start.into()..][..WIDTH])
    }

    #[inline(always)]
    pub fn child(self, lane: usize) -> Link {
        Link(self.0[LINK_ROW + lane].to_bits())
    }

    #[inline(always)]
    pub fn frame(self) -> u32 {
        self.0[FRAME_WORD].to_bits()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bvh8Leaf<'a> {
    words: &'a [f32; REACH],
    pub count: usize,
}

impl Bvh8Leaf<'_> {
    #[inline(always)]
    pub fn with_count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// The coordinates of the three corners, given the word at which their axis starts.
    #[inline(always)]
    pub fn rows<S: Simd>(self, simd: S, start: u8) -> [f32x8<S>; 3] {
        let (words, count) = (&self.words[start.into()..], self.count % LINE_WORDS);
        [
            f32x8::from_slice(simd, &words[..WIDTH]),
            f32x8::from_slice(simd, &words[count..][..WIDTH]),
            f32x8::from_slice(simd, &words[2 * count..][..WIDTH]),
        ]
    }

    /// One triangle's coordinates along `axis`, in every lane.
    #[inline(always)]
    pub fn splat<S: Simd>(self, simd: S, axis: u8, lane: usize) -> [f32x16<S>; 3] {
        let first = 3 * usize::from(axis % 4);
        [
            f32x16::splat(simd, self.at(first, lane)),
            f32x16::splat(simd, self.at(first + 1, lane)),
            f32x16::splat(simd, self.at(first + 2, lane)),
        ]
    }

    #[inline(always)]
    pub fn index(self, lane: usize) -> u32 {
        self.at(INDEX_ROW, lane).to_bits()
    }

    /// The spare lanes hold whatever follows the row.
    #[inline(always)]
    pub fn row(self, row: usize) -> [f32; WIDTH] {
        std::array::from_fn(|lane| self.at(row, lane))
    }

    #[inline(always)]
    pub fn corners(self, lane: usize) -> [[f32; 3]; 3] {
        let corner = |first: usize| {
            [self.at(first, lane), self.at(first + 3, lane), self.at(first + 6, lane)]
        };
        [corner(0), corner(1), corner(2)]
    }

    #[inline(always)]
    pub fn triangle(self, lane: usize, origin: Vec3) -> LocalTriangle {
        let [a, b, c] = self.corners(lane);
        LocalTriangle { origin, corners: [a.into(), b.into(), c.into()] }
    }

    #[inline(always)]
    fn at(self, row: usize, lane: usize) -> f32 {
        self.words[row * (self.count % LINE_WORDS) + lane % WIDTH]
    }
}
