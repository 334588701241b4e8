//! Flow routing on a patch: depression filling, D8 receivers and flow accumulation.
//!
//! Each pass reads only a point's eight neighbours, and so leaves one more ring of the patch invalid.

use super::layers::{BACK, Layers, SINK, STEPS, Ways};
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
    ($patch:expr, $ring:expr, $index:ident => $body:block) => {
        for_each_vector!($patch, $ring, $index, [column, row] => $body)
    };
    ($patch:expr, $ring:expr, $index:ident, [$column:ident, $row:ident] => $body:block) => {{
        let ((rows, columns), stride) = ($patch.inner($ring), $patch.stride);
        for $row in rows {
            for $column in columns.clone() {
                let $index = $row * stride + $column;
                $body
            }
        }
    }};
}
pub(super) use for_each_vector;

/// Calls `visit` with the place of each bit that is set, in ascending order.
#[inline(always)]
pub(super) fn for_each_lane(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}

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

impl LeastFall {
    #[inline(always)]
    pub fn above<S: Simd>(self, receivers: f32x16<S>) -> f32x16<S> {
        receivers.abs() * self.share_of_height + self.metres
    }
}

/// The steepest fall to a neighbour, which is negative in a pit, and the step to it.
#[inline(always)]
pub(super) fn steepest<S: Simd>(
    heights: &Around<f32x16<S>>,
    diagonal: f32x16<S>,
) -> [f32x16<S>; 2] {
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
pub(super) fn gathered<S: Simd>(steps: &Around<f32x16<S>>, cells: &Around<f32x16<S>>) -> f32x16<S> {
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
                let floor = lowest + fall.above(lowest) * (noise.abs() + 1.0);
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

    /// Gives each point its steepest descent as its receiver. One with a catchment keeps its own, as long as
    /// that is lower.
    pub fn choose_receivers(&mut self, layers: &mut Layers) {
        self.ring += 1;
        let Layers { height, area, step, .. } = layers;
        dispatch!(self.path, simd => for_each_vector!(height, self.ring, index => {
            let (around, diagonal) = (height.around(simd, index), f32x16::splat(simd, FRAC_1_SQRT_2));
            let [fall, way] = steepest(&around, diagonal);
            let way = fall.simd_gt(0.0).select(way, f32x16::splat(simd, SINK));
            let area: f32x16<_> = load(simd, &area.values, index);
            let own: f32x16<_> = load(simd, &step.values, index);
            let below = Ways::of(own).pick(&around);
            step.store(index, (area.simd_gt(0.0) & below.simd_lt(around.centre)).select(own, way));
        }));
    }

    /// Gives each point its steepest descent as its receiver, as `f64` finds it. In `f32`, about one point in ten
    /// million would take another way than programs that route flow over the map do.
    pub fn choose_steepest(&mut self, Layers { height, step, .. }: &mut Layers) {
        const READING_ORDER: [usize; 8] = [6, 3, 7, 0, 1, 4, 2, 5];
        self.ring += 1;
        let (rows, count) = (height.inner(self.ring).0, height.span.len(0) - 2 * self.ring);
        dispatch!(self.path, _simd => for row in rows {
            let first = row * height.stride + self.ring;
            let (own, steps) = (&height.values[first..][..count], &mut step.values[first..][..count]);
            let mut neighbours = [own; 8];
            for (way, neighbours) in neighbours.iter_mut().enumerate() {
                *neighbours = &height.values[height.beside(first, STEPS[way])..][..count];
            }
            for at in 0..count {
                let (mut most, mut steepest) = (0.0, SINK);
                for way in READING_ORDER {
                    let run = if way < 4 { 1.0 } else { std::f64::consts::SQRT_2 };
                    let slope = (f64::from(own[at]) - f64::from(neighbours[way][at])) / run;
                    (most, steepest) = if slope > most { (slope, way as f32) } else { (most, steepest) };
                }
                steps[at] = steepest;
            }
        });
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
        let (span, ring) = (layers.area.span, self.ring.max(1));
        let (mut captured, mut raised) = (Vec::new(), Vec::new());
        let Layers { area, step, .. } = &*layers;
        dispatch!(self.path, simd => for_each_vector!(area, ring, index, [column, row] => {
            let areas = area.around(simd, index);
            let below = Ways::of(load::<_, f32x16<_>>(simd, &step.values, index)).pick(&areas);
            for_each_lane(below.simd_lt(areas.centre).to_bitmask(), |lane| {
                captured.push([column + lane, row]);
            });
        }));
        let inner = span.grown(-(ring as i64));
        for [column, row] in captured {
            let mut point = [span.first[0] + column as i64, span.first[1] + row as i64];
            if !inner.holds(point) {
                continue;
            }
            let mut index = area.index(point);
            let own = area.values[index];
            for _ in 0..reach {
                let Some((step, next)) = layers.receiver(index) else { break };
                (point, index) = ([point[0] + step[0], point[1] + step[1]], next);
                if area.values[index] >= own || !inner.holds(point) {
                    break;
                }
                raised.push((index, own));
            }
        }
        for (index, area) in raised {
            layers.area.values[index] = greater(layers.area.values[index], area);
        }
    }
}
