//! Shapes, pairs and scenes on endless terrain.

use proptest::prelude::*;
use ridgecast::{
    Collisions, Convex, Edit, Geometry, Guide, HeightField, Instance, Landscape, Mesh, Pose,
    QueryOptions, Ray, Recipe, Region, Scene, Terrain, Vec3, distance, intersecting_triangles,
    intersects,
};
use testkit::ground::triangles_of;
use testkit::meshes::lumpy_ball;
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::{check_shapes, deepest};
use testkit::worlds::{around, in_every_cache_state, random_world};
use testkit::{Random, seeded};

const HERE: &Pose = &Pose::IDENTITY;

fn alpine() -> Terrain {
    Terrain::new(Recipe::new(3)).unwrap()
}

fn on_ground(field: &HeightField, place: [i64; 2], random: &mut Random) -> Vec3 {
    let lattice = field.lattice();
    let [x, y] =
        lattice.position(place).map(|at| at + lattice.cell_size()[0] * random.real(-6.0..6.0));
    let height = field.height_at([x, y]).unwrap_or_else(|| field.bounds().unwrap().centre().z);
    Vec3::new(x, y, height)
}

fn all_answers(geometry: &dyn Geometry, shape: &Specimen, motion: Vec3) -> String {
    let (placed, centre, mut manifolds) =
        (shape.shape.at(shape.pose), shape.pose.translation(), Vec::new());
    geometry.contacts(&placed, &mut manifolds);
    let impact = geometry.sweep(&placed.moving(motion).unwrap());
    format!(
        "{} {:?} {impact:?} {manifolds:?}",
        geometry.overlaps(&placed),
        geometry.contains(centre)
    )
}

proptest! {
    #![proptest_config(seeded(24))]

    /// A wide moat leaves an island that brute force can afford.
    #[test]
    fn shapes_conform(seed: u64) {
        let recipe = Recipe::of_landscape(Random::new(seed).pick(Landscape::ALL), seed);
        let (island, sea) = (Region::new([254, -2], [21, 20]), around([264, 8], 70));
        let build = || {
            let mut terrain = Terrain::new(recipe.clone()).unwrap().with_thickness(25.0).unwrap();
            let heights = terrain.heights(island).unwrap();
            terrain.edit(&Edit::stamp(sea, vec![f32::NAN; 141 * 141]).unwrap()).unwrap();
            terrain.edit(&Edit::stamp(island, heights).unwrap()).unwrap();
            terrain
        };
        check_shapes(build, &triangles_of(&build().bake(island).unwrap()), Vec3::Z * -25.0, seed);
    }

    #[test]
    fn small_shapes_get_the_bits_of_a_stored_map_with_the_cache_in_any_state(seed: u64) {
        let (terrain, place) = random_world(seed);
        let field = terrain.bake(around(place.map(|at| at & !15), 64)).unwrap();
        let (cell, mut random) = (terrain.lattice().cell_size()[0], Random::new(seed));
        let states = in_every_cache_state(&terrain, place);
        for _ in 0..12 {
            let scale = cell * random.pick(&[0.05, 0.5, 2.0]);
            let centre = on_ground(&field, place, &mut random) + random.direction() * scale;
            let shape = Specimen::random(&mut random, scale).at(random_pose(&mut random, centre));
            let motion = random.direction() * cell * random.pick(&[0.0, 1.0, 8.0]);
            let expected = all_answers(&field, &shape, motion);
            for terrain in &states {
                prop_assert_eq!(&all_answers(terrain, &shape, motion), &expected);
            }
        }
    }

    #[test]
    fn far_reaching_queries_agree_with_a_stored_map(seed: u64) {
        let (terrain, place) = random_world(seed);
        let place = place.map(|at| at - at.signum() * 300 * i64::from(at.abs() > 1 << 36));
        let (field, mut random) = (terrain.bake(around(place, 300)).unwrap(), Random::new(seed));
        let (cell, states) = (terrain.lattice().cell_size()[0], in_every_cache_state(&terrain, place));
        let (vertices, triangles) = lumpy_ball(&mut random, 3);
        let vertices: Vec<_> = vertices.iter().map(|&at| at * (3.0 * cell)).collect();
        let mesh = Mesh::new(&vertices, &triangles).unwrap();
        for _ in 0..3 {
            let centre = on_ground(&field, place, &mut random) + Vec3::Z * cell * random.pick(&[0.0, 6.0, 80.0]);
            let (pose, ball) = (random_pose(&mut random, centre), Convex::sphere(cell).unwrap());
            let sweep = ball.at(pose).moving(random.direction() * 250.0 * cell).unwrap();
            let ask = |ground: &dyn Geometry| {
                let mut pairs = Vec::new();
                intersecting_triangles(&mesh, &pose, ground, HERE, &mut pairs).unwrap();
                let lengths = [
                    ground.closest_point(centre).unwrap().unwrap().distance,
                    distance(ground, HERE, &mesh, &pose).unwrap().unwrap().distance,
                    ground.sweep(&sweep).map_or(-1.0, |impact| impact.fraction) * 250.0 * cell,
                ];
                (lengths, pairs, intersects(&mesh, &pose, ground, HERE).unwrap())
            };
            let (stored, lazy) = (ask(&field), ask(&states[0]));
            prop_assert_eq!((&stored.1, stored.2), (&lazy.1, lazy.2));
            let slack = 1e-6 * cell + 1e-12 * centre.length();
            prop_assert!((0..3).all(|at| (stored.0[at] - lazy.0[at]).abs() <= slack), "{:?} {:?}", stored.0, lazy.0);
            prop_assert!(states[1..].iter().all(|terrain| ask(terrain) == lazy));
        }
    }
}

