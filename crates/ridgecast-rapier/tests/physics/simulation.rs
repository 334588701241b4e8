//! Short simulations, each of one matter.

use crate::ground::*;
use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::*;
use ridgecast::Edit;
use ridgecast_rapier::{TerrainShape, move_character};

#[test]
fn bullets_do_not_pass_thin_ground_from_either_side() {
    let plane = hills_with_plane(40.0, 0.0);
    let thin = plane.terrain().clone().with_thickness(0.05).unwrap();
    for (ground, side) in [(plane.terrain().clone(), 1.0), (thin.clone(), 1.0), (thin, -1.0)] {
        let (mut world, _) = world_on(&TerrainShape::new(ground, plane.pose()));
        for (at, shape) in solids().into_iter().enumerate() {
            let bullet = RigidBodyBuilder::dynamic()
                .translation(Vector::new(at as f32 * 4.0 - 15.0, side * 12.3, 0.3))
                .linvel(Vector::new(0.0, side * -300.0, 20.0))
                .angvel(Vector::X * 10.0);
            world.insert(bullet, ColliderBuilder::new(shape));
        }
        let mut nearest = [f32::MAX; 8];
        for _ in 0..10 {
            world.step();
            for (nearest, (_, body)) in nearest.iter_mut().zip(world.bodies.iter()) {
                *nearest = nearest.min(side * body.translation().y);
            }
        }
        assert!(nearest.iter().all(|height| (0.15..1.0).contains(height)), "{side}: {nearest:?}");
    }
}

#[test]
fn a_fast_slide_down_a_slope_is_that_of_the_textbook() {
    let (ground, angle) = (hills_with_plane(60.0, 0.25), 0.25_f32.atan());
    let (tilt, (mut world, _)) = (Rotation::from_rotation_z(angle), world_on(&ground));
    let (normal, downhill) = (tilt * Vector::Y, tilt * Vector::NEG_X);
    let shapes = [
        SharedShape::ball(0.3),
        SharedShape::cuboid(0.5, 0.3, 0.4),
        SharedShape::cylinder(0.3, 0.5),
    ];
    let sliders = shapes.into_iter().zip([-5.0, 0.0, 5.0]).map(|(shape, z)| {
        let start = downhill * -40.0 + normal * 0.3 + Vector::Z * z;
        let body =
            RigidBodyBuilder::dynamic().pose(Pose::from_parts(start, tilt)).linvel(downhill * 30.0);
        let slippery = ColliderBuilder::new(shape)
            .friction(0.0)
            .friction_combine_rule(CoefficientCombineRule::Min);
        (world.insert(body, slippery).0, start)
    });
    let sliders: Vec<_> = sliders.collect();
    for step in 1..=120 {
        world.step();
        let time = step as f32 / 60.0;
        let way = 30.0 * time + 9.81 * angle.sin() * time * time / 2.0;
        for &(slider, start) in &sliders {
            let body = &world.bodies[slider];
            assert!(
                body.linvel().dot(normal).abs() < 0.05,
                "a bump at step {step}: {}",
                body.linvel()
            );
            assert!(
                body.translation().distance(start + downhill * way) < 0.05,
                "held back at step {step}"
            );
        }
    }
}

#[test]
fn a_sleeping_body_falls_into_a_new_hole() {
    let (mut world, ground) = world_on(&hills_with_plane(20.0, 0.0));
    let body = RigidBodyBuilder::dynamic().translation(Vector::Y * 0.5);
    let (body, _) = world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5));
    (0..240).for_each(|_| world.step());
    assert!(world.bodies[body].is_sleeping());
    let terrain = TerrainShape::of_mut(&mut world.colliders[ground]).unwrap().terrain_mut();
    terrain.edit(&Edit::hole(on_terrain(0.0, 0.0), 3.0).unwrap()).unwrap();
    (0..60).for_each(|_| world.step());
    assert!((world.bodies[body].translation().y - (0.5 - 9.81 / 2.0)).abs() < 0.1);
}

