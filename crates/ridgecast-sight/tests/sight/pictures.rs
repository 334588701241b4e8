//! Pictures of scenes whose look is known.

use ridgecast::{HeightField, Mesh, Recipe, Terrain, Vec3};
use ridgecast_sight::{Error, Mode, Pixels, RenderOptions, Subject, View, render};

const SIDE: usize = 65;

fn field_of(height: impl Fn(f32, f32) -> f32) -> HeightField {
    let heights =
        (0..SIDE * SIDE).map(|at| height((at % SIDE) as f32, (SIDE - 1 - at / SIDE) as f32));
    HeightField::new(heights.collect(), [SIDE; 2], 1.0).unwrap()
}

fn draw<'a>(
    subject: impl Into<Subject<'a>>,
    mode: Mode,
    change: impl FnOnce(&mut RenderOptions),
) -> Result<Pixels, Error> {
    let mut options = RenderOptions::default();
    (options.mode, options.image_size, options.view) = (mode, Some([SIDE; 2]), Some(View::Top));
    change(&mut options);
    render(subject, &options, &|_| {}).map(|picture| picture.pixels)
}

#[test]
fn a_wall_casts_its_shadow_away_from_the_sun() {
    // The wall is 10 m high and runs east; a southern sun at 45° shades 10 m to its north.
    let field = field_of(|_, y| if y == 32.0 { 10.0 } else { 0.0 });
    let sun = |options: &mut RenderOptions| options.sun = Some([180.0, 45.0]);
    let Ok(Pixels::Grey(grey)) = draw(&field, Mode::Hillshade, sun) else { panic!("not grey") };
    let Ok(Pixels::Colour(colour)) = draw(&field, Mode::Colour, sun) else { panic!("not colour") };
    let [beyond, shaded, before] = [15, 26, 38].map(|row| row * SIDE + 32);
    assert_eq!(grey[beyond], grey[before]);
    assert!(u32::from(grey[shaded]) * 3 < u32::from(grey[before]) * 2);
    assert!(colour[shaded][1] < colour[before][1].min(colour[beyond][1]));
}

#[test]
fn normals_are_east_north_and_up() {
    let pixels = draw(&field_of(|x, _| -0.75 * x), Mode::Normal, |_| {});
    let Ok(Pixels::Colour(pixels)) = pixels else { panic!("not colour") };
    for (channel, component) in pixels[32 * SIDE + 32].into_iter().zip([0.6, 0.0, 0.8]) {
        assert!((f64::from(channel) - 127.5 * (component + 1.0)).abs() <= 1.0);
    }
}

#[test]
fn depth_is_the_distance_from_the_camera() {
    let [position, target] = [50.0, 0.0].map(|z| Vec3::new(32.0, 32.0, z));
    let view = View::From { camera: position, look_at: Some(target) };
    let pixels = draw(&field_of(|_, _| 0.0), Mode::Depth, |options| options.view = Some(view));
    let Ok(Pixels::Depth { levels, range }) = pixels else { panic!("not depth") };
    assert!((range[0] - 50.0).abs() < 1e-6, "{range:?}");
    assert_eq!(levels[32 * SIDE + 32], u16::MAX);
    assert!(levels[0] <= 2);
}

#[test]
fn water_covers_what_lies_below_it() {
    let pixels =
        draw(&field_of(|_, y| y - 32.0), Mode::Colour, |options| options.water = Some(0.0));
    let Ok(Pixels::Colour(pixels)) = pixels else { panic!("not colour") };
    let is_blue = |[red, _, blue]: [u8; 3]| f64::from(blue) > 2.0 * f64::from(red);
    let [low, high] = [60, 25].map(|row| pixels[row * SIDE + 32]);
    assert!(is_blue(low) && !is_blue(high), "{low:?} {high:?}");
}

