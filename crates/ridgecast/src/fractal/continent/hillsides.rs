//! Falling paths down hillsides, on the levels that add no streams.
//!
//! These paths only bound the ground from above, and make sure that it drains. Each coarse point is raised
//! most of the way to its lowest donor, so the paths still fall, but seldom cut into the smooth hillside.

use super::drainage::{UNDRAINED, for_each_vector};
use super::layers::{BACK, Layers, SINK};
use crate::fractal::patch::Patch;
use crate::math::lesser;
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{f32x16, prelude::*};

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
    let span = fine.span;
    let (west, pairs) = (span.first[0] >> 1, span.len(0) / 2 + 1);
    let mut row = vec![[0.0; 2]; pairs];
    for y in span.first[1]..span.last[1] + 1 {
        let [heights, steps] = [raised, steps].map(|patch| {
            [[0, 0], [1, 0], [0, 1], [1, 1]]
                .map(|[east, north]| &patch.tail(west + east, (y >> 1) + north)[..pairs])
        });
        dispatch!(path, _simd => draw_row(heights, steps, y & 1 == 0, &mut row));
        fine.row_mut((y - span.first[1]) as usize)[..span.len(0)]
            .copy_from_slice(&row.as_flattened()[(span.first[0] & 1) as usize..][..span.len(0)]);
    }
}

/// The slices start at the south-west, south-east, north-west and north-east corners of the coarse cells.
#[inline(always)]
fn draw_row(heights: [&[f32]; 4], steps: [&[f32]; 4], is_old: bool, row: &mut [[f32; 2]]) {
    let count = row.len();
    let [a, b, c, d] =
        [&heights[0][..count], &heights[1][..count], &heights[2][..count], &heights[3][..count]];
    let [p, q, r, s] =
        [&steps[0][..count], &steps[1][..count], &steps[2][..count], &steps[3][..count]];
    let middle = |ends: [f32; 2], steps: [f32; 2], way: usize| {
        let (is_linked, mean) =
            ((steps[0] == way as f32) | (steps[1] == BACK[way]), 0.5 * (ends[0] + ends[1]));
        if is_linked { mean } else { UNDRAINED }
    };
    const EAST: usize = 1;
    const NORTH: usize = 3;
    const NORTH_WEST: usize = 6;
    const NORTH_EAST: usize = 7;
    if is_old {
        for x in 0..count {
            row[x] = [a[x], middle([a[x], b[x]], [p[x], q[x]], EAST)];
        }
    } else {
        for x in 0..count {
            let rising = middle([a[x], d[x]], [p[x], s[x]], NORTH_EAST);
            let falling = middle([b[x], c[x]], [q[x], r[x]], NORTH_WEST);
            row[x] = [middle([a[x], c[x]], [p[x], r[x]], NORTH), lesser(rising, falling)];
        }
    }
}
