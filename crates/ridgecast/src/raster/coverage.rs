//! Conservative rasterisation by edge functions (Pineda, 1988), in `f32`: lists the bundles that triangles may cover.
//!
//! Eight bundles of a triangle's rectangle are tested at once, each by the pixel that is farthest inside each edge.
//! The list spares the `f64` test over half of its work, and nearly all of its branches.

use super::screen::{Rectangles, Screen};
use crate::math::Pose;
use crate::query::moller_trumbore::TrianglesFromEye;
use crate::simd::bundle::BUNDLE_SIZE;
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, f32x8, i32x8, prelude::*};

/// An edge function is wrong by at most nine half-ulps of the sum of the magnitudes of its terms. This is sixteen.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Covers underflow.
const LEAST_MARGIN: f32 = 1e-30;

/// A bundle and a triangle that may cover some of it.
#[derive(Clone, Copy)]
pub(super) struct Pair(pub i32);

impl Pair {
    #[inline(always)]
    pub fn bundle(self) -> usize {
        self.0 as u32 as usize / 8
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % 8
    }
}

/// A screen as it stands in the frame of some triangles.
pub(super) struct Coverage<'a> {
    screen: &'a Screen,
    /// As [`Screen::steps`].
    steps: [[f32; 3]; 3],
}

impl<'a> Coverage<'a> {
    #[inline]
    pub fn new(screen: &'a Screen, camera: &Pose) -> Self {
        let turned = |step| camera.transform_vector(step).to_array().map(|along| along as f32);
        Self { screen, steps: screen.steps.map(turned) }
    }

    /// The room that [`list`](Self::list) may need.
    pub fn longest_list(&self) -> usize {
        8 * (self.screen.directions.len() + 1)
    }

    /// Writes [`Pair`]s to the start of `list`. Gives their number, and that of the bundles in the rectangles.
    #[inline(always)]
    pub fn list<S: Simd>(
        &self,
        triangles: &TrianglesFromEye<S>,
        &Rectangles { first, last, seen }: &Rectangles<S>,
        list: &mut [i32],
    ) -> [usize; 2] {
        let (simd, (normals, certain)) = (first[0].simd, triangles.edge_normals());
        // Each edge function at the first pixel, raised by its error, and what each column and each row adds.
        let mut edges = [[certain; 3]; 3];
        for (terms, &[x, y, z]) in edges.iter_mut().zip(&normals) {
            for (term, step) in terms.iter_mut().zip(&self.steps) {
                *term = x.mul_add(step[0], y.mul_add(step[1], z * step[2]));
            }
            let error = (x.abs() + y.abs() + z.abs()).mul_add(ROUNDING, certain);
            terms[0] += error.mul_add(self.screen.longest_step, LEAST_MARGIN);
        }
        let (side, stride) = (BUNDLE_SIZE as f32, self.screen.bundles_per_row as f32);
        let first_bundles = (first[0] * side.recip()).floor();
        let widths = (last[0] * side.recip()).floor() - first_bundles + 1.0;
        let (per_width, areas) = (widths.recip(), widths * (last[1] - first[1] + 1.0));
        let whole_areas: i32x8<S> = areas.to_int();

        let (mut count, mut tested) = (0, 0);
        for lane in set_bits::<8>(seen.into()) {
            let (mut places, mut left) =
                (f32x8::from_fn(simd, |place| place as f32), whole_areas[lane]);
            tested += left as usize;
            loop {
                let down = ((places + 0.5) * per_width[lane]).floor();
                let (rows, bundles) = (
                    down + first[1][lane],
                    (-down).mul_add(widths[lane], places) + first_bundles[lane],
                );
                let ends = [
                    (bundles * side).max(first[0][lane]),
                    bundles.mul_add(side, side - 1.0).min(last[0][lane]),
                ];
                let mut may_cover = places.simd_lt(areas[lane]);
                for [start, per_column, per_row] in &edges {
                    let at_row = rows.mul_add(per_row[lane], start[lane]);
                    let most = ends[0]
                        .mul_add(per_column[lane], at_row)
                        .max(ends[1].mul_add(per_column[lane], at_row));
                    may_cover &= most.simd_ge(0.0);
                }
                let pairs = rows.mul_add(stride, bundles).to_int::<i32x8<S>>() << 3 | lane as i32;
                pairs.compress(may_cover).store_slice(&mut list[count..][..8]);
                count += may_cover.to_bitmask().count_ones() as usize;
                (places, left) = (places + 8.0, left - 8);
                if left <= 0 {
                    break;
                }
            }
        }
        [count, tested]
    }
}
