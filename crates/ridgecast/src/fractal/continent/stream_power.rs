//! Erosion toward the steady state of the stream-power law, with slopes capped by talus.

use super::drainage::{Router, for_each_vector, gathered, steepest};
use super::layers::SINK;
use crate::fractal::patch::{Patch, load};
use crate::math::{greater, lesser};
use crate::simd::dispatch;
use fearless_simd::{f32x16, prelude::*};
use std::f32::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::mem::swap;

/// Slopes fall with this power of the catchment.
pub(super) const CONCAVITY: f64 = 0.40;
/// The slope that no hillside passes, however little water it carries.
pub(super) const TALUS: f32 = 0.98;
/// Past this uplift, ranges get no steeper.
pub(super) const MOST_UPLIFT: f32 = 1.15;

/// The slope of a stream that drains one square metre, if talus did not cap it.
#[inline]
pub(super) fn steepness(uplift: f32) -> f32 {
    let uplift = lesser(greater(uplift, 0.0), MOST_UPLIFT);
    1.5 + 190.0 * uplift * uplift
}

/// What one level's erosion reads.
pub(super) struct Rock<'a> {
    /// One over the slope of a stream that drains one cell.
    pub softness: &'a Patch,
    /// The share of the way to its stable height that a point moves in one pass. It is zero in channels.
    pub rate: &'a Patch,
    /// Uniform in ±1.
    pub noise: &'a Patch,
    pub spacing: f32,
    pub passes: usize,
}

impl Router<'_> {
    /// Moves each point toward its stable slope above its receiver. `steps` and `cells` are working memory.
    pub fn erode(&mut self, height: &mut Patch, rock: &Rock<'_>, [steps, cells]: [&mut Patch; 2]) {
        let [next_height, next_steps, next_cells] = &mut *self.spare;
        for patch in [&mut *steps, cells, next_height, next_steps, next_cells] {
            patch.reshape(height.span);
        }
        steps.all_mut().fill(SINK);
        for _ in 0..rock.passes {
            self.ring += 1;
            dispatch!(self.path, simd => for_each_vector!(height, self.ring, index => {
                let around = height.around(simd, index);
                // A random weight on the diagonals (Fairfield and Leymarie, 1991) lets streams take any bearing.
                let noise: f32x16<_> = load(simd, &rock.noise.values, index);
                let diagonal = noise * 0.2 + FRAC_1_SQRT_2;
                let [fall, step] = steepest(&around, diagonal);
                let count = gathered(&steps.around(simd, index), &cells.around(simd, index));
                let is_diagonal = step.simd_gt(3.5);
                let fall = is_diagonal.select(fall / diagonal, fall);
                let run = f32x16::splat(simd, rock.spacing);
                let run = is_diagonal.select(run * SQRT_2, run);
                let softness: f32x16<_> = load(simd, &rock.softness.values, index);
                let stable = run / (count.sqrt() * softness + 1.0 / TALUS);
                let rate: f32x16<_> = load(simd, &rock.rate.values, index);
                next_height.store(index, around.centre + (stable - fall) * rate);
                next_steps.store(index, rate.simd_gt(0.0).select(step, f32x16::splat(simd, SINK)));
                next_cells.store(index, count);
            }));
            swap(height, next_height);
            swap(steps, next_steps);
            swap(cells, next_cells);
        }
    }
}
