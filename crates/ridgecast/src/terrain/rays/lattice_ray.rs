//! A ray in the units of the lattice, and a conservative DDA over the squares of any level.
//!
//! It only culls. Pads widen it by its own rounding and that of the vertices, and the triangle test, on
//! the caller's own ray, decides what is hit.

use crate::fractal::Span;
use crate::limits::{MAX_TERRAIN_TRAVEL, TERRAIN_REACH};
use crate::math::{Ray, Vec3, greater, lesser};
use crate::terrain::Terrain;

/// The pads as a share of the coordinates that they come from.
pub(crate) const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// Steps are raised to this, which keeps infinity and NaN out of every product.
const LEAST_STEP: f64 = 1e-200;
/// A ray is first advanced to the terrain if it starts more than this many cells, or height ranges, away.
const NEAR: f64 = (1 << 20) as f64;
/// Four times the error of a hit's distance, as a share of its triangle's size.
const DISTANCE_ERROR: f64 = 1.0 / (1 << 18) as f64;

/// A part of a ray, from one parameter to a later one.
pub(crate) type Segment = [f64; 2];

/// Arrays hold x and y in cells, and z in metres.
#[derive(Clone, Copy)]
pub(crate) struct LatticeRay {
    pub origin: [f64; 3],
    pub step: [f64; 3],
    pub inverse_step: [f64; 3],
    /// Across the map, and in height.
    pub pads: [f64; 2],
    /// The pad across the map, along x and y, with the sign of the step.
    pub forward_pad: [f64; 2],
    /// The line's parameter for a distance is `distance * steps_per_metre + shift`, or a little less.
    steps_per_metre: f64,
    shift: f64,
}

/// Rounds down a value under 2^51. Within rounding of a whole number it may be one off, which the pads
/// cover. It takes two additions, where a cast would have to saturate.
#[inline(always)]
pub(crate) fn floor(value: f64) -> i64 {
    const WHOLE_NUMBERS: f64 = (3u64 << 51) as f64;
    ((value - 0.5 + WHOLE_NUMBERS).to_bits() as i64).wrapping_sub(WHOLE_NUMBERS.to_bits() as i64)
}

#[inline(always)]
pub(crate) fn inverse(step: f64) -> f64 {
    1.0 / greater(step.abs(), LEAST_STEP).copysign(step)
}

impl Terrain {
    /// A bound on the error of a hit's distance in metres, apart from the rounding of the distance itself.
    #[inline(always)]
    pub(crate) fn distance_error(&self) -> f64 {
        (self.lattice.cell_size()[0] + (self.height_range[1] - self.height_range[0]))
            * DISTANCE_ERROR
    }
}

impl LatticeRay {
    /// Also gives the segment in which the ray may meet the ground, and cuts `ray` off at the terrain's reach.
    #[inline(always)]
    pub fn new(terrain: &Terrain, ray: &mut Ray) -> Option<(Self, Segment)> {
        let [low, high] = terrain.height_range;
        let (per_metre, tallest) = (terrain.cells_per_metre, greater(-low, high));
        let step = [ray.step.x * per_metre, ray.step.y * per_metre, ray.step.z];
        let mut line = Self {
            origin: [0.0; 3],
            step,
            inverse_step: step.map(inverse),
            pads: [0.0; 2],
            forward_pad: [0.0; 2],
            steps_per_metre: (1.0 + ROUNDING) / ray.step_length,
            shift: terrain.distance_error(),
        };
        let [mut enter, mut leave] = line.start_at(terrain, ray.origin, per_metre);
        let (speed, mut origin, mut skipped) = (step[0].abs() + step[1].abs(), ray.origin, 0.0);
        // The second round makes up for the first one's error.
        for _ in 0..2 {
            if enter > leave || enter * speed <= NEAR && enter * step[2].abs() <= NEAR * tallest {
                break;
            }
            std::hint::cold_path();
            // Rounded once, so the new origin is as exact as if the ray had started there.
            let advanced =
                |axis: usize| libm::fma(ray.step.to_array()[axis], enter, origin.to_array()[axis]);
            (origin, skipped) = (Vec3::new(advanced(0), advanced(1), advanced(2)), skipped + enter);
            [enter, leave] = line.start_at(terrain, origin, per_metre);
        }
        line.shift -= skipped * (1.0 - ROUNDING);
        leave = lesser(leave, line.parameter(ray.max_distance));
        let reach =
            if ray.max_distance.is_finite() { MAX_TERRAIN_TRAVEL } else { TERRAIN_REACH } as f64;
        if (leave - enter) * speed > reach {
            let steps = reach / libm::hypot(step[0], step[1]);
            ray.max_distance =
                lesser(ray.max_distance, (skipped + enter + steps) * ray.step_length);
            leave = lesser(leave, enter + steps * (1.0 + 1e-3));
        }
        (enter <= leave).then_some((line, [enter, leave]))
    }

