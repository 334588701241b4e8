//! Sensors give what single rays would.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Convex, Geometry, HeightField, Instance, Pose, QueryOptions, Ray, Recipe, Scene, Terrain, Vec3,
};
use ridgecast_io::ScanPoint;
use ridgecast_sight::{ScanOptions, Sensor, Surroundings, Trajectory, scan, scan_times};
use testkit::{Random, seeded};

fn points_of<'a>(
    geometry: impl Into<Surroundings<'a>>,
    sensor: &Sensor,
    path: impl Into<Trajectory>,
    set: impl FnOnce(&mut ScanOptions<'_>),
) -> Vec<ScanPoint> {
    let (mut options, mut points) = (ScanOptions::default(), vec![ScanPoint::MISS; 3]);
    set(&mut options);
    scan(geometry, sensor, &path.into(), 0.0, &options, &mut points).unwrap();
    points
}

fn plane() -> HeightField {
    HeightField::new(vec![0.0; 4], [2, 2], ridgecast::Lattice::new([-500.0; 2], [1000.0; 2]))
        .unwrap()
}

#[test]
fn a_lidar_on_endless_terrain_agrees_with_every_triangle() {
    let (terrain, elevations) = (Terrain::new(Recipe::new(7)).unwrap(), [-40.0, -10.0, 0.0, 30.0]);
    let field = terrain.bake([25, 25]).unwrap();
    let pose = Pose::from_degrees(
        [5.0, -10.0, 70.0],
        [121.0, 118.0, field.height_at([121.0, 118.0]).unwrap() + 2.0],
    )
    .unwrap();
    let points = points_of(&terrain, &Sensor::lidar(&elevations, 1.2).unwrap(), pose, |options| {
        options.keeps_misses = true
    });
    let soup = testkit::ground::triangles_of(&field);
    assert_eq!(points.len(), 4 * 300);
    for (number, point) in points.iter().enumerate() {
        assert_eq!((usize::from(point.ring), point.column as usize), (number / 300, number % 300));
        let beam = Pose::from_degrees(
            [0.0, -elevations[number / 300], 1.2 * f64::from(point.column)],
            Vec3::ZERO,
        )
        .unwrap();
        let ray = Ray::new(pose.translation(), pose.transform_vector(beam.axes()[0]))
            .unwrap()
            .with_max_distance(100.0)
            .unwrap();
        let hit = field.cast_ray(&ray);
        soup.check_nearest(&soup.hits(&ray), hit.as_ref()).unwrap();
        assert!(hit.map_or(point.range.is_nan(), |hit| (hit.point - point.position).length()
            + (hit.distance - point.range).abs()
            < 1e-9));
    }
}

#[test]
fn a_sensor_can_look_through_its_own_body() {
    let (mut scene, pose) = (Scene::new().unwrap(), Pose::at([0.0, 0.0, 2.0]).unwrap());
    scene
        .update(|scene| {
            let [ground, body] =
                [scene.add_geometry(plane())?, scene.add_geometry(Convex::sphere(0.5)?)?];
            scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
            scene.insert(Instance::moving(body, pose).in_group(3))
        })
        .unwrap();
    let lidar = Sensor::lidar(&[-30.0], 90.0).unwrap();
    let [own, past] = [9, 3].map(|group| {
        points_of(&scene, &lidar, pose, |options| {
            options.query = Some(QueryOptions::default().excluding_group(group))
        })
    });
    assert!(own.len() == 4 && own.iter().all(|point| point.instance == Some(1)));
    assert!(
        past.len() == 4
            && past
                .iter()
                .all(|point| point.instance == Some(0) && (point.range - 4.0).abs() < 1e-12)
    );
    assert_eq!(points_of(&scene, &lidar.with_range([4.5, 9.0]).unwrap(), pose, |_| {}), []);
}

#[test]
fn noise_is_gaussian_and_follows_its_seed_on_any_threads() {
    let noisy = |seed, threads| {
        let lidar = Sensor::lidar(&[-30.0; 16], 0.25).unwrap().with_noise(0.1, seed).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| points_of(&plane(), &lidar, Pose::at([0.0, 0.0, 2.0]).unwrap(), |_| {}))
    };
    let points = noisy(1, 1);
    assert!(points == noisy(1, 3) && points != noisy(2, 1));
    let moment = |power| {
        points.iter().map(|point| ((point.range - 4.0) / 0.1).powi(power)).sum::<f64>()
            / points.len() as f64
    };
    assert!(
        moment(1).abs() < 0.03 && (moment(2) - 1.0).abs() < 0.04 && (moment(4) - 3.0).abs() < 0.3
    );
    assert!(
        points.iter().all(|point| (point.position.z - (2.0 - point.range / 2.0)).abs() < 1e-12)
    );
}

