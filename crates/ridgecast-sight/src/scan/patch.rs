//! The ground around a sensor, in blocks of cells.

use crate::ground::{Grid, Index};
use crate::sweep::{larger, smaller};
use ridgecast::{Lattice, Vec3};

/// The cells on a block's side.
const SIDE: usize = 7;

/// Ground that holds all of a circle around a sensor.
pub(super) struct Patch<'a> {
    pub grid: Grid<'a>,
    /// The lattice index of the grid's first sample.
    pub origin: Index,
    pub lattice: Lattice,
    /// The circle's.
    pub radius: f64,
    /// The height under its centre.
    pub floor: Option<f64>,
}

pub(super) struct Block {
    /// Its south-west sample in the grid.
    first: Index,
    /// In samples.
    pub size: [usize; 2],
}

/// Where a block's ground lies, seen from a sensor.
pub(super) struct Extent {
    /// Of the box around it. They are out of order if it has no ground.
    pub corners: [Vec3; 2],
    /// The least and the most along the sensor's axis.
    pub ups: [f64; 2],
    pub has_holes: bool,
}

impl Patch<'_> {
    /// Those that reach into the circle, nearest first.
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
        // Each column has a lane of its own, so that this runs in vectors.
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

    /// From the south.
    #[inline(always)]
    pub fn rows_of(&self, &Block { first: [x, y], size }: &Block) -> impl Iterator<Item = &[f32]> {
        (y..y + size[1] as i64).filter_map(move |y| {
            Some(&self.grid.heights[self.grid.number_of([x, y])?..][..size[0]])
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
