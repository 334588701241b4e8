//! Height probes without rays. Where a level sensor's beams all point straight down at a height field or a
//! course, each distance is interpolated in its cell.
//!
//! Three passes go over a batch: vectors find the cells, a scalar loop fetches their corners, and vectors
//! interpolate. Apart, the fetches overlap their cache misses, and no vector waits for the stores that fill it.

use fearless_simd::{Simd, f32x16, f64x8, mask64x8, prelude::*};
use ridgecast::internals::backend::Kind;
use ridgecast::internals::probes::{grid_of, only_instance_near};
use ridgecast::internals::support::{SimdPath, prefetch_item};
use ridgecast::{Aabb, Geometry, Pose, QueryOptions, Vec3};
use std::ops::Range;

const LANES: usize = 16;

/// The ground under a pattern is prefetched if it spans fewer cells than this.
const PREFETCHED_SIDE: isize = 32;

/// Sixteen numbers, as the halves that vectors of `f64` take.
type Block = [[f64; LANES / 2]; 2];

/// The origins of a sensor's beams, forward and to the left. The last block is padded with its last beam.
#[derive(Clone)]
pub(super) struct Probes {
    origins: Vec<[Block; 2]>,
    /// How far from the sensor they lie.
    reach: f64,
    /// The same forward or back, and to either side.
    extents: [f64; 2],
}

/// A batch on its way through the passes.
#[derive(Default)]
pub(super) struct Cells {
    /// How far east and north in its cell each probe lies.
    shares: Vec<[Block; 2]>,
    /// The index of each cell's south-west sample.
    samples: Vec<[[i64; LANES / 2]; 2]>,
    /// The index of its step.
    step_indices: Vec<[[i64; LANES / 2]; 2]>,
    /// By axis, one bit for each probe on the line between its cell and the one before.
    on_lines: Vec<[u16; 2]>,
    /// The west and the east height of its south and of its north side.
    sides: Vec<[[[f32; 2]; LANES]; 2]>,
    steps: Vec<[f32; LANES]>,
    distances: Vec<[f32; LANES]>,
}

/// Ground in its own frame. Line k along an axis stands at `origin + k * cell_size`.
struct Grid<'a> {
    origin: [f64; 2],
    cell_size: [f64; 2],
    /// The number of the first line, and of cells.
    first: [f64; 2],
    size: [f64; 2],
    /// The same index gives a cell's south-west sample in the one, and its north-west sample in the other.
    sides: [&'a [f32]; 2],
    /// That index for the south-west cell, and what each row to the north adds.
    rows: [f64; 2],
    /// A course's. Its lines are rounded to `f32`.
    steps: Option<&'a [f32]>,
}

impl<'a> Grid<'a> {
    fn of(geometry: Kind<'a>) -> Option<Self> {
        match geometry {
            Kind::Field(field) => {
                let (lattice, region, heights) = (field.lattice(), field.region(), field.heights());
                let [width, height] = region.size();
                Some(Self {
                    origin: lattice.origin(),
                    cell_size: lattice.cell_size(),
                    first: [region.origin()[0] as f64, region.origin()[1] as f64],
                    size: [width as f64 - 1.0, height as f64 - 1.0],
                    sides: [&heights[width..], &heights[..heights.len() - width]],
                    rows: [(height as f64 - 2.0) * width as f64, -(width as f64)],
                    steps: None,
                })
            }
            Kind::Mesh(mesh) => {
                let grid = grid_of(mesh.course()?);
                let width = grid.size[0] + 1;
                Some(Self {
                    origin: [0.0; 2],
                    cell_size: [grid.cell_size; 2],
                    first: [-(grid.border as f64); 2],
                    size: [grid.size[0] as f64, grid.size[1] as f64],
                    sides: [&grid.samples[..grid.samples.len() - width], &grid.samples[width..]],
                    rows: [0.0, width as f64],
                    steps: Some(grid.steps),
                })
            }
            _ => None,
        }
    }
}

