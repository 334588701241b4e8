//! The device's copy follows the geometry, and is sent only what has changed.

use crate::common::{check_plain, gpu, hills, scattered, yard};
use ridgecast::{Device, Edit, Geometry, Instance, Mesh, Pose, Vec3};
use testkit::Random;
use testkit::meshes::lumpy_ball;
use testkit::shapes::random_pose;
use testkit::worlds::random_edit;

fn bytes_sent_for(device: &Device, geometry: &dyn Geometry, random: &mut Random) -> u64 {
    let before = device.usage().uploaded_bytes;
    check_plain(device, geometry, &scattered(geometry, random, 2000));
    device.usage().uploaded_bytes - before
}

#[test]
fn a_field_is_sent_once_and_then_only_its_edits() {
    let (device, mut field, random) = (gpu(), hills([513, 513]), &mut Random::new(1));
    assert!(bytes_sent_for(&device, &field, random) > 4 * 513 * 513);
    assert!(device.usage().bytes as f64 <= 1.2 * field.bytes() as f64);
    assert_eq!(bytes_sent_for(&device, &field.clone(), random), 0);
    field.edit(&Edit::raise([900.0, 900.0], 100.0, 5000.0).unwrap()).unwrap();
    field.edit(&Edit::hole([0.0, 5120.0], 100.0).unwrap()).unwrap();
    assert!((1..8000).contains(&bytes_sent_for(&device, &field, random)));
}

#[test]
fn random_edits_and_their_undoing_are_followed() {
    let (device, first, random) = (gpu(), hills([40, 29]), &mut Random::new(2));
    let mut field = first.clone();
    for round in 0..60 {
        let place = [random.integer(0..=40), random.integer(0..=29)];
        field.edit(&random_edit(random, &field.lattice(), place, 50.0)).unwrap();
        field = if round % 10 == 9 || field.bounds().is_none() { first.clone() } else { field };
        bytes_sent_for(&device, &field, random);
    }
}

#[test]
fn a_refitted_mesh_is_followed() {
    let (device, random) = (gpu(), &mut Random::new(3));
    let (vertices, triangles) = lumpy_ball(random, 4);
    let mut mesh = Mesh::new(&vertices, &triangles).unwrap();
    bytes_sent_for(&device, &mesh, random);
    mesh.refit(&vertices.iter().map(|&vertex| vertex * 2.0).collect::<Vec<_>>()).unwrap();
    assert!(bytes_sent_for(&device, &mesh, random) > 0);
}

#[test]
fn a_scene_sends_only_what_moved_or_was_dug() {
    let (device, random) = (gpu(), &mut Random::new(4));
    let (mut scene, ground) = yard(random, Vec3::ZERO, 1.0, 1000);
    let whole = bytes_sent_for(&device, &scene, random);
    let (id, &Instance { pose, .. }) = scene.instances().nth(500).unwrap();
    scene.update(|scene| scene.set_pose(id, Pose::at([0.1, 0.0, 0.0])? * pose)).unwrap();
    assert!((1..whole / 50).contains(&bytes_sent_for(&device, &scene, random)));
    scene
        .update(|scene| scene.geometry_mut(ground)?.edit(&Edit::crater([4.0, 4.0], 1.0, 0.5)?))
        .unwrap();
    assert!((1..whole / 50).contains(&bytes_sent_for(&device, &scene, random)));
}

#[test]
fn a_scene_is_followed_as_it_grows_moves_away_and_shrinks() {
    let (device, random) = (gpu(), &mut Random::new(5));
    let (mut scene, _) = yard(random, Vec3::ZERO, 1.0, 5);
    for round in 0..24 {
        let (ids, drift): (Vec<_>, _) =
            (scene.instances().map(|(id, _)| id).collect(), Pose::at([3.0, 0.0, 0.0]).unwrap());
        let changed = scene.update(|scene| {
            ids.iter().try_for_each(|&id| scene.set_pose(id, drift * scene.instance(id)?.pose))?;
            if round % 6 == 5 {
                return ids
                    .iter()
                    .skip(1)
                    .step_by(2)
                    .try_for_each(|&id| scene.remove(id).map(drop));
            }
            let (vertices, triangles) = lumpy_ball(random, 3);
            let mesh = scene.add_geometry(Mesh::new(&vertices, &triangles)?)?;
            for _ in 0..round {
                let place = random.direction() * 9.0 + Vec3::X * f64::from(3 * round);
                scene.insert(Instance::moving(mesh, random_pose(random, place)))?;
            }
            Ok(())
        });
        changed.unwrap();
        bytes_sent_for(&device, &scene, random);
    }
}

#[test]
fn threads_may_cast_different_states_on_one_device() {
    let (device, first) = (gpu(), hills([65, 65]));
    std::thread::scope(|scope| {
        for seed in 0..4 {
            let (device, mut field, mut random) = (&device, first.clone(), Random::new(seed));
            scope.spawn(move || {
                for _ in 0..10 {
                    field
                        .edit(&Edit::raise([random.real(0.0..640.0), 300.0], 90.0, 70.0).unwrap())
                        .unwrap();
                    check_plain(device, &field, &scattered(&field, &mut random, 1000));
                }
            });
        }
    });
}