#[test]
fn the_whole_view_frames_the_map_with_a_margin() {
    let field = field_of(|x, y| 8.0 * (x * 0.1).sin() * (y * 0.1).cos());
    let pixels = draw(&field, Mode::Depth, |options| options.view = Some(View::Whole));
    let Ok(Pixels::Depth { levels, .. }) = pixels else { panic!("not depth") };
    let is_on_border = |at: usize| [at % SIDE, at / SIDE].iter().any(|line| line % (SIDE - 1) == 0);
    assert!((0..SIDE * SIDE).all(|at| levels[at] == 0 || !is_on_border(at)));
    assert!(levels.iter().filter(|&&level| level > 0).count() > SIDE * SIDE / 8);
}

#[test]
fn the_thread_count_changes_no_pixel() {
    let field = Terrain::new(Recipe::new(7)).unwrap().bake([257, 257]).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| draw(&field, Mode::Colour, |options| options.view = Some(View::Scenic)))
    });
    assert!(one.is_ok() && one == three);
}

#[test]
fn bad_options_and_empty_maps_are_refused() {
    let field = field_of(|x, _| x);
    let refusal = |change: fn(&mut RenderOptions)| {
        draw(&field, Mode::Colour, change).unwrap_err().to_string()
    };
    assert!(refusal(|options| options.image_size = Some([0, 9])).contains("is 0; use 1 to 16384"));
    assert!(refusal(|options| options.haze = f64::NAN).contains("the haze is NaN"));
    assert!(refusal(|options| options.sun = Some([0.0, -5.0])).contains("elevation is -5"));
    assert_eq!(draw(&field_of(|_, _| f32::NAN), Mode::Colour, |_| {}), Err(Error::NothingToDraw));
}

