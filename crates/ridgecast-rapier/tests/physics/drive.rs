//! Everything at once: bodies roll down hills, a vehicle drives over them, sliders cross a plain, and a crater is
//! dug under sleeping boxes. The bodies pass through each other, so that whatever happens to one is the ground's doing.

use crate::ground::*;
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::prelude::*;
use ridgecast::Edit;
use ridgecast_rapier::TerrainShape;

const DT: f32 = 1.0 / 60.0;
/// rapier sweeps only bodies that move over half their thickness in a step, so a landing may go this deep for a moment.
const DEEPEST: f32 = 0.25;
/// A sleeping body lies this near to the surface. rapier's contacts reach 2 cm.
const AT_REST: f32 = 0.025;
const SLIDING_SPEED: f32 = 10.0;
const DRIVING_SPEED: f32 = 8.0;

#[test]
fn a_short_drive() {
    drive(24, 8);
}

#[test]
#[ignore = "takes minutes without optimisation; proof/run physics runs it"]
fn a_minute_with_a_thousand_bodies() {
    drive(1000, 60);
}

fn add(
    world: &mut PhysicsWorld,
    body: RigidBodyBuilder,
    collider: ColliderBuilder,
) -> RigidBodyHandle {
    let only_ground =
        InteractionGroups::all().with_memberships(Group::GROUP_1).with_filter(Group::GROUP_2);
    world.insert(body, collider.collision_groups(only_ground)).0
}

fn drive(count: usize, seconds: usize) {
    let plain = SLIDING_SPEED * seconds as f32 / 2.0 + 10.0;
    let mut ground = hills_with_plane(plain, 0.0);
    let (mut world, ground_handle) = world_on(&ground);
    let (solids, mut random) = (solids(), testkit::Random::new(5));

    let rollers: Vec<_> = (0..count)
        .map(|at| {
            let [x, z] = [(); 2].map(|()| random.real(0.0..300.0) as f32);
            let pose = Pose::new(above(&ground, plain + 60.0 + x, z, 1.5), direction(&mut random));
            let body = RigidBodyBuilder::dynamic().pose(pose).linvel(direction(&mut random) * 6.0);
            add(&mut world, body, ColliderBuilder::new(solids[at % solids.len()].clone()))
        })
        .collect();
    let sliders = [(0, 0.5), (1, 0.3), (3, 0.3), (5, 0.4)].map(|(kind, height)| {
        let heading = Vector::new(1.0, 0.0, kind as f32 / 10.0).normalize();
        let start = heading * (10.0 - plain) + Vector::Y * height;
        let body = RigidBodyBuilder::dynamic().translation(start).linvel(heading * SLIDING_SPEED);
        let slippery = ColliderBuilder::new(solids[kind].clone()).friction(0.0);
        (
            add(&mut world, body, slippery.friction_combine_rule(CoefficientCombineRule::Min)),
            start,
            heading,
        )
    });
    let pit = Vector::new(0.0, 0.0, -35.0);
    let sleepers = [-3.0, -1.0, 0.5, 2.0].map(|x| {
        let body = RigidBodyBuilder::dynamic().translation(pit + Vector::new(x, 0.3, x / 2.0));
        add(&mut world, body, ColliderBuilder::new(solids[1].clone()))
    });
    let garage = above(&ground, -plain - 20.0, 0.0, 1.2);
    let mut vehicle = vehicle(&mut world, garage);

    let (steps, mut worst, mut wheels_down, mut rolled) = (seconds * 60, 0.0_f32, 0, 0.0);
    for step in 1..=steps {
        if step == steps / 2 {
            assert!(sleepers.iter().all(|&sleeper| world.bodies[sleeper].is_sleeping()));
            let terrain =
                TerrainShape::of_mut(&mut world.colliders[ground_handle]).unwrap().terrain_mut();
            terrain.edit(&Edit::crater(on_terrain(pit.x, pit.z), 12.0, 4.0).unwrap()).unwrap();
            ground = TerrainShape::of(&world.colliders[ground_handle]).unwrap().clone();
        }
        let before: Vec<_> = world.bodies.iter().map(|(_, body)| body.linvel()).collect();
        world.step();

        for (at, (handle, body)) in world.bodies.iter().enumerate() {
            let Vector { x, y, z } = body.translation();
            assert!(y > above(&ground, x, z, 0.0).y, "body {at} is buried at step {step}");
            // The oracle is slow, so the bodies take turns.
            if (at + step) % 10 != 0 {
                continue;
            }
            let collider = &world.colliders[body.colliders()[0]];
            let gap = clearance(&ground, collider.shape(), collider.position(), 0.5);
            worst = worst.min(gap);
            assert!(gap > -DEEPEST, "body {at} has sunk by {gap} at step {step}");
            assert!(
                !body.is_sleeping() || gap.abs() < AT_REST,
                "body {at} sleeps at {gap} at step {step}"
            );
            let way = (before[at].length() + body.linvel().length() + body.angvel().length()) * DT;
            if gap > 2.0 * way + AT_REST && handle != vehicle.chassis {
                let pushed = body.linvel() - before[at] - world.gravity * DT;
                assert!(
                    pushed.length() < 1e-3,
                    "body {at} hangs at {gap} at step {step}: {pushed}"
                );
            }
        }
        for &(slider, start, heading) in &sliders {
            let (body, velocity) = (&world.bodies[slider], heading * SLIDING_SPEED);
            let is_smooth =
                body.linvel().distance(velocity) < 0.03 && body.angvel().length() < 0.05;
            assert!(
                is_smooth,
                "{slider:?} bumped at step {step}: {} {}",
                body.linvel(),
                body.angvel()
            );
            assert!(
                body.translation().distance(start + velocity * (step as f32 * DT)) < 0.1,
                "{slider:?} lags at step {step}"
            );
        }
        rolled += rollers.iter().map(|&it| world.bodies[it].linvel().length() * DT).sum::<f32>();
        wheels_down += steer(&mut world, &mut vehicle, &ground);
    }

    for sleeper in sleepers {
        let body = &world.bodies[sleeper];
        assert!(
            body.translation().y < -2.5 && body.linvel().length() < 0.1,
            "{}",
            body.translation()
        );
    }
    let driven = world.bodies[vehicle.chassis].translation().distance(garage);
    let (rolled, on_ground) = (rolled / count as f32, wheels_down as f32 / (4 * steps) as f32);
    println!(
        "deepest {worst} m, rolled {rolled} m each, drove {driven} m with {on_ground} of the wheels down"
    );
    assert!(rolled > 5.0 && driven > 0.5 * DRIVING_SPEED * seconds as f32 && on_ground > 0.7);
}

