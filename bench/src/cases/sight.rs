//! `sight.*`: viewsheds beside `gdal_viewshed`, and a LiDAR beside Embree.

use super::rays::{packet_rivals, race_the_best, single_rival};
use crate::Failure;
use crate::embree::{Embree, pack};
use crate::gdal::Gdal;
use crate::report::{Report, Unit};
use crate::scenes::fields::{big_tujunga, generated_field};
use crate::scenes::rays::{Camera, Stage};
use crate::timing::{Contestant, cpu_seconds, race, wall_seconds};
use ridgecast::{Geometry, HeightField, Landscape, Lattice, Pose, Ray, Recipe, Terrain, Vec3};
use ridgecast_io::{
    Crs, HeightMap, Heights, ReadOptions, WriteOptions, read_height_map, write_heights,
};
use ridgecast_sight::{Ground, ScanOptions, Sensor, SightOptions, Surroundings, scan, sight_line};
use std::path::Path;
use std::process::{Command, Stdio};
use testkit::Random;
use testkit::ground::triangles_of;

const SIDE: usize = 4097;

pub fn run(report: &mut Report, data: Option<&Path>) -> Result<(), Failure> {
    // Embree comes first, since it needs a newer C++ library than GDAL would load.
    let embree = report.wants_some("sight.lidar").then(Embree::load).transpose();
    if let Ok(Some(embree)) = &embree {
        lidar(report, embree, "generated", generated_field()?)?;
        if let Some(data) = data {
            lidar(report, embree, "bigtujunga", big_tujunga(data)?)?;
        }
    }
    if report.wants("sight.viewshed") {
        mountains(report)?;
    }
    if report.wants("sight.viewshed.lowland") {
        lowland(report)?;
    }
    embree.map(drop)
}

/// From a peak, a valley and three random places, on foot and from a tower.
fn mountains(report: &mut Report) -> Result<(), Failure> {
    let (map, mut random) = (map_of(Recipe::new(1), SIDE)?, Random::new(1));
    let mut any_sample = || random.integer(0..=(SIDE * SIDE - 1) as i64) as usize;
    let inner = || {
        (0..SIDE * SIDE).filter(|number| {
            [number % SIDE, number / SIDE].iter().all(|at| (SIDE / 8..SIDE * 7 / 8).contains(at))
        })
    };
    let by_height = |one: &usize, other: &usize| map.heights[*one].total_cmp(&map.heights[*other]);
    let [peak, valley] =
        [inner().max_by(by_height), inner().min_by(by_height)].map(Option::unwrap_or_default);
    let observers = [peak, valley, any_sample(), any_sample(), any_sample()]
        .map(|sample| [(sample, 2.0), (sample, 100.0)]);
    viewsheds(report, ["sight.viewshed", "alpine"], &map, observers.as_flattened())
}

/// A mast of 200 m, in the middle and off it.
fn lowland(report: &mut Report) -> Result<(), Failure> {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1);
    (recipe.feature_size, recipe.relief, recipe.roughness) = (1024, 30.0, 0.5);
    let observers = [2000 * 4000 + 2000, 1300 * 4000 + 2500].map(|sample| (sample, 200.0));
    viewsheds(report, ["sight.viewshed.lowland", "lowland"], &map_of(recipe, 4000)?, &observers)
}

fn map_of(recipe: Recipe, side: usize) -> Result<HeightMap, Failure> {
    let mut map = HeightMap::new(Terrain::new(recipe)?.heights([side; 2])?, [side; 2]);
    map.place = Lattice::new([480_005.0, 5_100_005.0], [10.0; 2]).into();
    map.place.crs = Crs::from_epsg(32632);
    Ok(map)
}

