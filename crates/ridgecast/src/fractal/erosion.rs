//! Hydraulic erosion of one level by the stream-power law, over a reach of two points.
//!
//! Each point sheds its water to its lower neighbours, mostly to the steepest. In real mountains a
//! stream's slope falls as its catchment grows, so each point moves toward the slope that its water
//! allows. Dry ground rises into ridges, and streams cut down. Water runs only two steps, but the coarser
//! levels have already carved the longer valleys.

use super::gullies::{self, Keys, STEEPEST};
use super::hash::{Purpose, native_noise};
use super::patch::{Around, Patch, load, registers, store};
use super::plan::{Level, LevelErosion};
use fearless_simd::{Simd, prelude::*};
use std::f32::consts::FRAC_1_SQRT_2;

const STEPS: usize = 2;
/// The points that erosion uses up on each side of a patch: one for gullies, two per step.
pub(super) const RING: usize = 1 + 2 * STEPS;

/// Ground rises by at most this times its own slope. Streams on valley floors are nearly level,
/// and would otherwise be lifted into dams.
const RISE_PER_SLOPE: f32 = 3.0;
/// 1 / (1 + this × inflow) follows catchment^-0.8 over the catchments that two steps can gather.
const SOFTENING_PER_INFLOW: f32 = 0.72;

impl LevelErosion {
    /// The most that erosion can move a point, in metres, on any ground. The bounds of lazy queries rely on it.
    pub fn greatest_move(&self) -> f32 {
        let noise = self.noise * (1.0 + gullies::NOISE_ON_FLATS);
        (self.gullies + noise + self.rate * STEPS as f32 + self.crags) * self.slope_limit
    }
}

/// Working memory for eroding a level.
#[derive(Default)]
pub(super) struct Eroder {
    keys: [Keys; 2],
    spare: Patch,
    /// The rain that each point has gathered, its own included.
    water: Patch,
    /// A point's water over the summed weights of its ways down.
    water_per_weight: Patch,
}

impl Eroder {
    /// Leaves the outer [`RING`] of `heights` stale.
    #[inline(always)]
    pub fn erode<S: Simd>(
        &mut self,
        simd: S,
        level: &Level,
        erosion: &LevelErosion,
        heights: &mut Patch,
    ) {
        for patch in [&mut self.spare, &mut self.water, &mut self.water_per_weight] {
            patch.reshape(heights.span);
        }
        for (axis, keys) in self.keys.iter_mut().enumerate() {
            keys.fill(simd, level, heights, axis);
        }
        gullies::cut(simd, *erosion, &self.keys, heights, &mut self.spare);
        std::mem::swap(heights, &mut self.spare);
        for step in 0..STEPS {
            self.share_water(simd, *erosion, heights, step);
            self.move_ground(simd, *erosion, heights, step);
            std::mem::swap(heights, &mut self.spare);
        }
    }

    #[inline(always)]
    fn share_water<S: Simd>(
        &mut self,
        simd: S,
        erosion: LevelErosion,
        heights: &Patch,
        step: usize,
    ) {
        let (rows, count) = heights.inner_runs::<S>(2 + 2 * step);
        for [_, first] in rows {
            let (band, water) = (heights.band(first, count), &self.water.values[first..][..count]);
            let shares = &mut self.water_per_weight.values[first..][..count];
            for at in registers::<S>(count) {
                // Not zero, so that a pit can keep its water.
                let mut total_weight = S::f32s::splat(simd, 1e-18);
                for descent in descents::<S>(&band.around(simd, at), &erosion) {
                    total_weight += weight::<S>(descent.max(0.0).min(STEEPEST));
                }
                let water =
                    if step == 0 { S::f32s::splat(simd, 1.0) } else { load(simd, water, at) };
                store(water / total_weight, shares, at);
            }
        }
    }

