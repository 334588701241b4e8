//! A validated recipe, worked out into the f32 constants of each level.

use super::continent::{Generator, Source};
use super::curve::CompiledCurve;
use super::guide::Guide;
use super::hash::{Axis, AxisSeed};
use super::level_cache::{LevelCache, WORKING_BYTES};
use super::recipe::{Recipe, Style};
use super::shaping::Erosion;
use crate::error::Error;
use crate::simd::SimdPath;
use fearless_simd::{Simd, f32x16};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(super) style: Style,
    /// The coarsest points first, then one entry per iteration.
    pub(super) levels: Vec<Level>,
    /// Corners are a guide of one cell.
    pub(super) guide: Option<Guide>,
    pub(super) curve: Option<CompiledCurve>,
    /// Makes all levels of a continent, whose `levels` only count them.
    pub(super) continent: Option<Arc<Generator>>,
    pub cache: LevelCache,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub axes: [Axis; 2],
    /// The bound of plain displacement; in classic style, that of the square step.
    pub amplitude: f32,
    /// The bound of the classic diamond step, whose points lie √2 times as far apart.
    pub diamond_amplitude: f32,
    /// Reshapes the coarser level before this one is made from it.
    pub base_curve: Option<CompiledCurve>,
    pub erosion: Option<LevelErosion>,
}

/// Slopes count in reliefs per feature size; the other lengths are metres per unit of slope.
#[derive(Clone, Copy, Debug)]
pub(super) struct LevelErosion {
    /// The slope of a one-metre step between neighbours.
    pub slope_per_metre: f32,
    pub gullies: f32,
    pub noise: f32,
    pub crags: f32,
    pub rate: f32,
    pub lowland_slope: f32,
    pub highland_slope: f32,
    /// One over the height at which the highlands begin.
    pub highland_per_metre: f32,
    /// No slope counts for more than this in one move, which is what bounds the displacement.
    pub slope_limit: f32,
}

impl Plan {
    pub fn new(recipe: &Recipe) -> Result<Self, Error> {
        recipe.validate()?;
        if let Some(continent) = &recipe.continent {
            return Ok(Self::of_continent(Generator::new(recipe, continent)?));
        }
        let iterations = recipe.feature_size.ilog2();
        let is_shaped = recipe.relief > 0.0;
        let erosion = recipe.erosion.as_ref().filter(|_| is_shaped);

        // Powers by repeated multiplication: `powi` may round differently between platforms.
        let (mut coarser_amplitude, mut amplitude) = (recipe.relief, recipe.relief);
        let mut levels = Vec::new();
        for number in 0..=iterations - recipe.level_of_detail {
            let erosion_here = erosion.filter(|erosion| number >= erosion.first_level);
            let plain_share = match erosion_here {
                Some(_) => 0.0,
                None if recipe.style == Style::Smooth && number == iterations.max(1) => {
                    finest_share(recipe.roughness)
                }
                None => 1.0,
            };
            levels.push(Level {
                axes: [0, 1].map(|axis| Axis {
                    seed: AxisSeed::new(recipe.seed, number, axis as u32),
                    period: recipe
                        .period
                        .map(|period| (period[axis] >> (iterations - number)) as i64),
                }),
                amplitude: (plain_share * amplitude) as f32,
                diamond_amplitude: (plain_share * coarser_amplitude * recipe.roughness.sqrt())
                    as f32,
                base_curve: erosion
                    .filter(|erosion| number == erosion.first_level)
                    .map(|erosion| CompiledCurve::new(&erosion.base_curve, recipe.relief)),
                erosion: erosion_here.map(|erosion| LevelErosion::new(recipe, erosion, number)),
            });
            (coarser_amplitude, amplitude) = (amplitude, amplitude * recipe.roughness);
        }
        Ok(Self {
            style: recipe.style,
            levels,
            guide: recipe.guide.clone().or(recipe.corners.map(Guide::of_corners)),
            curve: recipe
                .curve
                .as_ref()
                .filter(|_| is_shaped)
                .map(|curve| CompiledCurve::new(curve, recipe.relief)),
            continent: None,
            cache: LevelCache::new(0),
        })
    }

    fn of_continent(generator: Generator) -> Self {
        let level = |axes| Level {
            axes,
            amplitude: 0.0,
            diamond_amplitude: 0.0,
            base_curve: None,
            erosion: None,
        };
        Self {
            style: Style::Smooth,
            levels: generator.axes().map(level).collect(),
            guide: None,
            curve: None,
            continent: Some(Arc::new(generator)),
            cache: LevelCache::new(0),
        }
    }

