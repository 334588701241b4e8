//! Continents drain, in any window and from any sketch.

use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Chunk, Continent, Curve, Edit, Geometry, Guide, Landscape, Ray, Recipe, Region, Terrain, Water,
};
use testkit::Random;
use testkit::drainage::Survey;

pub fn continent(seed: u64, change: impl FnOnce(&mut Continent)) -> Recipe {
    let mut recipe = Recipe::of_landscape(Landscape::Continent, seed);
    change(recipe.continent.as_mut().unwrap());
    recipe
}

fn world(seed: u64, level_of_detail: u32, change: impl FnOnce(&mut Continent)) -> Terrain {
    let mut recipe = continent(seed, change);
    recipe.level_of_detail = level_of_detail;
    Terrain::new(recipe).unwrap()
}

/// A sketch whose samples are 2^`refine` cells apart, from a function of the column and the row from the south.
pub fn sketched(side: usize, refine: u32, mut paint: impl FnMut(usize, usize) -> f32) -> Recipe {
    let heights = (0..side * side).map(|at| paint(at % side, side - 1 - at / side)).collect();
    let mut recipe = continent(5, |_| {}).scaled_to(1 << refine);
    recipe.guide = Some(Guide::new(heights, [side; 2]).unwrap());
    recipe
}

fn survey(terrain: &Terrain, origin: [i64; 2], side: usize) -> Survey {
    let mut survey = Survey::default();
    survey.add(terrain, Region::new(origin, [side; 2]));
    survey
}

fn bits(water: &Water) -> [u32; 4] {
    [water.catchment, water.surface, water.flow[0], water.flow[1]].map(f32::to_bits)
}

#[test]
fn all_land_drains_and_catchments_match_an_accumulation() {
    let mut all = Survey::default();
    for (seed, level, detail) in [(0, 0, 0), (1, 2, 0), (2, 5, 0), (3, 0, 3), (4, 1, 0)] {
        let terrain = world(seed, level, |continent| continent.detail = detail);
        let edge = 1 << 40 >> level;
        for origin in [[-50, -50], [edge - 300, -edge]] {
            all.add(&terrain, Region::new(origin, [300; 2]));
        }
    }
    assert!(all.land > 400_000 && all.rivers > 10_000, "{all:?}");
    assert!(all.drains() && all.rivers_off * 50 <= all.rivers, "{all:?}");
}

#[test]
fn any_settings_drain_and_give_the_same_bits_in_any_window_on_any_path() {
    for seed in 0..12 {
        let random = &mut Random::new(seed);
        let mut recipe = continent(seed, |continent| {
            (continent.sea_share, continent.mountains) =
                (random.pick(&[0.0, 0.35, 1.0]), random.pick(&[0.0, 0.5, 1.0]));
            (continent.wetness, continent.detail) =
                (random.pick(&[0.0, 1.0, 16.0]), random.pick(&[0, 0, 2]));
            continent.scale = random.pick(&[10.0, 10.0, 1.0, 100.0, 1e4]);
        });
        (recipe.feature_size, recipe.roughness) =
            (random.pick(&[8192, 256, 16]), random.pick(&[0.0, 0.5, 1.0]));
        let (whole, terrain) =
            (Region::new([-70, -20], [290, 270]), Terrain::new(recipe.clone()).unwrap());
        assert_eq!(survey(&terrain, whole.origin(), 270).pits, 0, "{recipe:?}");
        let (heights, water) = (terrain.heights(whole).unwrap(), terrain.water(whole).unwrap());
        for path in SimdPath::available() {
            let other = path.force(|| Terrain::new(recipe.clone()).unwrap().with_cache_limit(0));
            let [left, top] = [(); 2].map(|()| random.integer(0..=200) as usize);
            let part = Region::new([left as i64 - 70, 200 - top as i64], [70, 50]);
            let places = (0..70 * 50).map(|at| (top + at / 70) * 290 + left + at % 70);
            let own = other.heights(part).unwrap().into_iter().zip(other.water(part).unwrap());
            for (at, (height, own)) in places.zip(own) {
                assert_eq!(
                    (height.to_bits(), bits(&own)),
                    (heights[at].to_bits(), bits(&water[at])),
                    "{recipe:?}"
                );
            }
        }
    }
}

#[test]
fn the_default_window_is_mostly_land() {
    for seed in 0..20 {
        let heights = world(seed, 6, |_| {}).heights([17, 17]).unwrap();
        assert!(heights.iter().filter(|&&height| height > 0.0).count() > 230, "seed {seed}");
    }
}

