//! Boxes fall asleep on a mountain a million kilometres out, and a crater is dug under them.

use rapier3d::prelude::*;
use ridgecast::{Edit, Recipe, Terrain};
use ridgecast_rapier::{TerrainDispatcher, TerrainShape};

const PLACE: [f64; 2] = [1e9, -2e8];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut terrain = Terrain::new(Recipe::new(7))?;
    let height = terrain.height_at(PLACE).ok_or("there is a hole")?;
    terrain.edit(&Edit::flatten(PLACE, 40.0, height, 40.0)?)?;

    // rapier works in f32, so the terrain is moved to bring that place to its origin.
    let pose = ridgecast::Pose::Y_UP * ridgecast::Pose::at([-PLACE[0], -PLACE[1], -height])?;
    let mut world = PhysicsWorld::new();
    world.narrow_phase = NarrowPhase::with_query_dispatcher(TerrainDispatcher);
    let ground = world.colliders.insert(TerrainShape::new(terrain, pose).into_collider());
    for at in 0..9 {
        let place = Vector::new((at % 3 * 4 - 4) as f32, 2.0, (at / 3 * 4 - 4) as f32);
        let body = RigidBodyBuilder::dynamic().translation(place);
        world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    }
    settle(&mut world, "on the levelled ground");

    let shape = TerrainShape::of_mut(&mut world.colliders[ground]).ok_or("that is no terrain")?;
    shape.terrain_mut().edit(&Edit::crater(PLACE, 30.0, 6.0)?)?;
    settle(&mut world, "in the crater");

    let down = Ray::new(Vector::Y * 10.0, Vector::NEG_Y);
    let (_, metres) =
        world.cast_ray(&down, 100.0, true, QueryFilter::only_fixed()).ok_or("the ray missed")?;
    println!("a ray finds the crater's floor at {:.2} m", 10.0 - metres);
    Ok(())
}

fn settle(world: &mut PhysicsWorld, place: &str) {
    (0..300).for_each(|_| world.step());
    let bodies = || world.bodies.iter().map(|(_, body)| body);
    let asleep = bodies().filter(|body| body.is_sleeping()).count();
    let height = bodies().map(|body| body.translation().y).sum::<f32>() / world.bodies.len() as f32;
    println!("{asleep} boxes sleep {place}, at a mean height of {height:.2} m");
}
