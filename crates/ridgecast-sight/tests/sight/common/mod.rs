//! Ground of the kinds that make sight hard.

#![allow(dead_code, reason = "each test file uses a part")]

use ridgecast::{Landscape, Lattice, Recipe, Terrain, Vec3};
use ridgecast_io::{Crs, HeightMap};
use ridgecast_sight::SightOptions;
use testkit::Random;

/// k in the sag k·s·(L − s), on WGS 84 with the usual refraction.
pub const CURVATURE: f64 = (6.0 / 7.0) / (2.0 * 6_371_008.771_415_059);

pub fn map_of(
    size: [usize; 2],
    lattice: Lattice,
    epsg: u32,
    mut height: impl FnMut([f64; 2]) -> f64,
) -> HeightMap {
    let heights = (0..size[0] * size[1]).map(|number| {
        height([number % size[0], size[1] - 1 - number / size[0]].map(|at| at as f64)) as f32
    });
    let mut map = HeightMap::new(heights.collect(), size);
    map.place = lattice.into();
    map.place.crs = Crs::from_epsg(epsg);
    map
}

/// Hills, whole numbers that tie, a plane or a plain, perhaps with holes. `epsg` 0 is no coordinate system.
pub fn random_map(random: &mut Random, most_side: i64, epsg: u32) -> HeightMap {
    let size = [(); 2].map(|()| random.integer(2..=most_side) as usize);
    let cell = random.pick(&[[1.0, 1.0], [30.0, 30.0], [20.0, 90.0], [1000.0, 750.0]]);
    let lattice = match epsg {
        4326 => Lattice::new(
            [7.0, random.pick(&[-1.0, 46.0, -70.0])],
            cell.map(|metres| metres / 108_000.0),
        ),
        _ => Lattice::new([5e5, 4e6], cell),
    };
    let hills =
        Terrain::new(Recipe::of_landscape(Landscape::Fractal, random.integer(0..=99) as u64))
            .unwrap();
    let (kind, relief, stride) =
        (random.integer(0..=5), random.pick(&[1e-3, 0.1, 1.0]), random.pick(&[1, 16]));
    let (holes, lake) = (
        random.pick(&[0.0, 0.0, 0.002, 0.1]),
        random.chance(0.3).then(|| [(); 3].map(|()| random.real(0.0..most_side as f64))),
    );
    map_of(size, lattice, epsg, |[x, y]| {
        let hill =
            f64::from(hills.sample([x as i64 * stride, y as i64 * stride]).unwrap()) * relief;
        match kind {
            _ if random.chance(holes)
                || lake.is_some_and(|[east, north, width]| {
                    (x - east).hypot(y - north) < width / 4.0
                }) =>
            {
                f64::NAN
            }
            0 => 7.0,
            1 => 100.0 + 3.0 * x - 2.0 * y,
            2 => random.integer(0..=3) as f64,
            3 => hill.round(),
            _ => hill,
        }
    })
}

/// On a sample, on an edge or anywhere, in eighths of a cell so that ties stay exact.
pub fn random_position(random: &mut Random, map: &HeightMap) -> [f64; 2] {
    let (parts, lattice) = (random.pick(&[1, 1, 2, 8, 1 << 20]), map.place.lattice());
    [0, 1].map(|axis| {
        let last = (map.size[axis] as i64 - 1) * parts;
        let part =
            if random.chance(0.1) { random.pick(&[0, last]) } else { random.integer(0..=last) };
        lattice.origin()[axis] + part as f64 / parts as f64 * lattice.cell_size()[axis]
    })
}

pub fn random_options(random: &mut Random) -> SightOptions {
    let mut options = SightOptions::default();
    options.observer_height = random.pick(&[0.0, 2.0, 2.0, 100.0]);
    (options.target_height, options.is_flat) = (random.pick(&[0.0, 0.0, 2.0]), random.chance(0.2));
    options
}

/// Of each sample, north row first.
pub fn positions(map: &HeightMap) -> impl Iterator<Item = [f64; 2]> {
    let [width, height] = map.size.map(|side| side as i64);
    (0..height)
        .rev()
        .flat_map(move |y| (0..width).map(move |x| map.place.lattice().position([x, y])))
}

pub fn triangles(map: &HeightMap) -> Vec<[Vec3; 3]> {
    let (vertices, triangles) = testkit::ground::indexed(&map.clone().into_field().unwrap());
    triangles.iter().map(|corners| corners.map(|index| vertices[index as usize])).collect()
}
