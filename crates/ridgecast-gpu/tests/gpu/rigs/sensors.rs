//! Whole steps against the CPU's rig.

use super::accelerators;
use crate::common::{hills, scale_and_separate, yard};
use ridgecast::{Convex, Geometry, Instance, Pose, Ray, Scene, Vec3};
use ridgecast_gpu::internals::accelerator_limited;
use ridgecast_gpu::{Accelerator, Rig};
use ridgecast_sight::{Follow, Readings, RigOptions, RigStep, Sensor};
use testkit::Random;

/// All outputs. They start as 7, which shows the rows that are left alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Arrays {
    pub range: Vec<f32>,
    point: Vec<[f32; 3]>,
    normal: Vec<[f32; 3]>,
    incidence: Vec<f32>,
    instance: Vec<i32>,
    label: Vec<i32>,
}

impl Arrays {
    pub fn new(sensor: &Sensor, robots: usize) -> Self {
        let length = robots * sensor.size()[0] * sensor.size()[1];
        let (reals, vectors, wholes) = (vec![7.0; length], vec![[7.0; 3]; length], vec![7; length]);
        let (range, point, instance) = (reals.clone(), vectors.clone(), wholes.clone());
        Self { range, point, instance, normal: vectors, incidence: reals, label: wholes }
    }

    pub fn readings(&mut self) -> Readings<'_> {
        let mut readings = Readings::of_ranges(&mut self.range);
        (readings.point, readings.normal) = (&mut self.point, &mut self.normal);
        (readings.instance, readings.label) = (&mut self.instance, &mut self.label);
        readings.incidence = &mut self.incidence;
        readings
    }

    /// One beam in 500 may graze. `rays.rs` holds those to account.
    pub fn assert_near(&self, expected: &Self, what: &str) {
        let near = |one: f32, other: f32, tolerance: f32| {
            (one - other).abs() <= tolerance + 3e-7 * other.abs()
                || (one.is_nan() && other.is_nan())
        };
        let agrees = |&beam: &usize| {
            let metres =
                4e-6 * (10.0 + expected.range[beam].max(0.0)) / expected.incidence[beam].max(0.01);
            near(self.range[beam], expected.range[beam], metres)
                && (0..3)
                    .all(|axis| near(self.point[beam][axis], expected.point[beam][axis], metres))
                && (0..3)
                    .all(|axis| near(self.normal[beam][axis], expected.normal[beam][axis], 1e-3))
                && near(self.incidence[beam], expected.incidence[beam], 1e-3)
                && [self.instance[beam], self.label[beam]]
                    == [expected.instance[beam], expected.label[beam]]
        };
        let faults: Vec<_> = (0..self.range.len()).filter(|beam| !agrees(beam)).collect();
        let show = |own: &Self, at: usize| {
            (own.range[at], own.point[at], own.normal[at], own.instance[at])
        };
        assert!(
            faults.len() <= self.range.len() / 500,
            "{what}: {} of {} beams differ, such as {:?} in place of {:?}",
            faults.len(),
            self.range.len(),
            show(self, faults[0]),
            show(expected, faults[0])
        );
        assert!(
            expected.label.iter().filter(|&&label| label >= 0).count() > self.range.len() / 20,
            "{what} sees little"
        );
    }
}

fn sensors() -> Vec<Sensor> {
    let random = &mut Random::new(0);
    let beams: Vec<_> =
        (0..35).map(|_| Ray::new(random.direction() * 0.2, random.direction()).unwrap()).collect();
    let delays: Vec<_> = (0..35).map(|_| random.real(0.0..0.15)).collect();
    let camera = Sensor::depth_camera([21, 14], 80.0).and_then(Sensor::with_planar_depth);
    [
        Sensor::probes([17, 11], 0.1).and_then(|own| own.with_noise(0.05, 1)),
        camera.and_then(|own| {
            own.with_range([1.0, 9.0])?.with_noise(0.1, u64::MAX)?.with_dropout(0.2)
        }),
        Sensor::lidar(&[-40.0, -20.0, -5.0, 0.0, 30.0], 7.0),
        Sensor::beams([7, 5], &beams, &delays),
        Sensor::preset("mid-360-like"),
    ]
    .map(|sensor| sensor.unwrap().with_rate(10.0).unwrap())
    .to_vec()
}

fn bodies(random: &mut Random, centre: Vec3, count: usize) -> Vec<Pose> {
    let mut body = || {
        let place = centre + random.direction() * 4.0;
        // Not by quarter turns, since half a turn from one pose to the next may go either way round.
        Pose::from_degrees([(); 3].map(|()| random.real(0.0..360.0)), place).unwrap()
    };
    (0..count).map(|_| body()).collect()
}

