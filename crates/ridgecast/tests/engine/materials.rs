//! Materials, colours, normals and slopes.

use proptest::prelude::*;
use ridgecast::limits::MAX_LATTICE_INDEX;
use ridgecast::{
    Chunk, Edit, Guide, Landscape, Material, Recipe, Region, SurfaceMap, SurfacePoint, Terrain,
};
use testkit::worlds::{random_edit, random_recipe};
use testkit::{Random, seeded};

/// Compares the text, in which NaN equals NaN.
#[track_caller]
fn assert_same(one: &SurfacePoint, other: &SurfacePoint) {
    let text = |point| format!("{point:?}").replace("-0.0,", "0.0,").replace("-0.0]", "0.0]");
    assert_eq!(text(one), text(other));
}

fn weights(point: &SurfacePoint) -> Vec<f32> {
    Material::ALL.iter().map(|&material| point.weight(material)).collect()
}

fn of_landscape(landscape: Landscape) -> Terrain {
    Terrain::new(Recipe::of_landscape(landscape, 7)).unwrap()
}

/// Ground that rises eastward by `gradient`, from `west` metres.
fn ramp(west: f32, gradient: f32, palette: Landscape) -> Terrain {
    let row = (0..33).map(|x| west + 10.0 * gradient * x as f32);
    let guide = Guide::new(row.cycle().take(33 * 33).collect(), [33, 33]).unwrap();
    let mut recipe = Recipe::guided(guide, 0, 0).unwrap();
    recipe.palette = palette;
    Terrain::new(recipe).unwrap()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn windows_points_and_maps_agree(seed: u64) {
        let mut random = Random::new(seed);
        let mut recipe = random_recipe(&mut random);
        (recipe.cell_size, recipe.position) = (0.5, [8.0, -3.0]);
        recipe.palette = random.pick(Landscape::ALL);
        let far = (MAX_LATTICE_INDEX >> recipe.level_of_detail) - 19;
        let [west, south] = [[-9, -7], [far, -far - 19]][random.integer(0..=1) as usize];
        let mut terrain = Terrain::new(recipe).unwrap();
        let [x, y] = terrain.lattice().position([west + 9, south + 9]);
        terrain.edit(&Edit::crater([x, y], 3.0, 2.0).unwrap()).unwrap();
                let (surface, region) = (terrain.surface().unwrap(), Region::new([west, south], [20, 15]));
        let whole = surface.window(region).unwrap();
        let part = surface.window(Region::new([west + 6, south + 2], [5, 4])).unwrap();
        for (at, point) in part.iter().enumerate() {
            let [x, y] = [6 + at % 5, 5 - at / 5];
            assert_same(point, &whole[(14 - y) * 20 + x]);
            let position = terrain.lattice().position([west + x as i64, south + y as i64]);
            assert_same(point, &surface.at(position).unwrap());
        }
        let corner = terrain.lattice().position([west + 19, south]);
        assert_same(&surface.at(corner).unwrap(), &whole[14 * 20 + 19]);

        let map = |map| surface.map(map, region).unwrap();
        let each = |pick: fn(&SurfacePoint) -> Vec<f32>| whole.iter().flat_map(pick).collect::<Vec<_>>();
        prop_assert_eq!(map(SurfaceMap::Materials), each(weights));
        prop_assert_eq!(map(SurfaceMap::Colour), each(|point| point.colour.to_vec()));
        prop_assert_eq!(map(SurfaceMap::Normal), each(|point| point.normal.to_vec()));
        prop_assert_eq!(map(SurfaceMap::Slope), each(|point| vec![point.slope()]));
        for point in &whole {
            prop_assert!((weights(point).iter().sum::<f32>() - 1.0).abs() < 1e-5);
            let mut shares = weights(point).into_iter().chain(point.colour);
            prop_assert!(shares.all(|share| (0.0..=1.0).contains(&share)), "{point:?}");
        }
    }

    #[test]
    fn an_edit_changes_only_the_chunks_that_say_so(seed: u64) {
        let mut random = Random::new(seed);
        let mut recipe = Recipe::new(seed);
        recipe.cell_size = 1.0;
        let mut terrain = Terrain::new(recipe).unwrap();
        let chunks: Vec<_> = (0..49).map(|at| Chunk::new([at % 7 - 3, at / 7 - 3], 4, 1).unwrap()).collect();
        let painted = |terrain: &Terrain| {
            let surface = terrain.surface().unwrap();
            chunks.iter().map(|chunk| format!("{:?}", surface.chunk(chunk).unwrap())).collect::<Vec<_>>()
        };
        let before = painted(&terrain);
        let edit = random_edit(&mut random, &terrain.lattice(), [0, 0], 100.0);
        let changed = terrain.edit(&edit).unwrap();
        for ((chunk, before), after) in chunks.iter().zip(before).zip(painted(&terrain)) {
            prop_assert!(before == after || changed.is_some_and(|region| chunk.is_surface_changed_by(region)));
        }
    }
}

