//! Meshes to test on.

use crate::Random;
use ridgecast::{Ray, Vec3};
use std::collections::HashMap;

/// Vertices, and three indices into them for each triangle.
pub type Indexed = (Vec<Vec3>, Vec<[u32; 3]>);

/// Each triangle with three vertices of its own.
pub fn unshared(triangles: &[[Vec3; 3]]) -> Indexed {
    let indices =
        (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    (triangles.as_flattened().to_vec(), indices.collect())
}

/// The closed skin of some unit cubes, given by their lowest corners, with its front outward.
pub fn skin_of(cubes: &[[i32; 3]]) -> Indexed {
    let (mut vertices, mut triangles, mut known) = (Vec::new(), Vec::new(), HashMap::new());
    for (&cube, face) in cubes.iter().flat_map(|cube| (0..6).map(move |face| (cube, face))) {
        let (axis, side) = (face / 2, face as i32 % 2);
        let mut neighbour = cube;
        neighbour[axis] += 2 * side - 1;
        if cubes.contains(&neighbour) {
            continue;
        }
        let [a, b, c, d] =
            [[0, 0], [side, 1 - side], [1, 1], [1 - side, side]].map(|[across, up]| {
                let mut corner = cube;
                for (turn, step) in [side, across, up].into_iter().enumerate() {
                    corner[(axis + turn) % 3] += step;
                }
                *known.entry(corner).or_insert_with(|| {
                    vertices.push(Vec3::from(corner.map(f64::from)));
                    vertices.len() as u32 - 1
                })
            });
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    (vertices, triangles)
}

/// A closed, lumpy ball around zero, with radii from 1 to 2.
pub fn lumpy_ball(random: &mut Random, side: i32) -> Indexed {
    let cubes: Vec<_> = (0..side.pow(3))
        .map(|index| [index % side, index / side % side, index / side / side])
        .collect();
    let (mut vertices, triangles) = skin_of(&cubes);
    for vertex in &mut vertices {
        *vertex = (*vertex - [f64::from(side) / 2.0; 3].into()).normalize() * random.real(1.0..2.0);
    }
    (vertices, triangles)
}

/// A mesh of random kind, scale and place, from `seed`: closed, a heap of all sizes, needles, or
/// layers that lie on each other. Some triangles have no area.
pub fn random_mesh(seed: u64) -> Indexed {
    let mut random = Random::new(seed);
    let count: usize = random.pick(&[1, 7, 9, 70, 600]);
    let kind = random.integer(0..=3);
    let triangle = |index: usize| {
        let (centre, along) = (random.direction() * random.real(0.0..3.0), random.direction());
        let size = 10f64.powf(random.real(-2.5..0.5));
        let [a, b, c] = match kind {
            1 => [centre, centre + along * size, centre + random.direction() * size],
            2 => {
                [centre, centre + along, centre + along * 0.7 + random.direction() * (size * 1e-3)]
            }
            _ => [[0, 0], [2, 0], [0, 1]].map(|[x, y]| {
                Vec3::new(
                    centre.x.round() + f64::from(x),
                    centre.y.round() + f64::from(y),
                    centre.z.round(),
                )
            }),
        };
        // The first stays whole, so that there is always something to hit.
        if index % 23 == 5 { random.pick(&[[a, a, a], [a, b, b], [a, b, a]]) } else { [a, b, c] }
    };
    let (mut vertices, triangles) = match kind {
        0 => lumpy_ball(&mut random, count.ilog2() as i32 + 1),
        _ => unshared(&(0..count).map(triangle).collect::<Vec<_>>()),
    };
    let scale: f64 = random.pick(&[1e-4, 0.3, 1.0, 30.0, 1e4]);
    let place =
        Vec3::from(random.pick(&[[0.0; 3], [-3.7, 11.1, 2.0], [500_000.3, 4_262_496.0, 900.0]]));
    vertices.iter_mut().for_each(|vertex| *vertex = *vertex * scale + place * scale.min(1.0));
    (vertices, triangles)
}

/// Triangles that each fly off their own way, as far as half the mesh's width.
pub struct Scatter {
    triangles: Vec<[Vec3; 3]>,
    moves_per_frame: Vec<Vec3>,
}

impl Scatter {
    /// They take `frames` for that.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>, frames: usize) -> Self {
        let (triangles, mut random): (Vec<_>, _) = (triangles.collect(), Random::new(4));
        let width = triangles
            .iter()
            .map(|corners| (corners[0] - triangles[0][0]).length())
            .fold(0.0, f64::max);
        let speed = 0.5 * width / frames as f64;
        let moves = triangles.iter().map(|_| random.direction() * (speed * random.real(0.0..1.0)));
        Self { moves_per_frame: moves.collect(), triangles }
    }

    /// The same in every frame.
    pub fn indices(&self) -> Vec<[u32; 3]> {
        unshared(&self.triangles).1
    }

    /// Three for each triangle.
    pub fn vertices(&self, frame: usize) -> Vec<Vec3> {
        let moving = self.triangles.iter().zip(&self.moves_per_frame);
        moving
            .flat_map(|(corners, &step)| corners.map(|corner| corner + step * frame as f64))
            .collect()
    }

    /// From among the triangles, in all directions.
    pub fn rays(vertices: &[Vec3], random: &mut Random, count: usize) -> Vec<Ray> {
        let ray = |_| {
            let [one, other] = [(); 2].map(|()| random.pick(vertices));
            Ray::new(one + (other - one) * 0.05, random.direction()).expect("a valid ray")
        };
        (0..count).map(ray).collect()
    }
}

/// Named sets of level triangles that drive naive builders to quadratic time or unbounded depth.
pub fn hostile_triangles(count: usize) -> Vec<(&'static str, Vec<[Vec3; 3]>)> {
    let level = |x: f64, size: f64| {
        [Vec3::ZERO, Vec3::X, Vec3::Y].map(|corner| Vec3::X * x + corner * size)
    };
    // From 1e-30 to 1e14 in all, and in steps of 4 over and over.
    let growth = |index: usize| 1e-30 * 1e44f64.powf(index as f64 / count as f64);
    let steep = |index: usize| 1e14 / 4f64.powi(index as i32 % 70);
    let set =
        |name, triangle: &dyn Fn(usize) -> [Vec3; 3]| (name, (0..count).map(triangle).collect());
    vec![
        set("identical", &|_| level(0.0, 1.0)),
        set("one point", &|_| level(3.0, 0.0)),
        set("points in a row", &|index| level(index as f64, 0.0)),
        set("lines", &|index| [0.0, 1.0, 2.0].map(|step| Vec3::X * (index as f64 + step))),
        set("sorted", &|index| level(index as f64, 1.0)),
        set("nested and growing", &|index| level(0.0, growth(index))),
        set("nested and shrinking", &|index| level(0.0, growth(count - index))),
        set("growing apart", &|index| level(growth(index), growth(index) * 1e-3)),
        set("growing steeply", &|index| level(steep(index), steep(index))),
    ]
}
