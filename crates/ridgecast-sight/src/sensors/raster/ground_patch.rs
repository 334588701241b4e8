//! The ground around a sensor, cut into the blocks of cells that the rasteriser culls.

use crate::ground::{Grid, Index};
use crate::numeric::{larger, smaller};
use crate::sensors::surroundings::{GroundKind, Surroundings};
use ridgecast::{Lattice, Region, Vec3};
use std::borrow::Cow;

/// The cells on a block's side. Its rows then have eight samples, which fill SIMD vectors.
const SIDE: usize = 7;

/// Stored heights that cover a circle around a sensor.
pub(super) struct GroundPatch<'a> {
    pub grid: Grid<'a>,
    /// The lattice index of the grid's first sample.
    pub origin: Index,
    pub lattice: Lattice,
    /// The circle's radius in metres.
    pub radius: f64,
    /// The height of the ground under the sensor, if there is any.
    pub floor: Option<f64>,
}

pub(super) struct Block {
    /// Its south-west sample in the grid.
    first: Index,
    /// In samples.
    pub size: [usize; 2],
}

/// Bounds on a block's ground, relative to the sensor.
pub(super) struct Extent {
    /// The lowest and the highest corner of its box. Their heights are out of order if the block
    /// has no ground.
    pub corners: [Vec3; 2],
    /// The least and the greatest coordinate along the sensor's own up axis.
    pub ups: [f64; 2],
    pub has_holes: bool,
}

impl<'a> GroundPatch<'a> {
    /// The ground within `range` of `centre`, or within a smaller circle if that would hold more
    /// than `most_cells`. `None` if the surroundings are not ground.
    pub fn around(
        surroundings: Surroundings<'a>,
        centre: Vec3,
        range: f64,
        most_cells: usize,
    ) -> Option<Self> {
        let lattice = match surroundings.ground? {
            GroundKind::Stored(field) => field.lattice(),
            GroundKind::Endless(terrain) => terrain.lattice(),
        };
        let ([dx, dy], position) = (lattice.cell_size(), [centre.x, centre.y]);
        let radius = range.min((most_cells as f64 * dx * dy / std::f64::consts::PI).sqrt());
        let (region, heights, floor) = match surroundings.ground? {
            GroundKind::Stored(field) => {
                (field.region(), Cow::Borrowed(field.heights()), field.height_at(position))
            }
            GroundKind::Endless(terrain) => {
                let first = [0, 1].map(|axis| {
                    ((position[axis] - radius - lattice.origin()[axis]) / [dx, dy][axis]) as i64 - 2
                });
                let region =
                    Region::new(first, [dx, dy].map(|cell| (2.0 * radius / cell) as usize + 6));
                (region, terrain.heights(region).ok()?.into(), terrain.height_at(position))
            }
        };
        let grid = Grid { heights, size: region.size(), first: [0; 2] };
        Some(Self { grid, origin: region.origin(), lattice, radius, floor })
    }

    /// The blocks that reach into the circle, nearest first.
    pub fn blocks_around(&self, centre: Vec3) -> Vec<Block> {
        let cell = self.lattice.cell_size();
        let [columns, rows] = [0, 1].map(|axis| {
            let index = (centre.to_array()[axis] - self.lattice.origin()[axis]) / cell[axis]
                - self.origin[axis] as f64;
            let (reach, last) = (self.radius / cell[axis] + 1.0, self.grid.size[axis] as i64 - 1);
            let firsts = (((index - reach) as i64).max(0)
                ..((index + reach + 1.0) as i64).min(last))
                .step_by(SIDE);
            // A cell's worth of slack covers the rounding of the index.
            let gap = |first: i64| {
                ((first as f64 + SIDE as f64 / 2.0 - index).abs() - SIDE as f64 / 2.0 - 1.0)
                    .max(0.0)
                    * cell[axis]
            };
            firsts
                .map(|first| (first, SIDE.min((last - first) as usize) + 1, gap(first)))
                .collect::<Vec<_>>()
        });
        let mut blocks = Vec::new();
        for &(y, height, north) in &rows {
            let row = columns.iter().map(|&(x, width, east)| {
                (east * east + north * north, Block { first: [x, y], size: [width, height] })
            });
            blocks.extend(row.filter(|&(square, _)| square <= self.radius * self.radius));
        }
        blocks.sort_unstable_by_key(|(square, _)| square.to_bits());
        blocks.into_iter().map(|(_, block)| block).collect()
    }

    #[inline(always)]
    pub fn extent_of(&self, block: &Block, sensor: Vec3, up: Vec3) -> Extent {
        let ([eastward, northward], [width, height]) = (self.offsets_of(block, sensor), block.size);
        // Each column keeps its own minima and maxima, so that the loop vectorises.
        let ([mut lows, mut downs], [mut highs, mut ups]) =
            ([[f64::INFINITY; SIDE + 1]; 2], [[f64::NEG_INFINITY; SIDE + 1]; 2]);
        let mut sums = [0.0; SIDE + 1];
        for (row, y) in self.rows_of(block).zip(northward) {
            let row: [f32; SIDE + 1] = row
                .try_into()
                .unwrap_or_else(|_| std::array::from_fn(|lane| row[lane.min(width - 1)]));
            for lane in 0..SIDE + 1 {
                let z = f64::from(row[lane]) - sensor.z;
                let along = up.x * eastward[lane] + up.y * y + up.z * z;
                (lows[lane], highs[lane], sums[lane]) =
                    (smaller(z, lows[lane]), larger(z, highs[lane]), sums[lane] + z);
                (downs[lane], ups[lane]) = (smaller(along, downs[lane]), larger(along, ups[lane]));
            }
        }
        let least = |lanes: [f64; SIDE + 1]| lanes.into_iter().fold(f64::INFINITY, smaller);
        let most = |lanes: [f64; SIDE + 1]| lanes.into_iter().fold(f64::NEG_INFINITY, larger);
        Extent {
            corners: [
                Vec3::new(eastward[0], northward[0], least(lows)),
                Vec3::new(eastward[width - 1], northward[height - 1], most(highs)),
            ],
            ups: [least(downs), most(ups)],
            has_holes: sums.iter().sum::<f64>().is_nan(),
        }
    }

    /// A block's rows of heights, from the south.
    #[inline(always)]
    pub fn rows_of(&self, &Block { first: [x, y], size }: &Block) -> impl Iterator<Item = &[f32]> {
        (y..y + size[1] as i64).filter_map(move |y| {
            Some(&self.grid.heights[self.grid.offset_of([x, y])?..][..size[0]])
        })
    }

    /// The metres from a point east to each of a block's columns, and north to each row.
    #[inline(always)]
    pub fn offsets_of(&self, block: &Block, from: Vec3) -> [[f64; SIDE + 1]; 2] {
        let position = |step: usize| {
            self.lattice
                .position([0, 1].map(|axis| self.origin[axis] + block.first[axis] + step as i64))
        };
        [
            std::array::from_fn(|step| position(step)[0] - from.x),
            std::array::from_fn(|step| position(step)[1] - from.y),
        ]
    }
}
