//! What a change uploads, and what the device holds.

use super::accelerators;
use super::sensors::{Arrays, on_cpu, rig_on};
use crate::common::hills;
use ridgecast::{
    Convex, Edit, Geometry, Instance, Landscape, Mesh, Pose, Recipe, Region, Scene, SceneGeometry,
    Terrain, Vec3,
};
use ridgecast_gpu::{Accelerator, Rig};
use ridgecast_sight::Sensor;
use testkit::Random;
use testkit::meshes::lumpy_ball;

fn probes() -> Sensor {
    Sensor::probes([15, 15], 3.1).unwrap().with_range([0.0, 1e5]).unwrap()
}

/// Gives the bytes that the step uploaded.
fn step(
    accelerator: &Accelerator,
    rig: &mut Rig,
    geometry: &(dyn Geometry + 'static),
    above: [f64; 3],
) -> u64 {
    // Turned, since either triangle may give the normal on a grid line.
    let (poses, before) = (
        vec![
            Pose::from_degrees([0.0, 0.0, 17.0], Vec3::from(above) + Vec3::new(0.3, 1.1, 0.0))
                .unwrap();
            rig.count()
        ],
        accelerator.usage().uploaded_bytes,
    );
    let mut arrays = Arrays::new(&probes(), poses.len());
    rig.scan(geometry, &poses[..], &[], arrays.readings()).unwrap();
    arrays.assert_near(&on_cpu(geometry, &probes(), &poses), accelerator.name());
    accelerator.usage().uploaded_bytes - before
}

#[test]
fn rigs_share_one_field_and_an_edit_uploads_its_own_area() {
    for accelerator in accelerators() {
        let (mut field, above) = (hills([513, 513]), [1000.0, 1000.0, 3000.0]);
        let [mut first, mut second] = [(); 2].map(|()| rig_on(&accelerator, &probes(), 1, &[]));
        assert!(step(&accelerator, &mut first, &field, above) > 4 * 513 * 513);
        assert!(step(&accelerator, &mut second, &field, above) < 200);
        assert!(accelerator.usage().bytes < 5 * 513 * 513, "{:?}", accelerator.usage());
        assert_eq!(step(&accelerator, &mut first, &field, above), 0);
        for edit in [Edit::raise([1000.0; 2], 40.0, 900.0), Edit::hole([1010.0; 2], 12.0)] {
            field.edit(&edit.unwrap()).unwrap();
            assert!(step(&accelerator, &mut first, &field, above) < 2000);
            assert!(step(&accelerator, &mut second, &field, above) < 200);
        }
    }
}

#[test]
fn endless_terrain_is_baked_over_a_region_and_follows_its_edits() {
    let terrain = Terrain::new(Recipe::of_landscape(Landscape::Fractal, 3).scaled_to(64)).unwrap();
    let (region, above) = (Region::new([-100, -100], [257, 257]), [30.0, 40.0, 3000.0]);
    for accelerator in accelerators().into_iter().map(|own| own.with_region(region)) {
        let (mut terrain, mut rig) = (terrain.clone(), rig_on(&accelerator, &probes(), 1, &[]));
        assert!(step(&accelerator, &mut rig, &terrain, above) > 4 * 257 * 257);
        assert_eq!(step(&accelerator, &mut rig, &terrain, above), 0);
        let unedited = terrain.clone();
        for centre in [[30.0, 40.0], [10.0, 40.0], [1e6, 0.0]] {
            terrain.edit(&Edit::crater(centre, 30.0, 50.0).unwrap()).unwrap();
            assert!(step(&accelerator, &mut rig, &terrain, above) < 5000);
        }
        assert!(step(&accelerator, &mut rig, &unedited, above) < 5000);

        let mut scene = Scene::new().unwrap();
        let ground = scene.update(|scene| {
            let ground = scene.add_geometry(terrain)?;
            scene.insert(Instance::fixed(ground, Pose::at([5.0, 0.0, 9.0])?)).map(|_| ground)
        });
        assert!(step(&accelerator, &mut rig, &scene, above) < 5000);
        let edited = scene.update(|scene| match scene.geometry_mut(ground.unwrap())? {
            SceneGeometry::Terrain(terrain) => terrain.edit(&Edit::hole([30.0, 40.0], 12.0)?),
            _ => unreachable!(),
        });
        edited.unwrap();
        assert!(step(&accelerator, &mut rig, &scene, above) < 5000);

        let mut stepped = unedited;
        step(&accelerator, &mut rig, &stepped, above);
        stepped.add_step(Edit::crater([30.0, 40.0], 30.0, 50.0).unwrap()).unwrap();
        assert!(step(&accelerator, &mut rig, &stepped, above) > 0);
    }
}

#[test]
fn resetting_one_environment_uploads_only_its_instances() {
    const COUNT: u32 = 200;
    let (random, above) = (&mut Random::new(1), [0.0, 0.0, 30.0]);
    let place = |random: &mut Random| Pose::at(random.direction() * 15.0).unwrap();
    for accelerator in accelerators() {
        let mut scene = Scene::new().unwrap();
        let built = scene.update(|scene| {
            let block = scene.add_geometry(Convex::cuboid([4.3, 5.2, 1.0])?)?;
            let instances = (0..10 * COUNT)
                .map(|index| Instance::fixed(block, place(random)).in_environment(index % COUNT));
            Ok((block, instances.map(|own| scene.insert(own)).collect::<Result<Vec<_>, _>>()?))
        });
        let ((block, ids), mut rig) = (built.unwrap(), rig_on(&accelerator, &probes(), 9, &[]));
        assert!(step(&accelerator, &mut rig, &scene, above) < 200 * ids.len() as u64);

        scene.update(|scene| scene.set_pose(ids[7], place(random))).unwrap();
        assert!(step(&accelerator, &mut rig, &scene, above) < 2000);
        scene.update(|scene| scene.remove(ids[3])).unwrap();
        assert!(step(&accelerator, &mut rig, &scene, above) < 2000);
        for _ in 0..6 {
            let (vertices, triangles) = lumpy_ball(random, 2);
            let mesh = Mesh::new(
                &vertices.iter().map(|&own| own * 6.0).collect::<Vec<Vec3>>(),
                &triangles,
            )
            .unwrap();
            let added = scene.update(|scene| {
                let rock = scene.add_geometry(mesh)?;
                scene.insert(Instance::fixed(rock, place(random)).in_environment(2))?;
                scene.insert(Instance::fixed(block, place(random)).in_environment(2))
            });
            added.unwrap();
            assert!(step(&accelerator, &mut rig, &scene, above) < 12_000);
        }
    }
}