#[test]
fn sliding_over_a_tile_border_gives_the_face_normal_only() {
    let heights = (0..18).map(|at| (at % 9 * 128) as f32);
    let mut recipe = Recipe::guided(Guide::new(heights.collect(), [9, 2]).unwrap(), 9, 0).unwrap();
    (recipe.relief, recipe.cell_size) = (0.0, 1.0);
    let (ramp, normal) = (Terrain::new(recipe).unwrap(), Vec3::new(-0.25, 0.0, 1.0).normalize());
    let tilt = Pose::from_axes([Vec3::Y.cross(normal), Vec3::Y, normal], Vec3::ZERO).unwrap();
    let mut manifolds = Vec::new();
    for terrain in in_every_cache_state(&ramp, [2048, 256]) {
        for shape in [Convex::sphere(0.4).unwrap(), Convex::cuboid([0.4; 3]).unwrap()] {
            for along in (-40..=40).map(|step| f64::from(step) / 40.0) {
                let centre = Vec3::new(2048.0 + along, 256.0 + along / 2.0, 512.0 + along / 4.0)
                    + normal * 0.39;
                terrain.contacts(&shape.at(tilt.with_translation(centre).unwrap()), &mut manifolds);
                assert!((deepest(&manifolds).unwrap() - 0.01).abs() < 1e-9);
                assert!(
                    manifolds.iter().all(|manifold| (manifold.normal - normal).length() < 1e-9)
                );
            }
        }
    }
}

#[test]
fn a_terrain_stands_in_a_scene_with_y_up_and_takes_a_crater() {
    let (mut scene, mut collisions) = (Scene::new().unwrap(), Collisions::default());
    let height = alpine().height_at([1e8, 2e8]).unwrap();
    let spot = Pose::Y_UP.transform_point([1e8, 2e8, height]);
    let (terrain, [ground, ball, _]) = scene
        .update(|scene| {
            let (terrain, sphere) =
                (scene.add_geometry(alpine())?, scene.add_geometry(Convex::sphere(1.0)?)?);
            let instances = [
                Instance::fixed(terrain, Pose::Y_UP),
                Instance::moving(sphere, Pose::at(spot)?),
                Instance::fixed(sphere, Pose::at(spot + Vec3::new(500.0, -5000.0, 0.0))?),
            ];
            Ok((terrain, instances.map(|instance| scene.insert(instance).unwrap())))
        })
        .unwrap();
    scene.collide(&mut collisions);
    assert_eq!(collisions.began(), [[ground, ball]]);
    assert!(collisions.iter().all(|collision| collision.manifolds[0].normal.y > 0.0));

    let crater = Edit::crater([1e8, 2e8], 60.0, 20.0).unwrap();
    scene.update(|scene| scene.geometry_mut(terrain)?.edit(&crater)).unwrap();
    scene.collide(&mut collisions);
    assert_eq!(collisions.ended(), [[ground, ball]]);
    let down = Ray::new(spot - Vec3::Y * 2.0, -Vec3::Y).unwrap();
    let hit = scene.cast_ray(&down).unwrap();
    assert!(hit.part.instance() == Some(ground) && (hit.distance - 18.0).abs() < 1e-3);
    assert!(
        intersects(&scene, HERE, &alpine(), HERE).unwrap_err().to_string().contains("two endless")
    );

    // Its instance moves into the tree and out again with the kind of its geometry.
    for (is_endless, geometry) in
        [(false, Convex::sphere(1.0).unwrap().into()), (true, alpine().into())]
    {
        scene
            .update(|scene| Ok(std::mem::replace(scene.geometry_mut(terrain)?, geometry)))
            .unwrap();
        scene.collide(&mut collisions);
        assert_eq!(collisions.len(), usize::from(is_endless));
        assert_eq!(distance(&alpine(), HERE, &scene, HERE).is_err(), is_endless);
    }
    scene.update(|scene| scene.remove(ground)).unwrap();
    assert_eq!(scene.cast_ray(&down), None);
}