impl Probes {
    /// `None` unless all beams start at the sensor's height and point straight down.
    pub fn of(beams: &[[Vec3; 2]]) -> Option<Self> {
        beams
            .iter()
            .all(|&[origin, direction]| origin.z == 0.0 && direction == -Vec3::Z)
            .then_some(())?;
        let block = |beams: &[[Vec3; 2]]| {
            let origin = |lane: usize| beams[lane.min(beams.len() - 1)][0].to_array();
            [0, 1].map(|axis| {
                [0, LANES / 2].map(|first| std::array::from_fn(|lane| origin(first + lane)[axis]))
            })
        };
        let reach = beams.iter().map(|[origin, _]| origin.length()).fold(0.0, f64::max);
        let extents = [0, 1].map(|axis| {
            beams.iter().map(|[origin, _]| origin.to_array()[axis].abs()).fold(0.0, f64::max)
        });
        Some(Self { origins: beams.chunks(LANES).map(block).collect(), reach, extents })
    }

    /// The distances of a batch, or `None` if rays are needed: the sensor is tilted,
    /// something else is near, or a probe is off the ground, under it or at a hole.
    pub fn look_up<'a>(
        &self,
        (geometry, query): (&dyn Geometry, &QueryOptions<'_>),
        (pose, max_distance): (&Pose, f64),
        batch: Range<usize>,
        cells: &'a mut Cells,
    ) -> Option<&'a [f32]> {
        debug_assert!(batch.start.is_multiple_of(LANES));
        (pose.axes()[2] == Vec3::Z).then_some(())?;
        let (mut geometry, mut position) = (Kind::of(geometry), pose.translation());
        if let Kind::Scene(scene) = geometry {
            // A little wider, so that rounding leaves no beam outside.
            let aside = Vec3::new(1.0, 1.0, 0.0) * (1.001 * self.reach);
            let column =
                Aabb::new(position - aside - Vec3::Z * max_distance, position + aside).ok()?;
            let ground = only_instance_near(scene, &column, query)?;
            (ground.pose.axes() == Pose::IDENTITY.axes()
                && ground.scale == Vec3::new(1.0, 1.0, 1.0))
            .then_some(())?;
            geometry = Kind::of(scene.geometry(ground.geometry).ok()?.as_geometry());
            position = position - ground.pose.translation();
        }
        let origins = &self.origins[batch.start / LANES..batch.end.div_ceil(LANES)];
        let job = Job {
            grid: Grid::of(geometry)?,
            origins,
            extents: self.extents,
            axes: pose.axes(),
            position,
            max_distance,
        };
        job.prefetch();
        let is_done = match SimdPath::current().ok()? {
            #[cfg(target_arch = "x86_64")]
            SimdPath::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || job.run(simd, cells),
            ),
            #[cfg(target_arch = "x86_64")]
            SimdPath::Avx512(simd) => simd.vectorize(
                #[inline(always)]
                || job.run(simd, cells),
            ),
            #[cfg(target_arch = "aarch64")]
            SimdPath::Neon(simd) => simd.vectorize(
                #[inline(always)]
                || job.run(simd, cells),
            ),
            SimdPath::Scalar(simd) => job.run(simd, cells),
        };
        is_done.then(|| &cells.distances.as_flattened()[..batch.len()])
    }
}

struct Job<'a> {
    grid: Grid<'a>,
    origins: &'a [[Block; 2]],
    extents: [f64; 2],
    axes: [Vec3; 3],
    /// In the ground's frame.
    position: Vec3,
    max_distance: f64,
}

/// Where eight probes stand along one axis.
struct Places<S: Simd> {
    cells: f64x8<S>,
    shares: f64x8<S>,
    /// Set on the line between a course's cell and the one before.
    is_on_line: mask64x8<S>,
}

impl<S: Simd> Places<S> {
    /// The lowest cell that each probe touches.
    #[inline(always)]
    fn first_cells(&self) -> f64x8<S> {
        self.is_on_line.select(self.cells - 1.0, self.cells)
    }
}

