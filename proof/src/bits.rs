//! Digests that must not depend on the processor, its instruction set or the threads.

use crate::Failure;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Collisions, Convex, Device, Edit, Forest, Geometry, Instance, Landscape, Mesh, Pose, Quality,
    Ray, Recipe, Region, Scene, Style, Terrain, Vec3,
};
use ridgecast_io::HeightMap;
use ridgecast_sight::{
    Ground, Readings, Rig, Sensor, SightOptions, Sun, scan, sky_view, sunlit, viewshed,
};
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use testkit::Random;
use testkit::meshes::lumpy_ball;
use testkit::slivers::needles;

/// Floats print so that they read back exactly, so the text holds every bit but a NaN's.
fn show(name: &str, result: impl Debug) {
    let mut hasher = DefaultHasher::new();
    format!("{result:?}").hash(&mut hasher);
    println!("{:016x} {name}", hasher.finish());
}

/// Made without the platform's trigonometry, which may differ in the last bit.
fn within(random: &mut Random, half: f64) -> Vec3 {
    [(); 3].map(|()| random.real(-half..half)).into()
}

pub fn run() -> Result<(), Failure> {
    eprintln!("{} on {} threads", SimdPath::current()?.name(), rayon::current_num_threads());
    for (&landscape, &style) in
        Landscape::ALL.iter().flat_map(|one| Style::ALL.iter().map(move |other| (one, other)))
    {
        let mut recipe = Recipe::of_landscape(landscape, 7);
        recipe.style = style;
        let heights = Terrain::new(recipe)?.heights(Region::new([-90, 1 << 33], [530, 300]))?;
        show(&format!("heights of {} {}", landscape.name(), style.name()), heights);
    }

    let (random, mut terrain) = (&mut Random::new(1), Terrain::new(Recipe::new(7))?);
    terrain.edit(&Edit::crater([0.0, 0.0], 200.0, 50.0)?)?;
    let field = terrain.bake(Region::new([-128, -128], [257, 257]))?;
    let centre = Vec3::Z * terrain.height_at([0.0; 2]).ok_or("no ground")?;
    let (ball, triangles) = lumpy_ball(random, 24);
    let vertices: Vec<_> = ball
        .iter()
        .map(|&vertex| (vertex * 200.0).to_array().map(f64::round))
        .map(|at| centre + at.into())
        .collect();
    let (mesh, fast) = (
        Mesh::new(&vertices, &triangles)?,
        Mesh::with_options(&vertices, &triangles, Quality::Fast)?,
    );
    let hull = Convex::hull(&[(); 40].map(|()| within(random, 9.0)))?;
    let mut poses = Vec::new();
    for _ in 0..300 {
        poses.push(Pose::from_degrees(
            within(random, 180.0).into(),
            centre + within(random, 150.0),
        )?);
    }
    let (mut scene, mut collisions) = (Scene::new()?, Collisions::default());
    scene.update(|scene| {
        let (ground, shape) =
            (scene.add_geometry(field.clone())?, scene.add_geometry(hull.clone())?);
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        poses.iter().try_for_each(|&pose| scene.insert(Instance::moving(shape, pose)).map(drop))
    })?;
    scene.collide(&mut collisions);
    show("collisions", collisions.iter().collect::<Vec<_>>());

    let mut scaled = Scene::new()?;
    scaled.update(|scene| {
        let (ground, ball) = (
            scene.add_geometry(field.clone())?,
            scene.add_geometry(Mesh::new(&ball, &triangles)?)?,
        );
        scene.insert(Instance::fixed(ground, Pose::IDENTITY).scaled(0.97))?;
        poses.iter().try_for_each(|&pose| {
            let scale = Vec3::new(9.0, -9.0, 9.0) + within(random, 6.0);
            scene.insert(Instance::fixed(ball, pose).scaled_by_axis(scale)).map(drop)
        })
    })?;
    let ((corners, indices), _) = needles(&lumpy_ball(random, 2), 16, centre);
    let slivers = Mesh::new(&corners, &indices)?;

    let continent = Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?;
    let window = Region::new([-128, -128], [257, 257]);
    show("rivers and objects", (continent.rivers(window, 1e5)?, continent.objects(window)?));
    let woods = Vec3::Z * continent.height_at([0.0; 2]).ok_or("no ground")?;
    let mut forest = Scene::new()?;
    forest.update(|scene| {
        let geometry = scene.add_geometry(Forest::new(continent)?)?;
        scene.insert(Instance::fixed(geometry, Pose::at(centre - woods)?))
    })?;

    let mut rays = Vec::new();
    for number in 0..6000 {
        let coherent = [centre + Vec3::Z * 500.0, Vec3::new(f64::from(number) / 4000.0, 0.3, -1.0)];
        let [origin, direction] = if number < 3000 {
            coherent
        } else {
            [centre + within(random, 400.0), within(random, 1.0)]
        };
        rays.push(Ray::new(origin, direction)?.with_max_distance(900.0)?);
    }
    let geometries: [(_, &dyn Geometry); 8] = [
        ("terrain", &terrain),
        ("field", &field),
        ("mesh", &mesh),
        ("fast mesh", &fast),
        ("scene", &scene),
        ("scaled scene", &scaled),
        ("slivers", &slivers),
        ("forest", &forest),
    ];
    let camera = Sensor::depth_camera([32, 24], 90.0)?;
    for (name, geometry) in geometries {
        let (mut hits, mut blocked, mut crossings, mut manifolds) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        geometry.cast_rays(&rays, &mut hits);
        geometry.cast_rays_any(&rays, &mut blocked);
        geometry.cast_rays_all(&rays[2500..3500], &mut crossings);
        let singly: Vec<_> = rays.iter().step_by(5).map(|ray| geometry.cast_ray(ray)).collect();
        show(&format!("rays on the {name}"), (hits, blocked, crossings, singly));
        let mut answers = Vec::new();
        for &pose in &poses[..60] {
            geometry.contacts(&hull.at(pose), &mut manifolds);
            let impact = geometry.sweep(&hull.at(pose).moving([90.0, 20.0, -200.0])?);
            answers.push((manifolds.clone(), impact, geometry.closest_point(pose.translation())?));
        }
        show(&format!("shapes on the {name}"), answers);
        for (sensor, beams) in [(Sensor::probes([17, 11], 0.1)?, 187), (camera.clone(), 32 * 24)] {
            let (mut rig, mut ranges) =
                (Rig::new(sensor, 8, Default::default())?, vec![0.0; 8 * beams]);
            rig.scan(geometry, &poses[..8], Readings::of_ranges(&mut ranges))?;
            show(&format!("{beams} beams of a rig on the {name}"), ranges);
        }
    }

    let (mut map, mut points) = (HeightMap::new(field.heights().to_vec(), [257, 257]), Vec::new());
    map.place = field.lattice().into();
    show(
        "viewshed",
        viewshed(&Ground::of_map(&map)?, [1000.0, 900.0], &SightOptions::default(), &|_| {})?.cells,
    );
    show(
        "shadows",
        sunlit(&map, Sun { bearing: 200.0, elevation: 15.0 }, &Device::CPU, &|_| {})?.cells,
    );
    show("sky view", sky_view(&map, &Device::CPU, &|_| {})?.heights);
    let lidar = Sensor::lidar(&[-30.0, -15.0, -5.0, 5.0, 15.0], 0.25)?.with_noise(0.02, 1)?;
    scan(
        &field,
        &lidar,
        &Pose::at(centre + Vec3::Z * 2.0)?.into(),
        0.0,
        &Default::default(),
        &mut points,
    )?;
    show("scan", points);
    Ok(())
}
