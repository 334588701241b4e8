//! A recipe gives the same heights for good, and a bad one is refused.

use ridgecast::{Curve, Guide, Landscape, Recipe, Region, Style, Terrain};

/// FNV-1a over a window at the origin and one far out.
fn fingerprint(recipe: Recipe) -> u64 {
    let terrain = Terrain::new(recipe).unwrap();
    let windows =
        [[-100, -60], [1 << 35, -(1 << 33)]].map(|origin| Region::new(origin, [301, 203]));
    let heights = windows.into_iter().flat_map(|window| terrain.heights(window).unwrap());
    heights.flat_map(f32::to_le_bytes).fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

fn assert_fingerprints(recipes: Vec<(String, Recipe)>, golden: &str) {
    let lines =
        recipes.into_iter().map(|(name, recipe)| format!("{:016x} {name}", fingerprint(recipe)));
    assert_eq!(lines.collect::<Vec<_>>(), golden.lines().collect::<Vec<_>>());
}

/// A change to any of these moves users' worlds. Give the new look a new name instead.
#[test]
fn golden_hashes() {
    let mut recipes = Vec::new();
    // Continents have a file of their own.
    for &landscape in Landscape::ALL.iter().filter(|&&one| one != Landscape::Continent) {
        for &style in Style::ALL {
            let mut recipe = Recipe::of_landscape(landscape, 7);
            recipe.style = style;
            recipes.push((format!("{} {}", landscape.name(), style.name()), recipe));
        }
    }
    let mut coarse = Recipe::new(u64::MAX);
    coarse.level_of_detail = 2;
    recipes.push(("coarse".into(), coarse));
    recipes.push(("wrapped".into(), Recipe::new(7).wrapped([257, 129]).unwrap()));
    recipes.push(("textbook".into(), Recipe::textbook([0.0, 4.0, 8.0, 12.0], 6, 7).unwrap()));
    assert_fingerprints(recipes, include_str!("../golden_hashes.txt"));
}

#[test]
fn golden_hashes_of_continents() {
    use super::continents::{continent, sketched};
    let mut coarse =
        continent(u64::MAX, |own| (own.sea_share, own.mountains, own.wetness) = (0.1, 0.8, 4.0));
    coarse.level_of_detail = 4;
    let recipes = [
        ("continent", continent(7, |_| {})),
        ("coarse", coarse),
        ("fine", continent(7, |own| own.detail = 3)),
        ("wrapped", continent(7, |_| {}).wrapped([257, 129]).unwrap()),
        ("sketched", sketched(9, 4, |x, y| (x * y * 37 % 701) as f32 - 150.0)),
    ];
    let recipes = recipes.map(|(name, recipe)| (name.to_owned(), recipe));
    assert_fingerprints(recipes.into(), include_str!("../golden_hashes_of_continents.txt"));
}

/// The first window covers the whole guide and its mirror images to the west and south.
#[test]
fn golden_hashes_of_guides() {
    let heights = (0..7 * 5).map(|at| (at * at * 37 % 701 - 150) as f32 * 1.25).collect();
    let guide = Guide::new(heights, [7, 5]).unwrap();
    let guided = |refine| Recipe::guided(guide.clone(), refine, 7).unwrap();
    let mut recipes = Vec::new();
    // `fractal` is the plain one, and the others lend their erosion and curves.
    for landscape in ["fractal", "alpine", "hills", "islands", "mesa"] {
        for style in [Style::Classic, Style::Smooth] {
            let shaping = Recipe::of_landscape(landscape.parse().unwrap(), 7);
            let mut recipe = guided(5);
            (recipe.style, recipe.erosion, recipe.curve) = (style, shaping.erosion, shaping.curve);
            recipes.push((format!("{landscape} {}", style.name()), recipe));
        }
    }
    let mut coarse = guided(7);
    coarse.level_of_detail = 2;
    recipes.extend([("unrefined".into(), guided(0)), ("coarse".into(), coarse)]);
    assert_fingerprints(recipes, include_str!("../golden_hashes_of_guides.txt"));
}

#[test]
fn bad_recipes_name_the_value_and_the_remedy() {
    type Spoil = fn(&mut Recipe);
    let spoilers: [(Spoil, &str); 11] = [
        (|recipe| recipe.roughness = 1.5, "the roughness is 1.5; use 0.0 to 1.0"),
        (|recipe| recipe.roughness = f64::NAN, "the roughness is NaN; use"),
        (|recipe| recipe.relief = f64::INFINITY, "the relief is inf; use"),
        (|recipe| recipe.relief = -1.0, "the relief is -1.0; use"),
        (|recipe| recipe.cell_size = 0.0, "the cell size is 0.0; use"),
        (|recipe| recipe.feature_size = 100, "is 100; use a power of two"),
        (|recipe| recipe.feature_size = 0, "is 0; use a power of two"),
        (|recipe| recipe.level_of_detail = 11, "allows 0 to 10"),
        (|recipe| recipe.period = Some([1024, 1000]), "must divide both periods"),
        (|recipe| recipe.corners = Some([0.0, f64::NAN, 0.0, 0.0].into()), "height is NaN; use"),
        (|recipe| recipe.curve = Some(Curve::new([[1.0, 0.0], [0.0, 1.0]], 0.1)), "low to high"),
    ];
    for (spoil, expected) in spoilers {
        let mut recipe = Recipe::new(0);
        spoil(&mut recipe);
        let message = Terrain::new(recipe).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn bad_windows_are_refused_before_any_work() {
    let terrain = Terrain::new(Recipe::new(0)).unwrap();
    let refusal = |region: Region| terrain.heights(region).unwrap_err().to_string();
    assert!(refusal([0, 9].into()).contains("at least one sample"));
    assert!(refusal([50_000, 50_000].into()).contains("2^31"));
    assert!(refusal(Region::new([1 << 40, 0], [2, 2])).contains("2^40"));
    assert!(terrain.sample([i64::MIN, 0]).is_err());
    assert!(terrain.fill_heights([3, 3], &mut [0.0; 8]).is_err());
}

#[test]
fn lost_detail_is_noticed() {
    for &landscape in Landscape::ALL {
        assert!(!Terrain::new(Recipe::of_landscape(landscape, 0)).unwrap().loses_finest_detail());
    }
    let vast = Recipe::of_landscape(Landscape::Fractal, 0).scaled_to(1 << 28);
    assert!(Terrain::new(vast).unwrap().loses_finest_detail());
}