    /// Starts a new cache of levels, and returns the part of a terrain's cache limit that it takes.
    pub fn share_cache_limit(&mut self, limit: usize) -> usize {
        // A continent is better served by each thread's working memory than by less than that.
        let least = if self.continent.is_some() { WORKING_BYTES } else { 1 << 20 };
        self.cache = LevelCache::new(if limit / 3 >= least { limit / 3 } else { 0 });
        self.cache.limit()
    }

    /// What generates the ground, if this is a continent.
    #[inline]
    pub fn source(&self, path: SimdPath) -> Option<Source<'_>> {
        Some(Source { generator: self.continent.as_deref()?, cache: &self.cache, path })
    }

    /// Maps the last level's heights through the curve. Adding zero turns -0 into 0, the one
    /// difference that min, max and a displacement of zero may leave between paths.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(&self, heights: f32x16<S>) -> f32x16<S> {
        match &self.curve {
            Some(curve) => curve.apply(heights) + 0.0,
            None => heights + 0.0,
        }
    }

    /// The number of the last level.
    #[inline(always)]
    pub fn finest(&self) -> usize {
        self.levels.len() - 1
    }

    /// The same world without up to `most` of its finest levels, and the number that were dropped. The level
    /// with the base curve is never dropped, since the landscape would lose its shape.
    pub fn coarsened(&self, most: usize) -> (Self, usize) {
        let reshaped = self.levels.iter().position(|level| level.base_curve.is_some());
        let (mut plan, dropped) = (self.clone(), most.min(self.finest() - reshaped.unwrap_or(0)));
        plan.levels.truncate(self.levels.len() - dropped);
        (plan, dropped)
    }

    pub fn is_eroded(&self) -> bool {
        self.levels.iter().any(|level| level.erosion.is_some())
    }

    /// Whether the last level's displacement is under one f32 step of a typical height.
    pub fn loses_finest_detail(&self) -> bool {
        let starts = self.guide.iter().flat_map(Guide::range);
        let typical =
            starts.fold(self.levels[0].amplitude, |tallest, height| tallest.max(height.abs()));
        let last = &self.levels[self.levels.len() - 1];
        let finest = last.erosion.map_or(last.amplitude, |erosion| {
            (erosion.gullies + erosion.noise + erosion.crags + erosion.rate) * erosion.slope_limit
        });
        finest > 0.0 && finest < typical * f32::EPSILON
    }
}

/// In smooth style, later averaging halves each level's displacement. Nothing averages the finest
/// level, which at full strength would make the ground grainier than its Hurst exponent says. It
/// gets about that half, raised to stand in for the variance of all the levels that never come.
fn finest_share(roughness: f64) -> f64 {
    /// A little over half, since this noise also hides what is left of the grid.
    const KEPT: f64 = 0.58;
    (KEPT / (1.0 - roughness * roughness).sqrt()).min(1.0)
}

impl LevelErosion {
    /// The stable slope is reached this many levels after the first eroded one.
    const RAMP_LEVELS: f64 = 3.0;

    fn new(recipe: &Recipe, erosion: &Erosion, number: u32) -> Self {
        let metres_per_slope = recipe.relief / (1u64 << number) as f64;
        let age = number - erosion.first_level;
        // A roughness of 1/2 keeps the slopes of each level as they are.
        let kept = (0..age).fold(1.0, |kept, _| kept * 2.0 * recipe.roughness);
        let ramp = (f64::from(age) / Self::RAMP_LEVELS).min(1.0);
        let share = erosion.first_share + (1.0 - erosion.first_share) * ramp;
        Self {
            slope_per_metre: (1.0 / metres_per_slope) as f32,
            // Gullies fade twice as fast as the rest, or the finest look like fur.
            gullies: (erosion.gullies * metres_per_slope * (kept * kept).min(1.0)) as f32,
            noise: (erosion.noise * metres_per_slope * kept) as f32,
            crags: (erosion.crags * metres_per_slope * kept) as f32,
            // More than the whole way to the stable slope would oscillate.
            rate: (erosion.rate * metres_per_slope * kept.min(1.0)) as f32,
            lowland_slope: (erosion.lowland_slope * share) as f32,
            highland_slope: (erosion.highland_slope * share) as f32,
            highland_per_metre: (1.0 / (erosion.highland_height * recipe.relief)) as f32,
            slope_limit: (0.5 * erosion.lowland_slope.max(erosion.highland_slope)) as f32,
        }
    }
}