#[test]
fn every_sensor_reads_what_the_cpu_does_step_after_step() {
    let (random, centre, count) = (&mut Random::new(4), Vec3::new(5e5, 4e6, 0.0), 5);
    let (mut scene, _) = yard(random, centre, 1.0, 60);
    scale_and_separate(&mut scene, random);
    for (number, sensor) in sensors().into_iter().enumerate() {
        let mut options = RigOptions::default();
        options.mounts = bodies(random, Vec3::ZERO, count);
        options.mounts.truncate(if number == 0 { 1 } else { count });
        options.mounts[0] = Pose::at([0.1, 0.0, 0.5]).unwrap();
        options.follow = [None, None, Some(Follow::Heading), Some(Follow::Position), None][number];
        options.environments = vec![Some(0), Some(3), None, Some(1), Some(u32::MAX)];
        options.excluded_groups = vec![None, Some(0), Some(1), None, Some(0)];
        options.excluded_instances = vec![3, 9, 20];
        options.layers = if number == 2 { 1 } else { u64::MAX };
        (options.miss, options.in_sensor_frame) = ([f32::NAN, -1.0][number % 2], number > 0);
        options.labels = (0..50).map(|index| u16::MAX - index).collect();
        for accelerator in accelerators() {
            let mut on_cpu =
                ridgecast_sight::Rig::new(sensor.clone(), count, options.clone()).unwrap();
            let mut rig =
                Rig::new(&accelerator, sensor.clone(), count, options.clone(), &[]).unwrap();
            let counts = [0, 1, u64::from(u32::MAX), 77, 1000];
            on_cpu.set_scan_counts(&counts).unwrap();
            rig.set_scan_counts(&counts).unwrap();
            for round in 0..3 {
                let [starts, ends] = [(); 2].map(|()| bodies(random, centre, count));
                let mut step = RigStep::from(&starts[..]);
                step.only = (round == 1).then_some(&[3, 0, 3]);
                step.end_poses = (round == 2).then_some(&ends);
                let [mut expected, mut arrays] = [(); 2].map(|()| Arrays::new(&sensor, count));
                on_cpu.scan(&scene, step, expected.readings()).unwrap();
                rig.scan(&scene, step, &[], arrays.readings()).unwrap();
                arrays.assert_near(
                    &expected,
                    &format!("sensor {number} in round {round} on {accelerator:?}"),
                );
            }
            assert_eq!(rig.scan_counts().unwrap(), on_cpu.scan_counts());
        }
    }
}

