//! Bounds on the true ground over an area, and on how far a coarse level lies from it.

use super::Terrain;
use super::pages::PAGE_SHIFT;
use super::reading::with_pyramid;
use crate::error::Error;
use crate::fractal::Span;
use crate::fractal::pyramid::PatchPyramid;
use crate::math::{Rect, Region, greater, lesser};
use crate::steps::union;

/// A level is compared with one that is this many levels finer. Each more takes four times as long.
const FINER_BY: u32 = 2;
/// It is compared in blocks of this many cells a side, which bounds the memory.
const BLOCK: usize = 64;

/// The triangles of some points of a level.
struct Coarse<'a> {
    points: Region,
    heights: &'a [f32],
}

impl Coarse<'_> {
    /// The south-west, south-east, north-west and north-east corner of a cell.
    #[inline]
    fn corners(&self, cell: [i64; 2]) -> [f64; 4] {
        let (south, width) = (self.points.offset(cell), self.points.size()[0]);
        [south, south + 1, south - width, south - width + 1]
            .map(|offset| self.heights[offset].into())
    }

    /// The height at a point of a level that is `shift` finer; NaN in a hole.
    #[inline]
    fn height(&self, point: [i64; 2], shift: u32) -> f64 {
        let cell = [0, 1].map(|axis| (point[axis] >> shift).min(self.points.last()[axis] - 1));
        let shares = [0, 1]
            .map(|axis| (point[axis] - (cell[axis] << shift)) as f64 / (1u64 << shift) as f64);
        on_cell(self.corners(cell), shares)
    }
}

#[inline]
fn on_cell(
    [south_west, south_east, north_west, north_east]: [f64; 4],
    [east, north]: [f64; 2],
) -> f64 {
    match east >= north {
        true => south_west + (south_east - south_west) * east + (north_east - south_east) * north,
        false => south_west + (north_east - north_west) * east + (north_west - south_west) * north,
    }
}

/// How far a range reaches past any of some heights. Holes do not count.
#[inline]
fn excess([low, high]: [f64; 2], heights: [f64; 4]) -> f64 {
    heights.into_iter().fold(0.0, |most, height| most.max(high - height).max(height - low))
}

impl Terrain {
    /// A height range that holds the ground of a region, with its steps and edits. It does not depend on the cache.
    pub(crate) fn range_over(&self, samples: Region) -> [f64; 2] {
        /// Past this many cells, roads are not fitted for the sake of a tighter range.
        const TIGHT_CELLS: u32 = 256;
        let shift = samples.magnitude().max(1);
        let by = shift.saturating_sub(3);
        let cells = Span {
            first: samples.origin().map(|at| at >> by),
            last: samples.last().map(|at| at >> by),
        };
        let generated = with_pyramid(|pyramid| {
            self.surround_cells(pyramid, cells, by);
            pyramid.take_work();
            self.generated_range(pyramid, cells, by)
        });
        let rect = Rect::of_points(&self.lattice, 0, samples);
        let stepped = self.replay().map_or(generated, |replay| {
            replay.bound(&rect, generated, shift <= TIGHT_CELLS.ilog2())
        });
        let shift = shift.max(PAGE_SHIFT);
        samples
            .squares(shift)
            .indices()
            .filter_map(|square| self.changes.range(square, shift))
            .fold(stepped, union)
    }

    /// A distance that the triangles of some points of a level are nowhere farther above or below the ground than.
    ///
    /// It is exact for the finest levels. For the others, a finer level is generated, and the levels after that one are
    /// bounded as they are for rays.
    pub(crate) fn deviation(
        &self,
        level: u32,
        points: Region,
        heights: &[f32],
    ) -> Result<f64, Error> {
        let (coarse, mut most) = (Coarse { points, heights }, 0.0);
        let starts = |axis: usize| (points.origin()[axis]..points.last()[axis]).step_by(BLOCK);
        for first in starts(1).flat_map(|y| starts(0).map(move |x| [x, y])).filter(|_| level > 0) {
            let last = [0, 1].map(|axis| (first[axis] + BLOCK as i64).min(points.last()[axis]) - 1);
            let own = match level <= FINER_BY {
                true => self.measured_deviation(&coarse, level, Span { first, last })?,
                false => with_pyramid(|pyramid| {
                    self.bounded_deviation(pyramid, &coarse, level, Span { first, last })
                }),
            };
            most = greater(most, own);
        }
        let samples = Region::from_corners(
            points.origin().map(|at| at << level),
            points.last().map(|at| at << level),
        );
        if level > FINER_BY && !self.changes.is_empty() {
            self.changes.for_each_page(samples, &mut |square, page| {
                for index in square.overlap(&samples).iter().flat_map(Region::indices) {
                    most = most.max(
                        (f64::from(page.heights[square.offset(index)])
                            - coarse.height(index, level))
                        .abs(),
                    );
                }
            });
        }
        Ok(most)
    }

    /// The fine triangles nest in the coarse ones, so the two are farthest apart at a sample.
    fn measured_deviation(
        &self,
        coarse: &Coarse<'_>,
        level: u32,
        cells: Span,
    ) -> Result<f64, Error> {
        let samples = Region::new(
            cells.first.map(|at| at << level),
            [0, 1].map(|axis| (cells.len(axis) << level) + 1),
        );
        let gaps = samples
            .indices()
            .zip(self.at_level(0, samples)?)
            .map(|(index, height)| f64::from(height) - coarse.height(index, level));
        Ok(gaps.fold(0.0, |most, gap| most.max(gap.abs())))
    }

    fn bounded_deviation(
        &self,
        pyramid: &mut PatchPyramid,
        coarse: &Coarse<'_>,
        level: u32,
        cells: Span,
    ) -> f64 {
        const SHARE: f64 = 1.0 / (1 << FINER_BY) as f64;
        let (by, mut most) = (level - FINER_BY, 0.0);
        let finer = |cells: Span| Span {
            first: cells.first.map(|at| at << FINER_BY),
            last: cells.last.map(|at| ((at + 1) << FINER_BY) - 1),
        };
        self.surround_cells(pyramid, finer(cells), by);
        pyramid.take_work();
        for cell in cells.points() {
            let (corners, parts) = (coarse.corners(cell), finer(Span::of_point(cell)));
            let samples = Region::square(cell, level);
            let replay = self.replay().filter(|_| self.steps_reach(samples, 0.0));
            // Most cells cannot be the worst even by the looser bound of all their parts together.
            if replay.is_none() && excess(self.generated_range(pyramid, parts, by), corners) <= most
            {
                continue;
            }
            let (mut own, mut whole) = (0.0, [f64::INFINITY, f64::NEG_INFINITY]);
            for part in parts.points() {
                let range = self.generated_range(pyramid, Span::of_point(part), by);
                let [east, north] =
                    [0, 1].map(|axis| (part[axis] - parts.first[axis]) as f64 * SHARE);
                let at = |[right, up]: [f64; 2]| on_cell(corners, [east + right, north + up]);
                own = greater(
                    own,
                    excess(range, [[0.0, 0.0], [SHARE, 0.0], [0.0, SHARE], [SHARE; 2]].map(at)),
                );
                whole = [lesser(whole[0], range[0]), greater(whole[1], range[1])];
            }
            if let Some(replay) = replay {
                own = excess(
                    replay.bound(&Rect::of_points(&self.lattice, 0, samples), whole, true),
                    corners,
                );
            }
            most = greater(most, own);
        }
        most
    }
}
