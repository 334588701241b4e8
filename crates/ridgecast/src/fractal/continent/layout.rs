//! A continent's recipe, worked out into its levels.

use super::Generator;
use super::coarsest::{BLOCK_SHIFT, Coarsest, DEEPEST_SEA};
use super::hydraulics::Hydraulics;
use super::sketch::Sketch;
use super::stage::Stage;
use crate::error::Error;
use crate::fractal::hash::{Axis, AxisSeed};
use crate::fractal::{Continent, Guide, Recipe};
use crate::limits::MAX_ITERATIONS;

/// A sketch is at most this many of the coarsest cells wide.
const SKETCH_CELLS: u64 = 48;

impl Generator {
    /// The recipe must be valid.
    pub fn new(recipe: &Recipe, continent: &Continent) -> Result<Self, Error> {
        let corners = recipe.corners.filter(|_| recipe.period.is_none());
        let guide = recipe.guide.clone().or(corners.map(Guide::of_corners));
        let (detail, feature) = (continent.detail, recipe.feature_size.ilog2());
        // The coarsest points are 2^`top` cells apart, before the detail is added.
        let (top, steps_to_sea) = match &guide {
            Some(guide) => {
                let cells = (guide.size()[0].max(guide.size()[1]) as u64 - 1) << feature;
                let top = cells.div_ceil(SKETCH_CELLS).next_power_of_two().ilog2();
                (top, (cells >> top) as usize / 2 + 3)
            }
            None => (feature.saturating_sub(BLOCK_SHIFT), (1 << BLOCK_SHIFT) + 1),
        };
        if top + detail > MAX_ITERATIONS {
            let remedy = "this continent would have more than 30 levels; use a smaller sketch, feature size or detail";
            return Err(Error::invalid("the feature size", recipe.feature_size, remedy));
        }
        let axes = |number: u32, shift: u32| {
            [0, 1].map(|axis| Axis {
                seed: AxisSeed::new(recipe.seed, number, axis as u32),
                period: recipe.period.map(|period| (period[axis] << detail >> shift) as i64),
            })
        };
        let hydraulics = Hydraulics { wetness: continent.wetness as f32 };
        let stages = (0..=top + detail).map(|number| {
            let shift = top + detail - number;
            let spacing = continent.scale * (1_u64 << shift) as f64 / f64::from(1 << detail);
            let is_sketched = guide.is_some() && shift >= feature.min(top) + detail;
            let seed_number = BLOCK_SHIFT + number;
            let axes = [axes(seed_number, shift), axes(seed_number, shift + 1)];
            Stage::new(axes, shift, spacing, is_sketched, recipe.roughness)
        });
        let octaves = (0..=feature.saturating_sub(top).min(BLOCK_SHIFT)).rev();
        let coarsest = Coarsest {
            octaves: octaves.map(|up| axes(BLOCK_SHIFT - up, top + detail + up)).collect(),
            steps_to_sea,
            sea: continent.sea_share as f32,
            mountains: continent.mountains as f32,
        };
        let mut stages: Vec<_> = stages.collect();
        stages.truncate(stages.len().saturating_sub(recipe.level_of_detail as usize).max(1));
        Ok(Self {
            skipped: recipe.level_of_detail.saturating_sub(top + detail),
            stages,
            sketch: guide.map(|guide| Sketch::new(guide, feature + detail, coarsest.mountains)),
            coarsest,
            hydraulics,
            vertical: (recipe.relief / Continent::RELIEF) as f32,
            horizontal: (recipe.cell_size / continent.scale) as f32,
        })
    }

    /// The axes of each level.
    pub(in crate::fractal) fn axes(&self) -> impl Iterator<Item = [Axis; 2]> {
        self.stages.iter().map(|stage| stage.axes)
    }

    /// The range of the coarsest level's heights, and how far each level can put a point outside the range
    /// of the points near it.
    pub fn moves(&self) -> ([f32; 2], Vec<f64>) {
        let start = [-f64::from(DEEPEST_SEA), f64::from(self.highest_of_coarsest())];
        let (mut magnitude, vertical) = (start[1].max(-start[0]), f64::from(self.vertical));
        let mut moves = vec![0.0];
        for stage in &self.stages[1..] {
            let movement = stage.greatest_move(magnitude) + 1e-5 * magnitude;
            // A sketch can put sea in the midst of mountains, and land in the midst of the sea.
            moves.push(
                vertical
                    * if stage.is_sketched {
                        movement + magnitude + f64::from(DEEPEST_SEA)
                    } else {
                        movement
                    },
            );
            magnitude += movement;
        }
        (start.map(|height| (height * vertical * (1.0 + 1e-5)) as f32), moves)
    }
}
