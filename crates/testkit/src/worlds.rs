//! Endless terrains to test on, and edits for them.

use crate::Random;
use ridgecast::{
    Action, Edit, Guide, Landscape, Lattice, Level, Recipe, Region, Road, Stamp, Step, Style,
    Terrain, Waypoint,
};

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

/// A [`random_world`] with a few steps at its place, under its edits.
pub fn stepped_world(seed: u64) -> (Terrain, [i64; 2]) {
    let ((plain, place), mut random) = (random_world(seed), Random::new(!seed));
    let (mut recipe, height) =
        (plain.recipe().clone(), plain.sample(place).expect("on the lattice"));
    recipe.steps = (0..random.integer(1..=5))
        .map(|_| random_step(&mut random, &plain.lattice(), place, height))
        .collect();
    let mut terrain = Terrain::new(recipe).expect("the steps are valid");
    for (region, heights) in plain.edited_patches().take(3) {
        terrain
            .edit(&Edit::stamp(region, heights).expect("the patch is valid"))
            .expect("the edit is valid");
    }
    (terrain, place)
}

/// A step of any kind near a place whose height is about `height`.
pub fn random_step(random: &mut Random, lattice: &Lattice, place: [i64; 2], height: f32) -> Step {
    let (cell, ground) =
        (lattice.cell_size()[0], if height.is_nan() { 0.0 } else { f64::from(height) });
    let near = |random: &mut Random| {
        lattice.position(place).map(|at| at + cell * random.real(-30.0..30.0))
    };
    let stated =
        |random: &mut Random| random.chance(0.4).then(|| ground + cell * random.real(-9.0..9.0));
    let points: Vec<_> = (0..random.integer(3..=5)).map(|_| near(random)).collect();
    let action = match random.integer(0..=5) {
        0 => Action::Edit(random_edit(random, lattice, place, height)),
        1 => {
            let mut level = Level::new(points);
            (level.height, level.blend) = (stated(random), cell * random.pick(&[0.0, 6.0]));
            Action::Level(level)
        }
        2 => {
            let size = [(); 2].map(|()| random.integer(2..=9) as usize);
            let sample = |_| {
                if random.chance(0.03) { f32::NAN } else { (cell * random.real(-8.0..8.0)) as f32 }
            };
            let heights: Vec<f32> = (0..size[0] * size[1]).map(sample).collect();
            let mut stamp =
                Stamp::new(heights, size, near(random), cell * random.pick(&[0.7, 5.0]));
            (stamp.yaw, stamp.is_added) = (random.pick(&[0.0, 90.0, 33.0]), random.chance(0.5));
            (stamp.lift, stamp.blend) =
                (if stamp.is_added { 0.0 } else { ground }, stamp.blend * random.pick(&[0.0, 3.0]));
            Action::Stamp(stamp)
        }
        kind => {
            let points: Vec<_> = points
                .into_iter()
                .map(|[x, y]| stated(random).map_or([x, y].into(), |z| Waypoint::from([x, y, z])))
                .collect();
            let mut road = Road::new(points, cell * random.pick(&[0.5, 3.0]));
            (road.depth, road.reach) =
                (cell * random.pick(&[0.0, 0.4]), cell * random.pick(&[0.0, 4.0, 12.0]));
            if kind == 3 { Action::Ditch(road) } else { Action::Road(road) }
        }
    };
    Step::new(action)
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