/// It faces away from the plain, along -x.
fn vehicle(world: &mut PhysicsWorld, place: Vector) -> DynamicRayCastVehicleController {
    let body = RigidBodyBuilder::dynamic().pose(Pose::new(place, Vector::Y * std::f32::consts::PI));
    let chassis =
        add(world, body.can_sleep(false), ColliderBuilder::cuboid(1.5, 0.3, 1.0).mass(600.0));
    let mut vehicle = DynamicRayCastVehicleController::new(chassis);
    let tuning = WheelTuning {
        suspension_stiffness: 7.0,
        suspension_compression: 1.2,
        suspension_damping: 1.5,
        max_suspension_force: 30_000.0,
        ..WheelTuning::default()
    };
    for [x, z] in [[1.4, 1.1], [1.4, -1.1], [-1.4, 1.1], [-1.4, -1.1]] {
        vehicle.add_wheel(Vector::new(x, 0.0, z), Vector::NEG_Y, Vector::Z, 0.9, 0.4, &tuning);
    }
    vehicle
}

/// Keeps the speed, checks that each wheel stands on the surface, and counts those that touch it.
fn steer(
    world: &mut PhysicsWorld,
    vehicle: &mut DynamicRayCastVehicleController,
    ground: &TerrainShape,
) -> usize {
    let force = (400.0 * (DRIVING_SPEED - vehicle.current_vehicle_speed)).clamp(-900.0, 900.0);
    vehicle.wheels_mut().iter_mut().for_each(|wheel| wheel.engine_force = force);
    let filter = QueryFilter::only_fixed();
    let dispatcher = world.narrow_phase.query_dispatcher();
    let queries = world.broad_phase.as_query_pipeline_mut(
        dispatcher,
        &mut world.bodies,
        &mut world.colliders,
        filter,
    );
    vehicle.update_vehicle(DT, queries);
    let wheels = || vehicle.wheels().iter().map(|wheel| wheel.raycast_info());
    for wheel in wheels() {
        // A wheel in the air gives the end of its ray.
        let Vector { x, y, z } = wheel.contact_point_ws;
        let height = y - above(ground, x, z, 0.0).y;
        assert!(
            height > -1e-3 && (height < 1e-3 || !wheel.is_in_contact),
            "a wheel is at {height}"
        );
    }
    wheels().filter(|wheel| wheel.is_in_contact).count()
}