    #[inline(always)]
    fn move_ground<S: Simd>(
        &mut self,
        simd: S,
        erosion: LevelErosion,
        heights: &Patch,
        step: usize,
    ) {
        let crags = if step + 1 == STEPS { erosion.crags } else { 0.0 };
        let ring = 3 + 2 * step;
        let (rows, count) = heights.inner_runs::<S>(ring);
        let column_keys = &self.keys[0].own[ring..][..count];
        for [row, first] in rows {
            let (band, shares) =
                (heights.band(first, count), self.water_per_weight.band(first, count));
            let water = &mut self.water.values[first..][..count];
            let moved = &mut self.spare.values[first..][..count];
            let row_key = Purpose::Crag.salt(self.keys[1].own[row]);
            for at in registers::<S>(count) {
                let around = band.around(simd, at);
                let descents = descents::<S>(&around, &erosion);
                let shed: Around<S::f32s> = shares.around(simd, at);
                let mut inflow = S::f32s::splat(simd, 0.0);
                let mut steepest = descents[0];
                for way in 0..4 {
                    // A neighbour's way down is this point's way up.
                    let side = weight::<S>(descents[way].min(0.0).max(-STEEPEST));
                    let corner = weight::<S>(descents[4 + way].min(0.0).max(-STEEPEST));
                    inflow += shed.sides[way] * side + shed.corners[way] * corner;
                    steepest = steepest.max(descents[way].max(descents[4 + way]));
                }
                store(inflow + 1.0, water, at);

                let highland = (around.centre * erosion.highland_per_metre).max(0.0).min(1.0);
                let dry_slope = highland * (erosion.highland_slope - erosion.lowland_slope)
                    + erosion.lowland_slope;
                let dryness = (inflow * SOFTENING_PER_INFLOW + 1.0).recip();
                // In a pit the steepest descent is negative, and the pit fills to its lowest rim.
                let (slope, pit_depth) = (steepest.max(0.0), (-steepest).max(0.0));
                let wanted = (dry_slope * dryness - slope).min(slope * RISE_PER_SLOPE) + pit_depth;
                let movement =
                    wanted.max(-erosion.slope_limit).min(erosion.slope_limit) * erosion.rate;

                let on_crest = dryness
                    * dryness
                    * (dryness * dryness)
                    * highland
                    * slope.min(erosion.slope_limit);
                let crag =
                    native_noise::<S>(load(simd, column_keys, at), row_key, crags) * on_crest;
                store(around.centre + (movement + crag), moved, at);
            }
        }
    }
}

/// The slope down to each neighbour: the four sides, then the four corners.
#[inline(always)]
fn descents<S: Simd>(around: &Around<S::f32s>, erosion: &LevelErosion) -> [S::f32s; 8] {
    let mut descents = [around.centre; 8];
    for way in 0..4 {
        descents[way] = (around.centre - around.sides[way]) * erosion.slope_per_metre;
        descents[4 + way] =
            (around.centre - around.corners[way]) * (erosion.slope_per_metre * FRAC_1_SQRT_2);
    }
    descents
}

/// The fourth power favours the steepest way enough to form streams, yet hides the eight
/// directions of the grid.
#[inline(always)]
fn weight<S: Simd>(slope: S::f32s) -> S::f32s {
    slope * slope * (slope * slope)
}

#[cfg(test)]
mod tests {
    use super::super::{Landscape, Recipe, patch::Span, plan::Plan};
    use super::*;
    use testkit::Random;

    #[test]
    fn no_ground_however_wild_moves_past_its_bound() {
        let mut random = Random::new(1);
        for &landscape in Landscape::ALL {
            for level in Plan::new(&Recipe::of_landscape(landscape, 1)).unwrap().levels {
                let Some(erosion) = level.erosion else { continue };

                for steepness in [0.0, 0.1, 3.0, 1000.0] {
                    let reach = steepness / erosion.slope_per_metre;
                    let mut patch = Patch::default();
                    patch.reshape(Span { first: [-20, 3], last: [27, 40] });
                    patch.values.fill_with(|| reach * random.real(-1.0..1.0) as f32);
                    let before = patch.values.clone();
                    let simd = crate::simd::baseline();
                    Eroder::default().erode(simd, &level, &erosion, &mut patch);
                    let bound = erosion.greatest_move() + 4.0 * f32::EPSILON * reach;
                    for row in RING..patch.span.len(1) - RING {
                        let columns = RING..patch.span.len(0) - RING;
                        for index in columns.map(|column| row * patch.stride + column) {
                            assert!((patch.values[index] - before[index]).abs() <= bound);
                        }
                    }
                }
            }
        }
    }
}