pub fn on_cpu(geometry: &(dyn Geometry + 'static), sensor: &Sensor, poses: &[Pose]) -> Arrays {
    let mut arrays = Arrays::new(sensor, poses.len());
    let mut rig =
        ridgecast_sight::Rig::new(sensor.clone(), poses.len(), RigOptions::default()).unwrap();
    rig.scan(geometry, poses, arrays.readings()).map(|()| arrays).unwrap()
}

pub fn rig_on(accelerator: &Accelerator, sensor: &Sensor, count: usize, moving: &[usize]) -> Rig {
    Rig::new(accelerator, sensor.clone(), count, RigOptions::default(), moving).unwrap()
}

#[test]
fn instances_follow_the_poses_of_each_step() {
    let (random, centre) = (&mut Random::new(6), Vec3::new(-3e5, 4e6, 100.0));
    let (mut scene, _) = yard(random, centre, 1.0, 90);
    scale_and_separate(&mut scene, random);
    let lone = scene.update(|scene| {
        let ball = scene.add_geometry(Convex::sphere(2.0)?)?;
        scene.insert(Instance::moving(ball, Pose::IDENTITY).in_environment(1))?;
        scene.insert(Instance::moving(ball, Pose::IDENTITY).on_layers(0))
    });
    lone.unwrap();
    // The ground moves too, and the order is not that of the scene.
    let mut ids: Vec<_> =
        scene.instances().map(|(id, _)| id).filter(|id| id.index() % 5 != 3).collect();
    ids.reverse();
    let (moving, sensor): (Vec<_>, _) = (ids.iter().map(|id| id.index()).collect(), &sensors()[2]);
    for accelerator in accelerators() {
        let (mut rig, mut moved) = (rig_on(&accelerator, sensor, 5, &moving), scene.clone());
        let mut uploaded = None;
        for _ in 0..3 {
            let (poses, links) = (bodies(random, centre, 5), bodies(random, centre, ids.len()));
            let posed = moved.update(|scene| {
                ids.iter().zip(&links).try_for_each(|(&id, &pose)| scene.set_pose(id, pose))
            });
            let mut arrays = posed.map(|()| Arrays::new(sensor, 5)).unwrap();
            rig.scan(&scene, &poses[..], &links, arrays.readings()).unwrap();
            arrays.assert_near(&on_cpu(&moved, sensor, &poses), accelerator.name());
            assert_eq!(
                *uploaded.get_or_insert(accelerator.usage().uploaded_bytes),
                accelerator.usage().uploaded_bytes
            );
        }
    }
}

#[test]
fn small_bindings_split_the_geometry_and_the_readings() {
    let (field, (accelerator, lose)) =
        (hills([200, 200]), accelerator_limited(1 << 16, 4).unwrap());
    let (random, sensor) = (&mut Random::new(1), Sensor::depth_camera([20, 15], 90.0).unwrap());
    let sensor = sensor.with_range([0.0, 1e4]).unwrap();
    let poses = bodies(random, field.bounds().unwrap().centre(), 23);
    let (mut rig, mut arrays) = (rig_on(&accelerator, &sensor, 23, &[]), Arrays::new(&sensor, 23));
    rig.scan(&field, &poses[..], &[], arrays.readings()).unwrap();
    arrays.assert_near(&on_cpu(&field, &sensor, &poses), "in pieces");

    let mut error = |geometry: &dyn Geometry| {
        rig.scan(geometry, &poses[..], &[], arrays.readings()).unwrap_err().to_string()
    };
    assert!(error(&hills([300, 300])).contains("the geometry needs"));
    lose();
    assert!(error(&field).contains("was lost"));
}

#[test]
fn bad_steps_are_refused_and_leave_the_rig_as_it_was() {
    let (scene, _) = yard(&mut Random::new(1), Vec3::ZERO, 1.0, 3);
    let (sensor, poses) = (Sensor::probes([2, 2], 1.0).unwrap(), [Pose::IDENTITY; 2]);
    let terrain = ridgecast::Terrain::new(ridgecast::Recipe::new(1)).unwrap();
    for accelerator in accelerators() {
        let error = |geometry: &dyn Geometry, moving: &[usize], bodies: usize, links: usize| {
            let (mut rig, mut ranges) = (rig_on(&accelerator, &sensor, 2, moving), [7.0; 8]);
            let result = rig.scan(
                geometry,
                &poses[..bodies],
                &poses[..links],
                Readings::of_ranges(&mut ranges),
            );
            assert_eq!((ranges, rig.scan_counts().unwrap()), ([7.0; 8], vec![0; 2]));
            result.unwrap_err().to_string()
        };
        assert!(error(&scene, &[], 1, 0).contains("there are 1 poses"));
        assert!(error(&scene, &[1, 2], 2, 1).contains("each of the 2 moving instances"));
        assert!(error(&scene, &[1, 1], 2, 2).contains("each once"));
        assert!(error(&scene, &[4], 2, 1).contains("moving instance is 4"));
        assert!(error(&terrain, &[], 2, 0).contains("state the region"));

        let mut ranges = [0.0; 8];
        let mut rig = rig_on(&accelerator, &sensor, 2, &[]);
        rig.scan(&Scene::new().unwrap(), &poses[..], &[], Readings::of_ranges(&mut ranges))
            .unwrap();
        assert!(ranges.iter().all(|range| range.is_nan()));
    }
}

/// Mesa's software driver ends all loops after 65,535 rounds, and says nothing.
#[test]
fn a_ray_that_a_driver_cuts_short_is_an_error() {
    let mut scene = Scene::new().unwrap();
    let built = scene.update(|scene| {
        let ball = scene.add_geometry(Convex::sphere(1.0)?)?;
        (0..40_000).try_for_each(|_| scene.insert(Instance::moving(ball, Pose::IDENTITY)).map(drop))
    });
    let moving: Vec<_> = built.map(|()| (0..40_000).collect()).unwrap();
    let mut links = vec![Pose::at([0.9, 0.9, -3.0]).unwrap(); moving.len()];
    links[0] = Pose::at([0.0, 0.0, -9.0]).unwrap();
    for accelerator in accelerators() {
        let (sensor, mut range) = (Sensor::probes([1, 1], 1.0).unwrap(), [0.0]);
        let mut rig = rig_on(&accelerator, &sensor, 1, &moving);
        match rig.scan(&scene, &[Pose::IDENTITY][..], &links, Readings::of_ranges(&mut range)) {
            Ok(()) => assert!((range[0] - 8.0).abs() < 1e-5, "{range:?}"),
            Err(error) => assert!(
                accelerator.is_software() && error.to_string().contains("cut a long ray short")
            ),
        }
    }
}
