//! The coarsest level of a continent: land, sea and uplift, and the least climb from the sea to each point.
//!
//! The lowest point of each block is sea, so the way there is short, and a window needs only a ring around it.

use super::Generator;
use super::drainage::{Router, UNDRAINED};
use super::fields::{Noise, subdivide, unit};
use super::refine::Workspace;
use super::stream_power::{MOST_UPLIFT, TALUS, steepness};
use crate::fractal::hash::{Axis, Purpose};
use crate::fractal::patch::{Patch, Span};
use crate::simd::SimdPath;

/// A block is one feature size wide, and has up to 2 to this power points along a side.
pub(super) const BLOCK_SHIFT: u32 = 3;
pub(super) const DEEPEST_SEA: f32 = 400.0;
/// Rock is harder or softer by up to this share.
const HARDNESS: f32 = 0.4;

#[derive(Debug)]
pub(super) struct Coarsest {
    /// The octaves of noise, from one point for each block to this level.
    pub octaves: Vec<[Axis; 2]>,
    /// No point is more steps from the sea.
    pub steps_to_sea: usize,
    pub sea: f32,
    pub mountains: f32,
}

impl Coarsest {
    fn counted_steps(&self) -> usize {
        self.steps_to_sea + 3
    }

    pub fn ring(&self) -> i64 {
        2 * (self.steps_to_sea + 1 + self.counted_steps()) as i64
    }

    /// Fractal noise with these amplitudes, of which the last are used if there are fewer octaves.
    fn field(&self, path: SimdPath, purpose: Purpose, amplitudes: &[f32], span: Span) -> Patch {
        let (mut field, mut finer, mut spare) = <(Patch, Patch, Patch)>::default();
        for (number, axes) in self.octaves.iter().enumerate() {
            let left = self.octaves.len() - 1 - number;
            let span = (0..left).fold(span.widened(0), |span, _| span.parents().widened(2));
            let (noise, amplitude) =
                (Noise::new(path, axes, span), amplitudes[amplitudes.len() - 1 - left]);
            if number == 0 {
                noise.fill(purpose, amplitude, &mut field);
            } else {
                subdivide(path, &field, 1.0, span, &mut finer);
                noise.add(purpose, amplitude, &mut finer, &mut spare);
                std::mem::swap(&mut field, &mut finer);
            }
        }
        field
    }

    /// Sets the uplift, and the depth of the sea. Land is left [`UNDRAINED`].
    fn lay_out(&self, path: SimdPath, height: &mut Patch, uplift: &mut Patch) {
        let (span, side) = (height.span, 1_i64 << (self.octaves.len() - 1));
        let blocks = Span {
            first: span.first.map(|at| at & -side),
            last: span.last.map(|at| at | (side - 1)),
        };
        let mut land = self.field(path, Purpose::Land, &[0.8, 0.7, 0.4, 0.25], blocks);
        let belts = self.field(path, Purpose::Belt, &[1.0, 0.6, 0.2, 0.05], blocks);
        let massifs = self.field(path, Purpose::Uplift, &[0.5, 0.5, 0.3, 0.2], blocks);
        // This approximates the quantile of the noise.
        let excess = 2.0 * self.sea - 1.0;
        let shore = excess * (0.75 + 0.6 * excess * excess * excess * excess) - 0.08;
        let periods = self.octaves[self.octaves.len() - 1].map(|axis| axis.period);
        let squares = [0, 1].map(|axis| {
            let square = |at: i64| {
                let wrapped = |period: i64| (at + period / 2).rem_euclid(period) - period / 2;
                let distance = periods[axis].map_or(at, wrapped).clamp(-9, 9) as f32 - 0.5;
                distance * distance
            };
            (blocks.first[axis]..=blocks.last[axis]).map(square).collect::<Vec<_>>()
        });
        // Around the origin there is always land, with hills or mountains on it.
        let home = |point: [i64; 2]| {
            let [x, y] = [0, 1].map(|axis| (point[axis] - blocks.first[axis]) as usize);
            unit(1.25 - 0.1 * (squares[0][x] + squares[1][y]))
        };
        for point in blocks.points() {
            let index = land.index(point);
            let value = land.values[index] - shore;
            land.values[index] = value + (0.3 - value).max(0.0) * home(point);
        }
        let corners = Span {
            first: blocks.first.map(|at| at / side),
            last: blocks.last.map(|at| (at + 1) / side - 1),
        };
        for corner in corners.points().map(|block| block.map(|at| at * side)) {
            let block = Span { first: corner, last: corner.map(|at| at + side - 1) };
            let score = |point: [i64; 2]| land.values[land.index(point)] + 9.0 * home(point);
            let (_, lowest) = block.points().fold((f32::INFINITY, corner), |best, point| {
                if score(point) < best.0 { (score(point), point) } else { best }
            });
            let index = land.index(lowest);
            land.values[index] = land.values[index].min(-0.1);
        }
        for point in span.points() {
            let (from, to) = (land.index(point), height.index(point));
            let value = land.values[from];
            height.values[to] = match value > 0.0 {
                true => UNDRAINED,
                false => (-12.0 + 60.0 * value - 300.0 * value * value).max(-DEEPEST_SEA),
            };
            // Ranges follow the zero contours of one field, so they are long, and another breaks them up.
            let range = 0.55 - 1.25 * belts.values[from].abs()
                + 0.6 * massifs.values[from]
                + 0.25 * value.min(0.6);
            let range = range + (0.8 - range).max(0.0) * 0.8 * home(point);
            let bias = self.mountains - 0.5;
            uplift.values[to] =
                (range + 1.6 * bias).clamp(-0.4, MOST_UPLIFT.min(3.0 * self.mountains));
        }
    }
}

