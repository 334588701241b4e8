//! Continents held against a flow accumulation over their baked maps.

use crate::Failure;
use rayon::prelude::*;
use ridgecast::{Continent, Landscape, Recipe, Region, Terrain};
use testkit::Random;
use testkit::drainage::Survey;

const SIDE: usize = 513;

pub fn run(seeds: u64) -> Result<(), Failure> {
    let scales = [("40 m", 2, 0), ("10 m", 0, 0), ("1.25 m", 0, 3)];
    let surveys: Result<Vec<_>, _> =
        scales.par_iter().map(|&(_, level, detail)| survey(seeds, level, detail)).collect();
    let (mut holds, mut all_rivers, mut all_off) = (true, 0, 0);
    for ((name, ..), [near, far]) in scales.iter().zip(surveys?) {
        for (place, survey) in [("at the origin", near), ("far out", far)] {
            let Survey { land, pits, falls, rises, rivers, rivers_off, flat, steep } = survey;
            let percent = |count: usize| 100.0 * count as f64 / land.max(1) as f64;
            println!(
                "{name}, {place}: {land} land samples, {pits} pits, {falls} falls of the catchment, \
                 {rises} rises of a river; {rivers_off} of {rivers} river samples are off by over 2; \
                 {:.1}% flat, {:.1}% steep",
                percent(flat),
                percent(steep),
            );
            holds &= survey.drains();
            (all_rivers, all_off) = (all_rivers + rivers, all_off + rivers_off);
        }
        // The origin always has hills, so only the far windows are a fair sample of the land.
        holds &= far.flat * 4 >= far.land && far.steep * 20 >= far.land;
    }
    // Catchments are estimates, since exact ones would need the whole basin.
    holds &= all_off * 100 <= all_rivers;
    if holds { Ok(()) } else { Err("a continent does not drain as it should".into()) }
}

/// The windows at the origin of each seed, and one window of each anywhere on its land.
fn survey(seeds: u64, level_of_detail: u32, detail: u32) -> Result<[Survey; 2], Failure> {
    let mut surveys = [Survey::default(); 2];
    for seed in 0..seeds {
        let (mut recipe, mut continent) =
            (Recipe::of_landscape(Landscape::Continent, seed), Continent::default());
        continent.detail = detail;
        (recipe.continent, recipe.level_of_detail) = (Some(continent), level_of_detail);
        let (terrain, mut random) = (Terrain::new(recipe)?, Random::new(seed));
        let reach = (1 << 40 >> level_of_detail) - SIDE as i64;
        let far = loop {
            let place = [(); 2].map(|()| random.integer(-reach..=reach));
            if terrain.sample(place)? > 0.0 {
                break place;
            }
        };
        for (survey, origin) in surveys.iter_mut().zip([[0, 0], far]) {
            survey.add(&terrain, Region::new(origin, [SIDE; 2]));
        }
    }
    Ok(surveys)
}
