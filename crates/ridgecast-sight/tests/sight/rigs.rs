//! A rig reads what single scans would, for each robot in its own environment.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Convex, Course, CourseSettings, HeightField, Instance, Lattice, Pose, QueryOptions, Ray,
    Region, Scene, SceneGeometry, TileKind, Vec3,
};
use ridgecast_sight::{
    Follow, Readings, Rig, RigOptions, RigStep, ScanOptions, Sensor, Trajectory, scan,
};
use testkit::shapes::random_pose;
use testkit::{Random, seeded};

fn floor() -> HeightField {
    HeightField::new(vec![0.0; 4], [2, 2], Lattice::new([-50.0; 2], [100.0; 2])).unwrap()
}

/// A course, and at each pose a body in group 1 with a ball beside it, in the environment of that pose.
fn scene_with(bodies: &[Pose]) -> Scene {
    let (mut settings, mut scene) = (CourseSettings::new([TileKind::Boxes]), Scene::new().unwrap());
    settings.levels = 1;
    scene
        .update(|scene| {
            let course = scene.add_geometry(Course::new(settings)?.to_mesh()?)?;
            let [body, ball] = [
                scene.add_geometry(Convex::cuboid([0.3, 0.2, 0.1])?)?,
                scene.add_geometry(Convex::sphere(0.3)?)?,
            ];
            scene.insert(Instance::fixed(course, Pose::IDENTITY))?;
            for (&pose, environment) in bodies.iter().zip(0..) {
                scene
                    .insert(Instance::moving(body, pose).in_group(1).in_environment(environment))?;
                scene.insert(
                    Instance::moving(ball, pose * Pose::at([0.7, 0.0, -0.4])?)
                        .in_environment(environment),
                )?;
            }
            Ok(())
        })
        .unwrap();
    scene
}

