//! Ground written as a mesh: whole, simplified, and closed for printing.

use crate::common::{Folder, lopsided};
use proptest::prelude::*;
use ridgecast::{Geometry, HeightField, Lattice, Mesh, Ray, Vec3};
use ridgecast_io::{HeightMap, Heights, MeshData};
use std::collections::HashMap;
use testkit::{Random, seeded};

fn random_ground(random: &mut Random) -> HeightMap {
    let size = [(); 2].map(|()| random.integer(4..=24) as usize);
    let mut map = lopsided(size, Lattice::new([-7.0, 12.0], [2.0, random.pick(&[2.0, 0.5])]));
    let (holes, step) = (random.pick(&[0.0, 0.0, 0.03, 0.15]), random.pick(&[1e-3, 10.0]));
    // The first rows stay whole, so that there is ground.
    for height in &mut map.heights[2 * size[0]..] {
        *height = if random.chance(holes) { f32::NAN } else { (*height / step).round() * step };
    }
    map
}

fn written(name: &str, map: &HeightMap, max_error: Option<f64>) -> MeshData {
    let folder = Folder::new();
    folder
        .save_with(name, &Heights::of_map(map).unwrap(), |options| options.max_error = max_error)
        .unwrap();
    folder.mesh(name).unwrap()
}

/// The greatest vertical distance, at the samples, along the mesh's edges and at random places.
fn measured_error(data: &MeshData, field: &HeightField, random: &mut Random) -> f64 {
    let (mesh, bounds) =
        (Mesh::new(&data.vertices, &data.triangles).unwrap(), field.bounds().unwrap());
    let mut worst: f64 = 0.0;
    for _ in 0..300 {
        let (low, high) = (bounds.min(), bounds.max());
        let [x, y] = [random.real(low.x..high.x), random.real(low.y..high.y)];
        let hit = mesh.cast_ray(&Ray::new([x, y, 500.0], -Vec3::Z).unwrap());
        assert_eq!(hit.is_some(), field.height_at([x, y]).is_some(), "holes stay as they are");
        worst = hit
            .zip(field.height_at([x, y]))
            .map_or(worst, |(hit, ground)| worst.max((hit.point.z - ground).abs()));
    }
    let (samples, triangles) = testkit::ground::indexed(field);
    for sample in triangles.as_flattened().iter().map(|&index| samples[index as usize]) {
        let hit = mesh.cast_ray(&Ray::new(sample + Vec3::Z * 500.0, -Vec3::Z).unwrap());
        worst = worst.max((hit.unwrap().point.z - sample.z).abs());
    }
    for [a, b, c] in mesh.triangles() {
        for step in 0..=24 {
            for point in [[a, b], [b, c], [c, a]]
                .map(|[from, to]| from + (to - from) * (f64::from(step) / 24.0))
            {
                worst = field
                    .height_at([point.x, point.y])
                    .map_or(worst, |ground| worst.max((point.z - ground).abs()));
            }
        }
    }
    worst
}

#[test]
fn a_whole_mesh_is_the_ground_in_every_format() {
    let map = lopsided([9, 6], Lattice::new([3.0, -4.0], [2.0, 0.5]));
    for name in ["a.obj", "a.ply", "a.glb", "a.gltf"] {
        let (mesh, field) = (written(name, &map, None), map.clone().into_field().unwrap());
        assert_eq!(mesh.triangles.len(), 2 * 8 * 5);
        assert!(measured_error(&mesh, &field, &mut Random::new(1)) < 1e-5, "{name}");
    }
}

#[test]
fn simplifying_uses_the_error_that_it_is_allowed() {
    let plane = HeightMap::new(
        (0..900).map(|index| (index % 30 + index / 30 * 3) as f32).collect(),
        [30, 30],
    );
    assert_eq!(written("a.ply", &plane, Some(0.0)).triangles.len(), 2);
    let map = lopsided([60, 60], Lattice::new([0.0; 2], [1.0; 2]));
    let mesh = written("a.ply", &map, Some(6.0));
    let error = measured_error(&mesh, &map.into_field().unwrap(), &mut Random::new(1));
    assert!(
        mesh.triangles.len() < 100 && (5.0..=6.0).contains(&error),
        "{} {error}",
        mesh.triangles.len()
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_simplified_mesh_keeps_within_its_error(seed: u64, allowed in prop::sample::select(&[0.0, 0.5, 3.0, 20.0])) {
        let mut random = Random::new(seed);
        let map = random_ground(&mut random);
        let mesh = written("a.ply", &map, Some(allowed));
        prop_assert!(measured_error(&mesh, &map.into_field().unwrap(), &mut random) <= allowed + 1e-6);
    }

    #[test]
    fn an_stl_is_closed_and_faces_outward(seed: u64, max_error in prop::option::of(0.0..9.0)) {
        let mesh = written("a.stl", &random_ground(&mut Random::new(seed)), max_error);
        let (mut uses, mut volume) = (HashMap::new(), 0.0);
        for &[a, b, c] in &mesh.triangles {
            [[a, b], [b, c], [c, a]].into_iter().for_each(|edge| *uses.entry(edge).or_insert(0) += 1);
            let [a, b, c] = [a, b, c].map(|index| Vec3::from(mesh.vertices[index as usize]));
            prop_assert!((b - a).cross(c - a).length() > 0.0);
            volume += a.dot(b.cross(c));
        }
        prop_assert!(volume > 0.0 && uses.iter().all(|(&[a, b], &count)| count == 1 && uses.contains_key(&[b, a])));
    }
}
