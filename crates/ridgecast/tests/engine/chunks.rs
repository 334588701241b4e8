//! Render chunks.

use proptest::prelude::*;
use ridgecast::{Chunk, ChunkMesh, Edit, Landscape, Pose, Recipe, Region, Terrain, UpAxis, Vec3};
use std::collections::HashMap;
use testkit::ground::triangles_of;
use testkit::worlds::{random_edit, random_recipe};
use testkit::{Random, seeded};

const CELLS: usize = 8;

fn corners(mesh: &ChunkMesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles
        .iter()
        .map(|triangle| triangle.map(|at| mesh.origin + mesh.positions[at as usize].into()))
}

fn split(index @ [x, y]: [i64; 2], level: u32, random: &mut Random, leaves: &mut Vec<Chunk>) {
    if level == 0 || level < 3 && random.chance(0.45) {
        return leaves.push(Chunk::new(index, CELLS, level).unwrap());
    }
    for [east, north] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
        split([2 * x + east, 2 * y + north], level - 1, random, leaves);
    }
}

/// The square of 128 cells south-west of zero, as a quadtree or as a grid of equal squares.
fn random_layout(random: &mut Random) -> Vec<Chunk> {
    let mut chunks = Vec::new();
    if random.chance(0.5) {
        split([-1, -1], 4, random, &mut chunks);
    } else {
        for place in 0..16 {
            let level = random.integer(0..=5) as u32;
            chunks.push(Chunk::new([place % 4 - 4, place / 4 - 4], 32 >> level, level).unwrap());
        }
    }
    let level_at = |cell: [i64; 2]| {
        let holds = |region: Region| {
            (0..2).all(|axis| {
                (0..region.size()[axis] as i64 - 1).contains(&(cell[axis] - region.origin()[axis]))
            })
        };
        chunks.iter().find(|chunk| holds(chunk.region())).map_or(0, Chunk::level)
    };
    chunks.iter().map(|chunk| chunk.stitched(level_at).unwrap()).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn chunks_of_any_levels_join_into_one_smooth_sheet(seed: u64) {
        let mut random = Random::new(seed);
        let mut recipe = random_recipe(&mut random);
        (recipe.cell_size, recipe.position, recipe.level_of_detail) = (1.0, [0.0; 2], 0);
        let (mut terrain, layout) = (Terrain::new(recipe).unwrap(), random_layout(&mut random));
        terrain.edit(&Edit::crater([-64.0, -60.0], random.real(1.0..40.0), 9.0).unwrap()).unwrap();

        let (mut edges, mut normals, mut area) = (HashMap::new(), HashMap::new(), 0.0);
        for mesh in layout.iter().map(|chunk| terrain.chunk(chunk).unwrap()) {
            for (triangle, points @ [a, b, c]) in mesh.triangles.iter().zip(corners(&mesh)) {
                prop_assert!((b - a).cross(c - a).z > 0.0);
                area += (b - a).cross(c - a).z / 2.0;
                let keys = points.map(|point| point.to_array().map(f64::to_bits));
                for corner in 0..3 {
                    edges.insert([keys[corner], keys[(corner + 1) % 3]], (points[corner] + points[(corner + 1) % 3]) * 0.5);
                    let normal = mesh.normals[triangle[corner] as usize];
                    prop_assert_eq!(*normals.entry(keys[corner]).or_insert(normal), normal);
                }
            }
        }
        prop_assert_eq!(area, 128.0 * 128.0);
        for ([from, to], middle) in &edges {
            let is_outer = [middle.x, middle.y].iter().any(|at| [-128.0, 0.0].contains(at));
            prop_assert!(is_outer || edges.contains_key(&[*to, *from]), "a crack at {:?}", middle);
        }
    }

    #[test]
    fn a_chunk_knows_which_edits_change_it(seed: u64) {
        let mut random = Random::new(seed);
        let mut terrain = Terrain::new(Recipe::of_landscape(Landscape::Fractal, seed)).unwrap();
        let layout = random_layout(&mut random);
        let before: Vec<_> = layout.iter().map(|chunk| terrain.chunk(chunk).unwrap()).collect();
        let changed = terrain.edit(&random_edit(&mut random, &terrain.lattice(), [-64, -64], 0.0)).unwrap();
        for (chunk, before) in layout.iter().zip(before) {
            prop_assert!(changed.is_some_and(|region| chunk.is_changed_by(region)) || terrain.chunk(chunk).unwrap() == before);
        }
    }
}

