//! The height range of each lowest node, laid out for the DDA.

use crate::error::Error;
use crate::memory;

/// The ranges are kept twice, column by column for a DDA along x and for one along y. An empty
/// range stands before and after each column, so that any node can be read with its neighbour.
#[derive(Clone)]
pub(crate) struct ColumnRanges {
    ranges: [Vec<[f32; 2]>; 2],
    strides: [i32; 2],
}

impl ColumnRanges {
    /// `ranges` come row by row from the south.
    pub fn new(
        [width, height]: [usize; 2],
        ranges: impl Iterator<Item = [f32; 2]>,
    ) -> Result<Self, Error> {
        let empty = |columns| {
            memory::filled([f32::INFINITY, f32::NEG_INFINITY], width * height + columns + 1)
        };
        let mut columns = Self {
            ranges: [empty(width)?, empty(height)?],
            strides: [height, width].map(|rows| rows as i32 + 1),
        };
        for ((x, y), range) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).zip(ranges)
        {
            columns.set([x, y], range);
        }
        Ok(columns)
    }

    #[inline]
    pub fn set(&mut self, [x, y]: [usize; 2], range: [f32; 2]) {
        self.ranges[0][x * self.strides[0] as usize + y + 1] = range;
        self.ranges[1][y * self.strides[1] as usize + x + 1] = range;
    }

    /// The ranges, and the distance between columns. The first node is at index 1.
    #[inline(always)]
    pub fn along(&self, along_y: bool) -> (&[[f32; 2]], i32) {
        (&self.ranges[usize::from(along_y)], self.strides[usize::from(along_y)])
    }

    pub fn bytes(&self) -> usize {
        self.ranges.iter().map(|ranges| size_of_val(ranges.as_slice())).sum()
    }
}
