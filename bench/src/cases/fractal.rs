//! `fractal.*`: generating heights.

use crate::Failure;
use crate::native_peers::NativePeers;
use crate::report::{Report, Unit};
use crate::timing::{cpu_seconds, race};
use ridgecast::internals::testing::SimdPath;
use ridgecast::{Landscape, Recipe, Style, Terrain};
use testkit::Random;

const SIDE: usize = 4097;

pub fn run(report: &mut Report) -> Result<(), Failure> {
    if !report.wants_some("fractal.") {
        return Ok(());
    }
    let peers = NativePeers::load()?;
    for &style in Style::ALL {
        let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1).scaled_to(4096);
        recipe.style = style;
        let terrain = Terrain::new(recipe)?;
        generate(report, "fractal.generate", &terrain, &peers)?;
        points(report, "fractal.point", &terrain, &peers, 500_000);
    }
    let alpine = Terrain::new(Recipe::new(1))?;
    generate(report, "fractal.alpine.generate", &alpine, &peers)?;
    points(report, "fractal.alpine.point", &alpine, &peers, 10_000);
    scaling(report, &alpine);
    Ok(())
}

fn generate(
    report: &mut Report,
    id: &str,
    terrain: &Terrain,
    peers: &NativePeers,
) -> Result<(), Failure> {
    if !report.wants(id) {
        return Ok(());
    }
    let (mut ours, mut theirs) = (terrain.heights([SIDE; 2])?, terrain.heights([SIDE; 2])?);
    ours.fill(f32::NAN);
    let seconds = race(&mut [
        Box::new(|| cpu_seconds(|| terrain.fill_heights([SIDE; 2], &mut ours))),
        Box::new(|| cpu_seconds(|| peers.textbook_diamond_square(&mut theirs, 0.5))),
    ]);
    let scalar = SimdPath::available()[0].force(|| Terrain::new(terrain.recipe().clone()))?;
    for index in (0..SIDE * SIDE).step_by(16_411) {
        let point = [index % SIDE, SIDE - 1 - index / SIDE].map(|index| index as i64);
        assert_eq!(
            [scalar.sample(point)?, terrain.sample(point)?],
            [ours[index]; 2],
            "at {point:?}"
        );
    }
    let rate = |contestant: usize| (SIDE * SIDE) as f64 / seconds[contestant] / 1e6;
    report.record(
        id,
        terrain.recipe().style.name(),
        Unit::Rate("M samples/s"),
        rate(0),
        ("textbook loop with SmallRng", rate(1)),
    );
    Ok(())
}

fn points(report: &mut Report, id: &str, terrain: &Terrain, peers: &NativePeers, count: usize) {
    if !report.wants(id) {
        return;
    }
    let mut random = Random::new(1);
    let points: Vec<[i64; 2]> =
        (0..count).map(|_| [(); 2].map(|()| random.integer(-1_000_000..=1_000_000))).collect();
    for &point in &points[..100] {
        assert_eq!(
            terrain.sample(point),
            terrain.heights(ridgecast::Region::new(point, [1, 1])).map(|heights| heights[0])
        );
    }
    let seconds = race(&mut [
        Box::new(|| {
            cpu_seconds(|| points.iter().flat_map(|&point| terrain.sample(point)).sum::<f32>())
        }),
        Box::new(|| cpu_seconds(|| peers.fbm_sum(&points))),
    ]);
    let nanoseconds = |contestant: usize| seconds[contestant] / count as f64 * 1e9;
    report.record(
        id,
        terrain.recipe().style.name(),
        Unit::Cost("ns"),
        nanoseconds(0),
        ("noise fBm, 12 octaves", nanoseconds(1)),
    );
}

/// Generating and building together, in fresh memory. A ratio near 1 means linear growth.
fn scaling(report: &mut Report, terrain: &Terrain) {
    const ID: &str = "fractal.scaling";
    if report.wants(ID) {
        let per_sample = |side: usize| {
            cpu_seconds(|| terrain.bake([side; 2]).expect("enough memory")) / (side * side) as f64
                * 1e9
        };
        let costs = race(&mut [Box::new(|| per_sample(16_385)), Box::new(|| per_sample(SIDE))]);
        report.record(
            ID,
            "alpine 16385",
            Unit::Cost("ns/sample"),
            costs[0],
            ("ourselves at 4097", costs[1]),
        );
    }
}