    /// Sets the origin and the pads, and gives the segment that lies within the terrain's bounds.
    #[inline(always)]
    fn start_at(&mut self, terrain: &Terrain, origin: Vec3, per_metre: f64) -> Segment {
        let ([east, north], [low, high]) = (terrain.lattice.origin(), terrain.height_range);
        self.origin = [(origin.x - east) * per_metre, (origin.y - north) * per_metre, origin.z];
        let farthest =
            (east.abs() + north.abs()) * per_metre + (self.origin[0].abs() + self.origin[1].abs());
        let across = ROUNDING * (farthest + 2.0 * MAX_TERRAIN_TRAVEL as f64);
        self.pads = [across, ROUNDING * (origin.z.abs() + greater(-low, high)) + f64::MIN_POSITIVE];
        self.forward_pad = [across.copysign(self.step[0]), across.copysign(self.step[1])];
        let edge = terrain.max_index() as f64 + 1.0 + across;
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for (axis, sides) in
            [[-edge, edge], [-edge, edge], [low - self.pads[1], high + self.pads[1]]]
                .into_iter()
                .enumerate()
        {
            let [one, other] =
                sides.map(|side| (side - self.origin[axis]) * self.inverse_step[axis]);
            (enter, leave) =
                (greater(lesser(one, other), enter), lesser(greater(one, other), leave));
        }
        [enter, leave]
    }

    /// A parameter that no hit within this distance lies beyond.
    #[inline(always)]
    pub fn parameter(&self, distance: f64) -> f64 {
        distance * self.steps_per_metre + self.shift
    }

    #[inline(always)]
    pub fn at(&self, axis: usize, t: f64) -> f64 {
        self.origin[axis] + self.step[axis] * t
    }

    /// When the padded ray first reaches a grid line.
    #[inline(always)]
    pub fn reaches(&self, axis: usize, line: i64) -> f64 {
        (line as f64 - self.origin[axis] - self.forward_pad[axis]) * self.inverse_step[axis]
    }

    /// When the padded ray has wholly passed a grid line.
    #[inline(always)]
    fn clears(&self, axis: usize, line: i64) -> f64 {
        (line as f64 - self.origin[axis] + self.forward_pad[axis]) * self.inverse_step[axis]
    }

    /// Of the cells that the padded ray is in at `t`, the one that it reached first.
    #[inline(always)]
    pub fn first_cell(&self, axis: usize, t: f64) -> i64 {
        floor(self.at(axis, t) - self.forward_pad[axis])
    }

    #[inline(always)]
    fn last_cell(&self, axis: usize, t: f64) -> i64 {
        floor(self.at(axis, t) + self.forward_pad[axis])
    }

    #[inline(always)]
    pub fn is_backward(&self, axis: usize) -> bool {
        self.step[axis].is_sign_negative()
    }

    /// The steps in which it crosses no more than one cell along either axis.
    #[inline(always)]
    pub fn steps_per_cell(&self) -> f64 {
        lesser(self.inverse_step[0].abs(), self.inverse_step[1].abs())
    }

    #[inline(always)]
    pub fn meets(&self, [low, high]: [f64; 2], [start, end]: Segment) -> bool {
        let (first, last) = (self.at(2, start), self.at(2, end));
        (lesser(first, last) <= high + self.pads[1]) & (greater(first, last) >= low - self.pads[1])
    }

    /// The part of a segment that lies within a range of heights. The range must not be inverted.
    #[inline]
    pub fn within(&self, [low, high]: [f64; 2], [start, end]: Segment) -> Segment {
        let sides = [low - self.pads[1], high + self.pads[1]];
        let [one, other] = sides.map(|side| (side - self.origin[2]) * self.inverse_step[2]);
        [greater(lesser(one, other), start), lesser(greater(one, other), end)]
    }

    /// A span that contains the squares of `1 << shift` cells that [`for_each_square`](Self::for_each_square) visits.
    #[inline(always)]
    pub fn squares(&self, shift: u32, [start, end]: Segment) -> Span {
        let [x, y] = [0, 1].map(|axis| {
            [self.first_cell(axis, start) >> shift, self.last_cell(axis, end) >> shift]
        });
        Span { first: [x[0].min(x[1]), y[0].min(y[1])], last: [x[0].max(x[1]), y[0].max(y[1])] }
    }

    /// Visits the squares of `1 << shift` cells along a segment, front to back, each with the part
    /// of the segment in it. A visit gives the parameter past which nothing matters any more.
    #[inline(always)]
    pub fn for_each_square(
        &self,
        shift: u32,
        [start, mut end]: Segment,
        mut visit: impl FnMut([i64; 2], Segment) -> f64,
    ) {
        let (west, south) = (i64::from(self.is_backward(0)), i64::from(self.is_backward(1)));
        let (last_column, last_row) =
            (self.last_cell(0, end) >> shift, self.last_cell(1, end) >> shift);
        let (mut column, mut column_start) = (self.first_cell(0, start) >> shift, start);
        loop {
            let far_side = (column + 1 - west) << shift;
            let column_end = lesser(self.clears(0, far_side), end);
            let (mut row, mut row_start) =
                (self.first_cell(1, column_start) >> shift, column_start);
            loop {
                let far_side = (row + 1 - south) << shift;
                end = lesser(
                    visit([column, row], [row_start, lesser(self.clears(1, far_side), column_end)]),
                    end,
                );
                row_start = greater(self.reaches(1, far_side), column_start);
                if row == last_row || row_start > lesser(column_end, end) {
                    break;
                }
                row += 1 - 2 * south;
            }
            column_start = greater(self.reaches(0, far_side), start);
            if column == last_column || column_start > end {
                return;
            }
            column += 1 - 2 * west;
        }
    }
}
