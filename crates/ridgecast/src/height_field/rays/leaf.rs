//! The heights of one leaf, loaded into vectors.

use super::traverse::Reached;
use crate::height_field::grid::Grid;
use crate::height_field::tree::BRANCHING;
use fearless_simd::{Simd, f32x4, f32x8, f32x16, i32x8, prelude::*};

const SAMPLES_PER_SIDE: usize = BRANCHING + 1;

/// One cell per lane.
#[derive(Clone, Copy)]
pub(crate) struct Cells<V> {
    /// Of the south-west corner, in cells.
    pub x: V,
    pub y: V,
    /// The heights at the south-west, south-east, north-west and north-east corners.
    pub corners: [V; 4],
}

pub(crate) struct Leaf<S: Simd> {
    /// The southern and the northern two rows of cells.
    pub halves: [Cells<f32x8<S>>; 2],
    /// No edge rises more than this.
    pub relief: f32,
    /// The bits of [`Candidates`](super::candidates::Candidates) that lie within the map.
    pub within_map: u32,
}

impl<S: Simd> Leaf<S> {
    #[inline(always)]
    pub fn load(simd: S, grid: &Grid, reached: Reached) -> Self {
        let (x, y) = (reached.leaf.x() * BRANCHING, reached.leaf.y() * BRANCHING);
        let padded;
        let (samples, stride, within_map) = match grid.square(x, y, SAMPLES_PER_SIDE) {
            Some((samples, stride)) => (samples, stride, u32::MAX),
            None => {
                padded = grid.padded_square::<SAMPLES_PER_SIDE>(x, y);
                (padded.as_flattened(), SAMPLES_PER_SIDE, triangles_within_map(grid, x, y))
            }
        };
        let mut west = [f32x4::splat(simd, 0.0); SAMPLES_PER_SIDE];
        let mut east = west;
        for y in 0..SAMPLES_PER_SIDE {
            let start = (BRANCHING - y) * stride;
            let row = &samples[start..start + SAMPLES_PER_SIDE];
            west[y] = f32x4::from_slice(simd, &row[..BRANCHING]);
            east[y] = f32x4::from_slice(simd, &row[1..]);
        }
        let x = i32x8::splat(simd, x as i32).to_float::<f32x8<S>>()
            + f32x8::load_array(simd, [0., 1., 2., 3., 0., 1., 2., 3.]);
        let y = i32x8::splat(simd, y as i32).to_float::<f32x8<S>>()
            + f32x8::load_array(simd, [0., 0., 0., 0., 1., 1., 1., 1.]);
        Self {
            halves: [
                Cells { x, y, corners: two_rows(&west, &east, 0) },
                Cells { x, y: y + 2.0, corners: two_rows(&west, &east, 2) },
            ],
            relief: reached.height_range[1] - reached.height_range[0],
            within_map,
        }
    }

    #[inline(always)]
    pub fn whole(&self) -> Cells<f32x16<S>> {
        let [south, north] = &self.halves;
        let ([a, b, c, d], [e, f, g, h]) = (south.corners, north.corners);
        Cells {
            x: south.x.combine(north.x),
            y: south.y.combine(north.y),
            corners: [a.combine(e), b.combine(f), c.combine(g), d.combine(h)],
        }
    }
}

#[inline(always)]
fn two_rows<S: Simd>(
    west: &[f32x4<S>; SAMPLES_PER_SIDE],
    east: &[f32x4<S>; SAMPLES_PER_SIDE],
    y: usize,
) -> [f32x8<S>; 4] {
    [
        west[y].combine(west[y + 1]),
        east[y].combine(east[y + 1]),
        west[y + 1].combine(west[y + 2]),
        east[y + 1].combine(east[y + 2]),
    ]
}

#[cold]
fn triangles_within_map(grid: &Grid, x: usize, y: usize) -> u32 {
    let is_within = |lane: &usize| grid.holds_square(x + lane % BRANCHING, y + lane / BRANCHING, 2);
    (0..16).filter(is_within).map(|lane| 0x1_0001 << lane).sum()
}
