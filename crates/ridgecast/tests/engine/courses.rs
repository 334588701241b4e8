//! Courses: their measures, and that their mesh, their heights and their blocks are the same solid.

use proptest::prelude::*;
use ridgecast::internals::state::blocks;
use ridgecast::{Course, CourseSettings, Geometry, Lane, Ray, TileKind, Vec3};
use std::collections::HashMap;
use testkit::{Random, seeded};

fn course_of(kinds: &[TileKind], set: impl FnOnce(&mut CourseSettings)) -> Course {
    let mut settings = CourseSettings::new(kinds.iter().copied());
    settings.levels = 3;
    set(&mut settings);
    Course::new(settings).unwrap()
}

fn random_course(random: &mut Random) -> Course {
    let lane = |random: &mut Random| {
        let mut lane = Lane::from(random.pick(TileKind::ALL));
        (lane.platform, lane.margin) = (random.pick(&[0.0, 1.0]), random.pick(&[0.0, 0.3]));
        (lane.bumps, lane.width) =
            (random.pick(&[0.0, 0.0, 0.05]), lane.width * random.pick(&[0.1, 1.0]));
        lane
    };
    let mut settings = CourseSettings::new([lane(random), lane(random)]);
    (settings.levels, settings.tile_size, settings.seed) = (2, 3.0, random.integer(0..=99) as u64);
    (settings.border, settings.jitter, settings.shuffle) =
        (random.pick(&[0.0, 2.0]), random.chance(0.5), random.chance(0.5));
    Course::new(settings).unwrap()
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn the_mesh_is_closed_and_has_the_heights_and_the_volume_of_the_blocks(seed: u64) {
        let mut random = Random::new(seed);
        let course = random_course(&mut random);
        let mesh = course.to_mesh().unwrap();
        let mut balance = HashMap::new();
        for (from, to) in mesh.indices().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += if from < to { 1 } else { -1 };
        }
        prop_assert!(balance.values().all(|&sum| sum == 0));

        let volume: f64 = mesh.triangles().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        let of_blocks: f64 = blocks(&course).iter().map(|block| {
            let mean = block.top.as_ref().map_or(block.high.z, |([width, rows], top)| {
                let cells = (0..rows - 1).flat_map(|y| (0..width - 1).map(move |x| y * width + x));
                let sum: f32 = cells.map(|at| top[at] + 2.0 * (top[at + 1] + top[at + width]) + top[at + width + 1]).sum();
                f64::from(sum) / (6 * (width - 1) * (rows - 1)) as f64
            });
            (block.high.x - block.low.x) * (block.high.y - block.low.y) * (mean - block.low.z)
        }).sum();
        prop_assert!((volume - of_blocks).abs() < 1e-4 * volume, "{volume} {of_blocks}");

        let mut rays = Vec::new();
        for _ in 0..400 {
            let [x, y] = [(); 2].map(|()| match random.integer(0..=2) {
                0 => random.real(-2.5..8.5),
                1 => random.integer(-25..=85) as f64 * 0.1,
                _ => f64::from((random.integer(-25..=85) as f64 * 0.1) as f32),
            });
            let hit = mesh.cast_ray(&Ray::new([x, y, 9.0], -Vec3::Z).unwrap());
            let height = course.height_at([x, y]);
            prop_assert_eq!(hit.is_some(), height.is_some());
            prop_assert!(hit.zip(height).is_none_or(|(hit, height)| (hit.point.z - height).abs() < 1e-12 && hit.normal.z > 0.0));
            let z = random.pick(&[9.0, 0.3, 0.0, -0.2, height.unwrap_or(1.0)]);
            let direction = if rays.len() % 9 == 8 { random.direction() } else { -Vec3::Z };
            rays.push(Ray::new([x, y, z], direction).unwrap().with_max_distance(random.pick(&[0.3, 9.0, 99.0])).unwrap());
        }
        let mut distances = vec![0.0; rays.len()];
        mesh.ray_distances(&rays, &mut distances).unwrap();
        for (ray, distance) in rays.iter().zip(distances) {
            prop_assert_eq!(distance, mesh.cast_ray(ray).map_or(f32::INFINITY, |hit| hit.distance as f32));
        }
    }

    #[test]
    fn flat_patches_are_flat_all_around(seed: u64) {
        let mut random = Random::new(seed);
        let (course, radius) = (random_course(&mut random), random.real(0.0..0.4));
        for patch in course.flat_patches([1, 0], 20, radius, 0.03, seed).unwrap() {
            prop_assert!(patch.x - radius >= 3.0 && patch.y + radius <= 3.0 + 1e-6);
            for _ in 0..30 {
                let near = patch + random.direction() * radius;
                prop_assert!((course.height_at([near.x, near.y]).unwrap() - patch.z).abs() <= 0.03 + 1e-6);
            }
        }
    }
}

