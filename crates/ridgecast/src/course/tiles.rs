//! The ground of each kind of tile: a smooth part at its samples, and a step for each cell.

use super::random::Random;
use super::settings::{CourseSettings, Lane, TileKind};
use crate::error::Error;
use crate::fractal::{Landscape, Recipe};
use crate::terrain::Terrain;
use std::f64::consts::TAU;

/// The largest features of a lane's bumps, as a share of the tile's side.
const BUMP_SIZE: f64 = 0.05;
/// The share of the fractal's displacement that each finer level keeps.
const ROUGHNESS: f64 = 0.6;
/// Stones are raised or sunk by up to this share of the gap between them.
const STONE_UNEVENNESS: f64 = 0.125;
/// Rails lie this many times their thickness apart.
const RAIL_SPACING: usize = 5;

/// One tile's measures. Lengths along the ground count cells.
pub(super) struct TilePlan {
    lane: Lane,
    random: Random,
    cell_size: f64,
    /// The lane's range at this tile's difficulty.
    measure: f64,
    side: usize,
    width: usize,
    margin: usize,
    /// From the tile's edge to the platform's.
    platform: usize,
}

impl TilePlan {
    pub fn new(settings: &CourseSettings, lane: Lane, difficulty: f64, random: Random) -> Self {
        let side = settings.cells(settings.tile_size);
        Self {
            lane,
            random,
            cell_size: settings.cell_size,
            measure: lane.range[0] + (lane.range[1] - lane.range[0]) * difficulty,
            side,
            width: settings.cells(lane.width).max(1),
            margin: settings.cells(lane.margin),
            platform: side.saturating_sub(settings.cells(lane.platform).max(2)) / 2,
        }
    }

    /// The height of the floor under gaps and stones, where no robot should be put.
    pub fn floor(&self) -> Option<f32> {
        matches!(self.lane.kind, TileKind::Gaps | TileKind::Stones)
            .then_some(-self.lane.depth as f32)
    }

    /// The smooth part of the ground at each sample, south row first. It is zero along the tile's
    /// edges, so that tiles join.
    pub fn samples(&self) -> Result<Vec<f32>, Error> {
        let (side, kind) = (self.side, self.lane.kind);
        let rough =
            self.fractal(0, self.width, if kind == TileKind::Rough { self.measure } else { 0.0 })?;
        let bumps = self.fractal(1, (BUMP_SIZE * side as f64) as usize, self.lane.bumps)?;
        let wave = |at: usize| libm::sin(TAU * (at as f64 - side as f64 / 2.0) / self.width as f64);
        let height = |index: usize| {
            let (x, y) = (index % (side + 1), index / (side + 1));
            let inset = x.min(y).min(side - x).min(side - y);
            let run = inset.min(self.platform).saturating_sub(self.margin) as f64 * self.cell_size;
            let (slope, waves) = match kind {
                TileKind::Slope => (self.measure * run, 0.0),
                TileKind::SlopeDown => (-self.measure * run, 0.0),
                TileKind::Waves => (0.0, self.measure * (wave(x) + wave(y)) / 4.0),
                _ => (0.0, 0.0),
            };
            let fade = (inset as f64 / (self.margin + 1) as f64).min(1.0);
            (slope + fade * (waves + rough[index] + bumps[index])) as f32 + 0.0
        };
        Ok((0..rough.len()).map(height).collect())
    }

    /// Diamond-square heights around zero that span exactly `height`.
    fn fractal(&self, stream: usize, feature: usize, height: f64) -> Result<Vec<f64>, Error> {
        let size = self.side + 1;
        if height == 0.0 {
            return Ok(vec![0.0; size * size]);
        }
        let mut recipe = Recipe::of_landscape(Landscape::Fractal, self.random.branch(stream).0);
        (recipe.feature_size, recipe.roughness) =
            (feature.max(2).next_power_of_two() as u64, ROUGHNESS);
        let heights = Terrain::new(recipe)?.heights([size, size])?;
        let [low, high] = [f32::min, f32::max]
            .map(|pick| f64::from(heights.iter().copied().fold(heights[0], pick)));
        let scale = if high > low { height / (high - low) } else { 0.0 };
        Ok(heights.iter().map(|&own| (f64::from(own) - (low + high) / 2.0) * scale).collect())
    }

    /// How far each cell is raised, south row first.
    pub fn steps(&self) -> Vec<f32> {
        let (side, random) = (self.side, self.random.branch(2));
        let obstacles =
            if self.lane.kind == TileKind::Obstacles { self.obstacles(random) } else { Vec::new() };
        let step = |index: usize| {
            let (x, y) = (index % side, index / side);
            let inset = x.min(y).min(side - 1 - x).min(side - 1 - y);
            let (measure, is_platform) = (self.measure, inset >= self.platform);
            let Some(inward) = inset.min(self.platform).checked_sub(self.margin) else {
                return 0.0;
            };
            let (column, row) = (x - self.margin, y - self.margin);
            let gap = ((measure / self.cell_size).round() as usize).min(side);
            let either_way = |random: Random| 2.0 * random.unit() - 1.0;
            match self.lane.kind {
                TileKind::Stairs => measure * (inward / self.width + 1) as f64,
                TileKind::StairsDown => -measure * (inward / self.width + 1) as f64,
                TileKind::Pit if is_platform => -measure,
                TileKind::Pedestal if is_platform => measure,
                _ if is_platform => 0.0,
                TileKind::Boxes => {
                    measure
                        * either_way(random.branch(row / self.width).branch(column / self.width))
                }
                TileKind::Obstacles => obstacles[index],
                TileKind::Gaps if self.is_in_ring(inset, gap, self.width) => -self.lane.depth,
                TileKind::Rails
                    if self.is_in_ring(inset, self.width, RAIL_SPACING * self.width) =>
                {
                    measure
                }
                TileKind::Stones => {
                    let period = self.width + gap;
                    let of_row = random.branch(row / period);
                    let shifted = column + of_row.below(period);
                    match row % period < self.width && shifted % period < self.width {
                        true => {
                            STONE_UNEVENNESS * measure * either_way(of_row.branch(shifted / period))
                        }
                        false => -self.lane.depth,
                    }
                }
                _ => 0.0,
            }
        };
        (0..side * side).map(|index| step(index) as f32 + 0.0).collect()
    }

    /// Whether a cell outside the platform is in one of the square rings around it. The first ring
    /// touches the platform, and any other is left out unless it fits whole.
    fn is_in_ring(&self, inset: usize, thickness: usize, spacing: usize) -> bool {
        let (outward, period) = (self.platform - 1 - inset, thickness + spacing);
        let start = outward / period * period;
        outward - start < thickness
            && (start == 0 || start + thickness <= self.platform - self.margin)
    }

    /// Random rectangles that cover about a third of the tile.
    fn obstacles(&self, random: Random) -> Vec<f64> {
        let (side, width) = (self.side, self.width.min(self.side));
        let mut steps = vec![0.0; side * side];
        for number in 0..(side * side).div_ceil(3 * width * width) {
            let own = random.branch(number);
            let [columns, rows] = [0, 1].map(|axis| {
                let length = (width.div_ceil(2) + own.branch(axis).below(width + 1)).min(side);
                let start = own.branch(2 + axis).below(side - length + 1);
                start..start + length
            });
            let height = self.measure * [-1.0, -0.5, 0.5, 1.0][own.below(4)];
            rows.for_each(|row| steps[row * side..][columns.clone()].fill(height));
        }
        steps
    }
}
