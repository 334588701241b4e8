//! `scene.environments` and `scene.resting`: what a frame costs with many environments, and with props at rest.

use crate::Failure;
use crate::report::{Report, Unit};
use crate::scenes::robots::{LINK_HALF_EXTENTS, LINKS, links, probe_rays, standing};
use crate::timing::{cpu_seconds, race};
use ridgecast::{
    Collisions, Convex, Geometry, HeightField, Instance, InstanceId, Pose, QueryOptions, Ray,
    Scene, Vec3,
};
use testkit::Random;

/// Robots on one spot, each in its own environment.
struct Training {
    scene: Scene,
    collisions: Collisions,
    links: Vec<InstanceId>,
    /// The poses of all links, for each of a few steps that repeat.
    gait: Vec<Vec<Pose>>,
    probes: Vec<Ray>,
    distances: Vec<f32>,
}

impl Training {
    /// The robots repeat after sixteen, so that any number of them does the same work each.
    fn new(field: &HeightField, count: usize) -> Result<Self, Failure> {
        let (mut scene, robot) = (Scene::new()?, standing(field, [512.3, 512.6], 20.0));
        let at_step = |step: usize| {
            (0..count)
                .flat_map(move |number| links(robot, (number % 16) as f64 + 0.1 * step as f64))
        };
        let links = scene.update(|scene| {
            let ground = scene.add_geometry(field.clone())?;
            scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
            let shape = scene.add_geometry(Convex::cuboid(LINK_HALF_EXTENTS)?)?;
            let link = |(index, (pose, scale)): (usize, (Pose, [f64; 3]))| {
                let number = (index / LINKS) as u32;
                scene.insert(
                    Instance::moving(shape, pose)
                        .scaled_by_axis(scale)
                        .in_group(number)
                        .in_environment(number),
                )
            };
            at_step(0).enumerate().map(link).collect()
        })?;
        let gait = [1, 2, 1, 0].map(|step| at_step(step).map(|(pose, _)| pose).collect()).into();
        let probes: Vec<_> = probe_rays(robot).collect();
        Ok(Self {
            scene,
            collisions: Collisions::default(),
            links,
            gait,
            distances: vec![0.0; probes.len() * count],
            probes,
        })
    }

    /// Moves, collides and scans every robot, through its gait this many times.
    fn walk(&mut self, rounds: usize) -> Result<(), Failure> {
        for poses in self.gait.iter().cycle().take(rounds * self.gait.len()) {
            self.scene.update(|scene| {
                self.links.iter().zip(poses).try_for_each(|(&id, &pose)| scene.set_pose(id, pose))
            })?;
            self.scene.collide(&mut self.collisions);
            for (number, distances) in (0..).zip(self.distances.chunks_mut(self.probes.len())) {
                self.scene.ray_distances_with(
                    &self.probes,
                    &QueryOptions::default().in_environment(number),
                    distances,
                )?;
            }
        }
        Ok(())
    }
}

pub fn environments(report: &mut Report, field: &HeightField) -> Result<(), Failure> {
    const MANY: usize = 4096;
    const FEW: usize = 16;
    if !report.wants("scene.environments") {
        return Ok(());
    }
    let (mut many, mut few) = (Training::new(field, MANY)?, Training::new(field, FEW)?);
    let seconds = race(&mut [
        Box::new(|| cpu_seconds(|| many.walk(1).expect("the poses are valid"))),
        Box::new(|| cpu_seconds(|| few.walk(MANY / FEW).expect("the poses are valid"))),
    ]);
    assert!(
        many.distances.chunks(few.distances.len()).all(|own| own == few.distances),
        "an environment has seen another"
    );
    assert!(
        !few.collisions.is_empty() && many.collisions.len() == few.collisions.len() * MANY / FEW
    );
    eprintln!("  {} B for each environment", many.scene.bytes() / MANY);
    let each = |seconds: f64| seconds * 1e6 / (MANY * many.gait.len()) as f64;
    report.record(
        "scene.environments",
        "4,096",
        Unit::Cost("µs"),
        each(seconds[0]),
        ("ourselves with 16", each(seconds[1])),
    );
    Ok(())
}

/// In the resting scene one prop still moves, so that the scene as a whole has always changed.
pub fn resting(report: &mut Report, field: &HeightField) -> Result<(), Failure> {
    const FRAMES: usize = 50;
    if !report.wants("scene.resting") {
        return Ok(());
    }
    let (mut scene, mut random) = (Scene::new()?, Random::new(4));
    let props: Vec<_> = scene.update(|scene| {
        let ground = scene.add_geometry(field.clone())?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        let shapes = [
            Convex::cuboid([0.5; 3])?,
            Convex::capsule(0.3, 0.5)?,
            Convex::cylinder(0.4, 0.5)?,
            Convex::hull(&[(); 24].map(|()| random.direction() * 0.6))?,
        ];
        let kinds = shapes
            .iter()
            .map(|shape| scene.add_geometry(shape.clone()))
            .collect::<Result<Vec<_>, _>>()?;
        let prop = |number: usize| {
            let above = Pose::from_degrees(
                [0.0, 0.0, random.real(0.0..360.0)],
                [random.real(450.0..550.0), random.real(450.0..550.0), 500.0],
            )?;
            let landing = field
                .sweep(&shapes[number % 4].at(above).moving(Vec3::Z * -1000.0)?)
                .expect("ground is below");
            let pose = above.with_translation(
                above.translation() - Vec3::Z * (1000.0 * landing.fraction + 0.02),
            )?;
            Ok((scene.insert(Instance::moving(kinds[number % 4], pose))?, pose))
        };
        (0..500).map(prop).collect()
    })?;
    let frames = |movers: usize| {
        let (mut scene, mut collisions, mut fresh) =
            (scene.clone(), Collisions::default(), Collisions::default());
        scene.collide(&mut collisions);
        let frame = |number: usize| {
            let shift = Vec3::X * (1e-3 * (1 + number % 2) as f64);
            let moved = scene.update(|scene| {
                props[..movers].iter().try_for_each(|&(id, pose)| {
                    scene.set_pose(id, pose.with_translation(pose.translation() + shift)?)
                })
            });
            moved.expect("the poses are valid");
            cpu_seconds(|| scene.collide(&mut collisions))
        };
        let seconds = (0..FRAMES).map(frame).sum::<f64>() / FRAMES as f64;
        scene.collide(&mut fresh);
        assert!(
            collisions.len() >= props.len() && collisions.iter().eq(fresh.iter()),
            "kept contacts differ from new ones"
        );
        seconds
    };
    let seconds = race(&mut [Box::new(|| frames(1)), Box::new(|| frames(props.len()))]);
    report.record(
        "scene.resting",
        "500 props",
        Unit::Cost("µs"),
        seconds[0] * 1e6,
        ("ourselves with all moving", seconds[1] * 1e6),
    );
    Ok(())
}
