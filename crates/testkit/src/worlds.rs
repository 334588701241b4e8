//! Endless terrains to test on, and edits for them.

use crate::Random;
use ridgecast::{Edit, Guide, Landscape, Lattice, Recipe, Region, Style, Terrain};

/// A terrain of any landscape, style and scale, with a place on it: often at a corner of cache tiles,
/// and at times far out or at the lattice's very edge. Some have edits there.
pub fn random_world(seed: u64) -> (Terrain, [i64; 2]) {
    let mut random = Random::new(seed);
    let recipe = random_recipe(&mut random);
    let edge = (1 << 40 >> recipe.level_of_detail) - 64;
    let places = [[0, 0], [256, -512], [-77, 1301], [1 << 32, -(1 << 33)], [edge, -edge]];
    let place = random.pick(&places);
    let mut terrain = Terrain::new(recipe).expect("the recipe is valid");
    for _ in 0..random.pick(&[0, 0, 4]) {
        let edit = random_edit(
            &mut random,
            &terrain.lattice(),
            place,
            terrain.sample(place).expect("on the lattice"),
        );
        terrain.edit(&edit).expect("the edit is valid");
    }
    (terrain, place)
}

/// Half are plain and smooth, which has a ray kernel of its own.
pub fn random_recipe(random: &mut Random) -> Recipe {
    let is_plain = random.chance(0.5);
    let landscape = if is_plain { Landscape::Fractal } else { random.pick(Landscape::ALL) };
    let mut recipe = Recipe::of_landscape(landscape, random.integer(0..=1000) as u64);
    recipe = recipe.clone().scaled_to(random.pick(&[recipe.feature_size, 64, 64, 8, 1, 1 << 14]));
    if !is_plain {
        recipe.style = random.pick(Style::ALL);
    }
    recipe.roughness = random.pick(&[recipe.roughness, recipe.roughness, 0.0, 0.3, 0.6]);
    recipe.level_of_detail = random.pick(&[0, 0, 0, 2]).min(recipe.feature_size.ilog2());
    let scale = random.pick(&[1.0, 1.0, 1e-4, 0.37, 50.0]);
    (recipe.cell_size, recipe.relief) = (recipe.cell_size * scale, recipe.relief * scale);
    recipe.position = random.pick(&[[0.0; 2], [0.0; 2], [500_000.3 * scale, 4_262_496.0 * scale]]);
    match random.integer(0..=7) {
        0 if !is_plain => recipe.period = Some([3, 2].map(|count| count * recipe.feature_size)),
        1 => {
            let heights = (0..12).map(|_| (recipe.relief * random.real(1.0..2.0)) as f32).collect();
            recipe.guide = Some(Guide::new(heights, [4, 3]).expect("the guide is valid"));
        }
        _ => {}
    }
    recipe
}

/// An edit of any kind within 40 cells of a place whose height is about `height`.
pub fn random_edit(random: &mut Random, lattice: &Lattice, place: [i64; 2], height: f32) -> Edit {
    let (cell, index) = (lattice.cell_size()[0], place.map(|at| at + random.integer(-20..=20)));
    let centre = lattice.position(index).map(|at| at + cell * random.pick(&[0.0, 0.3]));
    let (radius, amount) =
        (cell * random.pick(&[0.4, 2.0, 7.5, 15.0]), cell * random.pick(&[0.5, 4.0, 30.0]));
    let height = if height.is_nan() { 0.0 } else { f64::from(height) };
    let edit = match random.integer(0..=5) {
        0 => Edit::raise(centre, radius, amount),
        1 => Edit::lower(centre, radius, amount),
        2 => Edit::crater(centre, radius, amount),
        3 => Edit::flatten(centre, radius, height + amount, cell * random.pick(&[0.0, 3.0])),
        4 => Edit::hole(centre, radius.min(5.0 * cell)),
        _ => {
            let size = [(); 2].map(|()| random.integer(1..=18) as usize);
            let mut sample = |_| {
                if random.chance(0.05) {
                    f32::NAN
                } else {
                    (height + cell * random.real(-2.0..2.0)) as f32
                }
            };
            Edit::stamp(Region::new(index, size), (0..size[0] * size[1]).map(&mut sample).collect())
        }
    };
    edit.expect("the edit is valid")
}

/// The samples within `radius` cells of a place.
pub fn around(place: [i64; 2], radius: i64) -> Region {
    Region::new(place.map(|at| at - radius), [2 * radius as usize + 1; 2])
}

/// The terrain with its cache off, empty, filled around a place, and too small for what is there.
pub fn in_every_cache_state(terrain: &Terrain, place: [i64; 2]) -> [Terrain; 4] {
    let [off, empty, warm, full] =
        [0, 8 << 20, 8 << 20, 400_000].map(|bytes| terrain.clone().with_cache_limit(bytes));
    let lattice = terrain.lattice();
    for terrain in [&warm, &full] {
        terrain
            .prefetch(lattice.position(place), 100.0 * lattice.cell_size()[0])
            .expect("a valid place");
    }
    [off, empty, warm, full]
}