/// Whole processes, on all cores. An observer is a sample's number and a height.
fn viewsheds(
    report: &mut Report,
    [id, scene]: [&str; 2],
    map: &HeightMap,
    observers: &[(usize, f64)],
) -> Result<(), Failure> {
    let (side, runs) = (map.size[0], observers.len());
    let (gdal, folder) = (Gdal::load()?, tempfile::tempdir()?);
    let program = std::env::var_os("RIDGECAST")
        .ok_or("start the benchmark through bench/run, which builds the command line")?;
    write_heights(
        folder.path().join("map.tif"),
        &Heights::of_map(map)?,
        &WriteOptions::default(),
        &|_| {},
    )?;

    let position = |number: usize| {
        map.place.lattice().position([number % side, side - 1 - number / side].map(|at| at as i64))
    };
    let mut random = Random::new(1);
    let mut any_sample = || random.integer(0..=(side * side - 1) as i64) as usize;
    let (ground, mut totals) = (Ground::of_map(map)?, [0.0; 2]);
    let (mut visible, mut differing) = (0, 0);
    for ([x, y], height) in observers.iter().map(|&(sample, height)| (position(sample), height)) {
        let calls = [
            (
                program.as_os_str(),
                format!(
                    "viewshed map.tif --observer {x},{y} --observer-height {height} -o ours.tif"
                ),
            ),
            (
                "gdal_viewshed".as_ref(),
                format!(
                    "-q -ox {x} -oy {y} -oz {height} -cc {} -vv 1 map.tif theirs.tif",
                    6.0 / 7.0
                ),
            ),
        ];
        let seconds = race(&mut calls.map(|(program, arguments)| {
            let mut command = Command::new(program);
            command.args(arguments.split(' ')).current_dir(&folder).stderr(Stdio::null());
            Box::new(move || {
                wall_seconds(|| {
                    assert!(command.status().is_ok_and(|status| status.success()), "{command:?}")
                })
            }) as Contestant<'_>
        }));
        let read =
            |name| read_height_map(folder.path().join(name), &ReadOptions::default(), &|_| {});
        let (ours, theirs) = (read("ours.tif")?.heights, read("theirs.tif")?.heights);
        let disputed: Vec<_> =
            (0..ours.len()).filter(|&number| ours[number] != theirs[number]).collect();
        let mut options = SightOptions::default();
        options.observer_height = height;
        for number in disputed
            .iter()
            .copied()
            .step_by(disputed.len() / 1000 + 1)
            .chain((0..1000).map(|_| any_sample()))
        {
            assert_eq!(
                sight_line(&ground, [x, y], position(number), &options)?.is_visible,
                Some(ours[number] == 1.0)
            );
        }
        let seen = ours.iter().filter(|&&cell| cell == 1.0).count();
        eprintln!(
            "  from {x},{y} at {height} m: {:.2} s against {:.2} s; {seen} cells visible, {} disputed",
            seconds[0],
            seconds[1],
            disputed.len()
        );
        (totals, visible, differing) = (
            [totals[0] + seconds[0], totals[1] + seconds[1]],
            visible + seen,
            differing + disputed.len(),
        );
    }
    let share = |whole: usize| 100.0 * differing as f64 / whole as f64;
    eprintln!(
        "  gdal_viewshed differs on {:.2}% of all cells, which is {:.1}% of the visible count",
        share(runs * side * side),
        share(visible)
    );
    report.record(
        id,
        scene,
        Unit::Cost("s"),
        totals[0] / runs as f64,
        (&format!("gdal_viewshed, {}", gdal.name), totals[1] / runs as f64),
    );
    Ok(())
}

/// We make the rays and whole points; Embree is handed its rays, packed.
fn lidar(
    report: &mut Report,
    embree: &Embree,
    name: &'static str,
    field: HeightField,
) -> Result<(), Failure> {
    const POSES: usize = 8;
    const RANGE: f64 = 200.0;
    let elevations: Vec<_> = (0..64).map(|ring| 2.0 - 26.8 * f64::from(ring) / 63.0).collect();
    let sensor = Sensor::lidar(&elevations, 360.0 / 2048.0)?.with_range([0.0, RANGE])?;
    let (bounds, mut random) = (field.bounds().ok_or("the field has no heights")?, Random::new(2));
    let (mut poses, mut rays) = (Vec::new(), Vec::new());
    for _ in 0..POSES {
        let [x, y] = [bounds.size().x, bounds.size().y].map(|side| side * random.real(0.2..0.8));
        let (floor, up) =
            field.height_at([x, y]).zip(field.normal_at([x, y])).ok_or("the field has a hole")?;
        let left = up.cross(Vec3::X).normalize();
        let pose = Pose::from_axes([left.cross(up), left, up], Vec3::new(x, y, floor) + up * 1.8)?;
        for (elevation, column) in elevations
            .iter()
            .flat_map(|&elevation| (0..2048).map(move |column| (elevation, column)))
        {
            let beam = Pose::from_degrees(
                [0.0, -elevation, f64::from(column) * 360.0 / 2048.0],
                Vec3::ZERO,
            )?
            .axes()[0];
            rays.push(
                Ray::new(pose.translation(), pose.transform_vector(beam))?
                    .with_max_distance(RANGE)?,
            );
        }
        poses.push(pose.into());
    }
    let lift = field.lattice().cell_size()[0] * 1e-3;
    let stage = Stage {
        name,
        soup: triangles_of(&field),
        geometry: field,
        camera: Camera::across(bounds),
        lift,
    };
    let forms = stage.in_every_form(embree);
    let (singles, eights, sixteens) = (pack::<1>(&rays), pack::<8>(&rays), pack::<16>(&rays));

    let (mut options, mut points) = (ScanOptions::default(), Vec::new());
    options.keeps_misses = true;
    // As a `dyn Geometry` it is scanned ray by ray, as meshes and scenes are, and as it is from a moving sensor.
    let ways: [(_, Surroundings<'_>); 2] = [
        ("sight.lidar.ground", (&stage.geometry).into()),
        ("sight.lidar.rays", (&stage.geometry as &dyn Geometry).into()),
    ];
    for (id, ground) in ways.into_iter().filter(|(id, _)| report.wants(id)).collect::<Vec<_>>() {
        let ours = || {
            cpu_seconds(|| {
                poses
                    .iter()
                    .try_for_each(|pose| scan(ground, &sensor, pose, 0.0, &options, &mut points))
            })
        };
        let rivals = forms.iter().flat_map(|form| {
            packet_rivals(form, &eights, &sixteens, true).chain([single_rival(form, &singles)])
        });
        let (seconds, (peer, theirs)) = race_the_best(Box::new(ours), rivals.collect());
        for (point, ray) in points.iter().zip(&rays[rays.len() - points.len()..]) {
            assert!(
                stage
                    .geometry
                    .cast_ray(ray)
                    .map_or(point.range.is_nan(), |hit| (hit.distance - point.range).abs() < 1e-6)
            );
        }
        report.record(
            id,
            name,
            Unit::Rate("scans/s"),
            POSES as f64 / seconds,
            (&peer, POSES as f64 / theirs),
        );
    }
    stage.check_sample(&rays);
    Ok(())
}
