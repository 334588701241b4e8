//! `continent.*`: continents against the alpine landscape, and against the same ground stored.

use super::endless::against_stored;
use crate::Failure;
use crate::report::{Report, Unit};
use crate::timing::{cpu_seconds, race};
use ridgecast::{Geometry, Landscape, Ray, Recipe, Region, Terrain};

fn continent() -> Terrain {
    Terrain::new(Recipe::of_landscape(Landscape::Continent, 1)).expect("a valid recipe")
}

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if report.wants("continent.generate") {
        generate(report)?;
    }
    if report.wants("continent.first") {
        first_hit(report)?;
    }
    if report.wants("continent.warm") {
        let terrain = continent();
        terrain.prefetch([5120.0; 2], 8000.0)?;
        against_stored(report, "continent.warm", &terrain, 1)?;
    }
    Ok(())
}

/// Each run has a new terrain, and so an empty cache.
fn generate(report: &mut Report) -> Result<(), Failure> {
    const SIDE: usize = 4097;
    let window = Region::new([-1536; 2], [SIDE; 2]);
    let alpine = Terrain::new(Recipe::new(1))?;
    let (mut ours, mut theirs) = (alpine.heights(window)?, alpine.heights(window)?);
    let seconds = race(&mut [
        Box::new(|| cpu_seconds(|| continent().fill_heights(window, &mut ours))),
        Box::new(|| cpu_seconds(|| alpine.fill_heights(window, &mut theirs))),
    ]);
    let land = ours.iter().filter(|&&height| height > 0.0).count();
    assert!(land * 10 > ours.len() * 9, "the window has too much sea");
    let terrain = continent();
    for index in (0..SIDE * SIDE).step_by(164_111) {
        let point = [index % SIDE, SIDE - 1 - index / SIDE].map(|at| at as i64 - 1536);
        assert_eq!(terrain.sample(point)?, ours[index], "at {point:?}");
    }
    let [ours, alpine] = [0, 1].map(|at| (SIDE * SIDE) as f64 / seconds[at] / 1e6);
    report.record(
        "continent.generate",
        "4097²",
        Unit::Rate("M samples/s"),
        ours,
        ("alpine", alpine),
    );
    Ok(())
}

fn first_hit(report: &mut Report) -> Result<(), Failure> {
    let ray = Ray::new([2000.0, 4000.0, 4000.0], [1.0, 0.2, -0.5])?;
    let (lazily, bake) = (|| continent().cast_ray(&ray), || continent().bake([1025, 1025]));
    assert!(lazily().is_some() && lazily() == bake()?.cast_ray(&ray), "the first hit differs");
    let seconds = race(&mut [Box::new(|| cpu_seconds(lazily)), Box::new(|| cpu_seconds(bake))]);
    let peer = ("baking 1025²", seconds[1] * 1e3);
    report.record("continent.first", "a slanted ray", Unit::Cost("ms"), seconds[0] * 1e3, peer);
    Ok(())
}
