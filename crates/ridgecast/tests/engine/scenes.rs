//! Scenes against their instances taken one by one.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Collisions, Convex, Geometry, GeometryId, HeightField, Instance, InstanceId, Mesh, Part, Pose,
    QueryOptions, Ray, Scene, SceneGeometry, Vec3, distance, intersects,
};
use testkit::meshes::lumpy_ball;
use testkit::shapes::Specimen;
use testkit::{Random, seeded};

fn any_pose(random: &mut Random) -> Pose {
    let place = random.direction() * random.real(0.0..7.0);
    Pose::from_degrees([(); 3].map(|()| random.real(0.0..360.0)), place).unwrap()
}

fn any_instance(random: &mut Random, geometries: &[GeometryId]) -> Instance {
    let mut instance = Instance::moving(random.pick(geometries), any_pose(random));
    (instance.is_moving, instance.group) =
        (random.chance(0.8), random.pick(&[None, None, Some(1), Some(2)]));
    instance.on_layers(random.pick(&[1, 1, 2, 1 << 63 | 1])).colliding_with(random.pick(&[
        u64::MAX,
        u64::MAX,
        1,
    ]))
}

fn random_scene(random: &mut Random, margin: f64) -> (Scene, Vec<GeometryId>) {
    let mut scene = Scene::with_margin(margin).unwrap();
    let geometries = scene.update(|scene| {
        let (vertices, triangles) = lumpy_ball(random, 2);
        let heights = (0..81).map(|_| random.real(-5.0..-4.0) as f32).collect();
        let ground = scene.add_geometry(HeightField::new(heights, [9, 9], 2.0)?)?;
        scene.insert(Instance::fixed(ground, Pose::at([-8.0, -8.0, 0.0])?))?;
        let mut geometries = vec![scene.add_geometry(Mesh::new(&vertices, &triangles)?)?];
        for _ in 0..8 {
            geometries.push(scene.add_geometry(Specimen::random(random, 1.0).shape)?);
        }
        for _ in 0..60 {
            scene.insert(any_instance(random, &geometries))?;
        }
        Ok(geometries)
    });
    (scene, geometries.unwrap())
}

fn shake(scene: &mut Scene, geometries: &[GeometryId], random: &mut Random) {
    let ids: Vec<_> = scene.instances().skip(1).map(|(id, _)| id).collect();
    let edits = scene.update(|scene| {
        for id in ids {
            let pose = scene.instance(id)?.pose;
            match random.integer(0..=19) {
                0 => drop((scene.remove(id)?, scene.insert(any_instance(random, geometries))?)),
                1 => scene.replace(id, any_instance(random, geometries))?,
                2..12 => scene.set_pose(
                    id,
                    pose.with_translation(pose.translation() + random.direction() * 0.3)?,
                )?,
                _ => {}
            }
        }
        *scene.geometry_mut(geometries[1])? = Specimen::random(random, 2.0).shape.into();
        Ok(())
    });
    edits.unwrap();
}

fn geometry_of<'a>(scene: &'a Scene, instance: &Instance) -> &'a dyn Geometry {
    scene.geometry(instance.geometry).unwrap().as_geometry()
}

fn colliding_pairs(scene: &Scene, margin: f64) -> Vec<[InstanceId; 2]> {
    let all = scene.instances().flat_map(|one| scene.instances().map(move |other| (one, other)));
    let collide = |one: &Instance, other: &Instance| {
        let is_convex =
            |each: &Instance| matches!(scene.geometry(each.geometry), Ok(SceneGeometry::Convex(_)));
        let reach = if is_convex(one) || is_convex(other) { margin } else { 0.0 };
        (one.is_moving || other.is_moving)
            && (one.group.is_none() || one.group != other.group)
            && one.layers & other.collides_with != 0
            && other.layers & one.collides_with != 0
            && distance(geometry_of(scene, one), &one.pose, geometry_of(scene, other), &other.pose)
                .unwrap()
                .unwrap()
                .distance
                <= reach
    };
    all.filter(|(one, other)| one.0 < other.0 && collide(one.1, other.1))
        .map(|(one, other)| [one.0, other.0])
        .collect()
}