#[test]
fn a_field_above_a_terrain_meets_it_with_its_solid() {
    let (terrain, slab) = (alpine(), HeightField::new(vec![0.0; 9], [3, 3], 10.0).unwrap());
    for tilt in [0.0, 40.0] {
        let pose = Pose::from_degrees([tilt, 0.0, 0.0], [0.0, 0.0, 6000.0]).unwrap();
        assert!(intersects(&slab, &pose, &terrain, HERE).unwrap());
        assert!(
            !intersects(&slab.clone().with_thickness(5.0).unwrap(), &pose, &terrain, HERE).unwrap()
        );
    }
}

#[test]
fn queries_without_a_near_answer_end() {
    let (terrain, ball) = (alpine(), Convex::sphere(1.0).unwrap());
    assert!(terrain.closest_point(Vec3::new(0.0, 0.0, 50_000.0)).unwrap().is_some());
    assert_eq!(terrain.closest_point(Vec3::new(0.0, 0.0, 1e15)).unwrap(), None);
    assert_eq!(terrain.closest_point(Vec3::new(1e15, 0.0, 0.0)).unwrap(), None);
    let nothing = QueryOptions::default().only(&|_| false);
    assert_eq!(terrain.closest_point_with(Vec3::ZERO, &nothing).unwrap(), None);

    let from = |place: [f64; 3], motion: [f64; 3]| {
        terrain.sweep(&ball.at(Pose::at(place).unwrap()).moving(motion).unwrap())
    };
    assert!(from([0.0, 0.0, 1500.0], [1e12, 3e11, 0.0]).is_some());
    assert!(from([-1e10, 0.0, 1e10], [2e10, 0.0, -2e10]).is_some());
    assert_eq!(from([0.0, 0.0, 1e5], [1e15, 0.0, 0.0]), None);

    let planet = Convex::sphere(1e9).unwrap();
    assert!(terrain.overlaps(&planet.at(*HERE)));
    assert!(
        intersects(&terrain, HERE, &planet, HERE)
            .unwrap_err()
            .to_string()
            .contains("8192 (2^13) cells")
    );
}

/// Four separate fields, on one lattice or each placed by a pose of its own.
#[test]
fn sliding_over_the_seams_of_a_scene_gives_the_face_normal_only() {
    let normal = Vec3::new(-0.25, 0.0, 1.0).normalize();
    let tilt = Pose::from_axes([Vec3::Y.cross(normal), Vec3::Y, normal], Vec3::ZERO).unwrap();
    let shapes = [
        Convex::sphere(0.4),
        Convex::cuboid([0.4; 3]),
        Convex::capsule(0.1, 0.3),
        Convex::cylinder(0.3, 0.4),
    ];
    for (is_posed, shape) in [false, true]
        .into_iter()
        .flat_map(|is_posed| shapes.clone().map(|shape| (is_posed, shape.unwrap())))
    {
        let (mut scene, mut collisions, mut manifolds) =
            (Scene::new().unwrap(), Collisions::default(), Vec::new());
        let frame = Pose::Y_UP.with_translation([0.3, 7.1, -2.9]).unwrap();
        let body = scene.update(|scene| {
            for [x, y] in [[-4, -4], [0, -4], [-4, 0], [0, 0]] {
                let ([first_x, first_y], shift) = if is_posed {
                    ([0, 0], [x as f64, y as f64, x as f64 / 4.0])
                } else {
                    ([x, y], [0.0; 3])
                };
                let heights = (0..25).map(|at| (first_x + at % 5) as f32 / 4.0).collect();
                let tile = scene.add_geometry(HeightField::new(
                    heights,
                    Region::new([first_x, first_y], [5, 5]),
                    1.0,
                )?)?;
                scene.insert(Instance::fixed(tile, frame * Pose::at(shift)?))?;
            }
            let shape = scene.add_geometry(shape.clone())?;
            scene.insert(Instance::moving(shape, Pose::IDENTITY).in_group(1))
        });
        let (body, ground_only) = (body.unwrap(), QueryOptions::default().excluding_group(1));
        for (step, depth) in (-40..=40).flat_map(|step| [(step, 0.01), (step, 0.2)]) {
            let along = f64::from(step) / 50.0;
            let pose = frame
                * tilt
                    .with_translation(
                        Vec3::new(along, along / 2.0, along / 4.0) + normal * (0.4 - depth),
                    )
                    .unwrap();
            scene.update(|scene| scene.set_pose(body, pose)).unwrap();
            scene.collide(&mut collisions);
            scene.contacts_with(&shape.at(pose), &ground_only, &mut manifolds);
            assert!(
                (deepest(&manifolds).unwrap() - depth).abs() < 1e-3,
                "{shape:?} at {along}: {manifolds:?}"
            );
            for manifold in
                collisions.iter().flat_map(|collision| collision.manifolds).chain(&manifolds)
            {
                assert!(
                    (manifold.normal - frame.transform_vector(normal)).length() < 1e-6,
                    "{shape:?} at {along}, {depth} deep: {manifold:?}"
                );
            }
        }
    }
}
