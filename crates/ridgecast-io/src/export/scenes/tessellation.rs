//! Convex shapes as triangles.

use crate::mesh::MeshData;
use ridgecast::internals::state::{Dimensions, dimensions};
use ridgecast::{Convex, Vec3};
use std::collections::HashMap;
use std::f64::consts::TAU;

/// The segments of a whole circle. A chord then lies within 0.5% of the radius from its arc.
const SEGMENTS: usize = 32;

/// The shape's surface, with its fronts outward. A point or a line has no triangles.
pub(super) fn tessellate(shape: &Convex) -> MeshData {
    let triangles = match dimensions(shape) {
        Dimensions::Capsule { radius, half_height } => {
            let quarter = (0..=SEGMENTS / 4).map(|step| turn(step).map(|along| along * radius));
            let upper: Vec<_> = quarter.map(|[across, up]| [across, up + half_height]).collect();
            let lower = upper.iter().rev().map(|&[across, up]| [across, -up]);
            revolved(&lower.chain(upper.iter().copied()).collect::<Vec<_>>())
        }
        Dimensions::Cylinder { radius, half_height } => revolved(&[
            [0.0, -half_height],
            [radius, -half_height],
            [radius, half_height],
            [0.0, half_height],
        ]),
        Dimensions::Cuboid { half_extents: Vec3 { x, y, z } } => {
            const FACES: [[usize; 4]; 6] = [
                [0, 2, 3, 1],
                [4, 5, 7, 6],
                [0, 1, 5, 4],
                [2, 6, 7, 3],
                [0, 4, 6, 2],
                [1, 3, 7, 5],
            ];
            let corner = |bits: usize| {
                Vec3::new([-x, x][bits & 1], [-y, y][bits >> 1 & 1], [-z, z][bits >> 2])
            };
            FACES.into_iter().flat_map(|face| halves(face.map(corner))).collect()
        }
        Dimensions::Triangle(corners) => vec![corners],
        Dimensions::Hull { triangles, .. } => triangles.to_vec(),
    };
    let (mut mesh, mut numbers) = (MeshData::default(), HashMap::new());
    for corners in triangles.into_iter().filter(|&[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO) {
        let indices = corners.map(|corner| {
            *numbers.entry((corner + Vec3::ZERO).to_array().map(f64::to_bits)).or_insert_with(
                || {
                    mesh.vertices.push(corner.into());
                    mesh.vertices.len() as u32 - 1
                },
            )
        });
        mesh.triangles.push(indices);
    }
    mesh
}

/// The cosine and the sine of so many segments, exact at each quarter turn.
fn turn(segments: usize) -> [f64; 2] {
    let (sine, cosine) = libm::sincos(TAU * (segments % SEGMENTS) as f64 / SEGMENTS as f64);
    [cosine, sine].map(|along| if along.abs() < 1e-12 { 0.0 } else { along })
}

/// Turns a profile of radii and heights, which runs upward, about z.
fn revolved(profile: &[[f64; 2]]) -> Vec<[Vec3; 3]> {
    let point = |[radius, z]: [f64; 2], segment: usize| {
        Vec3::new(radius * turn(segment)[0], radius * turn(segment)[1], z)
    };
    let band = |pair: &[[f64; 2]]| {
        let (low, high) = (pair[0], pair[1]);
        (0..SEGMENTS).flat_map(move |at| {
            halves([point(low, at), point(low, at + 1), point(high, at + 1), point(high, at)])
        })
    };
    profile.windows(2).flat_map(band).collect()
}

fn halves([a, b, c, d]: [Vec3; 4]) -> [[Vec3; 3]; 2] {
    [[a, b, c], [a, c, d]]
}
