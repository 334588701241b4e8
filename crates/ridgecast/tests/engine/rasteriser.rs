//! A rasterised picture has the bits of its rays.

use proptest::prelude::*;
use ridgecast::internals::raster::{DepthBuffer, Screen};
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Convex, Course, CourseSettings, Geometry, HeightField, Instance, Mesh, Pose, QueryOptions, Ray,
    Scene, TileKind, Vec3,
};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use testkit::meshes::{lumpy_ball, random_mesh};
use testkit::oracle::Soup;
use testkit::shapes::{Specimen, random_pose};
use testkit::slivers::random_slivers;
use testkit::{Random, seeded};

struct Camera {
    screen: Screen,
    pose: Pose,
    rays: Vec<Ray>,
}

impl Camera {
    /// It often looks at `target`, and often along an axis, so that its rays meet edges and lie in planes.
    fn random(random: &mut Random, eye: Vec3, target: Vec3, reach: f64) -> Self {
        let size = random.pick(&[[33, 17], [24, 18], [13, 29], [1, 5]]);
        let side = random.pick(&[0.02, 0.5, 2.0, 2.0, 30.0]) / size[0].max(size[1]) as f64;
        let pixel = [side, side * random.pick(&[1.0, 1.3])];
        let centre = size.map(|count| (count - 1) as f64 * random.pick(&[0.5, 0.5, 0.5, 0.0, 1.4]));
        let turned = random_pose(random, eye);
        let (forward, up) = ((target - eye).normalize(), random.direction());
        let left = up.cross(forward).normalize();
        let aimed = Pose::from_axes([forward, left, forward.cross(left)], eye).unwrap_or(turned);
        let upright =
            Pose::from_degrees([(); 3].map(|()| random.integer(0..=3) as f64 * 90.0), eye).unwrap();
        let pose = random.pick(&[turned, aimed, aimed, upright]);
        let beam = |[column, row]: [usize; 2]| {
            let [right, down] = [column as f64 - centre[0], row as f64 - centre[1]];
            let direction = Vec3::new(1.0, -right * pixel[0], -down * pixel[1]).normalize();
            (direction, reach / direction.x)
        };
        let ray = |place: usize| {
            let (direction, limit) = beam([place % size[0], place / size[0]]);
            Ray::new(eye, pose.transform_vector(direction))
                .unwrap()
                .with_max_distance(limit)
                .unwrap()
        };
        let screen = Screen::new(size, pixel, centre, &beam).unwrap();
        Self { screen, pose, rays: (0..size[0] * size[1]).map(ray).collect() }
    }

    /// Compares each path's picture with single rays. Gives the number of hits, if it was drawn.
    fn check(&self, geometry: &dyn Geometry, options: &QueryOptions<'_>) -> usize {
        let cast = |ray| {
            geometry.cast_ray_with(ray, options).map_or(f32::INFINITY, |hit| hit.distance as f32)
        };
        let (expected, mut buffer): (Vec<_>, _) =
            (self.rays.iter().map(cast).collect(), DepthBuffer::default());
        let mut hits = 0;
        for path in SimdPath::available() {
            let Some(picture) = path.force(|| {
                buffer.draw(&self.screen, &self.pose, geometry, options).map(<[_]>::to_vec)
            }) else {
                continue;
            };
            assert_eq!(picture.len(), expected.len());
            for (place, (drawn, cast)) in picture.iter().zip(&expected).enumerate() {
                assert!(
                    drawn.to_bits() == cast.to_bits(),
                    "{}, pixel {place}: {drawn} against {cast}",
                    path.name()
                );
            }
            hits = picture.iter().filter(|distance| distance.is_finite()).count();
        }
        hits
    }
}

/// Runs the cases, which must draw at least 200 hits each on average wherever pictures are drawn at all.
fn run(cases: u32, case: impl Fn(u64, &mut Random) -> usize) {
    let hits = AtomicUsize::new(0);
    proptest!(seeded(cases), |(seed: u64)| {
        hits.fetch_add(case(seed, &mut Random::new(seed)), Relaxed);
    });
    let hits = hits.into_inner();
    assert!(hits > 200 * cases as usize || SimdPath::available().len() == 1, "{hits}");
}

