//! Where water stands and flows.

use super::Terrain;
use crate::error::Error;
use crate::fractal::Span;
use crate::fractal::continent::water::Wetness;
use crate::materials::Water;
use crate::math::Region;
use crate::{memory, parallel};

impl Water {
    fn without_rivers(ground: f32, catchment: f32) -> Self {
        Self { catchment, surface: if ground <= 0.0 { 0.0 } else { f32::NAN }, flow: [0.0; 2] }
    }

    pub(super) fn beside(ground: f32, near: Option<&Wetness>) -> Self {
        near.map_or(Self::without_rivers(ground, f32::NAN), |near| Self::of(ground, near))
    }

    fn of(ground: f32, near: &Wetness) -> Self {
        let is_within = near.is_own || near.across.abs() <= near.half_width;
        match is_within && near.surface > ground && ground > 0.0 {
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
        let place = [0, 1].map(|axis| self.lattice.place(axis, position[axis]));
        Some(Water::beside(ground, self.wetness_near(0, place, ground).as_ref()))
    }

    /// The river near a place that counts the cells of a chunk's level; `None` unless this is a continent
    /// that has such a level.
    pub(super) fn wetness_near(&self, level: u32, place: [f64; 2], ground: f32) -> Option<Wetness> {
        let (source, own) =
            (self.plan.source(self.path)?, self.plan.finest().checked_sub(level as usize)?);
        let nearest = place.map(|at| (at + 0.5).floor() as i64);
        let toward = |point: [i64; 2]| [0, 1].map(|axis| (place[axis] - point[axis] as f64) as f32);
        let (mut near, [east, north]) = (source.wetness_at(own, nearest), toward(nearest));
        // Rounding must not carry a sample's own position out of its water.
        if near.surface.is_nan() || east.abs() + north.abs() <= 1e-3 {
            return Some(near);
        }
        // Each corner of the cell knows one straight reach. Their bilinear blend has smooth banks.
        let (cell, mut sums) = (place.map(|at| at.floor() as i64), [0.0; 4]);
        for corner in (Span { first: cell, last: cell.map(|at| at + 1) }).points() {
            let (known, [east, north]) = (source.wetness_at(own, corner), toward(corner));
            if !known.surface.is_nan() {
                let weight = (1.0 - east.abs()) * (1.0 - north.abs());
                let [across, surface] = known.extrapolated([east, north]);
                for (sum, value) in sums.iter_mut().zip([across, surface, known.half_width, 1.0]) {
                    *sum += weight * value;
                }
            }
        }
        [near.across, near.surface, near.half_width] = [0, 1, 2].map(|at| sums[at] / sums[3]);
        near.is_own = false;
        // A stream that is narrower than a cell runs over the triangles, which are too coarse to hold its bed.
        if near.half_width < 1.0 {
            near.surface = near.surface.max(ground.next_up());
        }
        Some(near)
    }

    /// The water at the points of a chunk's level of detail, whose heights are `ground`.
    pub(crate) fn water_over(
        &self,
        level: u32,
        points: Region,
        ground: &[f32],
    ) -> Result<Vec<Water>, Error> {
        let mut water =
            memory::collected(ground.iter().map(|&at| Water::without_rivers(at, f32::NAN)))?;
        self.fill_from_wetness(level, points, &mut water, &|at, near| Water::of(ground[at], &near));
        Ok(water)
    }

    /// On a continent, replaces each point's value with what `make` gives for its offset and its river.
    pub(super) fn fill_from_wetness<T: Send>(
        &self,
        level: u32,
        points: Region,
        values: &mut [T],
        make: &(dyn Fn(usize, Wetness) -> T + Sync),
    ) {
        /// Bands of this many rows are spread over the threads.
        const ROWS: usize = 256;
        let Some(source) = self.plan.source(self.path) else { return };
        let (own, width) = (self.plan.finest().saturating_sub(level as usize), points.size()[0]);
        let skipped = level as usize - (self.plan.finest() - own);
        parallel::for_each_chunk(values, width.saturating_mul(ROWS), |first, band| {
            let [east, north] = [points.last()[0], points.last()[1] - (first / width) as i64];
            let span = Span {
                first: [points.origin()[0], north + 1 - (band.len() / width) as i64],
                last: [east, north],
            };
            let mut put = |point: [i64; 2], near: Wetness| {
                let offset = points.offset(point);
                band[offset - first] = make(offset, near);
            };
            match skipped {
                0 => source.for_each_wetness(own, span, &mut put),
                _ => span.points().for_each(|point| {
                    put(point, source.wetness_at(0, point.map(|at| at << skipped)))
                }),
            }
        });
    }
}
