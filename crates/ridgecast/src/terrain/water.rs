//! Where water stands and flows.

use super::Terrain;
use crate::error::Error;
use crate::fractal::Span;
use crate::fractal::continent::water::Wetness;
use crate::math::Region;
use crate::{memory, parallel};

/// The water at one place. Only a [continent](crate::Continent) has rivers and catchments. Edits do not move
/// them, but ground that is raised above the water is dry, and ground at or below zero is sea.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The square metres that drain through the sample; NaN unless the terrain is a continent.
    pub catchment: f32,
    /// The height of the sea or river; NaN where the ground is dry.
    pub surface: f32,
    /// Metres per second east and north; zero where the water is still, or there is none.
    pub flow: [f32; 2],
}

impl Water {
    fn without_rivers(ground: f32, catchment: f32) -> Self {
        Self { catchment, surface: if ground <= 0.0 { 0.0 } else { f32::NAN }, flow: [0.0; 2] }
    }

    fn of(ground: f32, near: &Wetness) -> Self {
        match near.across.abs() <= near.half_width && near.surface > ground && ground > 0.0 {
            true => Self { catchment: near.catchment, surface: near.surface, flow: near.flow },
            false => Self::without_rivers(ground, near.catchment),
        }
    }
}

impl Terrain {
    /// The water at each sample of a window, row-major with the north row first. Windows agree bit for bit
    /// where they overlap.
    ///
    /// ```
    /// use ridgecast::{Landscape, Recipe, Terrain};
    ///
    /// let terrain = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?;
    /// let water = terrain.water([300, 300])?;
    /// assert!(water.iter().any(|water| water.catchment > 1e6 && water.flow != [0.0; 2]));
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`heights`](Self::heights).
    pub fn water(&self, region: impl Into<Region>) -> Result<Vec<Water>, Error> {
        let region = region.into();
        self.water_over(0, region, &self.heights(region)?)
    }

    /// The water at `[x, y]`; `None` over a hole or off the lattice. Rivers have their true course and width
    /// between the samples, and the catchment is that of the nearest sample.
    pub fn water_at(&self, position: [f64; 2]) -> Option<Water> {
        let ground = self.height_at(position)? as f32;
        let Some(source) = self.plan.source(self.path) else {
            return Some(Water::without_rivers(ground, f32::NAN));
        };
        let place = [0, 1].map(|axis| self.lattice.place(axis, position[axis]));
        let point = place.map(|at| (at + 0.5).floor() as i64);
        let mut near = source.wetness_at(self.plan.finest(), point);
        // Rounding must not carry a sample's own position out of its water.
        let [east, north] = [0, 1].map(|axis| (place[axis] - point[axis] as f64) as f32);
        if !near.surface.is_nan() && east.abs() + north.abs() > 1e-3 {
            let speed = (near.flow[0] * near.flow[0] + near.flow[1] * near.flow[1]).sqrt();
            let [x, y] = near.flow.map(|part| part / speed);
            near.across += x * north - y * east;
            near.surface -= near.fall * (x * east + y * north);
            // A stream that is narrower than a cell runs over the triangles, which are too coarse to hold its bed.
            if near.half_width < 1.0 {
                near.surface = near.surface.max(ground.next_up());
            }
        }
        Some(Water::of(ground, &near))
    }

    /// The water at the points of a chunk's level of detail, whose heights are `ground`.
    pub(crate) fn water_over(
        &self,
        level: u32,
        points: Region,
        ground: &[f32],
    ) -> Result<Vec<Water>, Error> {
        /// Bands of this many rows are spread over the threads.
        const ROWS: usize = 256;
        let mut water =
            memory::collected(ground.iter().map(|&at| Water::without_rivers(at, f32::NAN)))?;
        let Some(source) = self.plan.source(self.path) else { return Ok(water) };
        let (own, width) = (self.plan.finest().saturating_sub(level as usize), points.size()[0]);
        let skipped = level as usize - (self.plan.finest() - own);
        parallel::for_each_chunk(&mut water, width.saturating_mul(ROWS), |first, band| {
            let [east, north] = [points.last()[0], points.last()[1] - (first / width) as i64];
            let span = Span {
                first: [points.origin()[0], north + 1 - (band.len() / width) as i64],
                last: [east, north],
            };
            let mut put = |point: [i64; 2], near: Wetness| {
                let offset = points.offset(point);
                band[offset - first] = Water::of(ground[offset], &near);
            };
            match skipped {
                0 => source.for_each_wetness(own, span, &mut put),
                _ => span.points().for_each(|point| {
                    put(point, source.wetness_at(0, point.map(|at| at << skipped)))
                }),
            }
        });
        Ok(water)
    }

    /// The water at the points of a chunk's level of detail, over the ground as it was before any edit.
    #[allow(dead_code, reason = "for the attributes of chunk vertices")]
    pub(crate) fn water_at_level(&self, level: u32, points: Region) -> Result<Vec<Water>, Error> {
        self.water_over(level, points, &self.unedited_at_level(level, points)?)
    }
}