#[test]
fn a_mesh_is_drawn_as_the_oracle_sees_it() {
    run(80, |seed, random| {
        let (vertices, triangles) =
            if random.chance(0.3) { random_slivers(seed) } else { random_mesh(seed) };
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        let Some(bounds) = mesh.bounds() else { return 0 };
        let (soup, size) = (Soup::numbered(mesh.triangles()), bounds.size().length());
        let picture = |_| {
            let [near, far] = [(); 2].map(|()| random.pick(&soup.triangles));
            let away =
                random.direction() * size * random.pick(&[0.0, 1e-9, 1e-4, 0.1, 1.0, 1.0, 100.0]);
            let [inside, target] = [random.point_in(near), random.point_in(far)];
            let (eye, target) =
                (random.pick(&[inside, near[0]]) + away, random.pick(&[target, far[0]]));
            let reach = size * random.pick(&[0.3, 2.0, 1e3]);
            let camera = Camera::random(random, eye, target, reach);
            for ray in camera.rays.iter().step_by(97) {
                soup.check_nearest(&soup.hits(ray), mesh.cast_ray(ray).as_ref()).unwrap();
            }
            camera.check(&mesh, &QueryOptions::default())
        };
        (0..6).map(picture).sum()
    });
}

#[test]
fn a_course_is_drawn_from_its_grid_lines_too() {
    run(16, |seed, random| {
        let mut settings = CourseSettings::new([random.pick(TileKind::ALL), TileKind::Stones]);
        (settings.levels, settings.tile_size, settings.seed) = (1, 4.0, seed);
        let mesh = Course::new(settings).unwrap().to_mesh().unwrap();
        let picture = |_| {
            let mut along = || {
                [random.real(0.0..4.0), random.integer(0..=8) as f64 / 2.0]
                    [usize::from(random.chance(0.5))]
            };
            let eye = Vec3::new(along(), 2.0 * along(), random.pick(&[0.0, 0.5, 0.5, 3.0, -0.2]));
            Camera::random(random, eye, Vec3::new(2.0, 4.0, 0.0), 5.0)
                .check(&mesh, &QueryOptions::default())
        };
        (0..10).map(picture).sum()
    });
}

#[test]
fn a_scene_of_every_kind_is_drawn_as_its_rays_see_it() {
    run(150, |_, random| {
        let middle = random.pick(&[Vec3::ZERO, Vec3::ZERO, Vec3::new(5e5, 4e6, 0.0)]);
        let (mut scene, mut places) = (Scene::new().unwrap(), Vec::new());
        let filled = scene.update(|scene| {
            for _ in 0..random.integer(1..=24) {
                let (vertices, triangles) = lumpy_ball(random, 2);
                let geometry = match random.integer(0..=19) {
                    0 => scene.add_geometry(HeightField::new(
                        vec![0.0, 0.1, 0.3, 0.0],
                        [2, 2],
                        0.5,
                    )?)?,
                    1..=5 => scene.add_geometry(Mesh::new(&vertices, &triangles)?)?,
                    _ => scene.add_geometry(Specimen::random(random, 1.0).shape)?,
                };
                let place = middle + Vec3::from([(); 3].map(|()| random.integer(-6..=6) as f64));
                let pose =
                    if random.chance(0.3) { Pose::at(place)? } else { random_pose(random, place) };
                let instance =
                    Instance::moving(geometry, pose).in_group(random.integer(0..=5) as u32);
                let instance = if random.chance(0.3) {
                    instance.in_environment(random.integer(0..=1) as u32)
                } else {
                    instance
                };
                scene.insert(if random.chance(0.05) { instance.scaled(-0.5) } else { instance })?;
                places.push(place);
            }
            Ok(())
        });
        filled.unwrap();
        let picture = |_| {
            let away = random.direction() * 3.0;
            let eye = random.pick(&places)
                + random.pick(&[Vec3::ZERO, Vec3::X, Vec3::Z * 0.5, away, away]);
            let (target, reach, all) = (
                random.pick(&places),
                random.pick(&[0.0, 3.0, 50.0, 50.0]),
                QueryOptions::default(),
            );
            let options = random.pick(&[all, all.excluding_group(1), all.in_environment(1)]);
            Camera::random(random, eye, target, reach).check(&scene, &options)
        };
        (0..6).map(picture).sum()
    });
}

#[test]
fn a_picture_that_would_be_slow_is_left_to_rays() {
    let beam =
        |[column, _]: [usize; 2]| (Vec3::new(1.0, -0.01 * column as f64, 0.0).normalize(), 10.0);
    let screen = Screen::new([64, 1], [0.01; 2], [0.0; 2], &beam).unwrap();
    let wall = [[1.0, 9.0, -9.0], [1.0, -9.0, -9.0], [1.0, 0.0, 9.0]];
    let is_drawn = |geometry: &dyn Geometry| {
        DepthBuffer::default()
            .draw(&screen, &Pose::IDENTITY, geometry, &QueryOptions::default())
            .is_some()
    };
    let walls = |count: usize| Mesh::new(&wall, &vec![[0, 1, 2]; count]).unwrap();
    assert_eq!(is_drawn(&walls(1)), SimdPath::current().unwrap().name() != "scalar");
    assert!(!is_drawn(&walls(1000)) && !is_drawn(&Convex::hull(&wall).unwrap()));
}
