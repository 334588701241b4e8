//! Flow routing on a patch: depression filling, D8 receivers and flow accumulation.
//!
//! Each pass reads only a point's eight neighbours, and so leaves one more ring of the patch invalid.

use super::layers::{BACK, Layers, SINK};
use crate::fractal::patch::{Around, Patch, load};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};
use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::mem::swap;

/// Stands for the height of a point from which no way to the sea is known yet.
pub(super) const UNDRAINED: f32 = 1e30;

/// Evaluates `$body` for each vector of points that are at least `$ring` from the border.
macro_rules! for_each_vector {
    ($patch:expr, $ring:expr, $index:ident => $body:block) => {{
        let ((rows, columns), stride) = ($patch.inner($ring), $patch.stride);
        for row in rows {
            for column in columns.clone() {
                let $index = row * stride + column;
                $body
            }
        }
    }};
}
pub(super) use for_each_vector;

/// Runs passes over patches of one span.
pub(super) struct Router<'a> {
    pub path: SimdPath,
    /// The width of the border that is invalid by now.
    pub ring: usize,
    pub spare: &'a mut [Patch; 3],
}

/// The least that a point stands above its receiver. It grows with the height, to outlast rounding.
#[derive(Clone, Copy, Debug)]
pub(super) struct LeastFall {
    pub metres: f32,
    pub share_of_height: f32,
}

/// The steepest fall to a neighbour, which is negative in a pit, and the step to it. Of equal falls it takes
/// the first in reading order, as most programs that route flow do.
#[inline(always)]
pub(super) fn steepest<S: Simd>(heights: &Around<S>, diagonal: f32x16<S>) -> [f32x16<S>; 2] {
    let simd = diagonal.simd;
    let (mut most, mut step) =
        ((heights.centre - heights.corners[2]) * diagonal, f32x16::splat(simd, 6.0));
    for way in [3, 7, 0, 1, 4, 2, 5] {
        let fall = match way {
            ..4 => heights.centre - heights.sides[way],
            _ => (heights.centre - heights.corners[way - 4]) * diagonal,
        };
        step = fall.simd_gt(most).select(f32x16::splat(simd, way as f32), step);
        most = most.max(fall);
    }
    [most, step]
}

/// One for the point itself, plus the cells of its donors.
#[inline(always)]
pub(super) fn gathered<S: Simd>(steps: &Around<S>, cells: &Around<S>) -> f32x16<S> {
    let simd = steps.centre.simd;
    let (mut sum, none) = (f32x16::splat(simd, 1.0), f32x16::splat(simd, 0.0));
    for way in 0..4 {
        sum += steps.sides[way].simd_eq(BACK[way]).select(cells.sides[way], none)
            + steps.corners[way].simd_eq(BACK[way + 4]).select(cells.corners[way], none);
    }
    sum
}

#[inline(always)]
fn least<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> f32x16<S> {
    a.min(b).min(c.min(d))
}