#[test]
fn stairs_have_upright_risers_of_their_level_and_ramps_in_the_height_map() {
    let course = course_of(&[TileKind::Stairs], |_| {});
    let (mesh, field) = (course.to_mesh().unwrap(), course.to_field().unwrap());
    for (level, riser) in [0.05, 0.14, 0.23].into_iter().enumerate() {
        let (west, tile) = (8.0 * level as f64, course.tile([level, 0]).unwrap());
        assert_eq!(
            (tile.difficulty, tile.spawn_point.x, tile.spawn_point.y),
            (level as f64 / 2.0, west + 4.0, 4.0)
        );
        assert!((tile.spawn_point.z - 10.0 * riser).abs() < 1e-6);
        for step in (0..10).map(f64::from) {
            let hit = mesh
                .cast_ray(&Ray::new([west, 4.03, (step + 0.5) * riser], Vec3::X).unwrap())
                .unwrap();
            assert!(hit.normal == -Vec3::X && (hit.distance - 0.3 * (step + 1.0)).abs() < 1e-5);
            let ramp = field.height_at([west + hit.distance - 0.05, 4.0]).unwrap();
            assert!((ramp - (step + 0.5) * riser).abs() < 1e-4);
        }
    }
    assert!(mesh.indices().len() < 2000 && mesh.contains(Vec3::new(4.0, 4.0, 0.1)).unwrap());
}

#[test]
fn every_kind_gets_harder_and_keeps_its_spawn_off_the_floor() {
    let course = course_of(TileKind::ALL, |_| {});
    for (lane, kind) in TileKind::ALL.iter().enumerate().skip(1) {
        // The mean height off the ground's level grows with steps, slopes and the share of gaps alike.
        let hardness = |level: usize| {
            let at = |tile: usize, cell: usize| 8.0 * tile as f64 + 0.1 * cell as f64 + 0.05;
            (0..6400)
                .map(|cell| {
                    course.height_at([at(level, cell % 80), at(lane, cell / 80)]).unwrap().abs()
                })
                .sum::<f64>()
        };
        assert!(
            0.0 < hardness(0) && hardness(0) < hardness(1) && hardness(1) < hardness(2),
            "{kind:?}"
        );
        assert_eq!(kind.name().parse(), Ok(*kind));
        if matches!(kind, TileKind::Gaps | TileKind::Stones) {
            let patches = course.flat_patches([2, lane], 500, 0.1, 0.01, 0).unwrap();
            assert!(patches.len() == 500 && patches.iter().all(|patch| patch.z > -0.1));
            assert_eq!(course.tile([2, lane]).unwrap().spawn_point.z, 0.0);
        }
    }
}

#[test]
fn a_course_keeps_its_heights_for_good() {
    let hash = |seed| {
        let course = course_of(TileKind::ALL, |settings| {
            (settings.seed, settings.jitter, settings.shuffle) = (seed, true, true);
            settings.lanes.iter_mut().for_each(|lane| lane.bumps = 0.02);
        });
        let field = course.to_field().unwrap();
        field.heights().iter().fold(0u64, |hash, height| {
            (hash ^ u64::from(height.to_bits())).wrapping_mul(0x100_0000_01b3)
        })
    };
    assert_ne!(hash(1), hash(2));
    assert_eq!(hash(1), 10_322_924_072_707_510_281);
}

#[test]
fn bad_settings_name_the_value() {
    let message = |set: fn(&mut CourseSettings)| {
        let mut settings = CourseSettings::new([TileKind::Stairs]);
        set(&mut settings);
        Course::new(settings).unwrap_err().to_string()
    };
    assert!(message(|settings| settings.cell_size = 0.3).contains("multiple of the cell size"));
    assert!(message(|settings| settings.levels = 0).contains("levels is 0"));
    assert!(message(|settings| settings.border = 1e4).contains("number of cells"));
    assert!(message(|settings| settings.tile_size = f64::INFINITY).contains("tile size"));
    assert!(message(|settings| settings.lanes[0].platform = 7.5).contains("platform of stairs"));
    assert!(
        message(|settings| settings.lanes[0].range[1] = f64::NAN)
            .contains("range of stairs is NaN")
    );
    assert!(message(|settings| settings.lanes.clear()).contains("at least one"));
}
