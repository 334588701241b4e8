//! Environments against scenes that hold one each, batches against single rays, and kept contacts against new ones.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Collisions, Convex, Edit, Geometry, HeightField, Instance, InstanceId, Landscape, Mesh, Part,
    Pose, QueryOptions, Ray, Recipe, Scene, Terrain, Vec3,
};
use testkit::meshes::lumpy_ball;
use testkit::shapes::Specimen;
use testkit::{Random, seeded};

fn any_pose(random: &mut Random) -> Pose {
    Pose::from_degrees(
        [(); 3].map(|()| random.real(0.0..360.0)),
        random.direction() * random.real(0.0..6.0),
    )
    .unwrap()
}

/// Ground and 80 bodies, each shared or in one of the environments 0, 1 and 700.
fn crowded_scene(seed: u64) -> Scene {
    let (mut scene, mut random) = (Scene::new().unwrap(), Random::new(seed));
    let environments = [None, Some(0), Some(1), Some(700)];
    let made = scene.update(|scene| {
        let heights = (0..33 * 33).map(|_| random.real(-4.0..-3.0) as f32).collect();
        let field = scene.add_geometry(HeightField::new(
            heights,
            ridgecast::Region::new([-16, -16], [33, 33]),
            0.5,
        )?)?;
        let mut recipe = Recipe::of_landscape(Landscape::Fractal, 1);
        (recipe.cell_size, recipe.feature_size, recipe.relief) = (2.0, 8, 1.0);
        let terrain = scene.add_geometry(Terrain::new(recipe)?)?;
        for (ground, lift) in [(field, 0.0), (field, 0.5), (terrain, -4.0)] {
            let mut instance = Instance::fixed(ground, Pose::at([0.0, 0.0, lift])?);
            instance.environment = random.pick(&environments);
            scene.insert(instance)?;
        }
        let (vertices, triangles) = lumpy_ball(&mut random, 1);
        let mut geometries = vec![scene.add_geometry(Mesh::new(&vertices, &triangles)?)?];
        for _ in 0..5 {
            geometries.push(scene.add_geometry(Specimen::random(&mut random, 1.0).shape)?);
        }
        (0..80).try_for_each(|_| {
            let mut instance = Instance::fixed(random.pick(&geometries), any_pose(&mut random))
                .scaled(random.pick(&[1.0, 1.0, -0.7]));
            (instance.is_moving, instance.environment, instance.group) = (
                random.chance(0.6),
                random.pick(&environments),
                random.pick(&[None, None, Some(1)]),
            );
            scene.insert(instance.on_layers(random.pick(&[1, 1, 2]))).map(drop)
        })
    });
    made.unwrap();
    scene
}

/// The instances that one environment meets, all shared. They keep their handles.
fn only(scene: &Scene, environment: u32) -> Scene {
    let mut copy = scene.clone();
    let kept = copy.update(|copy| {
        scene.instances().try_for_each(|(id, instance)| match instance.environment {
            Some(own) if own != environment => copy.remove(id).map(drop),
            _ => {
                let mut shared = *instance;
                shared.environment = None;
                copy.replace(id, shared)
            }
        })
    });
    kept.unwrap();
    copy
}

/// Blocks of 4 × 4 from a few cameras and probes, and then scattered rays.
fn some_rays(random: &mut Random) -> Vec<Ray> {
    let mut rays = Vec::new();
    for _ in 0..12 {
        let (pose, spread, is_probe) =
            (any_pose(random), random.pick(&[0.003, 0.03, 0.3]), random.chance(0.25));
        rays.extend((0..16).map(|lane| {
            let offset = Vec3::new(f64::from(lane % 4), f64::from(lane / 4), 0.0) * spread;
            match is_probe {
                true => Ray::new(pose.translation() + offset, -Vec3::Z).unwrap(),
                false => {
                    Ray::new(pose.translation(), pose.transform_vector(offset + Vec3::Z)).unwrap()
                }
            }
        }));
    }
    rays.extend(
        (0..200).map(|_| Ray::new(any_pose(random).translation(), random.direction()).unwrap()),
    );
    rays.iter().map(|ray| ray.with_max_distance(random.pick(&[3.0, 40.0, 40.0])).unwrap()).collect()
}

