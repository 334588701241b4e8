//! Sun and sky on a map. The map is taken as flat, with one sun for all of it, and holes cast no shadow.

mod sky_view;
mod sun;

pub use sky_view::sky_view;
pub use sun::{Locality, Sun};

use crate::error::{Error, check};
use crate::ground::{Samples, grid_of};
use crate::progress::Tally;
use rayon::prelude::*;
use ridgecast::{Geometry, Ray};
use ridgecast_io::{HeightMap, Mask, Progress};
use std::time::SystemTime;

/// Which samples the sun reaches. Holes are `None`, and a sun at or below the horizontal reaches none.
///
/// # Errors
/// If the direction is out of range, or the map is not valid.
pub fn sunlit(map: &HeightMap, sun: Sun, progress: Progress<'_>) -> Result<Mask, Error> {
    check("the sun's bearing", sun.bearing, -720.0..=720.0)?;
    check("the sun's elevation", sun.elevation, -90.0..=90.0)?;
    let sums = sum_of_suns(map, &[(sun, 1.0)][..usize::from(sun.elevation > 0.0)], progress)?;
    Ok(Mask::new(
        sums.iter().map(|&sum| (!sum.is_nan()).then_some(sum > 0.0)).collect(),
        map.size,
        &map.place,
    ))
}

/// The hours of sun on each sample, from shadows that are cast every `step_minutes`. `date` is any moment
/// of that date in Greenwich.
///
/// # Errors
/// If the step is not from 1 to 240, the date is out of range, or the map is not valid.
pub fn sun_hours(
    map: &HeightMap,
    locality: &Locality,
    date: SystemTime,
    step_minutes: f64,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    check("the step in minutes", step_minutes, 1.0..=240.0)?;
    let hours = sum_of_suns(map, &locality.daylight(date, step_minutes)?, progress)?;
    Ok(HeightMap::on_grid(hours, map.size, &map.place))
}

/// Adds up the weights of the suns that reach each sample.
fn sum_of_suns(
    map: &HeightMap,
    suns: &[(Sun, f64)],
    progress: Progress<'_>,
) -> Result<Vec<f32>, Error> {
    const SAMPLES_PER_TASK: usize = 1 << 12;
    let (grid, field) = (grid_of(map)?, map.clone().into_field()?);
    let (lattice, tally) = (field.lattice(), Tally::new(grid.heights.len(), progress));
    let mut sums = vec![f32::NAN; grid.heights.len()];
    sums.par_chunks_mut(SAMPLES_PER_TASK).enumerate().try_for_each(|(task, sums)| {
        let indices =
            (0..sums.len()).map(|slot| (slot, grid.index_of(task * SAMPLES_PER_TASK + slot)));
        let start = |(slot, index)| {
            let ([x, y], z) = (lattice.position(index), grid.height(index));
            // Clear of the sample's own triangles, even where its position is rounded onto a steep one.
            (slot, [x, y, z + 1e-13 * (x.abs() + y.abs() + z.abs() + lattice.cell_size()[0])], 0.0)
        };
        let mut starts: Vec<_> =
            indices.filter(|&(_, index)| grid.has_corner(index)).map(start).collect();
        let (mut rays, mut blocked) = (Vec::new(), Vec::new());
        for (sun, weight) in suns {
            let direction = sun.direction();
            rays.clear();
            starts.iter().try_for_each(|&(_, start, _)| {
                Ray::new(start, direction).map(|ray| rays.push(ray))
            })?;
            field.cast_rays_any(&rays, &mut blocked);
            starts
                .iter_mut()
                .zip(&blocked)
                .for_each(|((.., sum), &is_blocked)| *sum += weight * f64::from(!is_blocked));
        }
        starts.iter().for_each(|&(slot, _, sum)| sums[slot] = sum as f32);
        tally.add(sums.len());
        Ok::<(), Error>(())
    })?;
    Ok(sums)
}
