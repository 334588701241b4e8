//! A player drives down a road on endless terrain, in a world with y up. Chunks stream in around them, a shell leaves a
//! crater, and the chunk underfoot goes to parry as a height-field collider.

use glam::{DVec3, Vec3};
use parry3d::query::RayCast;
use parry3d::shape::HeightField;
use parry3d::utils::Array2;
use ridgecast::{
    BuiltChunk, Chunk, ChunkUpdate, Edit, Geometry, HeightGrid, Pose, Ray, Recipe, Road, Streamer,
    StreamerOptions, Terrain, UpAxis,
};
use std::collections::HashMap;
use std::error::Error;
use std::time::Duration;

/// A million kilometres out, where f32 could not tell one cell from the next.
const START: [f64; 2] = [1e9, 1e9];

fn main() -> Result<(), Box<dyn Error>> {
    let mut recipe = Recipe::new(7);
    recipe.steps.push(Road::new([START, [START[0] + 5000.0, START[1]]], 8.0).into());
    let mut terrain = Terrain::new(recipe)?.with_cache_limit(32 << 20);
    let mut options = StreamerOptions::default();
    (options.cells, options.levels, options.up, options.prefetch) = (32, 6, UpAxis::Y, 500.0);
    let mut streamer = Streamer::new(options)?;
    // A game would keep its GPU buffers here.
    let mut chunks = HashMap::new();

    let mut added = 0;
    for frame in 0..=360 {
        let on_map @ [x, y] = [START[0] + f64::from(frame) * 2.0, START[1]];
        if frame == 200 {
            terrain.edit(&Edit::crater([x + 80.0, y], 60.0, 25.0)?)?;
        }
        let eye = [x, y, terrain.height_at(on_map).ok_or("the player fell into a hole")? + 1.8];
        // The first frame is a loading screen, and the last one waits so that it can be checked.
        let update = if frame % 360 == 0 {
            streamer.settle(&terrain, eye)?
        } else {
            streamer.update(&terrain, eye)?
        };
        added += upload(update, &mut chunks);
        if frame % 60 == 0 {
            let morphing =
                chunks.keys().filter(|chunk| streamer.morph_weights(chunk)[1][1] > 0.0).count();
            println!(
                "{} s: at height {:.1} m, {} chunks, {added} added, {morphing} morphing",
                frame / 60,
                eye[2],
                chunks.len()
            );
            added = 0;
        }
        std::thread::sleep(Duration::from_millis(16));
    }

    let finest = chunks
        .values()
        .find(|built| built.chunk.level() == 0)
        .ok_or("no chunk has the finest level")?;
    let gap = compare_with_parry(&terrain, &finest.collider)?;
    println!("parry's height field is within {:.3} mm of the ground", gap * 1e3);
    assert!(gap < 0.01, "the collider is not the ground");
    Ok(())
}

fn upload(update: ChunkUpdate, chunks: &mut HashMap<Chunk, BuiltChunk>) -> usize {
    let added = update.added.len();
    update.dropped.iter().for_each(|chunk| drop(chunks.remove(chunk)));
    chunks.extend(update.added.into_iter().map(|built| (built.chunk, built)));
    added
}

/// Casts slanted rays at the heights as a parry collider, and at the terrain. Gives the largest difference.
fn compare_with_parry(terrain: &Terrain, grid: &HeightGrid) -> Result<f64, Box<dyn Error>> {
    // Parry's rows run along z too, but it stores one column after another.
    let by_column =
        (0..grid.heights.len()).map(|at| grid.heights[at % grid.side * grid.side + at / grid.side]);
    let width = (grid.spacing * (grid.side - 1) as f64) as f32;
    let collider = HeightField::new(
        Array2::new(grid.side, grid.side, by_column.collect()),
        Vec3::new(width, 1.0, width),
    );
    let (centre, to_terrain) = (DVec3::from(grid.centre.to_array()), Pose::Y_UP.inverse());

    let mut largest = 0.0;
    for step in 0..400 {
        let [x, z] = [step % 20, step / 20].map(|along| (along as f32 - 9.7) / 33.0 * width);
        let (start, direction) =
            (Vec3::new(x, grid.range[1] + 5.0, z), Vec3::new(0.04, -1.0, 0.02).normalize());
        let theirs =
            collider.cast_local_ray(&parry3d::query::Ray::new(start, direction), 1e4, true);

        let start = to_terrain.transform_point((centre + start.as_dvec3()).to_array());
        let ours =
            terrain.cast_ray(&Ray::new(start, to_terrain.transform_vector(direction.to_array()))?);
        let (ours, theirs) = ours.zip(theirs).ok_or("a ray missed the ground")?;
        largest = f64::max(largest, (ours.distance - f64::from(theirs)).abs());
    }
    Ok(largest)
}
