//! A character on slopes, steps, walls and rough ground.

use proptest::prelude::*;
use ridgecast::{
    Character, CharacterOptions, Convex, Geometry, HeightField, Instance, Landscape, Mesh,
    Movement, Pose, Recipe, Scene, Terrain, Vec3,
};
use testkit::ground::indexed;
use testkit::{Random, seeded};

const FALL: f64 = 0.05;

fn shapes() -> [Convex; 3] {
    [Convex::capsule(0.4, 0.5), Convex::cuboid([0.4, 0.4, 0.9]), Convex::cylinder(0.4, 0.9)]
        .map(Result::unwrap)
}

fn ground(height: impl Fn(f64) -> f64) -> HeightField {
    HeightField::new(
        (0..41 * 41).map(|index| height(f64::from(index % 41)) as f32).collect(),
        [41, 41],
        1.0,
    )
    .unwrap()
}

/// Flat ground with boxes on it, each given by its lowest and highest corner.
fn yard(boxes: &[[[f64; 3]; 2]]) -> Scene {
    let mut scene = Scene::new().unwrap();
    let edits = scene.update(|scene| {
        let floor = scene.add_geometry(ground(|_| 0.0))?;
        for [low, high] in boxes.iter().map(|corners| corners.map(Vec3::from)) {
            let block = scene.add_geometry(Convex::cuboid((high - low) * 0.5)?)?;
            scene.insert(Instance::fixed(block, Pose::at((low + high) * 0.5)?))?;
        }
        scene.insert(Instance::fixed(floor, Pose::IDENTITY))
    });
    edits.unwrap();
    scene
}

/// Every frame after it has settled, none of which overlaps anything.
fn walk(
    world: &dyn Geometry,
    shape: &Convex,
    start: [f64; 3],
    step: [f64; 2],
    frames: usize,
) -> Vec<Movement> {
    let mut walker = Character::new(shape.clone()).unwrap();
    let mut pose =
        walker.move_and_slide(world, Pose::at(start).unwrap(), [0.0, 0.0, -2.0]).unwrap().pose;
    let frame = |_| {
        let moved = walker.move_and_slide(world, pose, [step[0], step[1], -FALL]).unwrap();
        pose = moved.pose;
        assert!(!world.overlaps(&shape.at(pose)), "{shape:?} sinks in at {pose:?}");
        moved
    };
    (0..frames).map(frame).collect()
}

fn end(frames: &[Movement]) -> Vec3 {
    frames.last().unwrap().pose.translation()
}

#[test]
fn it_climbs_and_descends_slopes_within_the_limit_and_does_not_creep() {
    let hill = ground(|x| 0.9 * (10.0 - (x - 20.0).abs()).max(0.0));
    for shape in shapes() {
        let frames = walk(&hill, &shape, [5.0, 20.0, 1.5], [0.1, 0.01], 300);
        assert!(
            frames.iter().all(|frame| frame.ground.is_some() && frame.wall.is_none()),
            "{shape:?}"
        );
        assert!(
            (end(&frames) - Vec3::new(35.0, 23.0, 0.918)).length() < 0.01,
            "{:?}",
            end(&frames)
        );
        assert_eq!(end(&walk(&hill, &shape, [15.0, 20.0, 6.5], [0.0; 2], 100)).x, 15.0);
    }
}

#[test]
fn a_steep_slope_is_a_wall_and_a_slide() {
    let bank = ground(|x| 1.2 * (x - 10.0).max(0.0));
    for shape in shapes() {
        let frames = walk(&bank, &shape, [8.0, 5.0, 1.5], [0.1, 0.1], 200);
        assert!(
            end(&frames).x < 10.0
                && (end(&frames).y - 25.0).abs() < 0.01
                && frames[199].wall.is_some(),
            "{shape:?}"
        );
        let frames = walk(&bank, &shape, [14.0, 5.0, 7.0], [0.0; 2], 300);
        assert!(
            frames[0].ground.is_none() && frames[299].ground.is_some() && end(&frames).z < 1.0,
            "{shape:?}"
        );
    }
}

#[test]
fn it_takes_low_steps_and_stops_at_high_ones() {
    for (shape, pace) in
        shapes().iter().flat_map(|shape| [0.02, 0.1, 0.5].map(|pace| (shape, pace)))
    {
        let frames = (8.0 / pace) as usize;
        let stairs: Vec<_> = (0..5)
            .map(f64::from)
            .map(|step| [[10.0 + 0.45 * step, 0.0, 0.0], [15.0, 40.0, 0.25 * (step + 1.0)]])
            .collect();
        let up = walk(&yard(&stairs), shape, [6.0, 20.0, 1.0], [pace, 0.0], frames);
        assert!(
            end(&up).x > if pace < 0.4 { 13.5 } else { 12.5 } && (end(&up).z - 2.168).abs() < 0.01,
            "{shape:?} {pace} {:?}",
            end(&up)
        );
        let down = walk(&yard(&stairs), shape, [14.0, 20.0, 2.5], [-pace, 0.0], frames);
        assert!(pace > 0.4 || down.iter().all(|frame| frame.ground.is_some()), "{shape:?} {pace}");
        let blocked = walk(
            &yard(&[[[10.0, 0.0, 0.0], [15.0, 40.0, 0.38]]]),
            shape,
            [6.0, 20.0, 1.0],
            [pace, 0.0],
            frames,
        );
        assert!(
            end(&blocked).x < 9.6 && end(&blocked).z < 0.92,
            "{shape:?} {pace} {:?}",
            end(&blocked)
        );
    }
}

