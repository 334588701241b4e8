//! Subdivision of the drainage tree: each link to a receiver becomes a falling path on the finer level.
//!
//! Where paths meet, the lower one counts, so every point on a path has a lower neighbour on a path. On
//! levels that add streams, the links of all points with donors are drawn. Any other point drains into one of
//! those, so no point of the finer level is more than [`FARTHEST_FROM_A_PATH`] steps from a path.

use super::Stage;
use super::drainage::for_each_vector;
use super::fields::unit;
use super::hydraulics::Hydraulics;
use super::layers::{Layers, SINK, Ways};
use super::nodes::{ABOVE_A_SMALLER, Nodes};
use crate::fractal::patch::{LANES, Patch, load};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};

/// One step to an old point, two to its receiver, and one to where that has moved.
pub(super) const FARTHEST_FROM_A_PATH: usize = 4;
/// How far past a span's parents the coarse level is read.
pub(super) const COARSE_RING: i64 = 3;
/// Two steps to the receiver, and one for each end that has moved.
const LONGEST_PATH: usize = 4;
/// A stream passes within this many cells of its point, along each axis.
const MOST_OFFSET: f32 = 0.5;
/// The steps by 3 × north + east, counted from the south-west.
const WAYS: [f32; 9] = [4.0, 2.0, 5.0, 0.0, SINK, 1.0, 6.0, 3.0, 7.0];

pub(super) struct Channels<'a> {
    pub path: SimdPath,
    pub stage: &'a Stage,
    pub hydraulics: Hydraulics,
    pub coarse: &'a Layers,
    pub nodes: &'a Nodes,
    /// Uniform in ±1, over the coarse span.
    pub bends: &'a Patch,
}

/// The catchments at the start and at the end of sixteen links.
type Areas = [[f32; LANES]; 2];

/// The same point of sixteen paths.
#[derive(Clone, Copy, Default)]
struct PathPoints {
    /// In fine cells from the link's coarse point.
    cell: [[f32; LANES]; 2],
    offset: [[f32; LANES]; 2],
    height: [f32; LANES],
    /// The step to the next point, as an index into [`WAYS`].
    way: [f32; LANES],
}

/// Moves each of sixteen bits to four times its place.
#[inline(always)]
fn spread(bits: u64) -> u64 {
    let bits = (bits | bits << 24) & 0x0000_00ff_0000_00ff;
    let bits = (bits | bits << 12) & 0x000f_000f_000f_000f;
    let bits = (bits | bits << 6) & 0x0303_0303_0303_0303;
    (bits | bits << 3) & 0x1111_1111_1111_1111
}

