//! A recipe's steps: what each does, and that every way of reading the ground sees the same.

use proptest::prelude::*;
use ridgecast::{
    Action, Chunk, Convex, Edit, Geometry, Landscape, Level, Material, Pose, Ray, Recipe, Region,
    Road, Stamp, Step, Terrain, Vec3, Waypoint,
};
use testkit::conformance::check_rays_on_window;
use testkit::ground::triangles_of;
use testkit::worlds::{
    around, in_every_cache_state, random_edit, random_step, random_world, stepped_world,
};
use testkit::{Random, rays, seeded};

fn with_steps(mut recipe: Recipe, steps: impl IntoIterator<Item = impl Into<Step>>) -> Terrain {
    recipe.steps = steps.into_iter().map(Into::into).collect();
    Terrain::new(recipe).unwrap()
}

fn hills(seed: u64) -> Recipe {
    Recipe::of_landscape(Landscape::Hills, seed)
}

fn flat() -> Recipe {
    let mut recipe = Recipe::of_landscape(Landscape::Fractal, 0);
    (recipe.relief, recipe.cell_size) = (0.0, 1.0);
    recipe
}

fn bits(heights: Vec<f32>) -> Vec<u32> {
    heights.into_iter().map(|height| (height + 0.0).to_bits()).collect()
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn rays_and_shapes_conform_with_the_cache_in_any_state(seed: u64) {
        let ((terrain, place), mut random) = (stepped_world(seed), Random::new(seed));
        let (field, aim) = (terrain.bake(around(place, 40)).unwrap(), triangles_of(&terrain.bake(around(place, 20)).unwrap()));
        let rays = [rays::bundled(&aim, &mut random, 1), rays::assorted(&aim, &mut random, 30)].concat();
        let (rays, answers) = check_rays_on_window(|| stepped_world(seed).0.with_cache_limit(0), &field, &rays, seed);
        let ball = Convex::sphere(terrain.lattice().cell_size()[0]).unwrap();
        for terrain in in_every_cache_state(&terrain, place) {
            for (ray, expected) in rays.iter().zip(&answers.nearest) {
                prop_assert_eq!(&terrain.cast_ray(ray), expected, "{:?}", ray);
            }
            let point = random.pick(&aim.triangles)[0] + random.direction() * (9.0 * terrain.lattice().cell_size()[0]);
            let distance = |geometry: &dyn Geometry| geometry.closest_point(point).unwrap().map(|found| found.distance);
            prop_assert_eq!(distance(&terrain), distance(&field));
            let shape = ball.at(Pose::at(point).unwrap());
            prop_assert_eq!(terrain.overlaps(&shape), field.overlaps(&shape));
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn an_edit_as_a_step_gives_the_heights_of_the_edit(seed: u64) {
        let ((world, place), mut random) = (random_world(seed), Random::new(seed));
        let mut edited = Terrain::new(world.recipe().clone()).unwrap();
        let edits: Vec<_> = (0..4).map(|_| random_edit(&mut random, &world.lattice(), place, 3.0)).collect();
        edits.iter().for_each(|edit| _ = edited.edit(edit).unwrap());
        let stepped = with_steps(world.recipe().clone(), edits);
        prop_assert_eq!(bits(stepped.heights(around(place, 50)).unwrap()), bits(edited.heights(around(place, 50)).unwrap()));
    }

    /// A single sample is a block of its own, for which no leg is passed over because of its neighbours.
    #[test]
    fn windows_points_and_chunks_agree_in_any_order(seed: u64) {
        let ((terrain, place), mut random) = (stepped_world(seed), Random::new(seed));
        let (field, lattice) = (terrain.bake(around(place, 64)).unwrap(), terrain.lattice());
        let (bounds, own) = (terrain.bounds().unwrap(), field.bounds().unwrap());
        prop_assert!(bounds.min().z <= own.min().z && own.max().z <= bounds.max().z);
        for other in in_every_cache_state(&stepped_world(seed).0, place) {
            for _ in 0..60 {
                let [x, y] = [(); 2].map(|()| random.integer(-45..=45));
                let (index, expected) = ([place[0] + x, place[1] + y], field.heights()[((64 - y) * 129 + 64 + x) as usize]);
                prop_assert_eq!(bits(vec![other.sample(index).unwrap()]), bits(vec![expected]), "{:?}", index);
                let position = lattice.position(index).map(|at| at + lattice.cell_size()[0] * random.pick(&[0.0, 0.4]));
                prop_assert_eq!(other.height_at(position), field.height_at(position));
            }
        }
        let chunk = Chunk::new(place.map(|at| at >> 5), 32, 0).unwrap();
        prop_assert_eq!(terrain.chunk(&chunk).unwrap(), field.chunk(&chunk).unwrap());
    }

    /// These graze the ground, so a bound that is a little too tight loses a crossing.
    #[test]
    fn rays_between_points_on_the_ground_cross_it_as_on_a_stored_map(seed: u64) {
        let ((terrain, place), mut random) = (stepped_world(seed), Random::new(seed));
        let (field, lattice) = (terrain.bake(around(place, 64)).unwrap(), terrain.lattice());
        let (terrain, mut lazily, mut stored) = (terrain.with_cache_limit(0), Vec::new(), Vec::new());
        for _ in 0..60 {
            let [from, to] = [(); 2].map(|()| {
                let [x, y] = lattice.position(place.map(|at| at + random.integer(-55..=55)));
                Vec3::new(x, y, field.height_at([x, y]).unwrap_or(0.0))
            });
            let Ok(ray) = Ray::between(from, to) else { continue };
            terrain.cast_ray_all(&ray, &mut lazily);
            field.cast_ray_all(&ray, &mut stored);
            prop_assert_eq!(&lazily, &stored, "{:?}", ray);
        }
    }

    #[test]
    fn a_step_that_is_added_later_is_one_of_the_recipe(seed: u64) {
        let ((mut terrain, place), mut random) = (stepped_world(seed), Random::new(seed));
        let (window, lattice) = (around(place, 64), terrain.lattice());
        terrain.prefetch(lattice.position(place), 64.0 * lattice.cell_size()[0]).unwrap();
        let (earlier, before) = (terrain.clone(), terrain.heights(window).unwrap());
        let changed = terrain.add_step(random_step(&mut random, &lattice, place, before[0])).unwrap().unwrap();

        let mut reloaded = Terrain::new(terrain.recipe().clone()).unwrap();
        for (region, heights) in terrain.edited_patches() {
            reloaded.edit(&Edit::stamp(region, heights).unwrap()).unwrap();
        }
        let after = reloaded.heights(window).unwrap();
        for (at, (&before, &after)) in before.iter().zip(&after).enumerate().step_by(7) {
            let index = [place[0] - 64 + at as i64 % 129, place[1] + 64 - at as i64 / 129];
            let read = |terrain: &Terrain| bits(terrain.heights(Region::new(index, [1, 1])).unwrap());
            prop_assert_eq!([read(&earlier), read(&terrain)], [bits(vec![before]), bits(vec![after])]);
            let is_told = (0..2).all(|axis| (0..changed.size()[axis] as i64).contains(&(index[axis] - changed.origin()[axis])));
            prop_assert!(is_told || read(&earlier) == read(&terrain));
        }
    }
}

#[test]
fn a_road_has_its_stated_heights_across_its_whole_width_on_any_ground() {
    for (landscape, seed) in [
        (Landscape::Alpine, 1),
        (Landscape::Alpine, 2),
        (Landscape::Continent, 3),
        (Landscape::Mesa, 4),
    ] {
        // This is far steeper than the default grade, and narrower than a cell.
        let road = Road::new([[3.0, 7.0, 300.0], [803.0, 607.0, 600.0]], 6.0);
        let terrain = with_steps(Recipe::of_landscape(landscape, seed), [road]);
        for (along, across) in (0..=200)
            .flat_map(|step| [-3.0, 0.0, 3.0].map(|across| (f64::from(step) * 5.0, across)))
        {
            let position = [3.0 + 0.8 * along - 0.6 * across, 7.0 + 0.6 * along + 0.8 * across];
            let height = terrain.height_at(position).unwrap();
            assert!((height - (300.0 + 0.3 * along)).abs() < 1e-3, "{height} at {along}, {across}");
        }
    }
}

#[test]
fn a_curved_road_passes_through_its_points_and_may_cross_itself() {
    let points = [[0.0, 0.0], [300.0, 20.0], [350.0, 200.0], [150.0, 250.0], [170.0, -200.0]];
    let terrain = with_steps(flat(), [Road::new(points.map(|[x, y]| [x, y, 5.0]), 4.0)]);
    assert!(points.iter().all(|&point| terrain.height_at(point) == Some(5.0)));
    // The curve bulges out of the polygon's corner, and its embankment falls at 34°.
    assert!(terrain.height_at([325.0, 110.0]) < Some(5.0));
    let straight = with_steps(flat(), [Road::new([[0.0, 0.0, 5.0], [100.0, 0.0, 5.0]], 4.0)]);
    let fall = straight.height_at([50.0, 5.0]).unwrap() - straight.height_at([50.0, 6.0]).unwrap();
    assert!(
        (fall - 34_f64.to_radians().tan()).abs() < 1e-3
            && straight.height_at([50.0, 12.0]) == Some(0.0)
    );
}

#[test]
fn a_road_without_heights_keeps_its_grade_and_is_the_same_wherever_one_looks_first() {
    let mut road = Road::new([[0.0, 0.0], [30_000.0, 0.0]], 8.0);
    road.points.insert(1, Waypoint::from([24_000.0, 0.0, 1500.0]));
    road.grade = 0.07;
    let build = || with_steps(Recipe::new(5), [road.clone()]);
    let along = |terrain: &Terrain, column: i64| terrain.sample([column, 0]).unwrap();
    let (forward, backward) = (build(), build());
    let profile: Vec<_> = (0..=3000).map(|column| along(&forward, column)).collect();
    assert!((0..=3000).rev().all(|column| along(&backward, column) == profile[column as usize]));
    assert!(profile.windows(2).all(|pair| (pair[1] - pair[0]).abs() <= 0.701));
    assert!((profile[2400] - 1500.0).abs() < 1e-3);
}

#[test]
fn a_road_follows_gentle_ground_and_a_ditch_lies_below_it() {
    for seed in 0..3 {
        let mut recipe = hills(seed);
        recipe.relief = 100.0;
        let (ground, ends) = (Terrain::new(recipe.clone()).unwrap(), [[0.0, 0.0], [9000.0, 0.0]]);
        let road = with_steps(recipe.clone(), [Road::new(ends, 8.0)]);
        let ditch = with_steps(recipe, [Step::new(Action::Ditch(Road::ditch(ends, 3.0, 2.0)))]);
        for index in (0..=900).map(|column| [column, 0]) {
            let [ground, road, ditch] =
                [&ground, &road, &ditch].map(|terrain| terrain.sample(index).unwrap());
            assert!(
                (road - ground).abs() < 1.0 && (ditch + 2.0 - ground).abs() < 1.0,
                "{ground} {road} {ditch}"
            );
        }
    }
}

#[test]
fn a_causeway_stays_above_the_sea_and_a_ditch_builds_no_bank() {
    let mut road = Road::new([[0.0, 0.0], [12_000.0, 0.0]], 8.0);
    road.lowest = Some(2.0);
    let (islands, line) = (Recipe::of_landscape(Landscape::Islands, 3), Region::from([1200, 1]));
    let ground = Terrain::new(islands.clone()).unwrap().heights(line).unwrap();
    assert!(ground.iter().any(|&height| height < -5.0));
    assert!(
        with_steps(islands.clone(), [road.clone()])
            .heights(line)
            .unwrap()
            .iter()
            .all(|&height| height >= 1.999)
    );
    let ditch = with_steps(islands, [Step::new(Action::Ditch(road))]).heights(line).unwrap();
    assert!(ditch.iter().zip(&ground).all(|(ditch, ground)| ditch <= ground));
}

#[test]
fn a_long_chain_of_roads_each_starts_on_the_one_before() {
    let link =
        |number: i32| Road::new([0, 1].map(|end| [f64::from(number + end) * 50.0, 0.0]), 4.0);
    let mut roads: Vec<_> = (0..3000).map(link).collect();
    roads[0].points[0].height = Some(1e5);
    let end = with_steps(flat(), roads).height_at([150_000.0, 0.0]).unwrap();
    assert!((end - (1e5 - 0.12 * 150_000.0)).abs() < 30.0, "{end}");
}

#[test]
fn a_polygon_is_level_inside_and_untouched_past_its_blend() {
    let corners =
        [[0.0, 0.0], [400.0, 0.0], [400.0, 400.0], [300.0, 400.0], [300.0, 100.0], [0.0, 100.0]];
    let mut level = Level::new(corners);
    level.blend = 30.0;
    let (ground, levelled) = (Terrain::new(hills(1)).unwrap(), with_steps(hills(1), [level]));
    let mean = corners.iter().map(|&corner| ground.height_at(corner).unwrap()).sum::<f64>() / 6.0;
    for inside in corners.into_iter().chain([[355.0, 333.0], [3.0, 99.0]]) {
        assert!((levelled.height_at(inside).unwrap() - mean).abs() < 1e-3);
    }
    assert_eq!(levelled.height_at([150.0, 300.0]), ground.height_at([150.0, 300.0]));
    assert_ne!(levelled.height_at([150.0, 130.0]), ground.height_at([150.0, 130.0]));
}

#[test]
fn a_stamp_is_turned_lifted_and_faded() {
    let mut stamp = Stamp::new([0.0, 10.0, 20.0, 0.0, 10.0, 20.0], [3, 2], [100.0, 100.0], 20.0);
    (stamp.yaw, stamp.lift, stamp.blend) = (90.0, 5.0, 4.0);
    let mound = Step::from(Edit::flatten([100.0, 100.0], 90.0, 1.0, 0.0).unwrap());
    let heights = |stamp: &Stamp| {
        let terrain = with_steps(flat(), [mound.clone(), stamp.clone().into()]);
        [100.0, 110.0, 118.0, 121.0].map(|y| terrain.height_at([100.0, y]).unwrap())
    };
    assert_eq!(heights(&stamp), [15.0, 20.0, 12.5, 1.0]);
    stamp.is_added = true;
    assert_eq!(heights(&stamp), [16.0, 21.0, 13.0, 1.0]);
}

#[test]
fn steps_paint_their_material_in_their_order() {
    let mut square =
        Step::new(Action::Area(vec![[0.0, -200.0], [200.0, -200.0], [200.0, 200.0], [0.0, 200.0]]));
    (square.material, square.colour) = (Some(Material::Sand), Some([1.0, 0.0, 0.0]));
    let terrain = with_steps(
        hills(1),
        [square, Road::new([[-500.0, 0.0, 900.0], [500.0, 0.0, 900.0]], 8.0).into()],
    );
    let (surface, plain) = (terrain.surface().unwrap(), Terrain::new(hills(1)).unwrap());
    assert_eq!(surface.at([100.0, 0.0]).unwrap().weight(Material::Scree), 1.0);
    let sand = surface.window(Region::new([10, 19], [1, 1])).unwrap()[0];
    assert!(sand.weight(Material::Sand) == 1.0 && sand.colour[0] > 0.99 && sand.colour[1] == 0.0);
    assert_eq!(
        surface.at([300.0, 400.0]).unwrap().colour,
        plain.surface().unwrap().at([300.0, 400.0]).unwrap().colour
    );
}

#[test]
fn many_steps_leave_the_range_of_heights_tight() {
    let mut random = Random::new(1);
    let mounds = (0..10_000)
        .map(|_| Edit::raise([(); 2].map(|()| random.real(0.0..1e5)), 20.0, 3.0).unwrap());
    let top = with_steps(flat(), mounds).bounds().unwrap().max().z;
    assert!((3.0..100.0).contains(&top), "{top}");
}

#[test]
fn impossible_steps_are_named_by_their_number() {
    let road = |points: &[[f64; 2]], width| Step::from(Road::new(points.iter().copied(), width));
    for (step, cause) in [
        (road(&[[0.0; 2]], 5.0), "the number of points is 1"),
        (road(&[[0.0; 2], [1.0; 2]], 0.0), "the width is 0.0"),
        (road(&[[0.0; 2], [1.0; 2], [1.0; 2]], 5.0), "point 3 is [1.0, 1.0]"),
        (road(&[[0.0; 2], [f64::NAN; 2]], 5.0), "point 2 is [NaN"),
        (road(&[[0.0; 2], [1e9; 2]], 5.0), "the road's length"),
        (Level::new([[0.0; 2], [1.0; 2], [2.0; 2]]).into(), "the polygon's area"),
        (Stamp::new([0.0; 3], [2, 2], [0.0; 2], 1.0).into(), "the number of heights is 3"),
    ] {
        let mut recipe = flat();
        recipe.steps = vec![road(&[[0.0; 2], [9.0; 2]], 1.0), step.clone()];
        let message = Terrain::new(recipe).unwrap_err().to_string();
        assert!(message.starts_with(&format!("step 2: {cause}")), "{message}");
        let mut terrain = Terrain::new(flat()).unwrap();
        assert!(terrain.add_step(step).is_err() && terrain.recipe().steps.is_empty());
    }
}
