//! `world.*`: a game's frame, steps that lie elsewhere, LiDAR in a forest, and memory over a long drive.

mod earlier_streamer;
mod frame;

use crate::Failure;
use crate::report::{Report, Unit};
use crate::timing::{cpu_seconds, race};
use ridgecast::internals::worlds::geometry_of;
use ridgecast::{
    Edit, Forest, Geometry, Instance, Landscape, Level, Material, Model, Pose, Ray, Recipe, Region,
    Road, ScatterRule, Scene, Step, Streamer, StreamerOptions, Terrain, Tolerance, Vec3,
};
use ridgecast_sight::{ScanOptions, Sensor, Surroundings, scan};
use testkit::Random;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if report.wants_some("world.frame") {
        frame::run(report)?;
    }
    if report.wants("world.steps") {
        for landscape in [Landscape::Alpine, Landscape::Fractal] {
            steps(report, landscape)?;
        }
    }
    if report.wants("world.forest") {
        forest(report)?;
    }
    if report.wants("world.drive") {
        drive(report)?;
    }
    Ok(())
}

/// Roads, craters and polygons lie all around the window, from 500 m to 100 km away. One road is 100 km long.
fn steps(report: &mut Report, landscape: Landscape) -> Result<(), Failure> {
    const SIDE: usize = 2049;
    let (plain, mut random) = (Recipe::of_landscape(landscape, 1), Random::new(1));
    let mut recipe = plain.clone();
    recipe.steps.push(
        Road::new(
            (0..=100).map(|at| [f64::from(at - 50) * 1e3, -900.0 + random.real(-200.0..200.0)]),
            8.0,
        )
        .into(),
    );
    while recipe.steps.len() < 10_000 {
        let at @ [x, y] = [(); 2].map(|()| random.real(-1e5..1e5));
        let step: Step = match recipe.steps.len() % 3 {
            0 => Edit::crater(at, 40.0, 10.0)?.into(),
            1 => Road::new([at, [x + 200.0, y + 50.0], [x + 300.0, y + 300.0]], 6.0).into(),
            _ => Level::new([at, [x + 90.0, y], [x, y + 90.0]]).into(),
        };
        recipe.steps.extend(at.iter().any(|along| !(-1e3..21.5e3).contains(along)).then_some(step));
    }
    let start = std::time::Instant::now();
    let stepped = Terrain::new(recipe)?;
    eprintln!(
        "  a terrain with 10,000 steps is made in {:.1} ms",
        start.elapsed().as_secs_f64() * 1e3
    );
    let (plain, window) = (Terrain::new(plain)?, Region::from([SIDE; 2]));
    let (mut ours, mut theirs) = (vec![0.0; SIDE * SIDE], vec![1.0; SIDE * SIDE]);
    let seconds = race(&mut [
        Box::new(|| cpu_seconds(|| stepped.fill_heights(window, &mut ours))),
        Box::new(|| cpu_seconds(|| plain.fill_heights(window, &mut theirs))),
    ]);
    assert!(ours == theirs, "a step has changed the window");
    assert!(
        stepped.heights(Region::new([0, -130], [9, 90]))?
            != plain.heights(Region::new([0, -130], [9, 90]))?
    );
    report.record(
        "world.steps",
        landscape.name(),
        Unit::Cost("ms"),
        seconds[0] * 1e3,
        ("no steps", seconds[1] * 1e3),
    );
    Ok(())
}

