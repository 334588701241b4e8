//! Sets up a batch of rays.

use crate::error::Error;
use crate::ground::baking::bake_under;
use ridgecast::{Device, Geometry, Ray, Terrain};

/// What these rays are cast on: the terrain itself on the CPU, and on a GPU the part of it that they
/// can reach, baked.
///
/// # Errors
/// If that part is too large.
pub fn terrain_for_rays(
    terrain: Terrain,
    rays: &[Ray],
    device: &Device,
) -> Result<Box<dyn Geometry>, Error> {
    Ok(match *device == Device::CPU {
        true => Box::new(terrain),
        false => Box::new(bake_under(&terrain, rays.iter().copied())?),
    })
}