impl Channels<'_> {
    /// Sets the heights, areas, steps and offsets along all paths, where `fine` is not lower already. Paths are
    /// drawn row by row from the south-west, so ties are settled alike in every window.
    pub fn draw(&self, fine: &mut Layers) {
        fine.area.all_mut().fill(0.0);
        let (grid, mut points) = (&self.coarse.height, [PathPoints::default(); LONGEST_PATH]);
        dispatch!(self.path, simd => for_each_vector!(grid, 2, index, [column, row] => {
            let [links, sinks] = self.stage.drawn(simd, self.coarse, index);
            let inside = (1 << (grid.span.len(0) - 2 - column).min(LANES)) - 1;
            let lanes = [links.to_bitmask() & inside, sinks.to_bitmask() & inside];
            if lanes != [0; 2] {
                let down = Ways::of(load::<_, f32x16<_>>(simd, &self.coarse.step.values, index));
                let areas = self.nodes.area.around(simd, index);
                let areas = [areas.centre.to_array(), down.pick(&areas).to_array()];
                let course = self.course(simd, index, &down, &areas);
                let to_put = self.trace(index, &down, course, lanes, &mut points);
                let [x, y] = grid.span.first;
                let origin = [2 * (x + column as i64), 2 * (y + row as i64)];
                put(&points, to_put, &areas, origin, fine);
            }
        }));
    }

    /// Works out the paths of sixteen coarse points, given one bit for each link and each sink among them.
    /// Gives four bits for each, which tell the points that its path has. All positions count from the coarse
    /// point, so that rounding does not depend on the window.
    #[inline(always)]
    fn trace<S: Simd>(
        &self,
        index: usize,
        down: &Ways<S>,
        [bend, flat]: [f32x16<S>; 2],
        [links, sinks]: [u64; 2],
        points: &mut [PathPoints; LONGEST_PATH],
    ) -> u64 {
        let (nodes, simd) = (self.nodes, bend.simd);
        let zero = f32x16::splat(simd, 0.0);
        let (mut start, mut along, mut cell, mut last) =
            ([zero; 2], [zero; 2], [zero; 2], [zero; 2]);
        for axis in 0..2 {
            let positions = nodes.position[axis].around(simd, index);
            let (receiver, end) = (down.along(axis) * 2.0, down.pick(&positions));
            (start[axis], along[axis]) = (positions.centre, receiver + end - positions.centre);
            cell[axis] = start[axis].round_ties_even();
            last[axis] = receiver + end.round_ties_even();
        }
        let count = (last[0] - cell[0]).abs().max((last[1] - cell[1]).abs());
        let heights = nodes.height.around(simd, index);
        // On a sketch's land, a river stays above the sea until it reaches it.
        let bottom = down.pick(&heights);
        let bottom = if self.stage.is_sketched { bottom.max(0.0) } else { bottom };
        let (fall, per_step) = (heights.centre - bottom, (zero + 1.0) / count.max(1.0));
        // Repeated on every level, a flat end would leave a slow river no fall that a height can hold.
        let has_fall_to_spare = fall.simd_gt(self.stage.fall.above(bottom) * 12.0);
        let steep_end = (zero + 1.0) / (-has_fall_to_spare.select(flat, zero) + 1.0);

        let (mut position, mut height, mut to_put) = (start, heights.centre, spread(sinks));
        for (number, points) in points.iter_mut().enumerate() {
            let done = zero + (number + 1) as f32;
            let (t, left) = (done * per_step, count - done);
            let rest = -t + 1.0;
            let aside = bend * 4.0 * t * rest;
            let next_position = [
                start[0] + along[0] * t - along[1] * aside,
                start[1] + along[1] * t + along[0] * aside,
            ];
            let mut next = cell;
            for axis in 0..2 {
                let nearest = next_position[axis].round_ties_even();
                let reachable = nearest.max(last[axis] - left).min(last[axis] + left);
                next[axis] =
                    reachable.max(cell[axis] - 1.0).min(cell[axis] + 1.0).max(-3.0).min(3.0);
                cell[axis].store_array(&mut points.cell[axis]);
                let offset = (position[axis] - cell[axis]).max(-MOST_OFFSET).min(MOST_OFFSET);
                offset.store_array(&mut points.offset[axis]);
            }
            let way = (next[1] - cell[1]) * 3.0 + (next[0] - cell[0]) + 4.0;
            way.store_array(&mut points.way);
            height.store_array(&mut points.height);
            let goes_on = left.simd_ge(0.0) & !way.simd_eq(4.0);
            to_put |= spread(goes_on.to_bitmask() & links) << number;
            if left.simd_gt(0.0).to_bitmask() & links == 0 {
                break;
            }
            let share = (rest * 0.25).max(-(t * steep_end) + 1.0);
            (cell, position, height) = (next, next_position, bottom + fall * share);
        }
        to_put
    }

    /// How far each link bows to its left, and how much of it crosses a larger river's flood plain. Both are
    /// shares of its length.
    #[inline(always)]
    fn course<S: Simd>(
        &self,
        simd: S,
        index: usize,
        down: &Ways<S>,
        [own, joined]: &Areas,
    ) -> [f32x16<S>; 2] {
        let crowding = self.nodes.crowding.around(simd, index);
        let (uplifts, noises) =
            (&self.coarse.uplift.values[index..][..LANES], &self.bends.values[index..][..LANES]);
        let (length, hydraulics) = (2.0 * self.stage.spacing, self.hydraulics);
        let (mut bends, mut flats) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            // Meanders are some ten widths long. Over shorter links than that, a river runs smooth.
            let widths = length / (2.0 * hydraulics.half_width(own[lane]) + 3.0);
            let (noise, freedom) = (noises[lane], 1.0 - unit(1.5 * uplifts[lane]));
            let meander =
                (0.3 * noise + (0.25 * freedom).copysign(noise)) * unit(0.5 * (widths - 2.0));
            bends[lane] = if widths < 20.0 { meander } else { 0.28 * noise };
            let floor = lesser(hydraulics.half_floor(joined[lane], uplifts[lane]) / length, 0.7);
            flats[lane] = if joined[lane] > 16.0 * own[lane] { floor } else { 0.0 };
        }
        let is_crowded =
            crowding.centre.simd_gt(0.0) | down.pick(&crowding).simd_eq(ABOVE_A_SMALLER);
        let bends = is_crowded.select(f32x16::splat(simd, 0.0), f32x16::load_array(simd, bends));
        [bends, f32x16::load_array(simd, flats)]
    }
}

