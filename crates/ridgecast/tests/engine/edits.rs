//! Edits of stored and of endless ground.

use proptest::prelude::*;
use ridgecast::internals::testing::SimdPath;
use ridgecast::{
    Convex, Edit, Geometry, HeightField, Landscape, Pose, Ray, Recipe, Region, Terrain, Vec3,
};
use testkit::ground::{random_field, triangles_of};
use testkit::worlds::{around, in_every_cache_state, random_edit, random_world};
use testkit::{Random, rays, seeded};

fn bits(heights: &[f32]) -> Vec<u32> {
    heights.iter().map(|height| height.to_bits()).collect()
}

fn rebuilt(field: &HeightField) -> HeightField {
    HeightField::new(field.heights().to_vec(), field.region(), field.lattice()).unwrap()
}

fn assert_same_answers(one: &dyn Geometry, other: &dyn Geometry, rays: &[Ray], radius: f64) {
    assert_eq!(one.bounds(), other.bounds());
    let ball = Convex::sphere(radius).unwrap();
    let ask = |geometry: &dyn Geometry, ray: &Ray| {
        let (mut crossings, mut manifolds, hit) = (Vec::new(), Vec::new(), geometry.cast_ray(ray));
        geometry.cast_ray_all(ray, &mut crossings);
        let point = hit.map(|hit| hit.point + Vec3::Z * radius / 2.0);
        point.inspect(|&point| {
            geometry.contacts(&ball.at(Pose::at(point).unwrap()), &mut manifolds)
        });
        (
            hit,
            crossings,
            manifolds,
            point.map(|point| geometry.closest_point(point)),
            geometry.cast_ray_any(ray),
        )
    };
    rays.iter().for_each(|ray| assert_eq!(ask(one, ray), ask(other, ray), "{ray:?}"));
}

/// The smallest region around the differences.
fn differences(region: Region, before: &[f32], after: &[f32]) -> Option<Region> {
    let ([west, south], [width, height]) = (region.origin(), region.size());
    let changed = (0..before.len()).filter(|&at| before[at].to_bits() != after[at].to_bits());
    let (xs, ys): (Vec<_>, Vec<_>) =
        changed.map(|at| (at % width, height - 1 - at / width)).unzip();
    let ([x, y], [east, north]) =
        ([*xs.iter().min()?, *ys.iter().min()?], [*xs.iter().max()?, *ys.iter().max()?]);
    Some(Region::new([west + x as i64, south + y as i64], [east - x + 1, north - y + 1]))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn an_edited_field_equals_a_fresh_build(seed: u64) {
        for path in SimdPath::available() {
            let (mut field, mut random) = (path.force(|| random_field(seed)), Random::new(seed));
            let (region, lattice) = (field.region(), field.lattice());
            let mut rays = rays::assorted(&triangles_of(&field), &mut random, 40);
            for _ in 0..8 {
                let place = [0, 1].map(|axis| region.origin()[axis] + random.integer(0..=region.size()[axis] as i64));
                let before = field.heights().to_vec();
                let changed = field.edit(&random_edit(&mut random, &lattice, place, before[0])).unwrap();
                prop_assert_eq!(changed, differences(region, &before, field.heights()));
            }
            let soup = triangles_of(&field);
            if !soup.triangles.is_empty() {
                rays.extend(rays::assorted(&soup, &mut random, 40));
            }
            assert_same_answers(&field, &rebuilt(&field), &rays, lattice.cell_size()[0]);
        }
    }

    #[test]
    fn a_terrain_is_edited_like_a_field_and_rebuilt_from_its_patches(seed: u64) {
        let (unedited, place) = random_world(seed);
        let (region, lattice, mut random) = (around(place, 50), unedited.lattice(), Random::new(!seed));
        let (mut field, mut states) = (unedited.bake(region).unwrap(), in_every_cache_state(&unedited, place));
        let (cell, middle) = (lattice.cell_size()[0], field.heights()[101 * 50 + 50]);
        let mut aimed = |field: &HeightField| {
            let soup = triangles_of(field);
            let rays = (0..15).map(|_| {
                let (corners, back) = (random.pick(&soup.triangles), random.direction() * 20.0 * cell);
                let target = random.point_in(corners);
                Ray::between(target + back, target - back).unwrap()
            });
            rays.collect::<Vec<_>>()
        };
        let mut rays = aimed(&field);
        let mut edits = Random::new(seed / 2);
        for _ in 0..6 {
            let edit = random_edit(&mut edits, &lattice, place, middle);
            let changed = field.edit(&edit).unwrap();
            for terrain in &mut states {
                // The cache learns of the old ground first.
                rays.iter().for_each(|ray| _ = terrain.cast_ray(ray));
                prop_assert_eq!(terrain.edit(&edit).unwrap(), changed);
            }
        }
        rays.extend(aimed(&field));
        let mut fresh = Terrain::new(unedited.recipe().clone()).unwrap().with_cache_limit(0);
        for (region, heights) in states[0].edited_patches() {
            fresh.edit(&Edit::stamp(region, heights).unwrap()).unwrap();
        }
        prop_assert_eq!(bits(&fresh.heights(region).unwrap()), bits(field.heights()));
        prop_assert_eq!(fresh.sample(place).unwrap().to_bits(), field.heights()[101 * 50 + 50].to_bits());
        states.iter().for_each(|terrain| assert_same_answers(terrain, &fresh, &rays, cell));
    }
}

