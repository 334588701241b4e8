//! The rules of materials, for the renderer and the front ends.

pub use crate::materials::form::{Form, Neighbourhood};
pub use crate::materials::{Cover, Noise, Palette, Riverside, from_srgb, smoothstep};

use crate::{Error, Landscape, Surface, SurfaceMap, SurfacePoint, Terrain, Vec3};

/// A terrain's surface in another palette than its recipe's.
pub fn surface_like(terrain: &Terrain, palette: Landscape) -> Result<Surface<'_>, Error> {
    terrain.surface_like(palette)
}

/// What a surface is painted with.
pub fn palette_of(surface: &Surface<'_>) -> Palette {
    surface.palette
}

/// The river at a point of the ground, for a pixel that is `footprint` metres wide.
pub fn river_near(surface: &Surface<'_>, point: Vec3, footprint: f64) -> Option<Riverside> {
    surface.river_near(point, footprint)
}

/// Fails if the surface has no such map.
pub fn check_map(surface: &Surface<'_>, map: SurfaceMap) -> Result<(), Error> {
    surface.check(map)
}

/// Copies one map's numbers from a point to `out`, which has room for its channels.
pub fn pick(map: SurfaceMap, point: &SurfacePoint, out: &mut [f32]) {
    map.pick(point, out);
}

/// A cover under the materials of a terrain's steps, for a pixel that is `footprint` metres wide.
#[inline]
pub fn painted(terrain: &Terrain, cover: Cover, point: Vec3, footprint: f64) -> Cover {
    terrain.painted(cover, [point.x, point.y], footprint)
}