#[test]
fn the_finest_chunk_is_the_surface_that_queries_see() {
    let mut terrain = Terrain::new(Recipe::new(4)).unwrap();
    let chunk = Chunk::new([1 << 30, -3], 32, 0).unwrap();
    let [west, south] = terrain.lattice().position(chunk.region().origin());
    terrain.edit(&Edit::hole([west + 100.0, south], 35.0).unwrap()).unwrap();
    let (mesh, field) = (terrain.chunk(&chunk).unwrap(), terrain.bake(chunk.region()).unwrap());
    assert_eq!(corners(&mesh).collect::<Vec<_>>(), triangles_of(&field).triangles);
    assert!(mesh.positions.iter().chain(&mesh.normals).flatten().all(|value| value.is_finite()));
    assert_eq!(
        [mesh.uvs[0], mesh.uvs[32], mesh.uvs[33 * 33 - 1]],
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]
    );
    assert_eq!(mesh.positions[0][..2], [0.0, 320.0]);
    assert_eq!(
        terrain
            .bake(testkit::worlds::around(chunk.region().origin(), 40))
            .unwrap()
            .chunk(&chunk)
            .unwrap(),
        mesh
    );

    let upright = terrain.chunk(&chunk.with_up(UpAxis::Y)).unwrap();
    assert!(
        corners(&upright)
            .eq(corners(&mesh).map(|corners| corners.map(|at| Pose::Y_UP.transform_point(at))))
    );
    assert!(
        upright
            .normals
            .iter()
            .zip(&mesh.normals)
            .all(|(&upright, &[x, y, z])| upright == [x, z, -y])
    );
}

#[test]
fn normals_are_those_of_a_ramp_at_every_level() {
    let heights = (0..33 * 33).map(|at| (3 * (at % 33) - 4 * (at / 33)) as f32).collect();
    let ramp = ridgecast::HeightField::new(heights, [33, 33], 12.0).unwrap();
    for level in 0..4 {
        let mesh = ramp.chunk(&Chunk::new([0, 0], 32 >> level, level).unwrap()).unwrap();
        assert!(mesh.normals.iter().all(|&normal| {
            (Vec3::from(normal) * 13.0 - Vec3::new(-3.0, -4.0, 12.0)).length() < 1e-5
        }));
    }
}

#[test]
fn edits_show_at_every_level_and_coarse_ground_stays_near_the_fine() {
    let unedited = Terrain::new(Recipe::new(4)).unwrap();
    let (mut dented, mut levelled) = (unedited.clone(), unedited.clone());
    dented.edit(&Edit::lower([55.0, 55.0], 40.0, 300.0).unwrap()).unwrap();
    levelled.edit(&Edit::flatten([0.0, 0.0], 300.0, 77.0, 0.0).unwrap()).unwrap();
    for level in 0..=30 {
        let chunk = Chunk::new([0, 0], CELLS, level).unwrap();
        let [before, dented, levelled] =
            [&unedited, &dented, &levelled].map(|terrain| terrain.chunk(&chunk).unwrap());
        // Up to level 5, the levelled disc holds all the ground that the first vertex stands for.
        if level <= 5 {
            let ground =
                unedited.heights(Region::new([-((1 << level) / 2); 2], [1 << level; 2])).unwrap();
            let mean =
                ground.iter().map(|&height| f64::from(height)).sum::<f64>() / ground.len() as f64;
            let [from, to] =
                [&before, &levelled].map(|mesh| f64::from(mesh.positions[CELLS * (CELLS + 1)][2]));
            assert!(((to - from) - (77.0 - mean)).abs() < 1e-4, "{from} to {to} at level {level}");
        }
        // Past level 12, this dent is less than a rounding of the mean.
        assert!(
            level > 12
                || dented
                    .positions
                    .iter()
                    .zip(&before.positions)
                    .any(|(after, before)| after[2] < before[2])
        );
        for [x, y, z] in before.positions.iter().step_by(7).map(|position| position.map(f64::from))
        {
            let gap = (unedited.height_at([x, y]).unwrap() - z).abs();
            assert!(gap <= f64::from(10 << level.min(7)), "{gap} m at level {level}");
        }
    }
}

