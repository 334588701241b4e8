//! Height maps to test on, and the triangles that the conventions say they stand for.

use crate::Random;
use crate::meshes::Indexed;
use crate::oracle::Soup;
use ridgecast::{HeightField, Lattice, Region, Vec3};

/// The samples as vertices, south row first, and the triangles between them that touch no hole.
/// Holes stay NaN.
pub fn indexed(field: &HeightField) -> Indexed {
    let ([first_x, first_y], [width, height]) = (field.region().origin(), field.region().size());
    let ([origin_x, origin_y], [cell_x, cell_y]) =
        (field.lattice().origin(), field.lattice().cell_size());
    let vertex = |x: usize, y: usize| {
        Vec3::new(
            origin_x + (first_x + x as i64) as f64 * cell_x,
            origin_y + (first_y + y as i64) as f64 * cell_y,
            field.heights()[(height - 1 - y) * width + x].into(),
        )
    };
    let vertices: Vec<_> =
        (0..width * height).map(|index| vertex(index % width, index / width)).collect();
    let cells = (0..height - 1).flat_map(|y| (0..width - 1).map(move |x| y * width + x));
    let triangles = cells
        .flat_map(|at| [[at, at + 1, at + width + 1], [at, at + width + 1, at + width]])
        .filter(|corners| corners.iter().all(|&corner| !vertices[corner].z.is_nan()))
        .map(|corners| corners.map(|corner| corner as u32))
        .collect();
    (vertices, triangles)
}

/// The triangles of a field, named as `Part` prints them.
pub fn triangles_of(field: &HeightField) -> Soup {
    let ([first_x, first_y], width) = (field.region().origin(), field.region().size()[0] as i64);
    let ((vertices, triangles), mut soup) = (indexed(field), Soup::default());
    for corners in triangles {
        let [at, second, _] = corners.map(i64::from);
        let half = u8::from(second != at + 1);
        soup.triangles.push(corners.map(|corner| vertices[corner as usize]));
        soup.names.push(format!("{}:{}:{half}", first_x + at % width, first_y + at / width));
    }
    soup
}

/// A field of random shape, scale, place and roughness, often with holes, from `seed`.
pub fn random_field(seed: u64) -> HeightField {
    let mut random = Random::new(seed);
    let longest = random.pick(&[[6, 6], [40, 40], [90, 20], [4, 300], [1100, 2]]);
    let size = longest.map(|side| random.integer(2..=side) as usize);
    let scale: f64 = random.pick(&[1e-4, 0.3, 1.0, 30.0, 1e4]);
    let cell_size = [scale, scale * random.pick(&[1.0, 1.0, 0.37, 9.0])];
    let origin = random
        .pick(&[[0.0, 0.0], [-3.7, 11.1], [500_000.3, 4_262_496.0]])
        .map(|metres| metres * scale.min(1.0));
    let first_index = random.pick(&[[0, 0], [0, 0], [-13, 7], [1 << 24, -(1 << 26)]]);
    let base = random.pick(&[0.0, 0.0, -40.0, 3000.0]);
    let (waves, noise) = (random.pick(&[0.0, 3.0, 20.0]), random.pick(&[0.01, 0.5, 4.0]));
    let holes = random.pick(&[0.0, 0.0, 0.02, 0.2]);
    let heights = (0..size[0] * size[1]).map(|index| {
        let (x, y) = ((index % size[0]) as f64, (index / size[0]) as f64);
        let height =
            base + waves * (x * 0.21).sin() * (y * 0.13).cos() + noise * random.real(-1.0..1.0);
        // The first cell stays whole, so that there is always something to hit.
        if x.max(y) > 1.0 && random.chance(holes) { f32::NAN } else { (height * scale) as f32 }
    });
    HeightField::new(
        heights.collect(),
        Region::new(first_index, size),
        Lattice::new(origin, cell_size),
    )
    .expect("the generated field is valid")
}
