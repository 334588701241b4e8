//! Bakes the part of an endless terrain that a job on a GPU can reach, since a GPU holds only
//! stored height fields.

use crate::error::Error;
use ridgecast::{Geometry, HeightField, Ray, Region, Terrain, Vec3};

/// 1 GiB of heights.
const MOST_SAMPLES: f64 = (1u64 << 28) as f64;

/// Bakes the rectangle that holds all ground within `reach` metres of the points.
pub fn bake_around(
    terrain: &Terrain,
    points: impl IntoIterator<Item = Vec3>,
    reach: f64,
) -> Result<HeightField, Error> {
    let lattice = terrain.lattice();
    let (mut first, mut last) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for point in points {
        for axis in 0..2 {
            let index = |metres: f64| (metres - lattice.origin()[axis]) / lattice.cell_size()[axis];
            let own = point.to_array()[axis];
            first[axis] = first[axis].min(index(own - reach).floor() - 1.0);
            last[axis] = last[axis].max(index(own + reach).ceil() + 1.0);
        }
    }
    if first[0] > last[0] {
        (first, last) = ([0.0; 2], [1.0; 2]);
    }
    let [width, height] = [0, 1].map(|axis| last[axis] - first[axis] + 1.0);
    if width * height > MOST_SAMPLES {
        return Err(Error::TooFar(format!(
            "a GPU needs endless terrain baked first, and the rays can reach {width:.0} by {height:.0} samples of it, where the limit is {MOST_SAMPLES}; shorten their range, bake a window of it, or use the CPU"
        )));
    }
    let region = Region::new(first.map(|index| index as i64), [width as usize, height as usize]);
    Ok(terrain.bake(region)?)
}

/// Bakes the rectangle that holds all ground that the rays can hit.
pub fn bake_under(
    terrain: &Terrain,
    rays: impl IntoIterator<Item = Ray>,
) -> Result<HeightField, Error> {
    let levels = terrain.bounds().map_or([0.0; 2], |bounds| [bounds.min().z, bounds.max().z]);
    let reach = ridgecast::limits::MAX_TERRAIN_TRAVEL as f64 * terrain.lattice().cell_size()[0];
    // The ends of the part of a ray that lies between the terrain's lowest and highest heights.
    let among_heights = |ray: Ray| {
        let [low, high] = levels.map(|level| (level - ray.origin().z) / ray.direction().z);
        let enter = low.min(high).max(0.0);
        let leave = low.max(high).min(ray.max_distance()).min(enter + reach);
        (enter <= leave && enter.is_finite()).then(|| [ray.point_at(enter), ray.point_at(leave)])
    };
    bake_around(terrain, rays.into_iter().filter_map(among_heights).flatten(), 0.0)
}
