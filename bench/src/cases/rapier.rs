//! `rapier.step`: bodies on our endless terrain, and on rapier's own height field of the same ground.

use crate::Failure;
use crate::report::{Report, Unit};
use crate::timing::{Contestant, cpu_seconds, race};
use rapier3d::parry::shape::HeightFieldFlags;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;
use ridgecast::{Landscape, Recipe, Region, Terrain};
use ridgecast_rapier::{TerrainDispatcher, TerrainShape};

const BODIES: usize = 1000;
const STEPS: usize = 300;
/// Samples along the height field, whose middle is the origin. No body gets as far as its rim.
const SIDE: usize = 513;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if !report.wants("rapier.step") {
        return Ok(());
    }
    let mut fine = Recipe::of_landscape(Landscape::Fractal, 7);
    (fine.cell_size, fine.relief, fine.roughness) = (1.0, 60.0, 0.55);
    for (scene, recipe) in [("1 m cells", fine), ("alpine", Recipe::new(7))] {
        let terrain = Terrain::new(recipe)?;
        let ours = SharedShape::new(TerrainShape::new(terrain.clone(), ridgecast::Pose::Y_UP));
        let plain = height_field(&terrain, HeightFieldFlags::empty())?;
        let fixed = height_field(&terrain, HeightFieldFlags::FIX_INTERNAL_EDGES)?;

        let buried = [&ours, &plain, &fixed].map(|ground| simulate(&terrain, ground).1);
        eprintln!(
            "rapier.step, {scene}: bodies under the ground, ours and the peer's two: {buried:?}"
        );
        if buried[0] > 0 {
            return Err(format!("rapier.step: {} bodies sank on {scene}", buried[0]).into());
        }
        let terrain = &terrain;
        let seconds = race(
            &mut [&ours, &plain, &fixed]
                .map(|ground| Box::new(move || simulate(terrain, ground).0) as Contestant<'_>),
        );
        let [ours, peer] =
            [seconds[0], seconds[1].min(seconds[2])].map(|it| it * 1e3 / STEPS as f64);
        report.record(
            "rapier.step",
            scene,
            Unit::Cost("ms"),
            ours,
            ("rapier 0.36 HeightField", peer),
        );
    }
    Ok(())
}

fn height_field(terrain: &Terrain, flags: HeightFieldFlags) -> Result<SharedShape, Failure> {
    let by_row = terrain.heights(Region::new([-(SIDE as i64) / 2; 2], [SIDE; 2]))?;
    let by_column = (0..SIDE * SIDE).map(|at| by_row[at % SIDE * SIDE + at / SIDE]).collect();
    let width = (terrain.lattice().cell_size()[0] * (SIDE - 1) as f64) as f32;
    let scale = Vector::new(width, 1.0, width);
    Ok(SharedShape::heightfield_with_flags(Array2::new(SIDE, SIDE, by_column), scale, flags))
}

/// Drops balls, boxes, capsules and cylinders, none of which may sleep. Gives the seconds that the steps took, and
/// the number of bodies that end under the ground.
fn simulate(terrain: &Terrain, ground: &SharedShape) -> (f64, usize) {
    let height = |x: f32, z: f32| terrain.height_at([x.into(), (-z).into()]).unwrap_or(0.0) as f32;
    let mut world = PhysicsWorld::new();
    if ground.as_shape::<TerrainShape>().is_some() {
        world.narrow_phase = NarrowPhase::with_query_dispatcher(TerrainDispatcher);
    }
    world.colliders.insert(ColliderBuilder::new(ground.clone()));
    let shapes = [
        SharedShape::ball(0.5),
        SharedShape::cuboid(0.5, 0.3, 0.4),
        SharedShape::capsule_x(0.4, 0.35),
        SharedShape::cylinder(0.3, 0.5),
    ];
    for at in 0..BODIES {
        let [x, z] = [at % 32, at / 32].map(|along| along as f32 * 6.1 - 95.0);
        let body = RigidBodyBuilder::dynamic()
            .pose(Pose::new(Vector::new(x, height(x, z) + 1.5, z), Vector::new(x, 0.0, z)))
            .can_sleep(false);
        world.insert(body, ColliderBuilder::new(shapes[at % shapes.len()].clone()));
    }
    let seconds = cpu_seconds(|| (0..STEPS).for_each(|_| world.step()));
    let places = world.bodies.iter().map(|(_, body)| body.translation());
    (seconds, places.filter(|place| place.y < height(place.x, place.z)).count())
}
