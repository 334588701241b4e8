//! `collide.scene.growth`: a whole frame of a scene, per body, as the bodies grow to a million.

use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::swarm::Swarm;
use crate::timing::cpu_seconds;
use ridgecast::{Collisions, Convex, HeightField, Instance, Pose, Scene, Vec3};

const ID: &str = "collide.scene.growth";
const FRAMES: usize = 24;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if report.wants(ID) {
        let [_, smaller, million] = [per_body(10_000)?, per_body(100_000)?, per_body(1_000_000)?];
        report.record(
            ID,
            "1,000,000 balls",
            Unit::Cost("µs/body"),
            million,
            ("ourselves on 100,000", smaller),
        );
    }
    Ok(())
}

/// Balls of radius 0.5 that all move, over ground that the lowest of them touch.
fn per_body(count: usize) -> Result<f64, Failure> {
    let (mut swarm, mut scene, mut collisions) =
        (Swarm::of_even_sizes(count, count), Scene::new()?, Collisions::default());
    let pose = |&[min, max]: &[[f32; 3]; 2]| Pose::at((Vec3::from(min) + max.into()) * 0.5);
    let ids: Vec<_> = scene.update(|scene| {
        let ground = scene.add_geometry(HeightField::new(vec![0.0; 141 * 141], [141; 2], 1.0)?)?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        let ball = scene.add_geometry(Convex::sphere(0.5)?)?;
        swarm
            .boxes
            .iter()
            .map(|bounds| scene.insert(Instance::moving(ball, pose(bounds)?)))
            .collect()
    })?;
    let mut seconds = 0.0;
    for frame in 0..2 * FRAMES {
        swarm.advance();
        let mut outcome = Ok(());
        let spent = cpu_seconds(|| {
            outcome = scene.update(|scene| {
                ids.iter()
                    .zip(&swarm.boxes)
                    .try_for_each(|(&id, bounds)| scene.set_pose(id, pose(bounds)?))
            });
            scene.collide(&mut collisions);
        });
        outcome?;
        seconds += if frame < FRAMES { 0.0 } else { spent / FRAMES as f64 };
    }
    eprintln!(
        "  {count} bodies: {:.1} ms per frame, {} pairs touch, {} B per body",
        seconds * 1e3,
        collisions.len(),
        scene.bytes() / count
    );
    Ok(seconds * 1e6 / count as f64)
}