#[test]
fn it_slides_along_a_wall_into_a_corner_and_bumps_its_head() {
    let room = yard(&[
        [[10.0, 0.0, 0.0], [11.0, 40.0, 3.0]],
        [[0.0, 20.0, 0.0], [40.0, 21.0, 3.0]],
        [[0.0, 0.0, 2.0], [40.0, 40.0, 3.0]],
    ]);
    for shape in shapes() {
        let corner = end(&walk(&room, &shape, [8.0, 10.0, 1.0], [0.1, 0.1], 150));
        assert!((corner - Vec3::new(9.582, 19.582, 0.918)).length() < 0.005, "{corner:?}");
        let jump = Character::new(shape)
            .unwrap()
            .move_and_slide(&room, Pose::at(corner).unwrap(), Vec3::Z)
            .unwrap();
        assert!(
            jump.hit_ceiling
                && jump.ground.is_none()
                && (jump.pose.translation().z - 1.082).abs() < 1e-6
        );
    }
}

#[test]
fn it_leaves_the_ground_that_it_starts_in_and_walks_with_y_up() {
    let mut scene = Scene::new().unwrap();
    scene
        .update(|scene| {
            scene
                .add_geometry(ground(|x| 0.2 * x))
                .and_then(|id| scene.insert(Instance::fixed(id, Pose::Y_UP)))
        })
        .unwrap();
    let mut options = CharacterOptions::for_shape(&shapes()[0]);
    options.up = Vec3::Y;
    let mut walker = Character::with_options(shapes()[0].clone(), options).unwrap();
    let moved = walker
        .move_and_slide(
            &scene,
            Pose::Y_UP.with_translation([10.0, -7.0, -10.0]).unwrap(),
            [5.0, -0.1, 0.0],
        )
        .unwrap();
    assert!(
        moved.ground.is_some()
            && (moved.pose.translation() - Vec3::new(15.0, 3.926, -10.0)).length() < 0.005,
        "{moved:?}"
    );

    options.max_slope = 90.0;
    assert!(
        Character::with_options(shapes()[0].clone(), options)
            .unwrap_err()
            .to_string()
            .contains("slope limit is 90.0")
    );
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn rough_ground_within_the_slope_limit_never_snags(seed: u64) {
        let mut random = Random::new(seed);
        let mut recipe = Recipe::of_landscape(Landscape::Fractal, seed);
        (recipe.cell_size, recipe.feature_size, recipe.relief, recipe.roughness) = (0.5, 32, 1.5, 0.55);
        let field = Terrain::new(recipe).unwrap().bake([129, 129]).unwrap();
        let (vertices, triangles) = indexed(&field);
        let (heading, pace) = (random.real(0.0..6.3), random.pick(&[0.05, 0.3]));
        let (step, frames) = ([heading.cos() * pace, heading.sin() * pace], (24.0 / pace) as usize);
        let start = [32.0, 32.0, field.height_at([32.0, 32.0]).unwrap() + 1.6];
        for world in [&field as &dyn Geometry, &Mesh::new(&vertices, &triangles).unwrap()] {
            let shape = &shapes()[seed as usize % 3];
            let path = walk(world, shape, start, step, frames);
            let way = end(&path) - start.into();
            prop_assert!(path.iter().all(|frame| frame.ground.is_some()), "{shape:?} leaves the ground");
            prop_assert!((way.x.hypot(way.y) - pace * frames as f64).abs() < 1e-6, "{shape:?} snags: {way:?}");
        }
    }
}

#[test]
fn a_squeezed_character_is_crushed_and_passes_through_nothing() {
    let (vertices, triangles) = indexed(&ground(|_| 0.0));
    for (shape, floor) in shapes().iter().flat_map(|shape| (0..3).map(move |floor| (shape, floor)))
    {
        for underside in [0.05, 0.5, 0.9, 1.2, 1.7, 1.81, 1.83, 2.0] {
            let mut scene = Scene::new().unwrap();
            let built = scene.update(|scene| {
                let press = scene.add_geometry(Convex::cuboid([9.0, 9.0, 4.0])?)?;
                scene.insert(Instance::moving(press, Pose::at([20.0, 20.0, underside + 4.0])?))?;
                let (floor, z) = match floor {
                    0 => (scene.add_geometry(Mesh::new(&vertices, &triangles)?)?, 0.0),
                    1 => (scene.add_geometry(ground(|_| 0.0).with_thickness(0.1)?)?, 0.0),
                    _ => (scene.add_geometry(Convex::cuboid([40.0, 40.0, 0.05])?)?, -0.05),
                };
                scene.insert(Instance::fixed(floor, Pose::at([0.0, 0.0, z])?))
            });
            built.unwrap();
            let (mut walker, mut pose) =
                (Character::new(shape.clone()).unwrap(), Pose::at([20.2, 20.3, 0.918]).unwrap());
            for _ in 0..5 {
                let moved = walker.move_and_slide(&scene, pose, [0.1, 0.0, -FALL]).unwrap();
                pose = moved.pose;
                assert_eq!(
                    moved.is_crushed,
                    underside < 1.8,
                    "{shape:?} {floor} {underside} {moved:?}"
                );
                assert!(
                    (0.9..0.92).contains(&pose.translation().z),
                    "{shape:?} {floor} {underside} {moved:?}"
                );
            }
            assert_eq!(
                pose.translation().x > 20.6,
                underside > 1.8,
                "{shape:?} {floor} {underside}"
            );
        }
    }
}