#[test]
fn blocks_of_a_large_window_join() {
    let terrain = of_landscape(Landscape::Islands);
    let surface = terrain.surface().unwrap();
    let map = |origin, size| surface.map(SurfaceMap::Colour, Region::new(origin, size)).unwrap();
    assert_eq!(
        map([0, 0], [4200, 2])[..3 * 4200],
        [map([0, 1], [2000, 1]), map([2000, 1], [2000, 1]), map([4000, 1], [200, 1])].concat()
    );
    assert_eq!(map([0, 0], [2, 2100]), [map([0, 2000], [2, 100]), map([0, 0], [2, 2000])].concat());
}

#[test]
fn chunks_have_their_meshes_normals_and_agree_on_their_borders() {
    for &landscape in Landscape::ALL {
        let terrain = of_landscape(landscape);
        let surface = terrain.surface().unwrap();
        let fine =
            Chunk::new([-1, 0], 16, 0).unwrap().stitched(|[x, _]| 2 * u32::from(x >= 0)).unwrap();
        let coarse = Chunk::new([0, 0], 4, 2).unwrap();
        let [west, east] = [fine, coarse].map(|chunk| surface.chunk(&chunk).unwrap());
        for row in 0..5 {
            assert_same(&west[4 * row * 17 + 16], &east[row * 5]);
        }
        let mesh = terrain.chunk(&fine).unwrap();
        for &vertex in mesh.triangles.as_flattened() {
            let (point, vertex) = (west[vertex as usize], vertex as usize);
            assert_eq!(
                (point.height, point.normal),
                (mesh.positions[vertex][2], mesh.normals[vertex])
            );
        }
        let inner = surface.window(Region::new([-16, 0], [1, 17])).unwrap();
        (0..17).for_each(|row| assert_same(&west[row * 17], &inner[row]));
    }
}

#[test]
fn a_ramp_has_its_slope_and_cliffs_are_rock() {
    for (gradient, degrees) in [(0.0, 0.0), (1.0, 45.0), (3.0_f32.sqrt(), 60.0)] {
        let point =
            ramp(100.0, gradient, Landscape::Hills).surface().unwrap().at([163.0, 158.0]).unwrap();
        assert!((point.slope() - degrees).abs() < 1e-3);
        assert!(point.normal[0] <= 0.0 && point.normal[1] == 0.0);
        let rock = point.weight(Material::Rock);
        assert!(degrees == 45.0 || rock == degrees / 60.0, "{point:?}");
    }
}

#[test]
fn the_sea_is_blue_over_sand_and_summits_are_white() {
    let terrain = ramp(-40.0, 0.5, Landscape::Alpine);
    let surface = terrain.surface().unwrap();
    let sea = surface.at([30.0, 160.0]).unwrap();
    assert_eq!(sea.weight(Material::Sand), 1.0);
    assert!(sea.colour[2] > 2.0 * sea.colour[0]);

    let terrain = of_landscape(Landscape::Alpine);
    let points = terrain.surface().unwrap().chunk(&Chunk::new([0, 0], 128, 5).unwrap()).unwrap();
    let mean_height = |material: Material| {
        let weights = || points.iter().map(|point| point.weight(material));
        assert!(weights().sum::<f32>() > 0.02 * points.len() as f32, "{material:?}");
        weights().zip(&points).map(|(weight, point)| weight * point.height).sum::<f32>()
            / weights().sum::<f32>()
    };
    assert!([Material::Forest, Material::Scree, Material::Snow].map(mean_height).is_sorted());
}

#[test]
fn a_world_that_wraps_has_colours_that_wrap() {
    let terrain = Terrain::new(Recipe::new(3).wrapped([129, 65]).unwrap()).unwrap();
    let surface = terrain.surface().unwrap();
    let window = |origin| surface.window(Region::new(origin, [40, 40])).unwrap();
    window([-20, -20]).iter().zip(&window([108, 44])).for_each(|(a, b)| assert_same(a, b));
    // The noise is continuous too, so a hair's breadth across the border changes nothing.
    for y in 0..64 {
        let [before, after] =
            [1279.999, 1280.001].map(|x| surface.at([x, 10.0 * f64::from(y)]).unwrap());
        assert!(
            (0..3).all(|channel| (before.colour[channel] - after.colour[channel]).abs() < 0.02)
        );
    }
}