/// Gives all that the frames found, in print.
fn check_frames(seed: u64) -> String {
    let mut random = Random::new(seed);
    let margin = random.pick(&[0.0, 0.3]);
    let ((mut scene, geometries), mut collisions) =
        (random_scene(&mut random, margin), Collisions::default());
    let (mut before, mut found) = (Vec::new(), String::new());
    for _ in 0..4 {
        scene.collide(&mut collisions);
        let now = colliding_pairs(&scene, margin);
        assert_eq!(collisions.iter().map(|each| each.instances).collect::<Vec<_>>(), now);
        assert!(collisions.began().iter().eq(now.iter().filter(|pair| !before.contains(*pair))));
        assert!(collisions.ended().iter().eq(before.iter().filter(|pair| !now.contains(pair))));
        for collision in collisions.iter() {
            let contacts = collision.manifolds.iter().flat_map(|manifold| manifold.contacts());
            for (id, point) in
                contacts.flat_map(|contact| collision.instances.into_iter().zip(contact.points))
            {
                let instance = scene.instance(id).unwrap();
                if let Ok(SceneGeometry::Convex(shape)) = scene.geometry(instance.geometry) {
                    let nearest =
                        shape.closest_point(instance.pose.inverse().transform_point(point));
                    assert!(nearest.unwrap().unwrap().distance < 0.1, "{collision:?}");
                }
            }
            found += &format!("{collision:?}");
        }
        before = now;
        shake(&mut scene, &geometries, &mut random);
    }
    found
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn collisions_match_all_pairs_on_every_path(seed: u64) {
        let found: Vec<_> = SimdPath::available().into_iter().map(|path| path.force(|| check_frames(seed))).collect();
        prop_assert!(found.iter().all(|other| *other == found[0]));
    }

    #[test]
    fn queries_match_the_instances(seed: u64) {
        let mut random = Random::new(seed);
        let (mut scene, geometries) = random_scene(&mut random, 0.0);
        shake(&mut scene, &geometries, &mut random);
        let is_kept = |part: Part| part.instance().unwrap().index() % 5 != 1;
        let options = QueryOptions::default().on_layers(1).excluding_group(2).only(&is_kept);
        let seen = || scene.instances().filter(|(id, each)| each.layers & 1 == 1 && each.group != Some(2) && id.index() % 5 != 1);
        let least = |measure: &dyn Fn(&dyn Geometry, Pose) -> Option<f64>| {
            seen().filter_map(|(_, each)| measure(geometry_of(&scene, each), each.pose.inverse())).reduce(f64::min)
        };
        let agree = |ours: Option<f64>, theirs: Option<f64>| (ours.unwrap_or(-1.0) - theirs.unwrap_or(-1.0)).abs() < 1e-6;
        let (mut manifolds, mut crossings) = (Vec::new(), Vec::new());
        for _ in 0..60 {
            let (pose, motion, shape) = (any_pose(&mut random), random.direction() * 9.0, Specimen::random(&mut random, 0.5).shape);
            let (point, ray) = (pose.translation(), Ray::new(pose.translation(), motion).unwrap());
            let hit = scene.cast_ray_with(&ray, &options);
            scene.cast_ray_all_with(&ray, &options, &mut crossings);
            prop_assert_eq!((crossings.first().map(|first| first.hit), scene.cast_ray_any_with(&ray, &options)), (hit, hit.is_some()));
            prop_assert!(agree(hit.map(|hit| hit.distance), least(&|geometry, back| {
                Some(geometry.cast_ray(&Ray::new(back.transform_point(point), back.transform_vector(motion)).unwrap())?.distance)
            })), "the ray");
            prop_assert!(agree(scene.closest_point_with(point, &options).unwrap().map(|closest| closest.distance), least(&|geometry, back| {
                Some(geometry.closest_point(back.transform_point(point)).unwrap()?.distance)
            })), "the closest point");
            prop_assert!(agree(scene.sweep_with(&shape.at(pose).moving(motion).unwrap(), &options).map(|impact| impact.fraction), least(&|geometry, back| {
                Some(geometry.sweep(&shape.at(back * pose).moving(back.transform_vector(motion)).unwrap())?.fraction)
            })), "the sweep");
            let holder = least(&|geometry, back| geometry.contains(back.transform_point(point)).unwrap().then_some(0.0));
            prop_assert_eq!(scene.contains_with(point, &options), Ok(holder.is_some()));
            let touched = seen().filter(|(_, each)| intersects(geometry_of(&scene, each), &each.pose, &shape, &pose).unwrap());
            scene.contacts_with(&shape.at(pose), &options, &mut manifolds);
            let mut ids: Vec<_> = manifolds.iter().map(|manifold| manifold.deepest().part.instance().unwrap()).collect();
            ids.dedup();
            prop_assert_eq!(scene.overlaps_with(&shape.at(pose), &options), !ids.is_empty());
            prop_assert_eq!(ids, touched.map(|(id, _)| id).collect::<Vec<_>>());
        }
    }

    #[test]
    fn two_scenes_are_as_near_as_their_nearest_instances(seed: u64) {
        let mut random = Random::new(seed);
        let [first, second] = [(); 2].map(|()| random_scene(&mut random, 0.0).0);
        let pose = Pose::from_degrees([0.0, 0.0, 30.0], [random.real(15.0..25.0), 0.0, 3.0]).unwrap();
        let all = first.instances().flat_map(|(_, one)| second.instances().map(move |(_, other)| (one, other)));
        let gaps = all.map(|(one, other)| distance(geometry_of(&first, one), &one.pose, geometry_of(&second, other), &(pose * other.pose)));
        let least = gaps.map(|gap| gap.unwrap().unwrap().distance).fold(f64::MAX, f64::min);
        let gap = distance(&first, &Pose::IDENTITY, &second, &pose).unwrap().unwrap();
        prop_assert!((gap.distance - least).abs() < 1e-9 && gap.parts.iter().all(|part| part.instance().is_some()));
        prop_assert_eq!(intersects(&first, &Pose::IDENTITY, &second, &pose), Ok(least == 0.0));
    }
}

