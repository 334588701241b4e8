//! Terrain, heights and maps

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, check_room};
use crate::status::{Outcome, RidgecastStatus, guard};
use crate::values::{RidgecastRegion, RidgecastVec3};
use ridgecast::internals::support::copy_of_heights;
use ridgecast::{HeightField, Lattice, Region, SceneGeometry, SurfaceMap, Terrain, Vec3};
use ridgecast_io::internals::{Held, WrongType, file_of};
use ridgecast_io::{Files, RecipeFile};
use std::ffi::c_char;
use std::io::Cursor;

fn handle_of(terrain: Terrain, file: RecipeFile) -> RidgecastGeometry {
    RidgecastGeometry(Held::of_terrain(terrain, file))
}

/// The endless terrain of a recipe's TOML text, such as "version = 1\nseed = 7". It opens no file.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_from_text(
    recipe: Const<c_char>,
    terrain: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        terrain.make("terrain", || {
            let files = Files::new().with("the recipe", Cursor::new(recipe.text("recipe")?))?;
            let file = files.read_recipe("the recipe")?;
            Ok(handle_of(files.read_terrain(&file)?, file))
        })
    })
}

/// The terrain of a recipe file, with the guide, stamps, models and edits that it names.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_read(
    path: Const<c_char>,
    terrain: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        terrain.make("terrain", || {
            let file = RecipeFile::read(path.text("path")?)?;
            Ok(handle_of(file.terrain()?, file))
        })
    })
}

/// Saves a recipe with the terrain's steps and removed objects, and its edits in a file beside it.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_write(
    terrain: Const<RidgecastGeometry>,
    path: Const<c_char>,
) -> RidgecastStatus {
    guard(|| {
        let (handle, path) = (terrain.get("terrain")?, path.text("path")?);
        let terrain = handle.terrain()?;
        let file = handle.file().cloned().unwrap_or_else(|| file_of(terrain));
        file.write_with(path, terrain)?;
        Ok(())
    })
}

/// Gives a terrain a new cache of at most so many bytes; by default it is 256 MiB. That changes no answer. A forest takes
/// its limit from the terrain that it is made of.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_set_cache_limit(
    mut terrain: Mut<RidgecastGeometry>,
    bytes: usize,
) -> RidgecastStatus {
    guard(|| {
        let SceneGeometry::Terrain(terrain) = terrain.get("terrain")?.single_mut()? else {
            return Err(WrongType("a terrain").into());
        };
        **terrain = Terrain::clone(terrain).with_cache_limit(bytes);
        Ok(())
    })
}

/// Fills the cache within `radius` of a point, so that queries there need not. Other threads can go on with theirs.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_prefetch(
    terrain: Const<RidgecastGeometry>,
    x: f64,
    y: f64,
    radius: f64,
) -> RidgecastStatus {
    guard(|| terrain.get("terrain")?.prefetch([x, y], radius))
}

/// The height of each sample of a region. NaN is a hole.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_heights(
    terrain: Const<RidgecastGeometry>,
    region: RidgecastRegion,
    mut heights: Mut<f32>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let (terrain, region) = (terrain.get("terrain")?.terrain()?, Region::from(region));
        Ok(terrain
            .fill_heights(region, heights.buffer(capacity, region.sample_count()?, "heights")?)?)
    })
}

/// The numbers that a map has for each sample.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_map_channels(
    map: Const<c_char>,
    channels: Mut<usize>,
) -> RidgecastStatus {
    guard(|| channels.slot("channels")?.put(map.text("map")?.parse::<SurfaceMap>()?.channels()))
}

/// A map of a region, with the channels of each sample side by side: "materials", "colour", "normal", "slope",
/// "catchment", "water" or "flow".
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_map(
    terrain: Const<RidgecastGeometry>,
    map: Const<c_char>,
    region: RidgecastRegion,
    mut values: Mut<f32>,
    capacity: usize,
) -> RidgecastStatus {
    guard(|| {
        let (map, region) = (map.text("map")?.parse::<SurfaceMap>()?, Region::from(region));
        let needed = region.sample_count()?.saturating_mul(map.channels());
        let values = values.buffer(capacity, needed, "values")?;
        Ok(terrain.get("terrain")?.terrain()?.surface()?.fill_map(map, region, values)?)
    })
}

/// A region as a height field, which is stored and so answers sooner.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_terrain_bake(
    terrain: Const<RidgecastGeometry>,
    region: RidgecastRegion,
    field: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        field.make("field", || {
            Ok(RidgecastGeometry::new(terrain.get("terrain")?.terrain()?.bake(region)?))
        })
    })
}

/// Where samples stand: that of an index is at origin + index * cell_size.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastLattice {
    pub origin: [f64; 2],
    pub cell_size: [f64; 2],
}

/// The heights of a region, from an array that must have enough of them.
pub fn heights_of(heights: &Const<f32>, count: usize, region: Region) -> Outcome<Vec<f32>> {
    let needed = region.sample_count()?;
    check_room(count, needed, "heights")?;
    Ok(copy_of_heights(heights.slice(needed, "heights")?)?)
}

/// Ground from heights of your own, one for each sample of the region. NaN is a hole.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_height_field_new(
    heights: Const<f32>,
    count: usize,
    region: RidgecastRegion,
    lattice: RidgecastLattice,
    field: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| {
        field.make("field", || {
            let (region, lattice) =
                (Region::from(region), Lattice::new(lattice.origin, lattice.cell_size));
            Ok(RidgecastGeometry::new(HeightField::new(
                heights_of(&heights, count, region)?,
                region,
                lattice,
            )?))
        })
    })
}

/// The lattice of a terrain or a height field.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_lattice(
    ground: Const<RidgecastGeometry>,
    lattice: Mut<RidgecastLattice>,
) -> RidgecastStatus {
    guard(|| {
        let found = ground.get("ground")?.ask(HeightField::lattice, Terrain::lattice)?;
        lattice
            .slot("lattice")?
            .put(RidgecastLattice { origin: found.origin(), cell_size: found.cell_size() })
    })
}

/// The height of a terrain or a height field at any point; NaN where there is no ground.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_height_at(
    ground: Const<RidgecastGeometry>,
    x: f64,
    y: f64,
    height: Mut<f64>,
) -> RidgecastStatus {
    guard(|| {
        let found = ground
            .get("ground")?
            .ask(|field| field.height_at([x, y]), |terrain| terrain.height_at([x, y]))?;
        height.slot("height")?.put(found.unwrap_or(f64::NAN))
    })
}

/// The unit normal of the triangle there; NaN where there is no ground.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_normal_at(
    ground: Const<RidgecastGeometry>,
    x: f64,
    y: f64,
    normal: Mut<RidgecastVec3>,
) -> RidgecastStatus {
    guard(|| {
        let found = ground
            .get("ground")?
            .ask(|field| field.normal_at([x, y]), |terrain| terrain.normal_at([x, y]))?;
        normal.slot("normal")?.put(found.unwrap_or(Vec3::from([f64::NAN; 3])).into())
    })
}
