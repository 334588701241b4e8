//! `world.frame`: the main thread's CPU time in each frame of a drive, at 60 frames a second.

use super::earlier_streamer;
use crate::Failure;
use crate::report::{Report, Unit};
use cpu_time::ThreadTime;
use ridgecast::{
    Character, Collisions, Convex, Edit, Geometry, GeometryId, Instance, InstanceId, Landscape,
    Pose, QueryOptions, Ray, Recipe, Region, Scene, SceneGeometry, Streamer, StreamerOptions,
    Terrain, UpAxis, Vec3,
};
use std::collections::HashMap;
use std::time::{Duration, Instant};
use testkit::Random;

const FRAMES: usize = 600;
/// Each streamer drives this often, in turns, and its best drive counts.
const DRIVES: usize = 3;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// 60 m/s.
const VELOCITY: Vec3 = Vec3::new(0.8, 0.6, 0.0);
const PROPS: usize = 500;
const WALKERS: usize = 20;
const BULLETS: usize = 20;
const BULLET_RANGE: f64 = 300.0;
const FRAMES_PER_CRATER: usize = 20;
/// Props and walkers that fall this far behind the car are put ahead of it.
const SURROUNDINGS: f64 = 120.0;

/// Keeps the chunks around a viewer, and is told of the frame's edit. Gives the number that it has added.
type Stream<'a> = dyn FnMut(&Terrain, Vec3, Option<Region>) -> Result<usize, Failure> + 'a;

struct Game {
    scene: Scene,
    ground: GeometryId,
    props: Vec<(InstanceId, Vec3)>,
    walkers: Vec<(Character, Pose)>,
    collisions: Collisions,
    random: Random,
}

fn terrain_of(scene: &Scene, ground: GeometryId) -> &Terrain {
    match scene.geometry(ground) {
        Ok(SceneGeometry::Terrain(terrain)) => terrain,
        _ => unreachable!("the ground is a terrain"),
    }
}

fn above(terrain: &Terrain, Vec3 { x, y, .. }: Vec3, metres: f64) -> Vec3 {
    Vec3::new(x, y, terrain.height_at([x, y]).expect("there is no hole") + metres)
}

fn kept_near(car: Vec3, position: Vec3) -> Vec3 {
    if (position - car).dot(VELOCITY) < -SURROUNDINGS {
        position + VELOCITY * (2.0 * SURROUNDINGS)
    } else {
        position
    }
}

impl Game {
    fn new() -> Result<Self, Failure> {
        let mut recipe = Recipe::of_landscape(Landscape::Hills, 1).scaled_to(4096);
        (recipe.cell_size, recipe.relief) = (1.0, recipe.relief / 10.0);
        let (terrain, mut random, mut scene) =
            (Terrain::new(recipe)?, Random::new(1), Scene::new()?);
        let mut somewhere = |metres| {
            let [along, across] = [(); 2].map(|()| random.real(-SURROUNDINGS..SURROUNDINGS));
            above(&terrain, VELOCITY * along + Vec3::Z.cross(VELOCITY) * across, metres)
        };
        let (ground, props) = scene.update(|scene| {
            let ground = scene.add_geometry(terrain.clone())?;
            scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
            let shapes = [
                scene.add_geometry(Convex::cuboid([0.5; 3])?)?,
                scene.add_geometry(Convex::sphere(0.5)?)?,
            ];
            let props = (0..PROPS).map(|number| {
                let position = somewhere(0.45);
                Ok((
                    scene.insert(Instance::moving(shapes[number % 2], Pose::at(position)?))?,
                    position,
                ))
            });
            Ok((ground, props.collect::<Result<_, _>>()?))
        })?;
        let walker =
            |_| Ok((Character::new(Convex::capsule(0.4, 0.5)?)?, Pose::at(somewhere(1.0))?));
        let walkers = (0..WALKERS).map(walker).collect::<Result<_, Failure>>()?;
        Ok(Self { scene, ground, props, walkers, collisions: Collisions::default(), random })
    }