impl Job<'_> {
    /// Asks for the ground under a small pattern, which then arrives while its cells are being found.
    #[inline(always)]
    fn prefetch(&self) {
        let (Grid { origin, cell_size, first, size, sides, rows, steps }, [ahead, aside, _]) =
            (&self.grid, self.axes);
        let reach = [[ahead.x, aside.x], [ahead.y, aside.y]]
            .map(|[ahead, aside]| ahead.abs() * self.extents[0] + aside.abs() * self.extents[1]);
        let [[west, east], [south, north]] = [0, 1].map(|axis| {
            let (place, per_metre) =
                (self.position.to_array()[axis] - origin[axis], cell_size[axis].recip());
            [-reach[axis], reach[axis]]
                .map(|offset| ((place + offset) * per_metre - first[axis]) as i32 as isize)
        });
        if east - west >= PREFETCHED_SIDE || north - south >= PREFETCHED_SIDE {
            return;
        }
        let fetch = |heights: &[f32], first: isize| {
            [west, east + 1]
                .into_iter()
                .for_each(|column| prefetch_item(heights, first.wrapping_add(column) as usize));
        };
        for row in south..north + 2 {
            fetch(sides[0], (rows[0] as isize).wrapping_add(row.wrapping_mul(rows[1] as isize)));
            steps.iter().for_each(|steps| fetch(steps, row.wrapping_mul(size[0] as isize)));
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, cells: &mut Cells) -> bool {
        let count = self.origins.len();
        cells.shares.resize(count, Default::default());
        cells.samples.resize(count, Default::default());
        cells.step_indices.resize(count, Default::default());
        cells.on_lines.resize(count, Default::default());
        cells.sides.resize(count, Default::default());
        cells.steps.resize(count, Default::default());
        cells.distances.resize(count, Default::default());
        if !self.find_cells(simd, cells) {
            return false;
        }
        self.fetch(cells);
        self.interpolate(simd, cells)
    }

    /// Finds the nearest line, and then the side of it exactly, since a riser may stand on it.
    #[inline(always)]
    fn places<S: Simd>(&self, simd: S, axis: usize, at: f64x8<S>) -> Places<S> {
        let (origin, size, per_metre) =
            (self.grid.origin[axis], self.grid.cell_size[axis], 1.0 / self.grid.cell_size[axis]);
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        let nearest = ((at - origin) * per_metre).round_ties_even();
        if self.grid.steps.is_none() {
            let offset = (at - (nearest * size + origin)) * per_metre;
            let before = offset.simd_lt(0.0).select(one, zero);
            return Places {
                cells: nearest - before - self.grid.first[axis],
                shares: offset + before,
                is_on_line: mask64x8::splat(simd, false),
            };
        }
        let rounded = |lines: f64x8<S>| simd.widen_f32x16(simd.narrow_f64x8(lines * size, zero)).0;
        let line = rounded(nearest);
        let is_before = at.simd_lt(line);
        let far_line = rounded(nearest + is_before.select(-one, one));
        let (low, high) = (line.min(far_line), line.max(far_line));
        Places {
            cells: nearest - is_before.select(one, zero) - self.grid.first[axis],
            shares: (at - low) / (high - low),
            is_on_line: at.simd_eq(line),
        }
    }

    /// Whether all probes are over the ground.
    #[inline(always)]
    fn find_cells<S: Simd>(&self, simd: S, cells: &mut Cells) -> bool {
        let (Grid { size, rows, .. }, [ahead, aside, _]) = (&self.grid, self.axes);
        let mut room = f64x8::splat(simd, 0.0);
        let of_steps = cells.step_indices.iter_mut().zip(&mut cells.on_lines);
        let blocks = cells.shares.iter_mut().zip(&mut cells.samples).zip(of_steps);
        for (origins, ((shares, samples), (steps, on_lines))) in self.origins.iter().zip(blocks) {
            *on_lines = [0; 2];
            for half in 0..2 {
                let (forward, left) = (
                    f64x8::from_slice(simd, &origins[0][half]),
                    f64x8::from_slice(simd, &origins[1][half]),
                );
                let x = self.places(simd, 0, forward * ahead.x + left * aside.x + self.position.x);
                let y = self.places(simd, 1, forward * ahead.y + left * aside.y + self.position.y);
                (shares[0][half], shares[1][half]) = (x.shares.to_array(), y.shares.to_array());
                samples[half] =
                    simd.cvt_i64_f64x8(y.cells * rows[1] + rows[0] + x.cells).to_array();
                let to_start = x.first_cells().min(y.first_cells());
                room = room.min(
                    to_start.min((-x.cells + (size[0] - 1.0)).min(-y.cells + (size[1] - 1.0))),
                );
                if self.grid.steps.is_some() {
                    steps[half] = simd.cvt_i64_f64x8(y.cells * size[0] + x.cells).to_array();
                    on_lines[0] |= (x.is_on_line.to_bitmask() as u16) << (8 * half);
                    on_lines[1] |= (y.is_on_line.to_bitmask() as u16) << (8 * half);
                }
            }
        }
        !room.simd_lt(0.0).any_true()
    }

    /// On a riser a probe meets the higher side. The corners on that line are the same samples for both sides.
    #[inline(always)]
    fn fetch(&self, cells: &mut Cells) {
        let [south, north] = self.grid.sides;
        let north = &north[..south.len()];
        for (samples, sides) in cells.samples.iter().zip(&mut cells.sides) {
            for lane in 0..LANES {
                let at = samples[lane / 8][lane % 8] as u32 as usize;
                let (east, west) = ([south[at + 1], north[at + 1]], [south[at], north[at]]);
                (sides[0][lane], sides[1][lane]) = ([west[0], east[0]], [west[1], east[1]]);
            }
        }
        let Some(all) = self.grid.steps else { return };
        let blocks = cells.step_indices.iter().zip(&cells.on_lines).zip(&mut cells.steps);
        for ((indices, &[on_x, on_y]), steps) in blocks {
            let index = |lane: usize| indices[lane / 8][lane % 8] as usize;
            for (lane, step) in steps.iter_mut().enumerate() {
                *step = all[index(lane)];
            }
            let mut lanes = on_x | on_y;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                let west = usize::from(on_x >> lane & 1);
                let south =
                    index(lane) - usize::from(on_y >> lane & 1) * self.grid.size[0] as usize;
                let others = [index(lane) - west, south, south - west].map(|cell| all[cell]);
                steps[lane] = others.into_iter().fold(steps[lane], f32::max);
                lanes &= lanes - 1;
            }
        }
    }

    /// Whether all probes start above the ground.
    #[inline(always)]
    fn interpolate<S: Simd>(&self, simd: S, cells: &mut Cells) -> bool {
        let mut are_above = u64::MAX;
        let blocks = cells.shares.iter().zip(&cells.sides).zip(&cells.steps);
        for (((shares, sides), steps), distances) in blocks.zip(&mut cells.distances) {
            let step = if self.grid.steps.is_some() {
                f32x16::from_slice(simd, steps)
            } else {
                f32x16::splat(simd, 0.0)
            };
            let ([south_west, south_east], [north_west, north_east]) =
                (corners(simd, &sides[0], step), corners(simd, &sides[1], step));
            let mut halves = [f64x8::splat(simd, 0.0); 2];
            for half in 0..2 {
                let (east, north) = (
                    f64x8::from_slice(simd, &shares[0][half]),
                    f64x8::from_slice(simd, &shares[1][half]),
                );
                let (start, end) = (south_west[half], north_east[half]);
                let middle = east.simd_ge(north).select(south_east[half], north_west[half]);
                let drop = -(start
                    + east.max(north) * (middle - start)
                    + east.min(north) * (end - middle))
                    + self.position.z;
                // A hole makes this NaN, which is not above zero.
                are_above &= drop.simd_gt(0.0).to_bitmask();
                halves[half] =
                    drop.simd_gt(self.max_distance).select(f64x8::splat(simd, f64::INFINITY), drop);
            }
            *distances = simd.narrow_f64x8(halves[0], halves[1]).to_array();
        }
        are_above == 0xff
    }
}

/// The west and the east corners of sixteen sides, each in halves.
#[inline(always)]
fn corners<S: Simd>(simd: S, sides: &[[f32; 2]; LANES], step: f32x16<S>) -> [[f64x8<S>; 2]; 2] {
    let (early, late) = sides.as_flattened().split_at(LANES);
    let (west, east) = f32x16::from_slice(simd, early).deinterleave(f32x16::from_slice(simd, late));
    let (west, east) = (simd.widen_f32x16(west + step), simd.widen_f32x16(east + step));
    [[west.0, west.1], [east.0, east.1]]
}