fn frame_of(scene: &mut Scene, collisions: &mut Collisions) -> Vec<([InstanceId; 2], String)> {
    scene.collide(collisions);
    collisions.iter().map(|each| (each.instances, format!("{:?}", each.manifolds))).collect()
}

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn an_environment_is_a_scene_of_its_own(seed: u64) {
        let (mut scene, mut random) = (crowded_scene(seed), Random::new(!seed));
        let together = frame_of(&mut scene, &mut Collisions::default());
        let mut accounted = vec![false; together.len()];
        for environment in [0, 1, 700, 5] {
            let (mut alone, options) = (only(&scene, environment), QueryOptions::default().in_environment(environment));
            for ray in some_rays(&mut random) {
                prop_assert_eq!(scene.cast_ray_with(&ray, &options), alone.cast_ray(&ray));
            }
            let [mut ours, mut theirs] = [Vec::new(), Vec::new()];
            for _ in 0..20 {
                let (shape, pose) = (Specimen::random(&mut random, 0.5).shape, any_pose(&mut random));
                let sweep = shape.at(pose).moving(random.direction() * 5.0).unwrap();
                prop_assert_eq!(scene.sweep_with(&sweep, &options), alone.sweep(&sweep));
                prop_assert_eq!(scene.closest_point_with(pose.translation(), &options).unwrap().map(|near| near.distance), alone.closest_point(pose.translation()).unwrap().map(|near| near.distance));
                scene.contacts_with(&shape.at(pose), &options, &mut ours);
                alone.contacts(&shape.at(pose), &mut theirs);
                prop_assert_eq!(&ours, &theirs);
            }
            // Two shared instances are smoothed over shared neighbours alone, so only other pairs have the same contacts.
            let is_own = |pair: &[InstanceId; 2]| pair.iter().any(|&id| scene.instance(id).unwrap().environment.is_some());
            let is_met = |pair: &[InstanceId; 2]| pair.iter().all(|&id| alone.instance(id).is_ok());
            let expected: Vec<_> = together.iter().filter(|(pair, _)| is_met(pair) && is_own(pair)).cloned().collect();
            accounted.iter_mut().zip(&together).for_each(|(is_known, (pair, _))| *is_known |= is_met(pair));
            let mut found = frame_of(&mut alone, &mut Collisions::default());
            found.retain(|(pair, _)| is_own(pair));
            prop_assert_eq!(found, expected);
        }
        prop_assert!(!accounted.is_empty() && !accounted.contains(&false));
    }

    #[test]
    fn a_query_without_an_environment_sees_them_all(seed: u64) {
        let scene = crowded_scene(seed);
        for ray in some_rays(&mut Random::new(seed)) {
            let hits = [0, 1, 700].map(|number| scene.cast_ray_with(&ray, &QueryOptions::default().in_environment(number)));
            let least = hits.iter().flatten().map(|hit| hit.distance).reduce(f64::min);
            prop_assert_eq!(scene.cast_ray(&ray).map(|hit| hit.distance), least);
        }
    }

    #[test]
    fn batches_equal_single_rays_under_every_filter(seed: u64) {
        let rays = some_rays(&mut Random::new(seed));
        let is_kept = |part: Part| part.instance().unwrap().index() % 3 != 1 && part.triangle() != Some(1);
        let all = QueryOptions::default();
        for path in SimdPath::available() {
            let (scene, mut hits, mut blocked) = (path.force(|| crowded_scene(seed)), Vec::new(), Vec::new());
            for options in [all, all.in_environment(1), all.on_layers(1).excluding_group(1), all.in_environment(0).only(&is_kept)] {
                let mut distances = vec![0.0; rays.len()];
                scene.cast_rays_with(&rays, &options, &mut hits);
                scene.cast_rays_any_with(&rays, &options, &mut blocked);
                scene.ray_distances_with(&rays, &options, &mut distances).unwrap();
                for (index, ray) in rays.iter().enumerate() {
                    let hit = scene.cast_ray_with(ray, &options);
                    let distance = hit.map_or(f32::INFINITY, |hit| hit.distance as f32);
                    prop_assert_eq!((hits[index], blocked[index], distances[index]), (hit, hit.is_some(), distance));
                }
            }
        }
    }

    /// One `Collisions` follows a scene and then a clone that has gone its own way.
    #[test]
    fn kept_contacts_equal_new_ones(seed: u64) {
        let (mut scenes, mut random, mut kept) = ([crowded_scene(seed), crowded_scene(seed)], Random::new(seed), Collisions::default());
        scenes[1] = scenes[0].clone();
        let ids: Vec<_> = scenes[0].instances().map(|(id, _)| id).collect();
        for _ in 0..12 {
            let scene = &mut scenes[random.pick(&[0, 0, 1])];
            let edited = scene.update(|scene| {
                for _ in 0..random.pick(&[0, 1, 5]) {
                    scene.set_pose(random.pick(&ids[3..]), any_pose(&mut random))?;
                }
                if random.chance(0.2) {
                    let ground = scene.instance(random.pick(&ids[..3]))?.geometry;
                    scene.geometry_mut(ground)?.edit(&Edit::crater([0.0, 0.0], 5.0, 0.5)?)?;
                }
                Ok(())
            });
            edited.unwrap();
            prop_assert_eq!(frame_of(scene, &mut kept), frame_of(scene, &mut Collisions::default()));
        }
    }
}

#[test]
fn bad_environments_and_buffers_are_refused() {
    let mut scene = Scene::new().unwrap();
    let refused = scene.update(|scene| {
        let ball = scene.add_geometry(Convex::sphere(1.0)?)?;
        scene.insert(Instance::fixed(ball, Pose::IDENTITY).in_environment(u32::MAX))
    });
    assert!(
        refused.unwrap_err().to_string().contains("environment is 4294967295; use a number below")
    );
    let error = scene.ray_distances(&[], &mut [0.0]).unwrap_err();
    assert!(error.to_string().contains("distances is 1; give one for each of the 0 rays"));
}