    /// Gives the number of chunks that were added, and that of the bullets that hit.
    fn frame(&mut self, number: usize, stream: &mut Stream<'_>) -> Result<[usize; 2], Failure> {
        let Self { scene, ground, props, walkers, collisions, random } = self;
        let car = above(terrain_of(scene, *ground), VELOCITY * number as f64, 2.0);
        for (_, position) in props.iter_mut() {
            *position =
                above(terrain_of(scene, *ground), kept_near(car, *position + Vec3::X * 0.02), 0.45);
        }
        let crater = Edit::crater([car.x + 60.0, car.y + 30.0], 5.0, 1.5)?;
        let changed = scene.update(|scene| {
            props.iter().try_for_each(|&(id, position)| scene.set_pose(id, Pose::at(position)?))?;
            if number % FRAMES_PER_CRATER == 1 {
                scene.geometry_mut(*ground)?.edit(&crater)
            } else {
                Ok(None)
            }
        })?;
        scene.collide(collisions);
        for (walker, pose) in walkers {
            let position = kept_near(car, pose.translation());
            let start = if position == pose.translation() {
                *pose
            } else {
                Pose::at(above(terrain_of(scene, *ground), position, 1.0))?
            };
            *pose = walker
                .move_and_slide_with(scene, start, [0.0, 0.05, -0.05], &QueryOptions::default())?
                .pose;
        }
        let mut hits = 0;
        for _ in 0..BULLETS {
            let direction = Vec3 { z: random.real(-0.05..0.02), ..random.direction() };
            hits += usize::from(
                scene
                    .cast_ray(&Ray::new(car, direction)?.with_max_distance(BULLET_RANGE)?)
                    .is_some(),
            );
        }
        Ok([stream(terrain_of(scene, *ground), car, changed)?, hits])
    }

    /// The mean and the slowest frame in milliseconds, and the bullets that hit. The first frame loads, and does not count.
    fn drive(stream: &mut Stream<'_>) -> Result<([f64; 2], usize), Failure> {
        let (mut game, mut times, mut counts) = (Self::new()?, Vec::new(), [0; 2]);
        game.frame(0, stream)?;
        for number in 1..=FRAMES {
            let (wall, cpu) = (Instant::now(), ThreadTime::now());
            let [added, hits] = game.frame(number, stream)?;
            times.push(cpu.elapsed().as_secs_f64() * 1e3);
            counts = [counts[0] + added, counts[1] + hits];
            std::thread::sleep(FRAME.saturating_sub(wall.elapsed()));
        }
        assert!(
            counts[0] > FRAMES / 4 && counts[1] > FRAMES,
            "little was streamed or hit: {counts:?}"
        );
        Ok((
            [times.iter().sum::<f64>() / FRAMES as f64, times.into_iter().fold(0.0, f64::max)],
            counts[1],
        ))
    }
}

fn with_library() -> Result<([f64; 2], usize), Failure> {
    let mut options = StreamerOptions::default();
    (options.cells, options.levels, options.up, options.prefetch) =
        (32, 8, UpAxis::Y, BULLET_RANGE + 150.0);
    let (mut streamer, mut chunks, mut coarse_frames) =
        (Streamer::new(options)?, HashMap::new(), 0);
    let outcome = Game::drive(&mut |terrain, car, _| {
        let update = if chunks.is_empty() {
            streamer.settle(terrain, car)?
        } else {
            streamer.update(terrain, car)?
        };
        let added = update.added.len();
        update
            .dropped
            .iter()
            .for_each(|chunk| drop(chunks.remove(&(chunk.level(), chunk.region().origin()))));
        chunks.extend(
            update
                .added
                .into_iter()
                .map(|built| ((built.chunk.level(), built.chunk.region().origin()), built)),
        );
        let is_under_the_car = |level: u32| {
            chunks.contains_key(&(level, [car.x, car.y].map(|at| at as i64 & -(32 << level))))
        };
        coarse_frames += usize::from(!(0..=1).any(is_under_the_car));
        Ok(added)
    })?;
    eprintln!("  {} chunks are drawn", chunks.len());
    assert!(coarse_frames == 0, "the streamer fell behind in {coarse_frames} frames");
    Ok(outcome)
}

fn with_earlier_streamer() -> Result<([f64; 2], usize), Failure> {
    let mut streamer = earlier_streamer::Streamer::default();
    Game::drive(&mut |terrain, car, changed| {
        changed.into_iter().for_each(|region| streamer.forget(region));
        Ok(streamer.follow(terrain, [car.x, car.y])?)
    })
}

pub fn run(report: &mut Report) -> Result<(), Failure> {
    let (mut steadiest, mut least_means) = ([f64::INFINITY; 2], [f64::INFINITY; 2]);
    for _ in 0..DRIVES {
        let drives = [with_library()?, with_earlier_streamer()?];
        assert_eq!(drives[0].1, drives[1].1, "other bullets hit");
        for (least, ([mean, slowest], _)) in least_means.iter_mut().zip(drives) {
            eprintln!("  the mean frame takes {mean:.2} ms, and the slowest {slowest:.2} ms");
            *least = least.min(mean);
        }
        if drives[0].0[1] < steadiest[1] {
            steadiest = drives[0].0;
        }
    }
    let [mean, slowest] = steadiest;
    report.record("world.frame", "a drive", Unit::Rate("ms"), mean, ("the slowest frame", slowest));
    report.record(
        "world.frame.mean",
        "a drive",
        Unit::Cost("ms"),
        least_means[0],
        ("the first release's example", least_means[1]),
    );
    Ok(())
}