#[test]
fn rapiers_character_walks_as_on_a_mesh_of_the_same_triangles() {
    let (ground, capsule) = (hills(), Capsule::new_y(0.5, 0.4));
    let near = triangles(&ground, &Aabb::from_half_extents(Vector::X * 10.0, Vector::splat(14.0)));
    let indices = (0..near.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    let corners = near.iter().flat_map(|it| [it.a, it.b, it.c]).collect();
    let mut on_mesh = PhysicsWorld::new();
    on_mesh.colliders.insert(ColliderBuilder::trimesh(corners, indices).unwrap());
    let (mut world, walker) = (world_on(&ground).0, KinematicCharacterController::default());
    world.step();
    on_mesh.step();

    // It falls from a height, walks, and jumps once. Each move is compared from the same start.
    let (mut pose, mut grounded) = (Pose::from_translation(Vector::Y * 2.0), 0);
    for step in 0..200 {
        let stride = Vector::new(0.1, if step == 100 { 0.7 } else { -0.1 }, 0.03);
        let (dt, queries) = (1.0 / 60.0, world.query_pipeline());
        let ours = move_character(&walker, dt, &queries, &capsule, &pose, stride, |_| ());
        let expected =
            walker.move_shape(dt, &on_mesh.query_pipeline(), &capsule, &pose, stride, |_| ());
        assert_eq!(ours.grounded, expected.grounded, "at step {step}");
        assert!(ours.translation.distance(expected.translation) < 0.02, "at step {step}");
        pose.translation += ours.translation;
        grounded += usize::from(ours.grounded);
    }
    assert!((150..195).contains(&grounded), "grounded in {grounded} steps");
    assert!((0.0..0.05).contains(&clearance(&ground, &capsule, &pose, 0.5)));
}

#[test]
fn rapiers_character_snaps_to_a_slope_only_if_asked() {
    let (ground, capsule) = (hills_with_plane(20.0, 0.5), Capsule::new_y(0.5, 0.4));
    let (mut world, _) = world_on(&ground);
    world.step();
    let default = KinematicCharacterController::default();
    for walker in [default, KinematicCharacterController { snap_to_ground: None, ..default }] {
        let mut pose = Pose::from_translation(Vector::Y * 0.97);
        // Each stride is level, and the slope falls away under it by 10 cm.
        for _ in 0..20 {
            let (queries, stride) = (world.query_pipeline(), Vector::X * -0.2);
            let moved =
                move_character(&walker, 1.0 / 60.0, &queries, &capsule, &pose, stride, |_| ());
            pose.translation += moved.translation;
            assert_eq!(moved.grounded, walker.snap_to_ground.is_some());
        }
        let fall = if walker.snap_to_ground.is_some() { 2.0 } else { 0.0 };
        assert!(pose.translation.distance(Vector::new(-4.0, 0.97 - fall, 0.0)) < 0.01, "{pose:?}");
    }
}

#[test]
fn a_stack_sleeps_on_a_moved_collider_and_a_sensor_feels_the_ground() {
    let (mut world, ground) = world_on(&hills_with_plane(20.0, 0.0));
    world.colliders[ground].set_position(Pose::new(Vector::new(1.0, 2.0, 3.0), Vector::Y));
    let stack = [2.5, 3.5, 4.5].map(|height| {
        let body = RigidBodyBuilder::dynamic().translation(Vector::Y * height);
        (world.insert(body, ColliderBuilder::cuboid(0.5, 0.5, 0.5)).0, height)
    });
    let sensors = stack.map(|(body, _)| {
        world.insert_collider(ColliderBuilder::ball(0.7).density(0.0).sensor(true), Some(body))
    });
    (0..240).for_each(|_| world.step());
    for (body, height) in stack.map(|(body, height)| (&world.bodies[body], height)) {
        assert!(body.is_sleeping() && body.translation().distance(Vector::Y * height) < 0.02);
    }
    let felt = sensors.map(|sensor| world.narrow_phase.intersection_pair(ground, sensor));
    assert_eq!(felt, [Some(true), Some(false), Some(false)]);
}