/// An upright square with a thin mast, whose triangles face one way or the other.
fn sign_post(is_flipped: bool) -> Mesh {
    let corners = [
        [0.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [2.0, 0.0, 2.0],
        [0.0, 0.0, 2.0],
        [0.02, 0.0, 2.0],
        [0.0, 0.0, 5.0],
    ];
    let triangles = [[0, 1, 2], [0, 2, 3], [3, 4, 5]]
        .map(|[a, b, c]| if is_flipped { [a, c, b] } else { [a, b, c] });
    Mesh::new(&corners, &triangles).unwrap()
}

#[test]
fn a_mesh_is_framed_whole_and_looks_the_same_from_both_sides() {
    let whole = |options: &mut RenderOptions| options.view = None;
    let Ok(Pixels::Depth { levels, .. }) = draw(&sign_post(false), Mode::Depth, whole) else {
        panic!("no depth")
    };
    let is_on_border =
        |at: usize| [at % SIDE, at / SIDE].iter().any(|&place| place % (SIDE - 1) == 0);
    assert!(levels.iter().filter(|&&level| level > 0).count() > SIDE * SIDE / 20);
    assert!(levels.iter().enumerate().all(|(at, &level)| level == 0 || !is_on_border(at)));
    assert_eq!(
        draw(&sign_post(false), Mode::Colour, whole),
        draw(&sign_post(true), Mode::Colour, whole)
    );
    assert!(draw(&sign_post(false), Mode::Hillshade, |_| ()).is_ok());
    assert_eq!(
        draw(&Mesh::new(&[Vec3::X], &[[0; 3]]).unwrap(), Mode::Colour, whole),
        Err(Error::NothingToDraw)
    );
}

#[test]
fn a_heat_map_is_brighter_where_rays_do_more_work() {
    let heat = |most| match draw(&sign_post(false), Mode::Cost, |options| {
        (options.view, options.max_cost) = (None, most)
    }) {
        Ok(Pixels::Cost { colours, max_cost }) => (colours, max_cost),
        other => panic!("{other:?}"),
    };
    // The root alone, or the root, the square's leaf and its two triangles.
    let (colours, max_cost) = heat(None);
    assert_eq!(
        (max_cost, colours[0], colours[SIDE * SIDE * 2 / 3 / SIDE * SIDE + SIDE / 2]),
        (4, [68, 23, 123], [255; 3])
    );
    assert!(!heat(Some(50)).0.contains(&[255; 3]));
}

#[test]
fn endless_terrain_is_seen_to_its_horizon_whatever_the_cache_holds() {
    let terrain = Terrain::new(Recipe::of_landscape(ridgecast::Landscape::Fractal, 1)).unwrap();
    let from_above = |terrain: &Terrain, mode, horizon| {
        draw(Subject::Terrain(terrain, [9, 9].into()), mode, |options| {
            let target = Some(Vec3::new(3e4, 0.0, 0.0));
            (options.view, options.horizon) =
                (Some(View::From { camera: Vec3::Z * 1500.0, look_at: target }), horizon);
            (options.image_size, options.samples) = (Some([48, 81]), 1);
        })
    };
    for (horizon, expected) in [(None, 80e3..=101e3), (Some(30e3), 25e3..=31e3)] {
        let Ok(Pixels::Depth { range, levels }) = from_above(&terrain, Mode::Depth, horizon) else {
            panic!("no depth")
        };
        assert!(expected.contains(&range[1]), "{range:?}");
        assert!(
            levels[..48 * 30].iter().all(|&level| level == 0)
                && levels[48 * 60..].iter().all(|&level| level > 0)
        );
    }
    assert_eq!(
        from_above(&terrain, Mode::Colour, None),
        from_above(&terrain.clone().with_cache_limit(0), Mode::Colour, None)
    );
}

#[test]
fn objects_are_drawn_with_their_shadows_and_steps_with_their_colour() {
    let mut recipe = Recipe::of_landscape(ridgecast::Landscape::Continent, 1);
    let (mut posts, mut yard) = (
        ridgecast::ScatterRule::new("post", 1.0),
        ridgecast::Level::new([[-500.0, -500.0], [900.0, -500.0], [0.0, 900.0]]),
    );
    (posts.model, posts.colour, yard.height) =
        (Some(ridgecast::Model::Cylinder([2.0, 10.0])), Some([1.0, 0.0, 0.0]), Some(3000.0));
    let mut yard = ridgecast::Step::from(yard);
    (yard.material, yard.colour, yard.clears_scatter) =
        (Some(ridgecast::Material::Sand), Some([0.1, 0.1, 0.9]), false);
    (recipe.scatter, recipe.steps) = (vec![posts], vec![yard]);
    let terrain = Terrain::new(recipe).unwrap();
    let (post, subject) = (
        terrain.objects([11, 11]).unwrap()[0].position,
        Subject::Terrain(&terrain, [11, 11].into()),
    );
    let from_above = |has_scatter| {
        let pixels = draw(subject, Mode::Colour, |options| {
            options.view = Some(View::From { camera: post + Vec3::Z * 60.0, look_at: Some(post) });
            (options.sun, options.has_scatter) = (Some([180.0, 45.0]), has_scatter);
        });
        let Ok(Pixels::Colour(pixels)) = pixels else { panic!("not colour") };
        // The post, its shadow 7 m to the north, and lit ground as far to the south.
        [32, 23, 41].map(|row| pixels[row * SIDE + 32])
    };
    let ([top, shaded, lit], bare) = (from_above(true), from_above(false));
    assert!(
        top[0] > 2 * top[2] && shaded[2] + 20 < lit[2] && lit[2] > 2 * lit[0],
        "{top:?} {shaded:?} {lit:?}"
    );
    assert!(bare.iter().all(|pixel| pixel[2].abs_diff(lit[2]) < 15), "{bare:?}");

    let mut options = RenderOptions::default();
    (options.view, options.image_size, options.bearing) =
        (Some(View::Ground), Some([8, 8]), Some(0.0));
    let camera = render(subject, &options, &|_| {}).unwrap().camera;
    assert!((camera.z - terrain.height_at([camera.x, camera.y]).unwrap() - 0.7).abs() < 0.01);
}