#[test]
fn holes_are_nan_and_their_rims_are_not() {
    let mut terrain = of_landscape(Landscape::Hills);
    terrain.edit(&Edit::hole([100.0, 100.0], 35.0).unwrap()).unwrap();
    let surface = terrain.surface().unwrap();
    assert_eq!(surface.at([100.0, 100.0]), None);
    assert_eq!(surface.at([f64::NAN, 0.0]), None);
    let heights = terrain.heights([21, 21]).unwrap();
    for map in [SurfaceMap::Materials, SurfaceMap::Colour, SurfaceMap::Normal, SurfaceMap::Slope] {
        for (values, height) in
            surface.map(map, [21, 21]).unwrap().chunks(map.channels()).zip(&heights)
        {
            assert!(values.iter().all(|value| value.is_nan() == height.is_nan()));
        }
    }
}

#[test]
fn a_continents_maps_points_and_chunks_show_its_water() {
    let terrain = of_landscape(Landscape::Continent);
    let (surface, region) = (terrain.surface().unwrap(), Region::from([257, 257]));
    let (water, points) = (terrain.water(region).unwrap(), surface.window(region).unwrap());
    let bits = |map| surface.map(map, region).unwrap().into_iter().map(f32::to_bits);
    assert!(bits(SurfaceMap::Catchment).eq(water.iter().map(|water| water.catchment.to_bits())));
    assert!(bits(SurfaceMap::Water).eq(water.iter().map(|water| water.surface.to_bits())));
    assert!(bits(SurfaceMap::Flow).eq(water.iter().flat_map(|water| water.flow.map(f32::to_bits))));

    let (vertices, mut wet) = (surface.chunk(&Chunk::new([0, 0], 256, 0).unwrap()).unwrap(), 0);
    for (at, point) in points.iter().enumerate().filter(|(_, point)| point.water.surface > 0.0) {
        assert_eq!(point.weight(Material::RiverBed), 1.0);
        assert!(point.colour[2] > point.colour[0]);
        assert_same(point, &vertices[at]);
        assert_same(
            point,
            &surface.at([at % 257, 256 - at / 257].map(|index| 10.0 * index as f64)).unwrap(),
        );
        wet += 1;
    }
    let beds = points.iter().filter(|point| point.weight(Material::RiverBed) > 0.0);
    assert!(wet > 20 && beds.count() < 4 * wet);
}

#[test]
fn a_continent_keeps_its_materials_at_any_detail() {
    let shares = |detail: u32| {
        let mut recipe = Recipe::of_landscape(Landscape::Continent, 7);
        recipe.continent.as_mut().unwrap().detail = detail;
        let terrain = Terrain::new(recipe).unwrap();
        let surface = terrain.surface().unwrap();
        let (weights, mut shares) =
            (surface.map(SurfaceMap::Materials, [100 << detail; 2]).unwrap(), [0.0; 7]);
        for (at, weight) in weights.iter().enumerate() {
            shares[at % 7] += f64::from(*weight) * 7.0 / weights.len() as f64;
        }
        shares
    };
    let [coarse, fine] = [0, 2].map(shares);
    assert!(
        coarse.iter().zip(fine).all(|(one, other)| (one - other).abs() < 0.15),
        "{coarse:?} {fine:?}"
    );
}

#[test]
fn bad_windows_and_names_are_refused() {
    let terrain = of_landscape(Landscape::Mesa);
    let surface = terrain.surface().unwrap();
    assert!(surface.window([0, 5]).is_err());
    assert!(surface.map(SurfaceMap::Slope, Region::new([i64::MAX, 0], [2, 2])).is_err());
    let short = surface.fill_map(SurfaceMap::Colour, [2, 2], &mut [0.0; 4]);
    assert!(short.unwrap_err().to_string().contains("needs 12"));
    assert!(
        surface.map(SurfaceMap::Catchment, [2, 2]).unwrap_err().to_string().contains("continent")
    );
    assert!("mud".parse::<SurfaceMap>().unwrap_err().to_string().contains("materials"));
    assert_eq!("Color".parse::<SurfaceMap>().unwrap(), SurfaceMap::Colour);
}
