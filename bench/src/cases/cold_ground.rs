//! `endless.agents` and `endless.alpine.points`: points on endless terrain that nothing has prefetched.

#[path = "../../earlier/first_points.rs"]
mod first_points;

use crate::Failure;
use crate::report::{Report, Unit};
use crate::timing::{cpu_seconds, race};
use first_points::{PLACES, POINTS, first_points};
use ridgecast::{Geometry, HeightField, Landscape, Ray, Recipe, Terrain, Vec3};
use std::f64::consts::TAU;
use std::process::Command;
use testkit::Random;

const AGENTS: usize = 4096;
/// In metres. An agent also moves this far in a step.
const CELL: f64 = 0.05;
const SIDE: usize = 20_001;
/// The probes stand 10 cm apart, in a grid that is turned to the agent's heading.
const PROBES: [usize; 2] = [17, 11];
const STEPS: std::ops::Range<usize> = 10..200;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if report.wants("endless.agents") {
        let mut recipe = Recipe::of_landscape(Landscape::Hills, 1);
        (recipe.relief, recipe.cell_size) = (recipe.relief * CELL / recipe.cell_size, CELL);
        let field = Terrain::new(recipe.clone())?.bake([SIDE; 2])?;
        agents(report, &recipe, &field)?;
    }
    if report.wants("endless.alpine.points") {
        alpine_points(report)?;
    }
    Ok(())
}

/// Two terrains, one for each way of probing, take turns with the stored field at every step.
fn agents(report: &mut Report, recipe: &Recipe, field: &HeightField) -> Result<(), Failure> {
    let [for_points, for_rays] = [Terrain::new(recipe.clone())?, Terrain::new(recipe.clone())?];
    let (mut random, top) =
        (Random::new(1), field.bounds().ok_or("the field is empty")?.max().z + 1.0);
    let margin = 2.0 + STEPS.end as f64 * CELL;
    let mut agent = |_| {
        let start = [(); 2].map(|()| random.real(margin..(SIDE - 1) as f64 * CELL - margin));
        (start, random.real(0.0..TAU).sin_cos())
    };
    let agents: Vec<_> = (0..AGENTS).map(&mut agent).collect();

    let count = AGENTS * PROBES[0] * PROBES[1];
    let (mut heights, mut distances) =
        ([vec![None; count], vec![None; count]], [vec![0.0; count], vec![0.0; count]]);
    let (mut places, mut rays, mut seconds) = (Vec::new(), Vec::new(), [0.0; 4]);
    for step in 0..STEPS.end {
        places.clear();
        for &([x, y], (north, east)) in &agents {
            places.extend((0..PROBES[0] * PROBES[1]).map(|probe| {
                let ahead = step as f64 * CELL + 0.1 * (probe % PROBES[0]) as f64 - 0.8;
                let left = 0.1 * (probe / PROBES[0]) as f64 - 0.5;
                [x + ahead * east - left * north, y + ahead * north + left * east]
            }));
        }
        rays.clear();
        for &[x, y] in &places {
            rays.push(Ray::new([x, y, top], -Vec3::Z)?);
        }
        let taken = [
            cpu_seconds(|| {
                heights[0]
                    .iter_mut()
                    .zip(&places)
                    .for_each(|(height, &at)| *height = for_points.height_at(at))
            }),
            cpu_seconds(|| {
                heights[1]
                    .iter_mut()
                    .zip(&places)
                    .for_each(|(height, &at)| *height = field.height_at(at))
            }),
            cpu_seconds(|| for_rays.ray_distances(&rays, &mut distances[0])),
            cpu_seconds(|| field.ray_distances(&rays, &mut distances[1])),
        ];
        assert!(
            heights[0] == heights[1] && distances[0] == distances[1],
            "the terrain differs from the stored map"
        );
        assert!(distances[0].iter().all(|distance| distance.is_finite()), "a probe missed");
        if STEPS.contains(&step) {
            seconds.iter_mut().zip(taken).for_each(|(sum, taken)| *sum += taken);
        }
    }
    assert!(for_rays.cache_bytes() <= Terrain::DEFAULT_CACHE_LIMIT, "the cache passed its limit");
    let rates = seconds.map(|seconds| (count * STEPS.len()) as f64 / seconds / 1e6);
    for (scene, rates) in ["height_at", "ray_distances"].into_iter().zip(rates.chunks(2)) {
        report.record(
            "endless.agents",
            scene,
            Unit::Rate("M probes/s"),
            rates[0],
            ("our stored field", rates[1]),
        );
    }
    Ok(())
}

fn alpine_points(report: &mut Report) -> Result<(), Failure> {
    let program =
        std::env::var_os("EARLIER_FIRST_POINTS").ok_or("start this case through bench/run")?;
    let earlier = || -> Result<(f64, u64), Failure> {
        let printed = String::from_utf8(Command::new(&program).output()?.stdout)?;
        let (seconds, hash) =
            printed.trim().split_once(' ').ok_or("the earlier Ridgecast failed")?;
        Ok((seconds.parse()?, hash.parse()?))
    };
    assert_eq!(
        first_points().1,
        earlier()?.1,
        "the heights differ from those of the earlier Ridgecast"
    );
    let seconds = race(&mut [
        Box::new(|| first_points().0),
        Box::new(|| earlier().expect("it ran before").0),
    ]);
    let [ours, earlier] = [0, 1].map(|at| seconds[at] * 1e6 / (PLACES * POINTS) as f64);
    report.record(
        "endless.alpine.points",
        "1,000 in 2 km",
        Unit::Cost("µs/point"),
        ours,
        ("Ridgecast at be34ad5", earlier),
    );
    Ok(())
}
