//! The highest sample of each block of cells, so that hidden ground can be passed over.

use crate::ground::{Grid, Index};
use rayon::prelude::*;

/// The cells on a block's side.
pub(super) const BLOCK: i64 = 8;

pub(super) struct Blocks {
    /// From the south. NaN if a block has both holes and ground, and −∞ if it has only holes.
    tops: Vec<f32>,
    across: usize,
    pub has_holes: bool,
}

impl Blocks {
    pub fn of(grid: &Grid<'_>) -> Self {
        const SIDE: usize = BLOCK as usize;
        let ([width, height], [across, up]) = (grid.size, grid.size.map(|side| (side - 1) / SIDE));
        let mut tops = vec![0.0; across * up];
        let rows = tops.par_chunks_mut(across.max(1)).enumerate();
        rows.for_each_init(
            || (Vec::new(), Vec::new()),
            |(highest, holes), (row, tops)| {
                highest.clear();
                highest.resize(width, f32::NEG_INFINITY);
                holes.clear();
                holes.resize(width, 0u32);
                for heights in grid.heights[(height - 1 - (row + 1) * SIDE) * width..]
                    .chunks(width)
                    .take(SIDE + 1)
                {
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
            },
        );
        // The samples past the last whole blocks are few.
        let is_ragged = |(number, row): (usize, &[f32])| {
            let first = if height - 1 - number < up * SIDE { across * SIDE } else { 0 };
            row[first..].iter().any(|height| height.is_nan())
        };
        let has_holes = tops.iter().any(|top| !top.is_finite())
            || grid.heights.chunks(width).enumerate().any(is_ragged);
        Self { tops, across, has_holes }
    }

    /// A block that reaches off the map has holes.
    #[inline(always)]
    pub fn top(&self, [x, y]: Index) -> f64 {
        let top = ((x as usize) < self.across && y >= 0)
            .then(|| self.tops.get(y as usize * self.across + x as usize));
        top.flatten().map_or(f64::NAN, |&top| top.into())
    }
}