impl Router<'_> {
    /// Depression filling from above (Planchon and Darboux, 2002): lowers `height` toward `target`, but
    /// never as far as the lowest neighbour. Heights only ever fall, so a point that has a lower neighbour
    /// keeps it, and any number of passes leaves no pit. The least fall is up to doubled by `noise`, which is
    /// uniform in ±1, so that filled ground has no two equal ways down.
    pub fn settle(
        &mut self,
        height: &mut Patch,
        [target, noise]: [&Patch; 2],
        fall: LeastFall,
        passes: usize,
    ) {
        let next = &mut self.spare[0];
        next.reshape(height.span);
        for _ in 0..passes {
            self.ring += 1;
            dispatch!(self.path, simd => for_each_vector!(height, self.ring, index => {
                let around = height.around(simd, index);
                let lowest = least(around.sides).min(least(around.corners));
                let noise: f32x16<_> = load(simd, &noise.values, index);
                let least_fall = lowest.abs() * fall.share_of_height + fall.metres;
                let floor = lowest + least_fall * (noise.abs() + 1.0);
                let wanted: f32x16<_> = load(simd, &target.values, index);
                next.store(index, around.centre.min(wanted.max(floor)));
            }));
            swap(height, next);
        }
    }

    /// Bellman–Ford: lowers each point to the least climb from the sea, where a step onto it costs `rise`.
    pub fn climb(&mut self, height: &mut Patch, rise: &Patch, passes: usize) {
        let next = &mut self.spare[0];
        next.reshape(height.span);
        for _ in 0..passes {
            self.ring += 1;
            dispatch!(self.path, simd => for_each_vector!(height, self.ring, index => {
                let around = height.around(simd, index);
                let rise: f32x16<_> = load(simd, &rise.values, index);
                let straight = least(around.sides).max(0.0) + rise;
                let diagonal = least(around.corners).max(0.0) + rise * SQRT_2;
                next.store(index, around.centre.min(straight.min(diagonal)));
            }));
            swap(height, next);
        }
    }

    /// Gives each point its steepest descent as its receiver. One with a catchment of `kept` or more keeps its
    /// own, as long as that is lower.
    pub fn choose_receivers(&mut self, layers: &mut Layers, kept: f32) {
        self.ring += 1;
        let Layers { height, area, step, .. } = layers;
        dispatch!(self.path, simd => for_each_vector!(height, self.ring, index => {
            let (around, diagonal) = (height.around(simd, index), f32x16::splat(simd, FRAC_1_SQRT_2));
            let [fall, way] = steepest(&around, diagonal);
            let way = fall.simd_gt(0.0).select(way, f32x16::splat(simd, SINK));
            let area: f32x16<_> = load(simd, &area.values, index);
            let own: f32x16<_> = load(simd, &step.values, index);
            let mut below = around.centre;
            for way in 0..4 {
                below = own.simd_eq(way as f32).select(around.sides[way], below);
                below = own.simd_eq((way + 4) as f32).select(around.corners[way], below);
            }
            step.store(index, (area.simd_ge(kept) & below.simd_lt(around.centre)).select(own, way));
        }));
    }

    /// Flow accumulation over `reach` steps upstream, where each point adds `cell_area`. The count stops at
    /// `most` cells, and a longer stream counts as that many, so it never falls downstream. Where a point's
    /// own area is greater, that stays.
    pub fn accumulate(&mut self, layers: &mut Layers, cell_area: f32, reach: usize, most: f32) {
        let [cells, next, _] = &mut *self.spare;
        let step = &layers.step;
        cells.reshape(step.span);
        next.reshape(step.span);
        cells.all_mut().fill(1.0);
        for _ in 0..reach {
            self.ring += 1;
            dispatch!(self.path, simd => for_each_vector!(step, self.ring, index => {
                next.store(index, gathered(&step.around(simd, index), &cells.around(simd, index)));
            }));
            swap(cells, next);
        }
        let counts = cells.all().iter().zip(next.all());
        for (area, (&count, &before)) in layers.area.all_mut().iter_mut().zip(counts) {
            let count = if count == before { lesser(count, most) } else { most };
            *area = greater(*area, count * cell_area);
        }
    }

    /// Takes the catchment from runs of up to `reach` points that no stream of about that size flows into.
    /// Steepest descent cuts a river's corners, and leaves such points aside.
    pub fn drop_unfed(&mut self, layers: &mut Layers, reach: usize) {
        let (Layers { area, step, .. }, next) = (layers, &mut self.spare[0]);
        next.reshape(area.span);
        for _ in 0..reach {
            self.ring += 1;
            dispatch!(self.path, simd => for_each_vector!(step, self.ring, index => {
                let (steps, areas) = (step.around(simd, index), area.around(simd, index));
                let (mut most, none) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
                for way in 0..4 {
                    let side = steps.sides[way].simd_eq(BACK[way]).select(areas.sides[way], none);
                    let corner = steps.corners[way].simd_eq(BACK[way + 4]).select(areas.corners[way], none);
                    most = most.max(side.max(corner));
                }
                next.store(index, (most * 3.0).simd_ge(areas.centre).select(areas.centre, most));
            }));
            swap(area, next);
        }
    }

    /// Where one stream has run into the bed of a smaller one, carries its catchment `reach` steps down that.
    /// It invalidates that many rings, which it leaves to the caller to count.
    pub fn carry_catchments(&self, layers: &mut Layers, reach: usize) {
        let (span, mut raised) = (layers.area.span, Vec::new());
        let inner = span.grown(-(self.ring.max(1) as i64));
        for y in inner.first[1]..inner.last[1] + 1 {
            let first = layers.area.index([inner.first[0], y]);
            for (x, &area) in layers.area.values[first..][..inner.len(0)].iter().enumerate() {
                if area == 0.0 {
                    continue;
                }
                let (mut point, mut index) = ([inner.first[0] + x as i64, y], first + x);
                for _ in 0..reach {
                    let Some((step, next)) = layers.receiver(index) else { break };
                    (point, index) = ([point[0] + step[0], point[1] + step[1]], next);
                    if layers.area.values[index] >= area || !inner.holds(point) {
                        break;
                    }
                    raised.push((index, area));
                }
            }
        }
        for (index, area) in raised {
            layers.area.values[index] = greater(layers.area.values[index], area);
        }
    }
}