#[test]
fn a_moving_lidar_fires_each_column_from_its_own_pose() {
    let mut path =
        Trajectory::new(0.0, Pose::from_degrees([0.0, 0.0, 170.0], [0.0, 0.0, 1.0]).unwrap())
            .unwrap();
    path.push(0.2, Pose::from_degrees([0.0, 0.0, -110.0], [8.0, 0.0, 1.0]).unwrap()).unwrap();
    assert!(path.push(0.2, Pose::IDENTITY).is_err());
    let lidar = Sensor::lidar(&[-45.0], 90.0).unwrap().with_rate(10.0).unwrap();
    assert_eq!(scan_times(&lidar, &path).unwrap(), [0.0, 0.1]);
    assert!(scan_times(&lidar.clone().with_rate(1.0).unwrap(), &path).is_err());
    let points = points_of(&plane(), &lidar, path, |_| {});
    for column in [0, 1, 2, 3] {
        let (point, step) = (points[column], column as f64);
        let (north, east) = (170.0 + 100.0 * step).to_radians().sin_cos();
        assert!(
            (point.time - 0.025 * step).abs() < 1e-15
                && (point.position - Vec3::new(step + east, north, 0.0)).length() < 1e-12
        );
    }
}

#[test]
fn probes_stay_level_and_a_camera_has_its_top_row_first() {
    let tilted = Pose::from_degrees([20.0, 30.0, 90.0], [0.0, 0.0, 2.0]).unwrap();
    let probes = points_of(&plane(), &Sensor::probes([3, 2], 0.5).unwrap(), tilted, |_| {});
    assert!(
        probes.len() == 6
            && (probes[2].position - Vec3::new(-0.25, 0.5, 0.0)).length() < 1e-12
            && probes[2].range == 2.0
    );

    let (camera, down) = (
        Sensor::depth_camera([4, 2], 90.0).unwrap(),
        Pose::from_degrees([0.0, 90.0, 0.0], [0.0, 0.0, 2.0]).unwrap(),
    );
    assert!(
        (points_of(&plane(), &camera, down, |_| {})[0].position - Vec3::new(0.5, 1.5, 0.0))
            .length()
            < 1e-12
    );
    assert!(
        points_of(&plane(), &camera, down, |options| options.in_sensor_frame = true)
            .iter()
            .all(|point| (point.position.x - 2.0).abs() < 1e-12)
    );
    assert!(
        Sensor::depth_camera([1 << 13, 1 << 12], 90.0).is_err() && Sensor::lidar(&[], 1.0).is_err()
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_standing_lidar_on_ground_gives_what_its_rays_do(seed: u64) {
        let mut random = Random::new(seed);
        let map = crate::common::random_map(&mut random, 40, 0);
        let ([x, y], cell) = (crate::common::random_position(&mut random, &map), map.place.lattice().cell_size()[0]);
        let (field, x) = (map.into_field().unwrap(), x - cell * random.pick(&[0.0, 0.0, 0.0, 9.0]));
        let z = field.height_at([x, y]).unwrap_or(9.0) + cell * random.pick(&[0.0, 0.05, 0.05, 2.0, -1.0]);
        let tilt = random.pick(&[0.0, 10.0, 180.0]);
        let pose = Pose::from_degrees([(); 3].map(|()| tilt * random.real(-1.0..1.0)), [x, y, z]).unwrap();
        let mut elevations: Vec<_> = (0..random.integer(1..=12)).map(|_| random.real(-90.0..30.0)).collect();
        elevations.push(random.pick(&[-90.0, -45.0, 0.0, 90.0]));
        let lidar = Sensor::lidar(&elevations, random.pick(&[0.7, 1.0, 45.0, 170.0])).unwrap();
        let lidar = lidar.with_range([0.0, cell * random.real(0.3..60.0)]).unwrap();
        let [fast, cast] = [(&field).into(), (&field as &dyn Geometry).into()]
            .map(|ground: Surroundings<'_>| points_of(ground, &lidar, pose, |options| options.keeps_misses = true));
        for path in SimdPath::available() {
            let own = path.force(|| points_of(&field, &lidar, pose, |_| {}));
            prop_assert!(own.iter().eq(fast.iter().filter(|point| !point.range.is_nan())));
        }
        for (fast, cast) in fast.iter().zip(cast) {
            let error = (fast.position - cast.position).length() + (fast.range - cast.range).abs();
            prop_assert!(error < 1e-7 * cell || fast.range.is_nan() && cast.range.is_nan(), "{fast:?} {cast:?}");
        }
    }
}

#[test]
fn sectors_and_presets_have_their_angles_and_firing_times() {
    let ball = Convex::sphere(5.0).unwrap();
    let angles = |sensor: &Sensor, ring: usize, column: usize| {
        let point =
            points_of(&ball, sensor, Pose::IDENTITY, |_| {})[ring * sensor.size()[0] + column];
        let Vec3 { x, y, z } = point.position / 5.0;
        [y.atan2(x).to_degrees(), z.asin().to_degrees(), point.time * 1e6]
            .map(|value| (value * 1e3).round() / 1e3)
    };
    let sector =
        Sensor::lidar_sector(&[-5.0], 0.25, [135.0, -135.0]).unwrap().with_rate(40.0).unwrap();
    assert_eq!((sector.size(), angles(&sector, 0, 1080)), ([1081, 1], [-135.0, -5.0, 18750.0]));
    assert_eq!(Sensor::lidar_sector(&[0.0], 1.0, [0.0, -360.0]).unwrap().size(), [360, 1]);
    let preset = |name| Sensor::preset(name).unwrap();
    // The second laser of a VLP-16 looks 1° up, and that of an HDL-32E 9.33° down.
    assert_eq!(angles(&preset("VLP-16"), 8, 0), [-0.008, 1.0, 2.304]);
    assert_eq!(angles(&preset("vlp16"), 0, 450), [-90.0, -15.0, 25000.0]);
    assert_eq!(angles(&preset("hdl-32e"), 16, 0), [-0.004, -9.333, 1.152]);
    assert_eq!(angles(&preset("os1-64"), 0, 256), [90.0, 22.5, 25000.0]);
    assert_eq!(angles(&preset("os0-128"), 127, 512), [0.0, -45.0, 50000.0]);

    let [first, second] = [0.0, 0.1].map(|time| {
        let mut points = Vec::new();
        scan(
            &ball,
            &preset("mid-360-like"),
            &Pose::IDENTITY.into(),
            time,
            &ScanOptions::default(),
            &mut points,
        )
        .unwrap();
        points
    });
    let mut elevations = first.iter().map(|point| (point.position.z / 5.0).asin().to_degrees());
    assert!(first.len() == 20_000 && elevations.all(|degrees| (-7.001..52.001).contains(&degrees)));
    assert!((first[0].position - second[0].position).length() > 1.0);
}

#[test]
fn a_camera_from_intrinsics_reads_planar_depth_up_to_a_far_plane() {
    let camera = Sensor::depth_camera_with_intrinsics([5, 3], [2.0, 4.0, 1.0, 2.0])
        .unwrap()
        .with_planar_depth()
        .unwrap();
    let down = Pose::from_degrees([0.0, 90.0, 0.0], [0.0, 0.0, 2.0]).unwrap();
    let seen =
        |range| points_of(&plane(), &camera.clone().with_range(range).unwrap(), down, |_| {});
    let points = seen([1.999, 2.001]);
    assert!(points.len() == 15 && points.iter().all(|point| (point.range - 2.0).abs() < 1e-12));
    assert!((points[4].position - Vec3::new(1.0, -3.0, 0.0)).length() < 1e-12);
    assert!(seen([0.0, 1.999]).is_empty() && seen([2.001, 9.0]).is_empty());
}

#[test]
fn points_have_an_intensity_and_a_label_and_some_drop_out() {
    let lidar = Sensor::lidar(&[-30.0; 10], 1.0).unwrap().with_dropout(0.25).unwrap();
    let (mut options, mut points) = (ScanOptions::default(), Vec::new());
    (options.reflectivities, options.labels) = (Some(&[0.6][..]), &[40]);
    scan(&plane(), &lidar, &Pose::at([0.0, 0.0, 2.0]).unwrap().into(), 0.0, &options, &mut points)
        .unwrap();
    assert!(points.iter().all(|point| (point.intensity - 0.3).abs() < 1e-6 && point.label == 40));
    assert!(points.len().abs_diff(2700) < 100);
}
