//! A coarse map of a continent, on which views from within it are framed. Its plains and ranges
//! are too far apart for the surroundings that are baked at full detail for other landscapes.

use super::camera::Camera;
use super::framing::{DEFAULT_SIZE, GRID, over_the_peaks, score};
use super::options::{RenderOptions, View};
use super::sampling::toward;
use super::survey::Survey;
use crate::error::Error;
use ridgecast::limits::MAX_LATTICE_INDEX;
use ridgecast::{HeightField, Region, Terrain, Vec3};

/// The map's cells are 2 to this power of the recipe's.
const LEVEL: u32 = 5;
/// In the map's cells, from its middle to its border.
const REACH: i64 = 192;
/// One viewpoint is tried in each square of this many cells.
const SQUARE: usize = 16;

pub(super) struct Overview<'a> {
    terrain: &'a Terrain,
    coarse: Terrain,
    pub field: HeightField,
}

impl<'a> Overview<'a> {
    /// The map around the middle of a region of the terrain.
    pub fn around(terrain: &'a Terrain, region: Region) -> Result<Self, Error> {
        let mut recipe = terrain.recipe().clone();
        let detail = recipe.continent.map_or(0, |continent| continent.detail);
        // Steps would be far too wide on cells this coarse.
        recipe.steps.clear();
        let own = recipe.level_of_detail;
        recipe.level_of_detail = (LEVEL + detail).min(recipe.feature_size.ilog2()).max(own);
        let (shift, last) =
            (recipe.level_of_detail - own, MAX_LATTICE_INDEX >> recipe.level_of_detail);
        let reach = REACH.min(last);
        let first = [0, 1].map(|axis| {
            let middle = region.origin()[axis].saturating_add(region.size()[axis] as i64 / 2);
            (middle >> shift).clamp(reach - last, last - reach) - reach
        });
        let coarse = Terrain::new(recipe)?;
        let field = coarse.bake(Region::new(first, [2 * reach as usize + 1; 2]))?;
        Ok(Self { terrain, coarse, field })
    }

    /// The scenic or the horizon view: from above a river or the coast, toward the mountains.
    pub fn camera(
        &self,
        survey: &Survey,
        view: View,
        options: &RenderOptions,
    ) -> Result<Camera, Error> {
        let (size, cell) =
            (options.image_size.unwrap_or(DEFAULT_SIZE), self.terrain.recipe().cell_size);
        let water = self.coarse.water(self.field.region())?;
        // The width of a river grows with the root of its catchment. This is 1 for a large one.
        let rivers: Vec<f64> = (water.iter())
            .map(|water| {
                if water.surface > 0.0 {
                    f64::from(water.catchment).sqrt() / (3e3 * cell)
                } else {
                    0.0
                }
            })
            .collect();
        let bearings = options.bearing.map_or_else(
            || (0..12).map(|step| f64::from(step) * 30.0).collect(),
            |bearing| vec![bearing],
        );
        let half_height = options.fov / 2.0 * size[1] as f64 / size[0] as f64;
        let top = survey.bounds.max().z.max(cell);
        let mut best: Option<(f64, Camera)> = None;
        for (target, &bearing) in self
            .viewpoints(&rivers)
            .into_iter()
            .flat_map(|target| bearings.iter().map(move |bearing| (target, bearing)))
        {
            let foot = target - toward(bearing, 0.0) * (420.0 * cell);
            let ground = self.field.height_at([foot.x, foot.y]).unwrap_or(0.0);
            let position = Vec3 { z: (target.z + 80.0 * cell).max(ground + 40.0 * cell), ..foot };
            let direction = toward(bearing, (-0.4 * half_height).max(-60.0));
            let mut camera = Camera::looking(position, direction, options.fov, size)?;
            camera.reach = 3e3 * cell;
            let (mut river, mut heights) = (0.0, 0.0);
            let plain = score(&self.field, &camera, 700.0 * cell, 0.0, &mut |hit| {
                let nearness = (700.0 * cell / hit.distance).min(1.0);
                river += hit.part.cell().map_or(0.0, |cell| rivers[self.offset(cell)].min(1.0))
                    * nearness;
                heights += (hit.point.z / top - 0.4).clamp(0.0, 0.3) * (2.0 * nearness).min(1.0);
            })?;
            let [river, heights] = [river, heights].map(|sum| sum / (GRID[0] * GRID[1]) as f64);
            // Each share is capped, so that a view with both beats one with much of either.
            let score =
                plain + 150.0 * river.min(0.035) + 160.0 * heights.min(0.02) - 3.0 * ground / top;
            if best.is_none_or(|(best, _)| score > best) {
                best = Some((score, Camera { reach: f64::INFINITY, ..camera }));
            }
        }
        let (_, mut camera) = best.ok_or(Error::NothingToDraw)?;
        // The coarse map lacks the edits and the crags.
        let ground = self.terrain.height_at([camera.position.x, camera.position.y]);
        camera.position.z = camera.position.z.max(ground.unwrap_or(0.0) + 20.0 * cell);
        if view == View::Horizon { over_the_peaks(&camera, survey, options) } else { Ok(camera) }
    }

    fn offset(&self, [x, y]: [i64; 2]) -> usize {
        let ([west, south], [width, height]) =
            (self.field.region().origin(), self.field.region().size());
        (height - 1 - (y - south) as usize) * width + (x - west) as usize
    }

    /// The largest river of each square, away from the border so that the map holds the view.
    fn viewpoints(&self, rivers: &[f64]) -> Vec<Vec3> {
        let ([west, south], [side, _]) = (self.field.region().origin(), self.field.region().size());
        let starts = || (side / 6..side - side / 6 - SQUARE).step_by(SQUARE);
        let squares = starts().flat_map(|y| starts().map(move |x| [x, y]));
        let largest = |[x, y]: [usize; 2]| {
            let points = (0..SQUARE * SQUARE)
                .map(|at| [west + (x + at % SQUARE) as i64, south + (y + at / SQUARE) as i64]);
            let point = points
                .max_by(|&a, &b| rivers[self.offset(a)].total_cmp(&rivers[self.offset(b)]))?;
            let [x, y] = self.field.lattice().position(point);
            Some(Vec3::new(x, y, self.field.heights()[self.offset(point)].max(0.0).into()))
        };
        squares.filter_map(largest).collect()
    }
}
