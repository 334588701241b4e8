//! One level of a min-max mipmap: the range of heights and of slopes in each block of cells, so that the sweep
//! can skip blocks that are wholly hidden or wholly in view.

use crate::ground::{Grid, Index};
use crate::parallel::{for_each_chunk, task_length};

/// The cells on a block's side.
pub(super) const BLOCK: i64 = 8;
const SIDE: usize = BLOCK as usize;

#[derive(Clone, Copy)]
pub(super) struct Extremes {
    pub bottom: f32,
    /// NaN if the block has both holes and ground, and −∞ if it has only holes.
    pub top: f32,
    /// The least and the greatest rise from one sample to the next, eastward and northward.
    pub rises: [[f32; 2]; 2],
}

/// The least and the greatest number in each of eight lanes, which vectorises. NaN is passed over.
struct Ranges([[f32; SIDE]; 2]);

impl Ranges {
    const EMPTY: Self = Self([[f32::INFINITY; SIDE], [f32::NEG_INFINITY; SIDE]]);

    #[inline(always)]
    fn include(&mut self, value_of: impl Fn(usize) -> f32) {
        let Self([least, most]) = self;
        for lane in 0..SIDE {
            let value = value_of(lane);
            least[lane] = if value < least[lane] { value } else { least[lane] };
            most[lane] = if value > most[lane] { value } else { most[lane] };
        }
    }

    #[inline(always)]
    fn range(&self) -> [f32; 2] {
        let Self([least, most]) = self;
        [
            least.iter().fold(f32::INFINITY, |all, &own| if own < all { own } else { all }),
            most.iter().fold(f32::NEG_INFINITY, |all, &own| if own > all { own } else { all }),
        ]
    }
}

impl Extremes {
    /// Those of a block that reaches off the map, which counts as having holes.
    const UNKNOWN: Self = Self { bottom: f32::NAN, top: f32::NAN, rises: [[f32::NAN; 2]; 2] };

    /// From the block's north-west sample on, with the distance between its rows.
    fn of(samples: &[f32], stride: usize) -> Self {
        let row_at = |row: usize| {
            samples[row * stride..].first_chunk::<{ SIDE + 1 }>().expect("the block is on the map")
        };
        let (mut heights, mut eastward, mut northward, mut sums) =
            (Ranges::EMPTY, Ranges::EMPTY, Ranges::EMPTY, [0.0; SIDE]);
        for number in 0..=SIDE {
            let row = row_at(number);
            heights.include(|lane| row[lane]);
            heights.include(|lane| row[lane + 1]);
            eastward.include(|lane| row[lane + 1] - row[lane]);
            (0..SIDE).for_each(|lane| sums[lane] += row[lane + 1] - row[lane]);
        }
        for number in 0..SIDE {
            let (north, south) = (row_at(number), row_at(number + 1));
            northward.include(|lane| north[lane] - south[lane]);
            northward.include(|lane| north[lane + 1] - south[lane + 1]);
        }
        let ([bottom, top], has_holes) = (heights.range(), sums.iter().sum::<f32>().is_nan());
        let top = if has_holes && top.is_finite() { f32::NAN } else { top };
        Self { bottom, top, rises: [eastward.range(), northward.range()] }
    }
}

pub(super) struct BlockExtremes {
    /// Row by row from the south.
    blocks: Vec<Extremes>,
    across: usize,
    /// The place of the first one. Blocks start at multiples of their side, wherever the grid does.
    first: Index,
    pub has_holes: bool,
}

impl BlockExtremes {
    pub fn of(grid: &Grid<'_>) -> Self {
        let ([width, height], [west, south]) =
            (grid.size, grid.first.map(|at| (-at).rem_euclid(BLOCK) as usize));
        let [across, up] =
            [width.saturating_sub(west + 1) / SIDE, height.saturating_sub(south + 1) / SIDE];
        let mut blocks = vec![Extremes::UNKNOWN; across * up];
        for_each_chunk(&mut blocks, across.max(1) * task_length(up), &|first, blocks| {
            for (row, blocks) in (first / across..).zip(blocks.chunks_mut(across)) {
                let samples =
                    &grid.heights[(height - 1 - south - (row + 1) * SIDE) * width + west..];
                for (column, block) in blocks.iter_mut().enumerate() {
                    *block = Extremes::of(&samples[column * SIDE..], width);
                }
            }
        });
        // The samples around the whole blocks are in no block, so look for holes there too.
        let is_ragged = |(y, row): (usize, &[f32])| {
            let has_blocks = across > 0 && (south..south + up * SIDE).contains(&y);
            let [start, end] = if has_blocks { [west, west + across * SIDE] } else { [0; 2] };
            row[..start].iter().chain(&row[end..]).any(|height| height.is_nan())
        };
        let has_holes = blocks.iter().any(|block| !block.top.is_finite())
            || grid.heights.rchunks(width).enumerate().any(is_ragged);
        let first = grid.first.map(|at| (at + BLOCK - 1).div_euclid(BLOCK));
        Self { blocks, across, first, has_holes }
    }

    #[inline(always)]
    pub fn get(&self, [x, y]: Index) -> &Extremes {
        let [x, y] = [x - self.first[0], y - self.first[1]];
        let is_within = (x as usize) < self.across && y >= 0;
        let block = is_within.then(|| self.blocks.get(y as usize * self.across + x as usize));
        block.flatten().unwrap_or(&Extremes::UNKNOWN)
    }
}
