//! Cast shadows and insolation duration: which samples the sun reaches, and for how long.

use super::on_device;
use super::shadow_sweep::add_sunlight;
use super::solar_position::{Locality, Sun};
use super::sun_path::SunPath;
use crate::error::{Error, check};
use crate::ground::{Samples, cell_of, grid_of};
use crate::parallel::tabulate;
use crate::progress::ProgressCounter;
use ridgecast::Device;
use ridgecast::internals::backend::{Light, Lighting, backend_of};
use ridgecast_io::{HeightMap, Mask, Progress};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::SystemTime;

/// Which samples the sun reaches. Holes are `None`, and a sun at or below the horizontal reaches none.
///
/// # Errors
/// If the direction is out of range, the map is not valid, or the device fails.
pub fn sunlit(
    map: &HeightMap,
    sun: Sun,
    device: &Device,
    progress: Progress<'_>,
) -> Result<Mask, Error> {
    check("the sun's bearing", sun.bearing, -720.0..=720.0)?;
    check("the sun's elevation", sun.elevation, -90.0..=90.0)?;
    let suns = &[(sun, 1)][..usize::from(sun.elevation > 0.0)];
    Ok(Mask::new(
        sum_of_suns(map, suns, device, progress, |sum| sum.map(|sum| sum > 0))?,
        map.size,
        &map.place,
    ))
}

/// The hours of sun on each sample, from shadows that are cast every `step_minutes`. Only the
/// calendar date that `date` has in UTC counts, and the day is the local one of that date.
///
/// # Errors
/// If the step is not from 1 to 240, the date is out of range, the map is not valid, or the device fails.
pub fn sun_hours(
    map: &HeightMap,
    locality: &Locality,
    date: SystemTime,
    step_minutes: f64,
    device: &Device,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    sun_hours_between(map, locality, [date; 2], step_minutes, device, progress)
}

/// The sum of [`sun_hours`] from a first to a last date, both included. It takes about as long as ten days at
/// most: past that, nearby positions of the sun are merged, and the hours are no longer exactly that sum.
///
/// # Errors
/// As `sun_hours`, or if the last date is before the first.
pub fn sun_hours_between(
    map: &HeightMap,
    locality: &Locality,
    dates: [SystemTime; 2],
    step_minutes: f64,
    device: &Device,
    progress: Progress<'_>,
) -> Result<HeightMap, Error> {
    check("the step in minutes", step_minutes, 1.0..=240.0)?;
    let SunPath { suns, seconds_per_weight } = SunPath::new(locality, dates, step_minutes)?;
    let in_hours = |weight: Option<u32>| {
        weight.map_or(f32::NAN, |weight| weight as f32 * seconds_per_weight / 3600.0)
    };
    let hours = sum_of_suns(map, &suns, device, progress, in_hours)?;
    Ok(HeightMap::on_grid(hours, map.size, &map.place))
}

/// Adds up the weights of the suns that reach each sample, and converts each sum with `finish`,
/// which gets `None` for a hole.
fn sum_of_suns<T: Clone + Send>(
    map: &HeightMap,
    suns: &[(Sun, u32)],
    device: &Device,
    progress: Progress<'_>,
    finish: impl Fn(Option<u32>) -> T + Sync,
) -> Result<Vec<T>, Error> {
    let (grid, counter) = (grid_of(map)?, ProgressCounter::new(suns.len(), progress));
    if let Some(backend) = backend_of(device) {
        let light = |&(sun, weight): &(Sun, u32)| Light {
            direction: sun.direction(),
            weight: weight as f32,
        };
        let lights: Vec<_> = suns.iter().map(light).collect();
        let sums =
            on_device::illuminate(backend, &grid, cell_of(map), Lighting::Suns, &lights, progress)?;
        return Ok(sums.map(|sum| finish(sum.map(|sum| sum as u32))).collect());
    }
    let sums = bytemuck::zeroed_vec::<AtomicU32>(grid.heights.len());
    for &(sun, weight) in suns {
        add_sunlight(&grid, cell_of(map), sun, weight, &sums);
        counter.add(1);
    }
    Ok(tabulate(sums.len(), finish(Some(0)), |number| {
        finish(grid.has_corner(grid.index_of(number)).then(|| sums[number].load(Relaxed)))
    }))
}