impl Generator {
    /// How far a point of the coarsest level stands above its receiver, if it drains so many cells.
    fn rise(&self, uplift: f32, hardness: f32, cells: f32) -> f32 {
        let stage = &self.stages[0];
        let slope = 1.0
            / (cells.sqrt() * stage.discharge / (steepness(uplift) * (1.0 + hardness))
                + 1.0 / TALUS);
        stage.spacing * slope + 2.0 * stage.fall.metres
    }

    pub(super) fn highest_of_coarsest(&self) -> f32 {
        1.5 * self.coarsest.steps_to_sea as f32 * self.rise(MOST_UPLIFT, HARDNESS, 1.0)
    }
}

impl Workspace {
    /// Makes the points of `span` in `self.fine`. Those within the level's ring of its border are invalid.
    pub fn lay_coarsest(&mut self, generator: &Generator, path: SimdPath, span: Span) {
        let (coarsest, stage) = (&generator.coarsest, &generator.stages[0]);
        let Self { fine, smooth: shores, target: rise, noise: hardness, .. } = self;
        fine.reshape(span);
        shores.reshape(span);
        rise.reshape(span);
        match &generator.sketch {
            Some(sketch) => {
                sketch.lay_uplift(stage.shift, &mut fine.uplift);
                for point in span.points() {
                    let index = shores.index(point);
                    shores.values[index] =
                        sketch.sea_floor(stage.shift, stage.spacing, point).unwrap_or(UNDRAINED);
                }
            }
            None => coarsest.lay_out(path, shores, &mut fine.uplift),
        }
        let noise = Noise::new(path, &stage.axes, span);
        noise.fill(Purpose::Hardness, HARDNESS, hardness);
        noise.fill(Purpose::East, 0.45, &mut fine.offset[0]);
        noise.fill(Purpose::North, 0.45, &mut fine.offset[1]);

        // The first round finds the rivers, and the second gives them the gentle slopes of their catchments.
        let (cell_area, steps) = (stage.spacing * stage.spacing, coarsest.counted_steps());
        let mut router = Router { path, ring: 0, spare: &mut self.spare };
        fine.area.all_mut().fill(cell_area);
        for _ in 0..2 {
            let rock = fine.uplift.all().iter().zip(hardness.all()).zip(fine.area.all());
            for (rise, ((&uplift, &hardness), area)) in rise.all_mut().iter_mut().zip(rock) {
                *rise = generator.rise(uplift, hardness, area / cell_area);
            }
            fine.height.all_mut().copy_from_slice(shores.all());
            fine.area.all_mut().fill(0.0);
            router.climb(&mut fine.height, rise, coarsest.steps_to_sea);
            router.choose_receivers(fine);
            router.accumulate(fine, cell_area, steps, (steps * steps / 2) as f32);
        }
    }
}
