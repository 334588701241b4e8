//! Places on a course where a robot can stand.

use super::Course;
use super::random::Random;
use super::settings::within;
use crate::error::Error;
use crate::math::Vec3;

impl Course {
    /// Up to `count` different, random points on the ground of the tile `[level, lane]`. Around each, the
    /// ground within `radius` metres lies in the tile, and its heights differ by at most `max_rise`. The
    /// floor under gaps and stones has none.
    ///
    /// # Errors
    /// If there is no such tile, or a length is negative or not finite.
    pub fn flat_patches(
        &self,
        tile: [usize; 2],
        count: usize,
        radius: f64,
        max_rise: f64,
        seed: u64,
    ) -> Result<Vec<Vec3>, Error> {
        within("the radius", radius, 0.0..=1e9)?;
        within("the greatest rise", max_rise, 0.0..=1e9)?;
        let Some(&super::Tile { first_cell, floor, .. }) = self.tile(tile) else {
            let remedy = format!("the course has {:?} levels and lanes", self.size());
            return Err(Error::invalid("the tile", tile, remedy));
        };
        let (settings, ground) = (self.settings(), &self.0.ground);
        let (side, radius) = (settings.cells(settings.tile_size), radius / settings.cell_size);
        // The cells that the disc around a cell's centre reaches into.
        let reach = (radius + 0.5) as usize;
        let Some(inner) = side.checked_sub(2 * reach) else { return Ok(Vec::new()) };
        let outside = |at: usize| (at.abs_diff(reach) as f64 - 0.5).max(0.0).powi(2);
        let square = (0..=2 * reach).flat_map(|y| (0..=2 * reach).map(move |x| [x, y]));
        let disc: Vec<_> =
            square.filter(|&[x, y]| outside(x) + outside(y) <= radius * radius).collect();

        let mut places: Vec<_> = (0..inner * inner).collect();
        Random(seed).branch(tile[0]).branch(tile[1]).shuffle(&mut places);
        let patch = |place: usize| {
            let [x, y] = [first_cell[0] + place % inner, first_cell[1] + place / inner];
            let (mut low, mut high) = (f32::INFINITY, f32::NEG_INFINITY);
            for cell in disc.iter().map(|offset| [x + offset[0], y + offset[1]]) {
                let top = ground.top(cell);
                (low, high) =
                    (top.into_iter().fold(low, f32::min), top.into_iter().fold(high, f32::max));
                (f64::from(high - low) <= max_rise && ground.step(cell) != floor).then_some(())?;
            }
            let middle = |axis: usize, cell: usize| {
                ground.lines[axis][cell].midpoint(ground.lines[axis][cell + 1])
            };
            let (x, y) = (middle(0, x + reach), middle(1, y + reach));
            Some(Vec3::new(x, y, ground.height_at([x, y])?))
        };
        Ok(places.into_iter().filter_map(patch).take(count).collect())
    }
}