#[test]
fn settings_do_what_they_say() {
    let overview = |change: &dyn Fn(&mut Continent)| {
        world(1, 9, change).heights(Region::new([-128; 2], [257; 2])).unwrap()
    };
    for sea in [0.15, 0.35, 0.7] {
        let heights = overview(&|continent| continent.sea_share = sea);
        let share =
            heights.iter().filter(|&&height| height <= 0.0).count() as f64 / heights.len() as f64;
        assert!((share - sea).abs() < 0.08, "{share} for {sea}");
    }
    let tops = [0.0, 0.2, 1.0].map(|share| {
        overview(&|continent| continent.mountains = share).into_iter().fold(0.0, f32::max)
    });
    assert!(
        tops[0] < 300.0 && tops[0] < tops[1] && tops[1] < tops[2] && tops[2] > 2500.0,
        "{tops:?}"
    );
    let wet = [0.0, 1.0, 9.0].map(|wetness| {
        let water = world(1, 0, |continent| continent.wetness = wetness).water([256; 2]).unwrap();
        water.iter().filter(|water| water.surface > 0.0).count()
    });
    assert!(wet[0] == 0 && wet[1] > 0 && wet[2] > 2 * wet[1], "{wet:?}");
}

#[test]
fn more_detail_is_the_same_world() {
    let (usual, fine) = (world(2, 0, |_| {}), world(2, 0, |continent| continent.detail = 3));
    assert_eq!(
        world(2, 3, |continent| continent.detail = 3).heights([40; 2]),
        usual.heights([40; 2])
    );
    for step in 0..50 {
        let place = [f64::from(step) * 7.0, f64::from(step) * 3.0];
        assert!((usual.height_at(place).unwrap() - fine.height_at(place).unwrap()).abs() < 6.0);
    }
}

#[test]
fn a_wrapped_continent_tiles_and_drains() {
    for detail in [0, 1] {
        let recipe =
            continent(3, |continent| continent.detail = detail).wrapped([257, 129]).unwrap();
        let terrain = Terrain::new(recipe).unwrap();
        let [one, other] =
            [[-9, 4], [247 + (1 << 30), -124]].map(|origin| Region::new(origin, [257, 129]));
        assert_eq!(terrain.heights(one), terrain.heights(other));
        let [one, other] = [one, other].map(|region| terrain.water(region).unwrap());
        assert!(one.iter().map(bits).eq(other.iter().map(bits)));
        let survey = survey(&terrain, [-1; 2], 260);
        assert!(survey.pits == 0 && survey.land > 10_000, "{survey:?}");
    }
}

#[test]
fn a_sketch_places_land_sea_and_mountains() {
    let paint = |x: usize, y: usize| match (x, y) {
        (20..24, 10..30) => -50.0,
        (40..58, 8..56) => 2000.0,
        (4..60, 4..60) => 20.0,
        _ => 0.0,
    };
    let mut recipe = sketched(65, 6, paint);
    recipe.level_of_detail = 3;
    let terrain = Terrain::new(recipe).unwrap();
    for (x, y) in (0..65 * 65).map(|at| (at % 65, at / 65)) {
        let height = terrain.sample([x, y].map(|at| 8 * at as i64)).unwrap();
        let is_shore = (0..9).any(|at| {
            (paint((x + at % 3).max(1) - 1, (y + at / 3).max(1) - 1) > 0.0) != (paint(x, y) > 0.0)
        });
        assert!(is_shore || (height > 0.0) == (paint(x, y) > 0.0), "{height} at {x},{y}");
    }
    let (plain, range) = (survey(&terrain, [60, 280], 150), survey(&terrain, [350, 150], 80));
    assert!(
        plain.flat * 100 > plain.land * 98 && range.steep * 2 > range.land,
        "{plain:?} {range:?}"
    );
    assert_eq!(survey(&terrain, [-20; 2], 560).pits, 0);
    for beyond in [[-300, 0], [600, 600], [1 << 36, 0]] {
        assert_eq!(survey(&terrain, beyond, 100).land, 0);
    }
}

#[test]
fn any_sketch_gives_a_world_or_an_error() {
    let mut random = Random::new(1);
    let noisy = sketched(100, 1, |_, _| random.real(-1e9..1e9) as f32);
    let vast = sketched(1500, 12, |x, y| (x * y % 900) as f32);
    for (recipe, has_land) in [
        (sketched(9, 4, |_, _| -3.0), false),
        (sketched(49, 2, |_, _| 900.0), true),
        (noisy, true),
        (vast, true),
    ] {
        let centre =
            (recipe.guide.as_ref().unwrap().size()[0] as u64 * recipe.feature_size / 2) as i64;
        let survey = survey(&Terrain::new(recipe).unwrap(), [centre - 110; 2], 220);
        assert!(survey.pits == 0 && (survey.land > 0) == has_land, "{survey:?}");
    }
    let refusal = Terrain::new(sketched(200, 30, |_, _| 1.0)).unwrap_err().to_string();
    assert!(refusal.contains("smaller sketch"), "{refusal}");
}