#[test]
fn a_chunk_gives_back_its_index() {
    for (index, level) in [([0, 0], 0), ([-3, 5], 2), ([1 << 20, -1], 7)] {
        assert_eq!(Chunk::new(index, 32, level).unwrap().index(), index);
    }
}

#[test]
fn bad_chunks_are_named() {
    let message = |chunk: Result<Chunk, ridgecast::Error>| chunk.unwrap_err().to_string();
    assert!(message(Chunk::new([0, 0], 48, 0)).contains("is 48; use a power of two"));
    assert!(message(Chunk::new([0, 0], 1 << 20, 0)).contains("up to 4096"));
    assert!(message(Chunk::new([0, 0], 8, 31)).contains("level is 31"));
    assert!(message(Chunk::new([1 << 34, 0], 64, 0)).contains("(2^40) cells"));
    assert!(message(Chunk::new([0, i64::MIN], 64, 30)).contains("(2^40) cells"));
    assert!(message(Chunk::new([0, 0], 8, 0).unwrap().stitched(|_| 4)).contains("at most 3"));
    let last = Chunk::new([(1 << 34) - 1, -(1 << 34)], 64, 0).unwrap();
    assert_eq!(
        Terrain::new(Recipe::new(1)).unwrap().chunk(&last).unwrap().triangles.len(),
        2 * 64 * 64
    );
}

#[test]
fn no_vertex_moves_farther_than_the_edit() {
    let unedited = Terrain::new(Recipe::new(7)).unwrap();
    for radius in [5.0, 100.0, 1500.0] {
        let mut raised = unedited.clone();
        raised.edit(&Edit::raise([0.0, 0.0], radius, 0.01).unwrap()).unwrap();
        for level in 0..=12 {
            let chunk = Chunk::new([0, 0], CELLS, level).unwrap();
            let [before, after] =
                [&unedited, &raised].map(|terrain| terrain.chunk(&chunk).unwrap().positions);
            // Heights of this size come in steps of 0.12 mm.
            assert!(
                before
                    .iter()
                    .zip(after)
                    .all(|(before, after)| (0.0..0.0102).contains(&(after[2] - before[2]))),
                "{radius} {level}"
            );
        }
    }
}

#[test]
fn a_hole_shows_only_at_levels_whose_cells_it_fills() {
    let mut terrain = Terrain::new(Recipe::new(7)).unwrap();
    terrain.edit(&Edit::hole([640.0, 640.0], 70.0).unwrap()).unwrap();
    let field = terrain.bake([513, 513]).unwrap();
    for level in 0..=6 {
        let chunk = Chunk::new([0, 0], 512 >> level, level).unwrap();
        for mesh in [terrain.chunk(&chunk), field.chunk(&chunk)].map(Result::unwrap) {
            let missing_cells = 512 * 512 - (mesh.triangles.len() << (2 * level)) / 2;
            assert!(
                (missing_cells > 0) == (level <= 3) && missing_cells < 250,
                "{missing_cells} at level {level}"
            );
        }
    }
}