fn crowd(count: usize) -> (Scene, GeometryId, Vec<InstanceId>) {
    let (mut scene, mut random) = (Scene::new().unwrap(), Random::new(2));
    let made = scene.update(|scene| {
        let ground = scene.add_geometry(HeightField::new(vec![0.0; 441], [21, 21], 1.0)?)?;
        scene.insert(Instance::fixed(ground, Pose::at([-10.0, -10.0, -5.0])?))?;
        let shape = scene.add_geometry(Convex::cuboid([0.2; 3])?)?;
        let ids = (0..count).map(|_| scene.insert(Instance::moving(shape, any_pose(&mut random))));
        Ok((shape, ids.collect::<Result<_, _>>()?))
    });
    let (shape, ids) = made.unwrap();
    (scene, shape, ids)
}

#[test]
fn threads_do_not_change_a_frame() {
    let frame = |threads: usize| {
        let (mut scene, mut collisions) = (crowd(2000).0, Collisions::default());
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| scene.collide(&mut collisions));
        collisions
    };
    let (alone, shared) = (frame(1), frame(3));
    assert!(alone.len() > 3000 && alone.iter().eq(shared.iter()));
}

#[test]
fn warm_frames_of_churn_neither_allocate_nor_creep() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let ((mut scene, shape, mut ids), mut collisions) = (crowd(100), Collisions::default());
        let mut run = |scene: &mut Scene, frames: usize| {
            for frame in 0..frames {
                let mut random = Random::new(frame as u64 % 200);
                let edits = scene.update(|scene| {
                    scene.remove(ids[frame % 100])?;
                    ids[frame % 100] =
                        scene.insert(Instance::moving(shape, any_pose(&mut random)))?;
                    let movers = if frame % 10 == 0 { 100 } else { 10 };
                    ids[..movers]
                        .iter()
                        .try_for_each(|&id| scene.set_pose(id, any_pose(&mut random)))
                });
                edits.unwrap();
                scene.collide(&mut collisions);
            }
        };
        run(&mut scene, 1000);
        let bytes = scene.bytes();
        assert_eq!(allocation_counter::measure(|| run(&mut scene, 10_000)).count_total, 0);
        assert_eq!(scene.bytes(), bytes);
    });
}

#[test]
fn a_failed_update_names_its_cause_and_leaves_the_scene_usable() {
    let (mut scene, shape, ids) = crowd(2);
    let far = Pose::at([100.0, 0.0, 0.0]).unwrap();
    let message = |result: Result<(), ridgecast::Error>| result.unwrap_err().to_string();
    let stale = scene.update(|scene| {
        scene.set_pose(ids[1], far)?;
        scene.remove(ids[0])?;
        scene.set_pose(ids[0], far)
    });
    assert!(message(stale).contains("InstanceId(1, generation 1); it is stale"));
    assert!(
        message(scene.update(|scene| scene.set_pose(ids[1], Pose::at([f64::NAN; 3])?)))
            .contains("translation is [NaN")
    );
    assert!(
        message(scene.update(|scene| scene.remove_geometry(shape).map(drop)))
            .contains("remove the 1 instances")
    );
    let hit = scene.cast_ray(&Ray::new([100.0, 0.0, 5.0], -Vec3::Z).unwrap());
    assert_eq!(hit.map(|hit| (hit.distance, hit.part.instance())), Some((4.8, Some(ids[1]))));

    let orphan = scene.update(|scene| {
        scene.remove(ids[1])?;
        scene.remove_geometry(shape)?;
        scene.insert(Instance::moving(shape, far)).map(drop)
    });
    assert!(message(orphan).contains("GeometryId(1, generation 1); it is stale"));
    assert_eq!(scene.instances().count(), 1);
}

#[test]
fn bodies_that_cannot_collide_leave_no_pairs_in_memory() {
    let kinds: [fn(Instance, usize) -> Instance; 3] = [
        |body, _| body.in_group(1),
        |body, _| body.on_layers(2).colliding_with(1),
        |body, index| {
            body.in_group(index as u32 % 2)
                .on_layers(1 << (index % 2))
                .colliding_with(1 << (index % 2))
        },
    ];
    for kind in kinds {
        let (mut scene, mut collisions, mut random) =
            (Scene::new().unwrap(), Collisions::default(), Random::new(1));
        let peak = allocation_counter::measure(|| {
            for count in [3000, 5] {
                let inserted = scene.update(|scene| {
                    let ball = scene.add_geometry(Convex::sphere(1.0)?)?;
                    (0..count).try_for_each(|index| {
                        let mut body =
                            kind(Instance::moving(ball, Pose::at(random.direction())?), index);
                        body.is_moving = index % 3 > 0;
                        scene.insert(body).map(drop)
                    })
                });
                inserted.unwrap();
                scene.collide(&mut collisions);
            }
        });
        assert!(collisions.is_empty() && peak.bytes_max < 3000 * 1000, "{peak:?}");
    }
}
