//! Single queries against the oracle, with the terrain on either side of the pair.

use crate::ground::*;
use rapier3d::parry::query::{
    self, ClosestPoints, NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher,
    ShapeCastOptions, ShapeCastStatus,
};
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;
use ridgecast::Edit;
use ridgecast_rapier::{TerrainDispatcher, TerrainShape};
use testkit::Random;

/// parry's GJK works in `f32`, and our cone is a pyramid.
const TOLERANCE: f32 = 5e-3;

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() <= TOLERANCE, "{found} is not {expected}");
}

fn shapes() -> Vec<SharedShape> {
    let corners = vec![Vector::X * 0.6, Vector::Y * 0.6, Vector::Z * 0.6, Vector::splat(-0.4)];
    let more = [
        SharedShape::round_cylinder(0.3, 0.4, 0.1),
        SharedShape::round_cone(0.4, 0.4, 0.1),
        SharedShape::round_convex_hull(&corners, 0.1).unwrap(),
        SharedShape::round_triangle(corners[0], corners[1], corners[3], 0.1),
        SharedShape::segment(corners[0], corners[3]),
        SharedShape::triangle(corners[0], corners[1], corners[3]),
        SharedShape::trimesh(corners, vec![[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]).unwrap(),
    ];
    solids().into_iter().chain(more).collect()
}

/// Calls `check` with each shape at several poses.
fn for_each_case(
    heights: std::ops::Range<f64>,
    check: impl Fn(&TerrainShape, &dyn Shape, Pose, &mut Random),
) {
    let (ground, mut random) = (hills(), Random::new(1));
    for shape in shapes() {
        for _ in 0..8 {
            check(
                &ground,
                &*shape.0,
                somewhere(&ground, &mut random, heights.clone()),
                &mut random,
            );
        }
    }
}

#[test]
fn rays_and_points_match_the_triangles() {
    let (ground, mut random) = (hills(), Random::new(2));
    let (mut world, handle) = world_on(&ground);
    world.step();
    for _ in 0..40 {
        let origin = somewhere(&ground, &mut random, 0.2..2.0).translation;
        let ray = Ray::new(origin, direction(&mut random) * 3.0);
        let near = triangles(&ground, &Aabb::from_half_extents(origin, Vector::splat(6.0)));
        let hits = near.iter().filter_map(|it| it.cast_local_ray_and_get_normal(&ray, 2.0, true));
        let expected = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        let found = world.cast_ray_and_get_normal(&ray, 2.0, true, QueryFilter::default());
        assert_eq!(found.map(|it| it.0), expected.map(|_| handle));
        if let Some(((_, found), expected)) = found.zip(expected) {
            assert_near(found.time_of_impact, expected.time_of_impact);
            assert_near(found.normal.distance(expected.normal), 0.0);
        }

        let distances = near.iter().map(|it| it.distance_to_local_point(origin, true));
        assert_near(
            ground.distance_to_local_point(origin, true),
            distances.fold(f32::MAX, f32::min),
        );
    }
}

#[test]
fn the_ground_is_solid() {
    let (ground, buried) = (hills_with_plane(20.0, 0.0), Vector::new(1.0, -3.0, 1.0));
    let up = Ray::new(buried, Vector::Y * 2.0);
    assert_eq!(ground.cast_local_ray(&up, f32::MAX, true), Some(0.0));
    let way_out = ground.cast_local_ray_and_get_normal(&up, f32::MAX, false).unwrap();
    assert_eq!((way_out.time_of_impact, way_out.normal), (1.5, Vector::NEG_Y));
    assert_eq!(ground.distance_to_local_point(buried, true), 0.0);
    assert_eq!(ground.distance_to_local_point(buried, false), -3.0);
}

#[test]
fn gaps_match_the_triangles() {
    for_each_case(0.3..1.6, |ground, shape, pose, _| {
        let expected = clearance(ground, shape, &pose, 2.5);
        let ours = TerrainDispatcher.contact(&pose, ground, shape, 2.5).unwrap().unwrap();
        let theirs =
            TerrainDispatcher.contact(&pose.inverse(), shape, ground, 2.5).unwrap().unwrap();
        for contact in [ours, theirs.flipped()] {
            assert_near(contact.dist.max(0.0), expected.max(0.0));
            assert!(contact.dist <= expected + TOLERANCE);
            assert_near(
                (pose * contact.point2).distance(contact.point1 + contact.normal1 * contact.dist),
                0.0,
            );
            assert_near((pose.rotation * contact.normal2).distance(-contact.normal1), 0.0);
        }
        assert_near(
            TerrainDispatcher.distance(&pose, ground, shape).unwrap().distance,
            expected.max(0.0),
        );
        let overlap = TerrainDispatcher.intersection_test(&pose, ground, shape).unwrap();
        assert_eq!(overlap.intersecting, expected < 0.0);
        match TerrainDispatcher.closest_points(&pose, ground, shape, 0.5).unwrap() {
            ClosestPoints::Intersecting => assert!(expected < TOLERANCE),
            ClosestPoints::WithinMargin(a, b) => assert_near(a.distance(pose * b), expected),
            ClosestPoints::Disjoint => assert!(expected > 0.5 - TOLERANCE),
        }
    });
}

#[test]
fn shape_casts_stop_at_the_first_touch() {
    for_each_case(2.0..3.0, |ground, shape, pose, random| {
        let velocity = direction(random) - Vector::Y * 2.0;
        let options =
            ShapeCastOptions { target_distance: random.pick(&[0.0, 0.1]), ..Default::default() };
        let (back, turned) = (pose.inverse(), pose.rotation.inverse() * -velocity);
        let ours = TerrainDispatcher.cast_shapes(&pose, velocity, ground, shape, options).unwrap();
        let theirs = TerrainDispatcher.cast_shapes(&back, turned, shape, ground, options).unwrap();
        let (ours, theirs) = (ours.unwrap(), theirs.unwrap().swapped());
        assert_near(ours.time_of_impact, theirs.time_of_impact);
        let at = |share: f32| Pose::from_translation(velocity * ours.time_of_impact * share) * pose;
        assert_near(clearance(ground, shape, &at(1.0), 0.2), options.target_distance);
        assert!(
            [0.3, 0.6, 0.9]
                .iter()
                .all(|&share| clearance(ground, shape, &at(share), 0.2) > options.target_distance)
        );
        for hit in [ours, theirs] {
            let expected = hit.witness1 + hit.normal1 * options.target_distance;
            assert_near((at(1.0) * hit.witness2).distance(expected), 0.0);
            assert_near(ground.distance_to_local_point(hit.witness1, false), 0.0);
        }
    });
}

#[test]
fn a_cast_from_within_the_ground_stops_only_if_asked_or_going_deeper() {
    let (ground, ball) = (hills_with_plane(20.0, 0.0), Ball::new(0.5));
    let cast = |velocity: Vector, stop_at_penetration: bool| {
        let options = ShapeCastOptions {
            stop_at_penetration,
            max_time_of_impact: 10.0,
            ..Default::default()
        };
        let sunken = Pose::from_translation(Vector::Y * 0.4);
        TerrainDispatcher.cast_shapes(&sunken, velocity, &ground, &ball, options).unwrap()
    };
    for hit in [cast(Vector::Y, true).unwrap(), cast(Vector::NEG_Y, false).unwrap()] {
        assert_eq!((hit.time_of_impact, hit.normal1), (0.0, Vector::Y));
        assert_eq!(hit.status, ShapeCastStatus::PenetratingOrWithinTargetDist);
    }
    assert!(cast(Vector::Y, false).is_none() && cast(Vector::X, false).is_none());
}

#[test]
fn turning_casts_stop_at_the_first_touch() {
    for_each_case(2.0..3.0, |ground, shape, pose, random| {
        let (velocity, centre) = (direction(random) - Vector::Y * 8.0, direction(random) * 0.3);
        let motion = NonlinearRigidMotion::new(pose, centre, velocity, direction(random) * 9.0);
        let (still, stops) = (NonlinearRigidMotion::identity(), random.chance(0.5));
        let hit = TerrainDispatcher
            .cast_shapes_nonlinear(&motion, shape, &still, ground, 0.0, 1.0, stops);
        let hit = hit.unwrap().unwrap();
        let at = |share: f32| motion.position_at_time(hit.time_of_impact * share);
        assert_near(clearance(ground, shape, &at(1.0), 0.1), 0.0);
        assert_near((at(1.0) * hit.witness1).distance(hit.witness2), 0.0);
        assert!(
            [0.3, 0.6, 0.9]
                .iter()
                .all(|&share| clearance(ground, shape, &at(share), 0.1) > -TOLERANCE)
        );
    });
}

#[test]
fn contacts_keep_their_data_while_a_shape_slides_over_seams() {
    let ground = hills_with_plane(20.0, 0.0);
    for (shape, count) in [(SharedShape::ball(0.5), 1), (SharedShape::cuboid(0.4, 0.5, 0.3), 4)] {
        let (mut manifolds, mut workspace) = (Vec::<query::ContactManifold<(), bool>>::new(), None);
        for step in 0..200 {
            let pose = Pose::from_translation(Vector::new(step as f32 * 0.05 - 5.0, 0.499, 0.7));
            TerrainDispatcher
                .contact_manifolds(&pose, &ground, &*shape.0, 0.02, &mut manifolds, &mut workspace)
                .unwrap();
            let [manifold] = &mut manifolds[..] else { panic!("a plane gives one manifold") };
            assert_eq!((manifold.local_n1, manifold.points.len()), (Vector::Y, count));
            for point in &mut manifold.points {
                assert_eq!(std::mem::replace(&mut point.data, true), step > 0, "at step {step}");
            }
        }
    }
}

#[test]
fn kept_contacts_stay_true_while_a_shape_creeps() {
    let deepest = |manifolds: &[query::ContactManifold<(), ()>]| {
        let points = manifolds.iter().flat_map(|manifold| &manifold.points);
        points.fold(0.015_f32, |least, point| least.min(point.dist))
    };
    for_each_case(2.0..3.0, |ground, shape, mut pose, random| {
        let options = ShapeCastOptions { target_distance: 0.025, ..Default::default() };
        let hit = TerrainDispatcher.cast_shapes(&pose, Vector::NEG_Y, ground, shape, options);
        pose.translation.y -= hit.unwrap().unwrap().time_of_impact;
        // Either the shape sinks, or it only turns.
        let (sinks, spin) = (random.chance(0.5), direction(random) * 7e-4);
        let (mut kept, mut workspace) = (Vec::new(), None);
        for _ in 0..30 {
            match sinks {
                true => pose.translation.y -= 7e-4,
                false => pose.rotation = Rotation::from_scaled_axis(spin) * pose.rotation,
            }
            let mut fresh = Vec::new();
            for (manifolds, workspace) in [(&mut kept, &mut workspace), (&mut fresh, &mut None)] {
                TerrainDispatcher
                    .contact_manifolds(&pose, ground, shape, 0.02, manifolds, workspace)
                    .unwrap();
            }
            assert!((deepest(&kept) - deepest(&fresh)).abs() < 1e-4);
        }
    });
}

#[test]
fn a_shape_at_rest_gets_new_contacts_after_any_other_change() {
    let (mut ground, ball) = (hills_with_plane(20.0, 0.0), Ball::new(0.5));
    let (mut manifolds, mut workspace) = (Vec::<query::ContactManifold<(), ()>>::new(), None);
    let mut count = |ground: &TerrainShape, prediction: f32, is_cleared: bool| {
        manifolds.retain(|_| !is_cleared);
        let pose = Pose::from_translation(Vector::Y * 0.53);
        TerrainDispatcher
            .contact_manifolds(&pose, ground, &ball, prediction, &mut manifolds, &mut workspace)
            .unwrap();
        manifolds.len()
    };
    assert_eq!(count(&ground, 0.02, false), 0);
    assert_eq!(count(&ground, 0.04, false), 1);
    assert_eq!(count(&ground, 0.04, true), 1);
    ground.terrain_mut().edit(&Edit::crater(on_terrain(0.0, 0.0), 8.0, 2.0).unwrap()).unwrap();
    assert_eq!(count(&ground, 0.04, false), 0);
}

#[test]
fn other_pairs_go_to_parry_and_bad_ones_are_refused() {
    let (ground, ball, pose) = (hills(), Ball::new(1.0), Pose::from_translation(Vector::X * 5.0));
    assert_eq!(TerrainDispatcher.distance(&pose, &ball, &ball).unwrap().distance, 3.0);
    assert!(TerrainDispatcher.distance(&pose, &ground, &ground).is_err());
    assert!(TerrainDispatcher.distance(&pose, &ground, &HalfSpace::new(Vector::Y)).is_err());
    assert!(TerrainDispatcher.distance(&pose, &ground, &Ball::new(f32::NAN)).is_err());
    assert!(
        TerrainDispatcher.distance(&Pose::from_translation(Vector::NAN), &ground, &ball).is_err()
    );
    assert!(ground.cast_local_ray(&Ray::new(Vector::Y, Vector::ZERO), 1.0, true).is_none());
    assert!(TerrainShape::of_mut(&mut ColliderBuilder::ball(1.0).build()).is_none());
}

#[test]
fn voxels_and_height_fields_are_met_by_their_lowest_part() {
    let (ground, pose) = (hills_with_plane(20.0, 0.0), Pose::from_translation(Vector::Y * 3.0));
    let voxels = SharedShape::voxels(Vector::splat(0.5), &[IVector::ZERO, IVector::new(2, -2, 1)]);
    let field = SharedShape::heightfield(Array2::new(2, 2, vec![0.0, 1.0, -1.0, 0.0]), Vector::ONE);
    for shape in [voxels, field] {
        assert_near(TerrainDispatcher.distance(&pose, &ground, &*shape.0).unwrap().distance, 2.0);
    }
}

#[test]
fn ground_that_tilts_meets_a_ball_at_rest() {
    let (ground, ball) = (hills_with_plane(20.0, 0.0), Ball::new(0.5));
    let tilting = NonlinearRigidMotion::new(Pose::IDENTITY, Vector::ZERO, Vector::ZERO, Vector::Z);
    let still = NonlinearRigidMotion::constant_position(Pose::translation(4.0, 3.0, 0.0));
    let hit =
        TerrainDispatcher.cast_shapes_nonlinear(&tilting, &ground, &still, &ball, 0.1, 1.0, false);
    assert_near(hit.unwrap().unwrap().time_of_impact, 0.6_f32.asin() - 0.1_f32.asin());
}
