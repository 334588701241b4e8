//! A character on things that move, against things that it can push, and under things that make it crouch.

use ridgecast::{
    Character, CharacterOptions, Convex, Geometry, Instance, InstanceId, Movement, Pose, Scene,
    Vec3,
};

const FALL: Vec3 = Vec3::new(0.0, 0.0, -0.05);

/// Boxes by their middles and half extents. Those in the group move.
fn boxes<const N: usize>(
    boxes: [([f64; 3], [f64; 3], Option<u32>); N],
) -> (Scene, [InstanceId; N]) {
    let mut scene = Scene::new().unwrap();
    let ids = scene.update(|scene| {
        Ok(boxes.map(|(middle, half, group)| {
            let mut instance = Instance::fixed(
                scene.add_geometry(Convex::cuboid(half).unwrap()).unwrap(),
                Pose::at(middle).unwrap(),
            );
            (instance.group, instance.is_moving) = (group, group.is_some());
            scene.insert(instance).unwrap()
        }))
    });
    (scene, ids.unwrap())
}

fn standing(scene: &Scene, [x, y]: [f64; 2]) -> (Character, Movement) {
    let capsule = Convex::capsule(0.4, 0.5).unwrap();
    let mut options = CharacterOptions::for_shape(&capsule);
    options.rides_platforms = true;
    let mut walker = Character::with_options(capsule, options).unwrap();
    let moved = walker.move_and_slide(scene, Pose::at([x, y, 0.93]).unwrap(), FALL).unwrap();
    assert!(moved.ground.is_some());
    (walker, moved)
}

#[test]
fn it_keeps_its_place_and_its_heading_on_a_platform_that_moves_and_turns() {
    for speed in [[0.1, 0.0, 0.0], [2.0, -1.0, 0.9], [0.0, 0.3, -1.5]].map(Vec3::from) {
        let (mut scene, [deck]) = boxes([([0.0, 0.0, -0.25], [5.0, 5.0, 0.25], Some(1))]);
        let (mut walker, mut moved) = standing(&scene, [3.0, 1.0]);
        let on_deck = moved.pose.translation() + Vec3::Z * 0.25;
        for frame in (1..=300).map(f64::from) {
            let pose = Pose::from_degrees([0.0, 0.0, 2.5 * frame], speed * frame - Vec3::Z * 0.25)
                .unwrap();
            scene.update(|scene| scene.set_pose(deck, pose)).unwrap();
            let before = moved.pose.translation();
            moved = walker.move_and_slide(&scene, moved.pose, FALL).unwrap();
            assert_eq!(moved.standing_on(), Some(deck));
            assert!(
                (moved.pose.translation() - pose.transform_point(on_deck)).length() < 1e-3,
                "frame {frame}"
            );
            assert!(
                (moved.pose.axes()[0] - pose.axes()[0]).length() < 1e-9
                    && (moved.turned - 2.5).abs() < 1e-9
            );
            assert!((moved.pose.translation() - before - moved.carried).length() < 1e-3);
        }
    }
}

#[test]
fn one_that_the_caller_carries_is_not_carried_twice() {
    let (mut scene, [deck]) = boxes([([0.0, 0.0, -0.25], [5.0, 5.0, 0.25], Some(1))]);
    let (mut walker, mut moved) = standing(&scene, [0.0, 0.0]);
    for frame in (1..=50).map(f64::from) {
        scene.update(|scene| scene.set_pose(deck, Pose::at([0.02 * frame, 0.0, -0.25])?)).unwrap();
        let carried = Pose::at(moved.pose.translation() + Vec3::X * 0.02).unwrap();
        moved = walker.move_and_slide(&scene, carried, FALL).unwrap();
    }
    assert!((moved.pose.translation().x - 1.0).abs() < 1e-9);
}

#[test]
fn it_stays_upright_on_a_deck_of_several_parts_that_rolls() {
    let (mut scene, parts) = boxes([
        ([-2.0, 0.0, -0.25], [2.0, 4.0, 0.25], Some(1)),
        ([2.0, 0.0, -0.25], [2.0, 4.0, 0.25], Some(1)),
    ]);
    let (mut walker, mut moved) = standing(&scene, [0.1, 2.0]);
    for frame in (1..=200).map(f64::from) {
        let ship = Pose::from_degrees(
            [15.0 * (frame / 10.0).sin(), 0.0, 0.0],
            [0.5 * frame, 0.0, 0.2 * frame],
        )
        .unwrap();
        scene
            .update(|scene| {
                [-2.0, 2.0]
                    .into_iter()
                    .zip(parts)
                    .try_for_each(|(x, id)| scene.set_pose(id, ship * Pose::at([x, 0.0, -0.25])?))
            })
            .unwrap();
        moved = walker.move_and_slide(&scene, moved.pose, FALL).unwrap();
        let aboard = ship.inverse().transform_point(moved.pose.translation());
        assert!(moved.ground.is_some() && moved.pose.axes()[2] == Vec3::Z);
        assert!(
            (aboard.x - 0.1).abs() < 1e-3 && (aboard.y - 2.0).abs() < 0.4,
            "{aboard:?} in frame {frame}"
        );
    }
}

