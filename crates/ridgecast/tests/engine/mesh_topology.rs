//! Answers on meshes whose faces are flipped, doubled or gathered in large fans.

use proptest::prelude::*;
use ridgecast::{Geometry, Mesh, Vec3};
use testkit::meshes::{skin_of, unshared};
use testkit::{Random, seeded};

fn skin(cubes: &[[i32; 3]]) -> Vec<[Vec3; 3]> {
    let (vertices, triangles) = skin_of(cubes);
    triangles.iter().map(|corners| corners.map(|at| vertices[at as usize])).collect()
}

fn mesh_of(triangles: &[[Vec3; 3]]) -> Mesh {
    let (vertices, indices) = unshared(triangles);
    Mesh::new(&vertices, &indices).unwrap()
}

fn flipped([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
    [c, b, a]
}

proptest! {
    #![proptest_config(seeded(100))]

    /// The fullest of these have cavities.
    #[test]
    fn inside_does_not_depend_on_the_way_that_faces_turn(seed: u64) {
        let mut random = Random::new(seed);
        let full = random.pick(&[0.2, 0.5, 0.9]);
        let cubes: Vec<_> = (0..64).map(|at| [at % 4, at / 4 % 4, at / 16]).filter(|_| random.chance(full)).collect();
        let (has_inner_walls, doubled) = random.pick(&[(true, 0.0), (false, 0.0), (false, 0.2), (false, 1.0)]);
        let faces = if has_inner_walls { cubes.iter().flat_map(|&cube| skin(&[cube])).collect() } else { skin(&cubes) };
        let mut triangles = Vec::new();
        for face in faces {
            triangles.push(if random.chance(0.5) { face } else { flipped(face) });
            triangles.extend(random.chance(doubled).then(|| flipped(triangles[triangles.len() - 1])));
        }
        let mesh = mesh_of(&triangles);
        for _ in 0..100 {
            let point = [(); 3].map(|()| random.real(-0.2..4.2));
            let expected = cubes.contains(&point.map(|at| at.floor() as i32));
            prop_assert_eq!(mesh.contains(point.into()), Ok(expected), "{} {:?}", seed, point);
        }
    }

    #[test]
    fn fans_intersect_as_their_triangles_do_two_by_two(seed: u64) {
        let mut random = Random::new(seed);
        let (turns, wobble) = (random.pick(&[1.0, 1.0, 1.1]), random.pick(&[0.0, 0.1]));
        let rim: Vec<_> = (0..70).map(|at| {
            let angle = f64::from(at) / 70.0 * turns * std::f64::consts::TAU;
            Vec3::new(angle.cos(), angle.sin(), 0.0) + random.direction() * wobble
        }).collect();
        let hubs = [random.pick(&[Vec3::ZERO, Vec3::Z]), random.direction()];
        let mut triangles: Vec<_> = (0..140).map(|at| [hubs[at / 70], rim[at % 70], rim[(at + 1) % 70]]).collect();
        triangles.extend((0..3).map(|_| [(); 3].map(|()| random.direction())));
        let (mesh, mut found) = (mesh_of(&triangles), Vec::new());
        mesh.self_intersections(&mut found);
        let found: Vec<_> = found.iter().map(|pair| pair.map(|part| part.triangle().unwrap())).collect();

        // Parts of 36 triangles have no fan large enough to be treated as one.
        let (rounded, mut expected, mut pairs): (Vec<_>, _, _) = (mesh.triangles().collect(), Vec::new(), Vec::new());
        for (one, other) in (0..8).flat_map(|one| (one + 1..8).map(move |other| (one, other))) {
            let members: Vec<_> = (0..rounded.len()).filter(|at| [one, other].contains(&(at % 8))).collect();
            mesh_of(&members.iter().map(|&at| rounded[at]).collect::<Vec<_>>()).self_intersections(&mut pairs);
            expected.extend(pairs.iter().map(|pair| pair.map(|part| members[part.triangle().unwrap()])));
        }
        expected.sort_unstable();
        expected.dedup();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn shells_with_mixed_faces_may_overlap_or_be_hollow() {
    let mixed = |low: f64, side: f64| {
        let faces = skin(&[[0; 3]])
            .into_iter()
            .map(move |face| face.map(|at| at * side + Vec3::new(low, low, low)));
        faces.enumerate().map(|(at, face)| if at % 3 == 0 { flipped(face) } else { face })
    };
    let mesh =
        mesh_of(&mixed(0.0, 4.0).chain(mixed(1.0, 1.0)).chain(mixed(3.0, 2.0)).collect::<Vec<_>>());
    let inside = [0.5, 1.5, 3.5, 4.5, 5.5].map(|at| mesh.contains([at; 3].into()).unwrap());
    assert_eq!(inside, [true, false, true, true, false]);
}