/// The scene holds the same terrain, and only the objects within range of the sensors.
fn forest(report: &mut Report) -> Result<(), Failure> {
    const RANGE: f64 = 120.0;
    let (terrain, mut random) =
        (Terrain::new(Recipe::of_landscape(Landscape::Continent, 7))?, Random::new(2));
    let (surface, mut places) = (terrain.surface()?, Vec::new());
    while places.len() < 6 {
        let at @ [x, y] = [(); 2].map(|()| random.real(0.0..5000.0));
        let wooded = surface.at(at).filter(|ground| ground.weight(Material::Forest) > 0.9);
        places.extend(wooded.map(|ground| Vec3::new(x, y, f64::from(ground.height) + 1.8)));
    }
    let (forest, mut scene, mut objects) =
        (Forest::new(terrain.clone())?, Scene::new()?, Vec::new());
    for place in &places {
        forest.prefetch([place.x, place.y], 2.0 * RANGE)?;
        objects.extend(terrain.objects(Region::new(
            [place.x, place.y].map(|at| (at / 10.0) as i64 - 14),
            [30, 30],
        ))?);
    }
    objects.sort_by_key(|object| object.id);
    objects.dedup();
    scene.update(|scene| {
        let models = terrain.recipe().scatter.iter().filter_map(|rule| rule.model.as_ref());
        let kinds = models
            .map(|model| scene.add_geometry(geometry_of(model)?))
            .collect::<Result<Vec<_>, _>>()?;
        let ground = scene.add_geometry(terrain.clone())?;
        scene.insert(Instance::fixed(ground, Pose::IDENTITY))?;
        objects.iter().try_for_each(|object| {
            scene
                .insert(
                    Instance::fixed(kinds[object.id.rule()], object.pose()).scaled(object.scale),
                )
                .map(drop)
        })
    })?;

    let elevations: Vec<_> = (0..64).map(|ring| 22.5 - 45.0 * f64::from(ring) / 63.0).collect();
    let (sensor, options) = (
        Sensor::lidar(&elevations, 360.0 / 1024.0)?.with_range([0.0, RANGE])?,
        ScanOptions::default(),
    );
    let poses = places
        .iter()
        .map(|&place| Ok(Pose::at(place)?.into()))
        .collect::<Result<Vec<_>, Failure>>()?;
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let scan_all = |world: Surroundings<'_>, points: &mut Vec<_>| {
        cpu_seconds(|| {
            poses.iter().try_for_each(|pose| scan(world, &sensor, pose, 0.0, &options, points))
        })
    };
    let seconds = race(&mut [
        Box::new(|| scan_all((&forest).into(), &mut ours)),
        Box::new(|| scan_all((&scene).into(), &mut theirs)),
    ]);
    assert!(
        ours.iter().map(|point| point.range).eq(theirs.iter().map(|point| point.range)),
        "the scans differ"
    );
    assert!(
        theirs.iter().filter(|point| point.instance > Some(0)).count() > 10_000,
        "few beams meet a tree"
    );
    let [ours, theirs] = [0, 1].map(|at| poses.len() as f64 / seconds[at]);
    report.record("world.forest", "continent", Unit::Rate("scans/s"), ours, ("a scene", theirs));
    Ok(())
}

/// Drives 1,000 km along a road through a forest, with rays and chunks. The ratio is the process's resident memory after a
/// quarter of the way, over that at the end.
fn drive(report: &mut Report) -> Result<(), Failure> {
    const STOPS: u32 = 8000;
    let resident = || -> Result<f64, Failure> {
        let status = std::fs::read_to_string("/proc/self/status")?;
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .ok_or("the system does not tell the resident memory")?;
        Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    };
    let (mut recipe, mut firs) =
        (Recipe::of_landscape(Landscape::Hills, 1), ScatterRule::new("fir", 40.0));
    firs.model = Some(Model::Conifer);
    (recipe.scatter, recipe.steps) =
        (vec![firs], vec![Road::new([[0.0, 0.0], [1e6, 0.0]], 8.0).into()]);
    let (forest, mut options) = (
        Forest::new(Terrain::new(recipe)?.with_cache_limit(16 << 20))?,
        StreamerOptions::default(),
    );
    (options.cells, options.levels, options.prefetch) = (16, 5, 300.0);
    options.tolerance = Tolerance::Pixels { pixels: 60.0, fov: 90.0, screen: 1920.0 };
    let (mut streamer, mut early, mut trees) = (Streamer::new(options)?, 0.0, 0);
    for stop in 1..=STOPS {
        let x = 1e6 * f64::from(stop) / f64::from(STOPS);
        let eye = Vec3::new(
            x,
            0.0,
            forest.terrain().height_at([x, 0.0]).ok_or("the road has a hole")? + 2.0,
        );
        streamer.settle(forest.terrain(), eye)?;
        let hit = forest.cast_ray(&Ray::new(eye, [0.1, 1.0, 0.05])?.with_max_distance(200.0)?);
        trees += u32::from(hit.is_some_and(|hit| hit.part.object().is_some()));
        if stop == STOPS / 4 {
            early = resident()?;
        }
    }
    assert!(trees > STOPS / 10, "few rays meet a tree");
    report.record(
        "world.drive",
        "1,000 km",
        Unit::Cost("MiB"),
        resident()?,
        ("after 250 km", early),
    );
    Ok(())
}
