//! Falling paths down hillsides, on the levels that add no streams.
//!
//! These paths only bound the ground from above, and make sure that it drains. Each coarse point is raised
//! most of the way to its lowest donor, so the paths still fall, but seldom cut into the smooth hillside.

use super::drainage::{UNDRAINED, for_each_vector};
use super::layers::{BACK, Layers, SINK};
use crate::fractal::patch::{LANES, Patch, load, store_interleaved};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x16, prelude::*};

/// Makes `raised` the heights of the coarse points on these paths. One without donors rises by `headroom`.
pub(super) fn raise(path: SimdPath, coarse: &Layers, headroom: f32, raised: &mut Patch) {
    raised.reshape(coarse.height.span);
    dispatch!(path, simd => for_each_vector!(raised, 1, index => {
        let (heights, steps) = (coarse.height.around(simd, index), coarse.step.around(simd, index));
        let none = f32x16::splat(simd, UNDRAINED);
        let mut lowest = none;
        for way in 0..4 {
            let side = steps.sides[way].simd_eq(BACK[way]).select(heights.sides[way], none);
            let corner = steps.corners[way].simd_eq(BACK[way + 4]).select(heights.corners[way], none);
            lowest = lowest.min(side.min(corner));
        }
        let height = heights.centre + ((lowest - heights.centre) * 0.75).min(headroom);
        raised.store(index, steps.centre.simd_eq(SINK).select(heights.centre, height));
    }));
}

/// Gives the old points of `fine` their raised heights, and the middle of each link the mean of its ends.
/// Other points are left [`UNDRAINED`].
pub(super) fn draw(path: SimdPath, steps: &Patch, raised: &Patch, fine: &mut Patch) {
    const EAST: usize = 1;
    const NORTH: usize = 3;
    const NORTH_WEST: usize = 6;
    const NORTH_EAST: usize = 7;
    let (span, stride) = (fine.span, raised.stride);
    dispatch!(path, simd => {
        for (row, y) in (span.first[1]..span.last[1] + 1).enumerate() {
            let first = raised.index([span.first[0] >> 1, y >> 1]);
            for (pair, out) in fine.row_mut(row).chunks_exact_mut(2 * LANES).enumerate() {
                let (at, layers) = (first + pair * LANES, [raised, steps]);
                if y & 1 == 0 {
                    let own = load(simd, &raised.values, at);
                    store_interleaved(own, middle(simd, layers, [at, at + 1], EAST), out);
                } else {
                    let rising = middle(simd, layers, [at, at + stride + 1], NORTH_EAST);
                    let falling = middle(simd, layers, [at + 1, at + stride], NORTH_WEST);
                    let side = middle(simd, layers, [at, at + stride], NORTH);
                    store_interleaved(side, rising.min(falling), out);
                }
            }
        }
    });
}

/// The mean height of two points, if one drains to the other. `way` leads from the first to the second.
#[inline(always)]
fn middle<S: Simd>(
    simd: S,
    [heights, steps]: [&Patch; 2],
    [from, to]: [usize; 2],
    way: usize,
) -> f32x16<S> {
    let forth = load::<S, f32x16<S>>(simd, &steps.values, from).simd_eq(way as f32);
    let back = load::<S, f32x16<S>>(simd, &steps.values, to).simd_eq(BACK[way]);
    let ends: [f32x16<S>; 2] = [load(simd, &heights.values, from), load(simd, &heights.values, to)];
    (forth | back).select((ends[0] + ends[1]) * 0.5, f32x16::splat(simd, UNDRAINED))
}
