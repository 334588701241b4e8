//! The rules of materials, for the renderer and the front ends.

pub use crate::materials::form::{Form, Neighbourhood};
pub use crate::materials::{Cover, Noise, Palette, Riverside, from_srgb, smoothstep};

use crate::{
    BuiltChunk, Chunk, Error, Landscape, Surface, SurfaceMap, SurfacePoint, Terrain, Vec3,
};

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

/// One map's numbers for each point, side by side, as a vertex buffer takes them.
pub fn values_of(map: SurfaceMap, points: &[SurfacePoint]) -> Vec<f32> {
    let mut values = vec![0.0; points.len() * map.channels()];
    values.chunks_mut(map.channels()).zip(points).for_each(|(out, point)| map.pick(point, out));
    values
}

/// [`Terrain::build_chunk`], with the surface if that is asked for.
pub fn built_chunk(
    terrain: &Terrain,
    chunk: &Chunk,
    has_surface: bool,
) -> Result<BuiltChunk, Error> {
    let mut built = terrain.build_chunk(chunk)?;
    if has_surface {
        built.surface = terrain.surface()?.chunk(chunk)?;
    }
    Ok(built)
}

/// A cover under the materials of a terrain's steps, for a pixel that is `footprint` metres wide.
#[inline]
pub fn painted(terrain: &Terrain, cover: Cover, point: Vec3, footprint: f64) -> Cover {
    terrain.painted(cover, [point.x, point.y], footprint)
}