#[test]
fn by_default_the_caller_adds_the_speed_of_the_platform() {
    let (mut scene, [belt]) = boxes([([0.0, 0.0, -0.25], [50.0, 5.0, 0.25], Some(1))]);
    let mut walker = Character::new(Convex::capsule(0.4, 0.5).unwrap()).unwrap();
    let (mut pose, speed) = (Pose::at([0.0, 0.0, 0.93]).unwrap(), Vec3::X * 0.25);
    for frame in (1..=20).map(f64::from) {
        let place = Pose::at(speed * frame - Vec3::Z * 0.25).unwrap();
        scene.update(|scene| scene.set_pose(belt, place)).unwrap();
        let moved = walker.move_and_slide(&scene, pose, FALL + speed).unwrap();
        assert_eq!((moved.standing_on(), moved.carried), (Some(belt), Vec3::ZERO));
        pose = moved.pose;
    }
    assert!((pose.translation().x - 5.0).abs() < 1e-9);
}

#[test]
fn a_wall_holds_it_back_and_a_teleport_or_the_default_leaves_it_behind() {
    let (mut scene, [belt, _]) = boxes([
        ([0.0, 0.0, -0.25], [50.0, 5.0, 0.25], Some(1)),
        ([3.0, 0.0, 2.0], [0.05, 5.0, 1.9], None),
    ]);
    let (mut walker, mut moved) = standing(&scene, [0.0, 0.0]);
    let (mut bystander, mut place) = (Character::new(walker.shape().clone()).unwrap(), moved.pose);
    let slide = |scene: &mut Scene, x: f64| {
        scene.update(|scene| scene.set_pose(belt, Pose::at([x, 0.0, -0.25])?)).unwrap()
    };
    for frame in 1..=10 {
        slide(&mut scene, 1.5 * f64::from(frame));
        moved = walker.move_and_slide(&scene, moved.pose, FALL).unwrap();
        place = bystander.move_and_slide(&scene, place, FALL).unwrap().pose;
    }
    assert!((2.5..2.55).contains(&moved.pose.translation().x) && place.translation().x == 0.0);
    slide(&mut scene, 16.0);
    assert_eq!(
        walker.move_and_slide(&scene, Pose::at([20.0, 0.0, 0.92]).unwrap(), FALL).unwrap().carried,
        Vec3::ZERO
    );
    scene.update(|scene| scene.remove(belt)).unwrap();
    assert_eq!(
        walker
            .move_and_slide(&scene, Pose::at([20.0, 0.0, 0.92]).unwrap(), FALL)
            .unwrap()
            .standing_on(),
        None
    );
}

#[test]
fn it_says_what_it_pushed_and_by_how_much() {
    let (mut scene, [floor, barrow]) = boxes([
        ([0.0, 0.0, -0.25], [50.0, 5.0, 0.25], None),
        ([2.0, 0.0, 0.7], [0.5, 2.0, 0.7], Some(1)),
    ]);
    let (mut walker, mut moved) = standing(&scene, [0.0, 0.0]);
    for frame in 0..60 {
        moved =
            walker.move_and_slide(&scene, moved.pose, FALL + Vec3::new(0.1, 0.01, 0.0)).unwrap();
        assert!(moved.standing_on() == Some(floor) && (frame > 9 || moved.pushed.is_none()));
        if let Some(push) = moved.pushed {
            assert!(
                push.part.instance() == Some(barrow)
                    && push.motion.x > 0.0
                    && push.motion.y.abs() < 1e-6
            );
            scene
                .update(|scene| {
                    scene.set_pose(
                        barrow,
                        Pose::at(scene.instance(barrow)?.pose.translation() + push.motion)?,
                    )
                })
                .unwrap();
        }
    }
    assert!(
        moved.pose.translation().x > 3.0
            && scene.instance(barrow).unwrap().pose.translation().x > 4.0
    );
}

#[test]
fn it_crouches_through_a_tunnel_and_stands_up_only_beyond_it() {
    let (scene, _) = boxes([
        ([0.0, 0.0, -0.25], [50.0, 5.0, 0.25], None),
        ([4.0, 0.0, 1.25], [2.0, 5.0, 0.05], None),
    ]);
    let (mut walker, moved) = standing(&scene, [0.0, 0.0]);
    let (tall, low) = (walker.shape().clone(), Convex::capsule(0.4, 0.1).unwrap());
    let mut pose = walker.change_shape(&scene, moved.pose, low).unwrap().unwrap();
    assert!((pose.translation().z - (moved.pose.translation().z - 0.4)).abs() < 1e-9);
    for _ in 0..80 {
        pose = walker.move_and_slide(&scene, pose, FALL + Vec3::X * 0.1).unwrap().pose;
        let (x, risen) = (
            pose.translation().x,
            walker.clone().change_shape(&scene, pose, tall.clone()).unwrap(),
        );
        assert!(risen.is_none_or(|risen| !scene.overlaps(&tall.at(risen))));
        assert!(
            if (2.0..6.0).contains(&x) {
                risen.is_none()
            } else {
                risen.is_some() || (1.5..6.5).contains(&x)
            },
            "at {x}"
        );
    }
    assert!(pose.translation().x > 7.9);
}
