//! A floor or a wall that is made of flush pieces acts as one plane.

use proptest::prelude::*;
use ridgecast::{
    Collisions, Convex, Geometry, HeightField, Instance, Lattice, Manifold, Mesh, Pose, Scene,
    SceneGeometry, Vec3,
};
use testkit::meshes::{skin_of, unshared};
use testkit::shapes::{Specimen, random_pose};
use testkit::solids::deepest;
use testkit::{Random, seeded};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Box,
    Hull,
    Sheet,
    MeshBlock,
    Field,
}

/// Cuts a rectangle again and again, which leaves T-junctions.
fn cut(
    random: &mut Random,
    [low, high]: [[f64; 2]; 2],
    depth: usize,
    tiles: &mut Vec<[[f64; 2]; 2]>,
) {
    if depth == 0 {
        return tiles.push([low, high]);
    }
    let (axis, mut first_high, mut second_low) = (depth % 2, high, low);
    let line = low[axis] + (high[axis] - low[axis]) * random.pick(&[0.375, 0.5, 0.625]);
    (first_high[axis], second_low[axis]) = (line, line);
    cut(random, [low, first_high], depth - 1, tiles);
    cut(random, [second_low, high], depth - 1, tiles);
}

/// A floor from -8 to 8 with its top at zero, placed by `pose`, and the corners of its tiles.
fn floor(random: &mut Random, pose: Pose) -> (Scene, Vec<Vec3>) {
    const ALL: &[Kind] = &[Kind::Box, Kind::Hull, Kind::Sheet, Kind::MeshBlock, Kind::Field];
    let kinds = random.pick(&[ALL, ALL, &ALL[..1], &ALL[..2], &ALL[2..3], &ALL[3..4], &ALL[4..]]);
    let (is_one_mesh, mut tiles, mut soup, mut scene) =
        (random.chance(0.5), Vec::new(), Vec::new(), Scene::new().unwrap());
    cut(random, [[-8.0; 2], [8.0; 2]], 6, &mut tiles);
    let mesh_of = |triangles: &[[Vec3; 3]]| {
        let (vertices, indices) = unshared(triangles);
        Mesh::new(&vertices, &indices).map(SceneGeometry::from)
    };
    let (corners, faces) = skin_of(&[[0, 0, -1]]);
    let built = scene.update(|scene| {
        let mut pieces = Vec::new();
        for &[[west, south], [east, north]] in &tiles {
            let size = Vec3::new(east - west, north - south, random.pick(&[2.0, 3.0]));
            let corner =
                |at: Vec3| Vec3::new(west + at.x * size.x, south + at.y * size.y, at.z * size.z);
            let block = faces.iter().map(|face| face.map(|at| corner(corners[at as usize])));
            match random.pick(kinds) {
                Kind::Box => pieces
                    .push((Convex::cuboid(size * 0.5)?.into(), corner(Vec3::new(0.5, 0.5, -0.5)))),
                Kind::Hull => pieces
                    .push((Convex::hull(&block.flatten().collect::<Vec<_>>())?.into(), Vec3::ZERO)),
                Kind::Field => {
                    let lattice = Lattice::new([west, south], [size.x / 2.0, size.y / 2.0]);
                    pieces.push((
                        HeightField::new(vec![0.0; 9], [3, 3], lattice)?.into(),
                        Vec3::ZERO,
                    ));
                }
                kind => {
                    let kept: Vec<_> = block
                        .filter(|face| kind == Kind::MeshBlock || face.iter().all(|at| at.z == 0.0))
                        .collect();
                    if is_one_mesh {
                        soup.extend(kept)
                    } else {
                        pieces.push((mesh_of(&kept)?, Vec3::ZERO))
                    }
                }
            }
        }
        pieces.push((mesh_of(&soup)?, Vec3::ZERO));
        for (piece, place) in pieces {
            let piece = scene.add_geometry(piece)?;
            scene.insert(Instance::fixed(piece, pose * Pose::at(place)?))?;
        }
        Ok(())
    });
    built.unwrap();
    let inner = tiles
        .iter()
        .map(|&[[x, y], _]| Vec3::new(x, y, 0.0))
        .filter(|at| at.x.abs().max(at.y.abs()) < 5.0);
    (scene, inner.collect())
}

/// A shape with some bulk near a seam, whose lowest point is at `height`.
fn shape_at(random: &mut Random, corners: &[Vec3], height: f64) -> Specimen {
    let mut offset =
        || random.pick(&[0.0, 0.002, 0.06, 0.498, 0.5, 1.0]) * random.pick(&[-1.0, 1.0]);
    let place = Vec3::new(offset(), offset(), 0.0) + random.pick(corners);
    loop {
        let specimen = Specimen::random(random, 1.0).at(random_pose(random, place));
        if specimen
            .pose
            .axes()
            .iter()
            .chain(&[Vec3::Z])
            .all(|&axis| specimen.reach(axis) + specimen.reach(-axis) > 0.4)
        {
            return specimen.moved(Vec3::Z * (specimen.reach(-Vec3::Z) + height));
        }
    }
}

