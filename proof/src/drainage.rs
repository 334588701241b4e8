//! Continents held against a flow accumulation over their baked maps.

use crate::Failure;
use rayon::prelude::*;
use ridgecast::{Continent, Landscape, Recipe, Region, Terrain};
use testkit::Random;
use testkit::drainage::Survey;

const SIDE: usize = 1025;

pub fn run(seeds: u64) -> Result<(), Failure> {
    let scales = [("10 m", 0, 0), ("40 m", 2, 0), ("1.25 m", 0, 3)];
    let surveys: Result<Vec<_>, _> =
        scales.par_iter().map(|&(_, level, detail)| survey(seeds, level, detail)).collect();
    let mut holds = true;
    for ((name, ..), survey) in scales.iter().zip(surveys?) {
        let Survey { land, pits, falls, falls_on_rivers, rivers, rivers_off, flat, steep } = survey;
        let percent = |count: usize, all: usize| 100.0 * count as f64 / all.max(1) as f64;
        println!(
            "{name}: {land} land samples, {pits} pits; catchment falls at {falls}, {falls_on_rivers} on rivers; \
             {:.2}% of {rivers} river samples are off by over 2; {:.1}% flat, {:.1}% steep",
            percent(rivers_off, rivers),
            percent(flat, land),
            percent(steep, land),
        );
        holds &= pits == 0 && falls * 10_000 <= land && rivers_off * 20 <= rivers;
        holds &= flat * 4 >= land && steep * 20 >= land;
    }
    if holds { Ok(()) } else { Err("a continent does not drain as it should".into()) }
}

/// For each seed, the window at the origin and one anywhere on the lattice.
fn survey(seeds: u64, level_of_detail: u32, detail: u32) -> Result<Survey, Failure> {
    let mut survey = Survey::default();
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
        for origin in [[0, 0], far] {
            survey.add(&terrain, Region::new(origin, [SIDE; 2]));
        }
    }
    Ok(survey)
}