fn ranges_of(rig: &mut Rig, step: RigStep<'_>) -> Vec<f32> {
    let mut ranges = vec![-1.0; rig.count() * rig.sensor().size().iter().product::<usize>()];
    rig.scan(&floor(), step, Readings::of_ranges(&mut ranges)).unwrap();
    ranges
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_rig_reads_what_scans_do(seed: u64) {
        let mut random = Random::new(seed);
        let mut pose = || { let at = Vec3::new(4.0, 4.0, 1.0) + random.direction() * 0.5; random_pose(&mut random, at) };
        let (bodies, ends, mount) = ([pose(), pose(), pose()], [pose(), pose(), pose()], pose().with_translation([0.1, 0.0, 0.05]).unwrap());
        let beams: Vec<_> = (0..35).map(|_| Ray::new(random.direction() * 0.1, random.direction()).unwrap()).collect();
        let delays: Vec<_> = (0..35).map(|_| random.real(0.0..0.1)).collect();
        let kind = random.integer(0..=4);
        let sensor = match kind {
            0 => Sensor::probes([17, 11], 0.0973),
            1 => Sensor::depth_camera_with_intrinsics([90, 50], [40.37, 45.11, 41.23, 27.59]).and_then(Sensor::with_planar_depth),
            2 => Sensor::lidar(&[-40.0, -20.0, 0.0, 5.0, 10.0], 7.0),
            3 => Sensor::beams([7, 5], &beams, &delays),
            _ => Sensor::lidar_sector(&[-30.0, 0.0], 3.0, [100.0, -100.0]),
        };
        let sensor = sensor.unwrap().with_range([0.213, 2.517]).unwrap().with_rate(10.0).unwrap();
        let (scene, labels, moves) = (scene_with(&bodies), [9, 1, 2, 3, 4], kind > 0 && random.chance(0.5));
        let mut options = RigOptions::default();
        (options.excluded_groups, options.labels) = (vec![Some(1), Some(1), None], labels.into());
        (options.mounts, options.in_sensor_frame) = (vec![if kind == 0 { Pose::IDENTITY } else { mount }], random.chance(0.5));
        options.excluded_instances = random.pick(&[&[][..], &[4]]).into();
        let mut rig = Rig::new(sensor.clone(), 3, options.clone()).unwrap();

        let count = sensor.size().iter().product::<usize>();
        let [mut alone, mut range, mut incidence] = [(); 3].map(|()| vec![0.0; 3 * count]);
        let ([mut point, mut normal], [mut instance, mut label]) = ([(); 2].map(|()| vec![[0.0; 3]; 3 * count]), [(); 2].map(|()| vec![0; 3 * count]));
        let (mut step, mut all) = (RigStep::from(&bodies[..]), Readings::of_ranges(&mut range));
        step.end_poses = moves.then_some(&ends[..]);
        (all.point, all.normal, all.instance, all.label, all.incidence) = (&mut point, &mut normal, &mut instance, &mut label, &mut incidence);
        rig.scan(&scene, step, all).unwrap();
        rig.scan(&scene, step, Readings::of_ranges(&mut alone)).unwrap();
        // Probes that are looked up may round a tie the other way.
        let slack = u32::from(kind == 0);
        prop_assert!(alone.iter().zip(&range).all(|(one, other)| one.to_bits().abs_diff(other.to_bits()) <= slack));

        let is_seen = |part: ridgecast::Part| !options.excluded_instances.contains(&part.instance().unwrap().index());
        for robot in 0..3 {
            let mut path = Trajectory::from(bodies[robot] * options.mounts[0]);
            if moves {
                path.push(0.1, ends[robot] * options.mounts[0]).unwrap();
            }
            let query = QueryOptions::default().in_environment(robot as u32).only(&is_seen);
            let (mut wanted, mut points) = (ScanOptions::default(), Vec::new());
            wanted.query = Some(if robot < 2 { query.excluding_group(1) } else { query });
            (wanted.keeps_misses, wanted.in_sensor_frame, wanted.reflectivities, wanted.labels) = (true, options.in_sensor_frame, Some(&[][..]), &labels);
            scan(&scene, &sensor, &path, 0.0, &wanted, &mut points).unwrap();
            for (at, expected) in (robot * count..).zip(points) {
                prop_assert_eq!(instance[at], expected.instance.map_or(-1, |index| index as i32), "sensor {}: {} against {:?}", kind, range[at], expected);
                if expected.range.is_nan() {
                    prop_assert!(range[at].is_nan() && point[at][0].is_nan() && (label[at], normal[at]) == (-1, [0.0; 3]));
                    continue;
                }
                let errors = (f64::from(range[at]) - expected.range).abs() + (Vec3::from(point[at]) - expected.position).length();
                prop_assert!(errors < 1e-5 && (incidence[at] - expected.intensity).abs() < 1e-6 && label[at] == i32::from(expected.label), "sensor {kind}: {} at {} against {expected:?}", range[at], incidence[at]);
                if options.in_sensor_frame && [1, 2, 4].contains(&kind) {
                    prop_assert!((Vec3::from(normal[at]).dot(expected.position.normalize()) + f64::from(incidence[at])).abs() < 1e-5);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn probes_that_are_looked_up_read_what_rays_do_on_every_path(seed: u64) {
        let mut random = Random::new(seed);
        let mut settings = CourseSettings::new([random.pick(TileKind::ALL), TileKind::Stones]);
        (settings.levels, settings.tile_size, settings.border, settings.seed) = (1, 4.0, random.pick(&[0.0, 1.0]), seed);
        settings.lanes[1].bumps = 0.05;
        let course = Course::new(settings).unwrap();
        let field = course.to_field().unwrap();
        let mut heights = field.heights().to_vec();
        let hole = random.integer(0..=heights.len() as i64 - 1) as usize;
        heights[hole] = f32::NAN;
        let (region, lattice) = (Region::new([-3, 2], field.region().size()), Lattice::new([0.3, -0.2], [0.1, 0.125]));
        let ground: SceneGeometry = match random.chance(0.5) {
            true => course.to_mesh().unwrap().into(),
            false => HeightField::new(heights, region, lattice).unwrap().into(),
        };
        let (mut scene, shift) = (Scene::new().unwrap(), random.pick(&[Vec3::ZERO, Vec3::new(0.0, 0.0, -0.5)]));
        scene.update(|scene| {
            let [ground, rock] = [scene.add_geometry(ground.clone())?, scene.add_geometry(Convex::sphere(0.3)?)?];
            scene.insert(Instance::fixed(ground, Pose::at(shift)?))?;
            scene.insert(Instance::fixed(rock, Pose::at([1.0, 1.0, 0.2])?))
        }).unwrap();
        let geometry = if random.chance(0.5) { &scene } else { ground.as_geometry() };
        let poses: Vec<_> = (0..12).map(|_| {
            let (x, y, yaw) = match random.chance(0.5) {
                true => (random.real(0.0..4.0), random.real(0.0..8.0), random.real(0.0..360.0)),
                false => (random.integer(0..=8) as f64 / 2.0, random.integer(0..=16) as f64 / 2.0, random.pick(&[0.0, 90.0])),
            };
            Pose::from_degrees([0.0, 0.0, yaw], [x, y, random.pick(&[0.37, 3.0, 3.0])]).unwrap()
        }).collect();
        let sensor = Sensor::probes(random.pick(&[[17, 11], [3, 1], [23, 13]]), 0.1).unwrap().with_range([0.0, 3.517]).unwrap();
        let count = 12 * sensor.size()[0] * sensor.size()[1];
        let mut rig = Rig::new(sensor, 12, RigOptions::default()).unwrap();
        let (mut by_rays, mut instances) = (vec![0.0; count], vec![0; count]);
        let mut readings = Readings::of_ranges(&mut by_rays);
        readings.instance = &mut instances;
        rig.scan(geometry, &poses[..], readings).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let looked_up: Vec<_> = SimdPath::available().into_iter().map(|path| {
            let mut ranges = vec![0.0; count];
            pool.install(|| path.force(|| rig.scan(geometry, &poses[..], Readings::of_ranges(&mut ranges)))).unwrap();
            ranges.into_iter().map(f32::to_bits).collect::<Vec<_>>()
        }).collect();
        prop_assert!(looked_up.iter().all(|bits| *bits == looked_up[0]));
        for (&bits, range) in looked_up[0].iter().zip(by_rays) {
            prop_assert!(bits.abs_diff(range.to_bits()) <= 1 || (f32::from_bits(bits) - range).abs() < 1e-12, "{} {range}", f32::from_bits(bits));
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn cameras_that_are_rasterised_read_what_rays_do_on_every_path(seed: u64) {
        let mut random = Random::new(seed);
        let mut pose = |_| { let at = Vec3::new(random.real(0.0..8.0), random.real(0.0..8.0), 0.7); random_pose(&mut random, at) };
        let bodies: Vec<_> = (0..5).map(&mut pose).collect();
        let size = random.pick(&[[64, 48], [21, 7], [150, 61]]);
        let camera = Sensor::depth_camera(size, 100.0).unwrap().with_range([0.3, 4.0]).unwrap();
        let camera = if random.chance(0.5) { camera.with_planar_depth().unwrap() } else { camera };
        let camera = camera.with_noise(random.pick(&[0.0, 0.0, 0.01]), seed).unwrap().with_dropout(random.pick(&[0.0, 0.0, 0.1])).unwrap();
        let (scene, mut options) = (scene_with(&bodies), RigOptions::default());
        (options.excluded_groups, options.miss) = (vec![Some(1), None, Some(1), Some(1), Some(1)], 9.0);
        let read = |path: SimdPath, labels: &mut [i32]| {
            // A new thread remembers no picture that was given up.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
            let (mut ranges, mut step) = (vec![-1.0; 5 * size[0] * size[1]], RigStep::from(&bodies[..]));
            let (mut readings, mut rig) = (Readings::of_ranges(&mut ranges), Rig::new(camera.clone(), 5, options.clone()).unwrap());
            (readings.label, step.only) = (labels, Some(&[4, 0, 1, 3][..]));
            pool.install(|| path.force(|| rig.scan(&scene, step, readings))).unwrap();
            ranges
        };
        // Labels take rays.
        let by_rays = read(SimdPath::current().unwrap(), &mut vec![0; 5 * size[0] * size[1]]);
        prop_assert!(SimdPath::available().into_iter().all(|path| read(path, &mut []) == by_rays));
    }
}

#[test]
fn a_sensor_follows_its_body_in_three_ways() {
    let body = [Pose::from_degrees([0.0, 60.0, 90.0], [0.0, 0.0, 2.0]).unwrap()];
    for (follow, expected) in [
        (Follow::Fully, [0.0, 0.5 - 3f32.sqrt() * (2.0 - 0.75f32.sqrt()), 0.0]),
        (Follow::Heading, [0.0, 1.0, 0.0]),
        (Follow::Position, [1.0, 0.0, 0.0]),
    ] {
        let (mut options, mut point) = (RigOptions::default(), [[0.0; 3]]);
        (options.follow, options.mounts) = (Some(follow), vec![Pose::at(Vec3::X).unwrap()]);
        let mut readings = Readings::default();
        readings.point = &mut point;
        Rig::new(Sensor::probes([1, 1], 1.0).unwrap(), 1, options)
            .unwrap()
            .scan(&floor(), &body[..], readings)
            .unwrap();
        assert!((Vec3::from(point[0]) - expected.into()).length() < 1e-6, "{follow:?} {point:?}");
    }
}

#[test]
fn noise_and_dropout_are_independent_and_repeat_on_any_threads() {
    let sensor = Sensor::probes([20, 10], 0.1)
        .unwrap()
        .with_noise(0.1, 7)
        .unwrap()
        .with_dropout(0.2)
        .unwrap();
    let poses = vec![Pose::at([0.0, 0.0, 2.0]).unwrap(); 500];
    let mut options = RigOptions::default();
    options.miss = 9.0;
    let run = |threads| {
        let mut rig = Rig::new(sensor.clone(), 500, options.clone()).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [(); 2].map(|()| ranges_of(&mut rig, poses[..].into())).concat())
    };
    let ranges = run(1);
    assert!(ranges == run(3));
    let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / ranges.len() as f64;
    let noise: Vec<_> = ranges
        .iter()
        .map(|&range| if range == 9.0 { 0.0 } else { (f64::from(range) - 2.0) / 0.1 })
        .collect();
    let lost: Vec<_> = ranges.iter().map(|&range| f64::from(range == 9.0) - 0.2).collect();
    let moment = |power| mean(&mut noise.iter().map(|each| each.powi(power))) / 0.8;
    assert!(
        moment(1).abs() < 0.01 && (moment(2) - 1.0).abs() < 0.02 && (moment(4) - 3.0).abs() < 0.1
    );
    assert!(mean(&mut lost.iter().copied()).abs() < 0.005);
    // The next column, ring, robot and step.
    for (values, lag) in
        [1, 20, 200, 100_000].into_iter().flat_map(|lag| [(&noise, lag), (&lost, lag)])
    {
        assert!(
            mean(&mut values.iter().zip(&values[lag..]).map(|(one, other)| one * other)).abs()
                < 0.008
        );
    }

    // A robot's noise does not depend on which others scan.
    let (mut rig, mut step) = (Rig::new(sensor, 500, options).unwrap(), RigStep::from(&poses[..]));
    step.only = Some(&[3]);
    let some = ranges_of(&mut rig, step);
    assert!(
        some[600..800] == ranges[600..800]
            && some.iter().filter(|&&range| range == -1.0).count() == 499 * 200
    );
    let next = ranges_of(&mut rig, poses[..].into());
    assert!(next[..600] == ranges[..600] && next[600..800] == ranges[100_600..100_800]);
}

#[test]
fn a_warm_step_allocates_nothing_and_a_wrong_one_changes_nothing() {
    let poses = vec![Pose::at([4.0, 4.0, 1.0]).unwrap(); 40];
    let (scene, camera) = (
        scene_with(&poses),
        Sensor::depth_camera([32, 24], 90.0).unwrap().with_noise(0.1, 1).unwrap(),
    );
    let (mut rig, mut ranges, mut labels) = (
        Rig::new(camera, 40, RigOptions::default()).unwrap(),
        vec![0.0; 40 * 768],
        vec![0; 40 * 768],
    );
    let message =
        rig.scan(&scene, &poses[1..], Readings::of_ranges(&mut ranges)).unwrap_err().to_string();
    assert!(
        message.contains("39 poses")
            && rig.scan(&scene, &poses[..], Readings::of_ranges(&mut ranges[1..])).is_err()
    );
    assert!(rig.set_scan_counts(&[7]).unwrap_err().to_string().contains("one for each"));
    assert!(rig.scan_counts().iter().all(|&count| count == 0));
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut step = || {
            rig.scan(&scene, &poses[..], Readings::of_ranges(&mut ranges)).unwrap();
            let mut readings = Readings::default();
            readings.label = &mut labels;
            rig.scan(&scene, &poses[..], readings).unwrap();
        };
        step();
        assert_eq!(allocation_counter::measure(step).count_total, 0);
    });
}