/// As a floor, as a wall, or at any angle far from the origin.
fn random_frame(random: &mut Random) -> Pose {
    let askew = Pose::from_degrees([17.0, 41.0, -73.0], [900.0, -300.0, 50.0]).unwrap();
    random.pick(&[Pose::IDENTITY, Pose::IDENTITY, Pose::Y_UP, askew])
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn contacts_have_the_normal_and_depth_of_the_plane(seed: u64) {
        let mut random = Random::new(seed);
        let frame = random_frame(&mut random);
        let ((mut scene, corners), mut manifolds, mut collisions) = (floor(&mut random, frame), Vec::new(), Collisions::default());
        for _ in 0..20 {
            let (depth, margin) = random.pick(&[(0.01, 0.0), (0.05, 0.0), (1e-4, 0.0), (0.01, 0.02), (0.0, 0.02), (-0.01, 0.02)]);
            let Specimen { shape, pose, .. } = shape_at(&mut random, &corners, -depth);
            let check = |manifolds: &[Manifold]| {
                let is_upright = manifolds.iter().all(|manifold| manifold.normal.dot(frame.axes()[2]) > 1f64.to_radians().cos());
                // A sheet touches only what passes through it, and the lowest point may be elsewhere.
                let is_as_deep = deepest(manifolds).is_some_and(|found| (depth.min(0.0) - 1e-4..depth + 1e-4).contains(&found));
                let back = frame.inverse();
                let found: Vec<_> = manifolds.iter().map(|each| (back.transform_vector(each.normal).to_array(), back.transform_point(each.deepest().points[0]).to_array(), each.deepest().depth, each.deepest().part)).collect();
                assert!(is_upright && is_as_deep, "{seed} {depth} {margin} {shape:.3?} {pose:.3?} {found:.4?}");
            };
            scene.contacts(&shape.at(frame * pose).with_margin(margin).unwrap(), &mut manifolds);
            check(&manifolds);
            if margin == 0.0 {
                let mover = scene.update(|scene| {
                    let geometry = scene.add_geometry(shape.clone())?;
                    scene.insert(Instance::moving(geometry, frame * pose))
                }).unwrap();
                scene.collide(&mut collisions);
                check(&collisions.iter().flat_map(|pair| pair.manifolds).copied().collect::<Vec<_>>());
                scene.update(|scene| scene.remove(mover)).unwrap();
            }
        }
    }

    #[test]
    fn a_resting_shape_slides_over_all_seams(seed: u64) {
        let mut random = Random::new(seed);
        let frame = random_frame(&mut random);
        let (scene, corners) = floor(&mut random, frame);
        for _ in 0..20 {
            let height = random.pick(&[0.0, 0.004, 0.009_99, 0.01]);
            let Specimen { shape, pose, .. } = shape_at(&mut random, &corners, height);
            let any = Vec3 { z: 0.0, ..random.direction() };
            let (start, way) = (shape.at(frame * pose).with_margin(0.01).unwrap(), random.pick(&[any, Vec3::X, -Vec3::Y]));
            let sweep = |motion: Vec3| scene.sweep(&start.moving(frame.transform_vector(motion)).unwrap());
            prop_assert_eq!(sweep(way * random.pick(&[0.05, 2.0, 30.0])), None, "{} {} {:?}", seed, height, start);
            prop_assert!(sweep(way - Vec3::Z).is_some_and(|impact| impact.fraction < 1e-3), "{seed} {height} {start:?}");
        }
    }
}

fn boxes(corners: &[[[f64; 3]; 2]]) -> Scene {
    let mut scene = Scene::new().unwrap();
    for [low, high] in corners.iter().map(|corners| corners.map(Vec3::from)) {
        let inserted = scene.update(|scene| {
            let block = scene.add_geometry(Convex::cuboid((high - low) * 0.5)?)?;
            scene.insert(Instance::fixed(block, Pose::at((low + high) * 0.5)?))
        });
        inserted.unwrap();
    }
    scene
}

fn normals(scene: &Scene, shape: &Convex, place: [f64; 3]) -> Vec<Vec3> {
    let mut manifolds = Vec::new();
    scene.contacts(&shape.at(Pose::at(place).unwrap()), &mut manifolds);
    manifolds.iter().map(|manifold| manifold.normal).collect()
}

const WEST: [[f64; 3]; 2] = [[-4.0, -4.0, -1.0], [0.0, 4.0, 0.0]];
const EAST: [[f64; 3]; 2] = [[0.0, -4.0, -1.0], [4.0, 4.0, 0.0]];

#[test]
fn a_shape_whose_centre_is_sunk_at_a_seam_is_pushed_up() {
    for shape in [Convex::sphere(0.1), Convex::cuboid([0.1; 3])].map(Result::unwrap) {
        let mut normals = normals(&boxes(&[WEST, EAST]), &shape, [-0.01, 1.0, -0.05]);
        normals.dedup();
        assert_eq!(normals, [Vec3::Z]);
    }
}

#[test]
fn steps_walls_and_rims_still_push_and_stop() {
    let (cube, kerb) = (Convex::cuboid([0.5; 3]).unwrap(), [[0.0, -4.0, -1.0], [4.0, 4.0, 0.05]]);
    assert_eq!(normals(&boxes(&[WEST, kerb]), &cube, [-0.498, 1.0, 0.49]), [Vec3::Z, -Vec3::X]);
    assert_eq!(normals(&boxes(&[WEST, EAST]), &cube, [4.498, 1.0, 0.4]), [Vec3::X]);
    let slide = cube
        .at(Pose::at([-2.51, 1.0, 0.505]).unwrap())
        .with_margin(0.01)
        .unwrap()
        .moving([4.0, 0.0, 0.0])
        .unwrap();
    assert!((boxes(&[WEST, kerb]).sweep(&slide).unwrap().fraction - 0.5).abs() < 1e-9);

    let trigger = [[-3.0, -3.0, -0.5], [3.0, 3.0, 3.0]];
    assert_eq!(normals(&boxes(&[WEST, trigger]), &cube, [-1.0, 1.0, 0.49])[0], Vec3::Z);
}