#[test]
fn any_edit_of_a_908_by_908_field_equals_a_fresh_build() {
    let mut field = Terrain::new(Recipe::new(2)).unwrap().bake([908, 908]).unwrap();
    let (old, mut random) = (field.bounds().unwrap(), Random::new(9));
    let places =
        [[0.0, 0.0], [9070.0, 9070.0], [9070.0, 2560.0], [8960.0, 8960.0], [4000.0, 5120.0]];
    for (place @ [x, y], metres) in
        places.into_iter().zip([9000.0, 12_000.0, -9000.0, 6000.0, -20_000.0])
    {
        for edit in [
            Edit::raise(place, 90.0, metres),
            Edit::hole([x - 40.0, y], 15.0),
            Edit::flatten(place, 100.0, 500.0, 0.0),
        ] {
            field.edit(&edit.unwrap()).unwrap();
            let toward = |_| {
                let target =
                    Vec3::new(x, y, metres * random.real(0.0..1.0)) + random.direction() * 50.0;
                let back = random.direction() * 8000.0;
                Ray::new(target + back, -back).unwrap()
            };
            assert_same_answers(
                &field,
                &rebuilt(&field),
                &(0..40).map(toward).collect::<Vec<_>>(),
                5.0,
            );
        }
    }
    assert!(field.bounds().unwrap().size().z <= old.size().z);
}

#[test]
fn each_tool_does_what_it_says() {
    let after = |edit: Result<Edit, _>| {
        let mut field =
            HeightField::new(vec![10.0; 21 * 21], Region::new([-10, -10], [21, 21]), 1.0).unwrap();
        field.edit(&edit.unwrap()).unwrap();
        [0.0, 2.0, 3.0, 4.0].map(|x| field.height_at([x, 0.0]))
    };
    assert_eq!(after(Edit::raise([0.0; 2], 4.0, 16.0)), [26.0, 19.0, 13.0625, 10.0].map(Some));
    assert_eq!(after(Edit::lower([0.0; 2], 4.0, 16.0)), [-6.0, 1.0, 6.9375, 10.0].map(Some));
    assert_eq!(
        after(Edit::crater([0.0; 2], 4.0, 16.0)),
        [-6.0, 6.625, 11.244140625, 10.0].map(Some)
    );
    assert_eq!(after(Edit::flatten([0.0; 2], 2.0, 2.0, 2.0)), [2.0, 2.0, 6.0, 10.0].map(Some));
    assert_eq!(after(Edit::hole([0.0; 2], 2.0)), [None, None, Some(10.0), Some(10.0)]);
    let stamp = Edit::stamp(Region::new([2, 0], [2, 2]), vec![1.0, 2.0, 3.0, 4.0]);
    assert_eq!(after(stamp), [10.0, 3.0, 4.0, 10.0].map(Some));
}

#[test]
fn a_tower_far_above_the_recipe_is_hit_and_can_be_undone() {
    let mut terrain = Terrain::new(Recipe::of_landscape(Landscape::Fractal, 1)).unwrap();
    let (unedited, level) = (terrain.clone(), Ray::new([-9e4, 0.0, 5e4], Vec3::X).unwrap());
    let changed = terrain.edit(&Edit::raise([0.0; 2], 50.0, 1e5).unwrap()).unwrap().unwrap();
    assert!((0..80).all(|_| terrain.cast_ray_any(&level)));
    terrain.edit(&Edit::stamp(changed, unedited.heights(changed).unwrap()).unwrap()).unwrap();
    assert!(!terrain.cast_ray_any(&level));
    assert_eq!((terrain.edited_patches().count(), terrain.bounds()), (0, unedited.bounds()));
}

#[test]
fn bad_edits_are_named_and_change_nothing() {
    let mut terrain = Terrain::new(Recipe::new(1)).unwrap();
    let mut field = terrain.bake([9, 9]).unwrap();
    let tall = Edit::raise([0.0; 2], 30.0, 9e14).unwrap();
    assert!(terrain.edit(&tall).is_ok() && field.edit(&tall).is_ok());
    let before = field.heights().to_vec();
    let cases = [
        (Edit::crater([f64::NAN, 0.0], 1.0, 1.0), "x is NaN"),
        (Edit::hole([0.0; 2], 0.0), "radius is 0.0"),
        (Edit::flatten([0.0; 2], 1.0, 1.0, -1.0), "blend is -1.0"),
        (Edit::stamp([2, 2].into(), vec![0.0; 3]), "2x2 needs 4"),
        (Edit::stamp([2, 1].into(), vec![0.0, f32::INFINITY]), "index [1, 0] is inf"),
        (Edit::stamp(Region::new([i64::MAX, 0], [2, 1]), vec![0.0; 2]), "(2^40)"),
        (Edit::crater([2e13, 0.0], 5.0, 1.0), "(2^40) cells"),
        (Ok(tall), "keep heights within"),
    ];
    for (edit, expected) in cases {
        for outcome in [
            edit.clone().and_then(|edit| terrain.edit(&edit)),
            edit.and_then(|edit| field.edit(&edit)),
        ] {
            assert!(
                outcome.as_ref().is_err_and(|error| error.to_string().contains(expected)),
                "{outcome:?}"
            );
        }
    }
    let vast = Edit::lower([0.0; 2], 1e12, 1.0).unwrap();
    assert!(terrain.edit(&vast).unwrap_err().to_string().contains("(2^25) samples"));
    assert!(before == field.heights() && before == terrain.heights([9, 9]).unwrap());
}