#[test]
fn bad_settings_are_named() {
    let mut curved = continent(0, |_| {});
    curved.curve = Some(Curve::new([[0.0, 0.0], [1.0, 1.0]], 0.1));
    for (recipe, name) in [
        (continent(0, |continent| continent.sea_share = f64::NAN), "sea"),
        (continent(0, |continent| continent.mountains = 1.5), "mountains"),
        (continent(0, |continent| continent.wetness = -1.0), "wetness"),
        (continent(0, |continent| continent.detail = 99), "detail"),
        (continent(0, |continent| continent.scale = 0.0), "scale"),
        (curved, "a curve"),
    ] {
        assert!(Terrain::new(recipe).unwrap_err().to_string().contains(name));
    }
    assert!(continent(0, |continent| continent.detail = 3).wrapped([100, 129]).is_err());
    assert!(world(0, 0, |_| {}).rivers([9, 9], f64::NAN).is_err());
}

#[test]
fn water_at_a_sample_is_that_of_the_window_and_follows_edits() {
    let (mut terrain, window) = (world(1, 0, |_| {}), Region::new([0, 0], [300, 300]));
    let (water, heights) = (terrain.water(window).unwrap(), terrain.heights(window).unwrap());
    let position = |at: usize| [(at % 300) as f64 * 10.0, (299 - at / 300) as f64 * 10.0];
    let wet: Vec<_> = (0..water.len()).filter(|&at| water[at].surface > 0.0).collect();
    assert!(wet.len() > 100);
    for at in wet.iter().copied().chain((0..water.len()).step_by(97)) {
        assert_eq!(bits(&terrain.water_at(position(at)).unwrap()), bits(&water[at]));
    }
    assert!(wet.iter().all(|&at| water[at].surface > heights[at] && water[at].flow != [0.0; 2]));
    terrain.edit(&Edit::raise(position(wet[0]), 50.0, 30.0).unwrap()).unwrap();
    assert!(terrain.water_at(position(wet[0])).unwrap().surface.is_nan());

    let islands = Terrain::new(Recipe::of_landscape(Landscape::Islands, 1)).unwrap();
    for (water, height) in
        islands.water([99; 2]).unwrap().iter().zip(islands.heights([99; 2]).unwrap())
    {
        assert!(water.catchment.is_nan() && (water.surface == 0.0) == (height <= 0.0));
    }
    assert_eq!(islands.rivers([99; 2], 0.0), Ok(Vec::new()));
}

#[test]
fn rivers_run_downhill_and_join_across_windows() {
    let terrain = world(1, 0, |_| {});
    let links = |region: Region| {
        let rivers = terrain.rivers(region, 1e6).unwrap();
        let pairs = rivers.iter().flat_map(|river| river.points.windows(2));
        pairs.map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>()
    };
    let whole = links(Region::new([0, 0], [400, 300]));
    let halves = [0, 200].map(|west| links(Region::new([west, 0], [200, 300]))).concat();
    assert!(
        whole.len() > 200
            && whole.len() == halves.len()
            && whole.iter().all(|link| halves.contains(link))
    );
    for [from, to] in whole {
        assert!(to.position.z < from.position.z);
        assert!(to.catchment >= from.catchment && to.width >= from.width && from.width > 3.0);
    }
}

#[test]
fn long_rays_and_chunks_equal_the_baked_ground() {
    let terrain = world(4, 0, |_| {});
    let (field, mut random) = (terrain.bake([513, 513]).unwrap(), Random::new(4));
    let lazy = terrain.clone().with_cache_limit(0);
    for _ in 0..200 {
        let [from, to] = [300.0, -20.0].map(|lift| {
            let [x, y] = [(); 2].map(|()| random.real(0.0..5120.0));
            [x, y, field.height_at([x, y]).unwrap() + lift]
        });
        let ray = Ray::between(from, to).unwrap();
        assert!(field.cast_ray(&ray).is_some() && lazy.cast_ray(&ray) == field.cast_ray(&ray));
    }
    for level in [0, 3, 12] {
        let mesh = terrain.chunk(&Chunk::new([0, 0], 4, level).unwrap()).unwrap();
        let heights = world(4, level, |_| {}).heights([5, 5]).unwrap();
        assert!(
            mesh.positions.iter().all(|position| heights.contains(&position[2])),
            "level {level}"
        );
    }
}

#[test]
fn the_cache_of_levels_keeps_its_limit_and_changes_no_height() {
    for landscape in [Landscape::Alpine, Landscape::Hills, Landscape::Continent] {
        let terrain =
            Terrain::new(Recipe::of_landscape(landscape, 3)).unwrap().with_cache_limit(12 << 20);
        let (window, mut random) = (Region::new([-300, 1 << 33], [600, 600]), Random::new(3));
        let heights = terrain.clone().with_cache_limit(0).heights(window).unwrap();
        for _ in 0..3000 {
            let [x, y] = [(); 2].map(|()| random.integer(0..=599));
            assert_eq!(
                terrain.sample([x - 300, (1 << 33) + y]),
                Ok(heights[((599 - y) * 600 + x) as usize])
            );
        }
        assert!((100_000..=12 << 20).contains(&terrain.cache_bytes()));
    }
}
