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
    assert_eq!(scan_times(&lidar, &path).unwrap(), [0.0, 0.1, 0.2]);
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
