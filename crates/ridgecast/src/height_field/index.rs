//! A position on a grid of samples, leaves or nodes.

/// Counts east and north from the south-west one. It is one word, since the compiler would move a
/// pair through vector registers, which doubles the latency of a tree walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Index(u64);

impl Index {
    const WITHIN_PARENT: u64 = Self::new(3, 3).0;

    #[inline(always)]
    pub const fn new(x: usize, y: usize) -> Self {
        Self((x as u64) << 32 | y as u64)
    }

    #[inline(always)]
    pub fn x(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    pub fn y(self) -> usize {
        self.0 as u32 as usize
    }

    /// Where a lane is within its 4 × 4 block.
    #[inline(always)]
    pub const fn of_lane(lane: u32) -> Self {
        let lane = lane as u64;
        Self((lane << 32 | lane >> 2) & Self::WITHIN_PARENT)
    }

    /// On the grid that is four times as coarse.
    #[inline(always)]
    pub fn parent(self) -> Self {
        Self((self.0 & !Self::WITHIN_PARENT) >> 2)
    }

    /// On the grid that is four times as fine.
    #[inline(always)]
    pub fn child(self, within: Self) -> Self {
        Self((self.0 << 2) + within.0)
    }
}