/// Makes the points of [`Channels::trace`] part of the finer level. `origin` is the first coarse point's place there.
#[inline(never)]
fn put(
    points: &[PathPoints; LONGEST_PATH],
    mut to_put: u64,
    [areas, joined]: &Areas,
    origin: [i64; 2],
    fine: &mut Layers,
) {
    let (span, stride) = (fine.height.span, fine.height.stride);
    let (size, [west, south]) = ([span.len(0), span.len(1)], span.first);
    let origin = [origin[0] - west, origin[1] - south];
    let Layers { height, area, step, offset: [east, north], .. } = fine;
    let heights = height.all_mut();
    let count = heights.len();
    let (known_areas, steps) = (&mut area.values[..count], &mut step.values[..count]);
    let (east, north) = (&mut east.values[..count], &mut north.values[..count]);
    while to_put != 0 {
        let bit = to_put.trailing_zeros() as usize;
        let (lane, number) = (bit / LONGEST_PATH % LANES, bit % LONGEST_PATH);
        let point = &points[number];
        to_put &= to_put - 1;
        let x = (origin[0] + 2 * lane as i64 + small_integer(point.cell[0][lane])) as usize;
        let y = (origin[1] + small_integer(point.cell[1][lane])) as usize;
        if x >= size[0] || y >= size[1] {
            continue;
        }
        let (at, height, area) = (y * stride + x, point.height[lane], areas[lane]);
        let step = if area > 0.0 { WAYS[small_integer(point.way[lane]) as usize] } else { SINK };
        let known = known_areas[at];
        if area > known {
            (known_areas[at], east[at], north[at]) =
                (area, point.offset[0][lane], point.offset[1][lane]);
        }
        // Two streams that meet before their confluence flow together from here on.
        if known > 0.0 && steps[at] == step && number > 0 {
            known_areas[at] = greater(known_areas[at], lesser(known + area, joined[lane]));
        }
        // A hillside's path may be lower, but it has no step.
        if (known == 0.0) | (height < heights[at]) {
            (heights[at], steps[at]) = (lesser(height, heights[at]), step);
        }
    }
}

/// A whole number within ±2^22, in one addition. A cast would have to saturate.
#[inline(always)]
fn small_integer(value: f32) -> i64 {
    const WHOLE_NUMBERS: f32 = (3 << 22) as f32;
    i64::from((value + WHOLE_NUMBERS).to_bits()) - i64::from(WHOLE_NUMBERS.to_bits())
}
