//! A player crosses endless terrain in a world with y up. Chunks stream in around them, a shell leaves a
//! crater, and the chunk underfoot goes to parry as a collider.

mod streamer;

use glam::{DVec3, Vec3};
use parry3d::query::RayCast;
use parry3d::shape::TriMesh;
use ridgecast::{ChunkMesh, Edit, Geometry, Pose, Ray, Recipe, Terrain};
use std::error::Error;
use streamer::Streamer;

fn main() -> Result<(), Box<dyn Error>> {
    let mut terrain = Terrain::new(Recipe::new(7))?.with_cache_limit(16 << 20);
    let mut streamer = Streamer::default();
    // A million kilometres out, where f32 could not tell one cell from the next.
    let mut player = DVec3::new(1e9, 0.0, -1e9);

    for second in 0..6 {
        player += DVec3::new(400.0, 0.0, -150.0);
        let on_map = [player.x, -player.z];
        terrain.prefetch(on_map, 300.0)?;
        if second == 4
            && let Some(changed) = terrain.edit(&Edit::crater(on_map, 60.0, 25.0)?)?
        {
            println!("a crater changes {:?} samples", changed.size());
            streamer.forget(changed);
        }
        player.y = terrain.height_at(on_map).ok_or("the player fell into a hole")? + 1.8;

        let built = streamer.follow(&terrain, on_map)?;
        let underfoot = streamer.mesh_at(&terrain, on_map).ok_or("there is no chunk underfoot")?;
        let gap = compare_with_parry(&terrain, underfoot)?;
        println!(
            "{second} s: at height {:.1} m, built {built} of {} chunks; parry is within {:.3} mm",
            player.y,
            streamer.len(),
            gap * 1e3
        );
        assert!(gap < 0.01, "the collider is not the ground");
    }
    Ok(())
}

/// Casts slanted rays at the chunk as a parry collider, and at the terrain. Gives the largest difference.
fn compare_with_parry(terrain: &Terrain, mesh: &ChunkMesh) -> Result<f64, Box<dyn Error>> {
    let vertices: Vec<Vec3> = mesh.positions.iter().copied().map(Vec3::from).collect();
    let collider = TriMesh::new(vertices.clone(), mesh.triangles.clone())?;
    let (origin, to_terrain) = (DVec3::from(mesh.origin.to_array()), Pose::Y_UP.inverse());

    let mut largest = 0.0;
    for corners in mesh.triangles.iter().step_by(23) {
        let direction = Vec3::new(0.1, -1.0, 0.05).normalize();
        let start =
            corners.iter().map(|&at| vertices[at as usize]).sum::<Vec3>() / 3.0 - direction * 20.0;
        let theirs =
            collider.cast_local_ray(&parry3d::query::Ray::new(start, direction), 100.0, true);

        let start = to_terrain.transform_point((origin + start.as_dvec3()).to_array());
        let ours =
            terrain.cast_ray(&Ray::new(start, to_terrain.transform_vector(direction.to_array()))?);
        let (ours, theirs) = ours.zip(theirs).ok_or("a ray missed the ground")?;
        largest = f64::max(largest, (ours.distance - f64::from(theirs)).abs());
    }
    Ok(largest)
}
