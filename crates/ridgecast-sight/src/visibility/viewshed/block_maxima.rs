//! One level of a maximum mipmap: the highest sample of each block of cells, so that the sweep can
//! skip hidden blocks.

use crate::ground::{Grid, Index};
use crate::parallel::{for_each_chunk, task_length};

/// The cells on a block's side.
pub(super) const BLOCK: i64 = 8;

pub(super) struct BlockMaxima {
    /// Row by row from the south. NaN if a block has both holes and ground, and −∞ if it has only
    /// holes.
    tops: Vec<f32>,
    across: usize,
    pub has_holes: bool,
}

impl BlockMaxima {
    pub fn of(grid: &Grid<'_>) -> Self {
        const SIDE: usize = BLOCK as usize;
        let ([width, height], [across, up]) = (grid.size, grid.size.map(|side| (side - 1) / SIDE));
        let mut tops = vec![0.0; across * up];
        for_each_chunk(&mut tops, across.max(1) * task_length(up), &|first, tops| {
            let (mut highest, mut holes) = (vec![0.0; width], vec![0u32; width]);
            for (row, tops) in (first / across..).zip(tops.chunks_mut(across)) {
                // Reduce down the columns first, which vectorises.
                highest.fill(f32::NEG_INFINITY);
                holes.fill(0);
                let rows = grid.heights[(height - 1 - (row + 1) * SIDE) * width..].chunks(width);
                for heights in rows.take(SIDE + 1) {
                    for ((highest, holes), &height) in
                        highest.iter_mut().zip(holes.iter_mut()).zip(heights)
                    {
                        *highest = if height > *highest { height } else { *highest };
                        *holes |= u32::from(height.is_nan());
                    }
                }
                for (column, top) in tops.iter_mut().enumerate() {
                    let columns = column * SIDE..column * SIDE + SIDE + 1;
                    *top = highest[columns.clone()]
                        .iter()
                        .fold(f32::NEG_INFINITY, |top, &own| if own > top { own } else { top });
                    if top.is_finite()
                        && holes[columns].iter().fold(0, |any, holes| any | holes) != 0
                    {
                        *top = f32::NAN;
                    }
                }
            }
        });
        // The samples east and north of the last whole blocks are in no block, so look for holes
        // there too.
        let is_ragged = |(number, row): (usize, &[f32])| {
            let first = if height - 1 - number < up * SIDE { across * SIDE } else { 0 };
            row[first..].iter().any(|height| height.is_nan())
        };
        let has_holes = tops.iter().any(|top| !top.is_finite())
            || grid.heights.chunks(width).enumerate().any(is_ragged);
        Self { tops, across, has_holes }
    }

    /// The highest sample of a block. One that reaches off the map counts as having holes.
    #[inline(always)]
    pub fn top(&self, [x, y]: Index) -> f64 {
        let top = ((x as usize) < self.across && y >= 0)
            .then(|| self.tops.get(y as usize * self.across + x as usize));
        top.flatten().map_or(f64::NAN, |&top| top.into())
    }
}
