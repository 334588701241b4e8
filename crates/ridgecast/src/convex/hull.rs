//! A convex hull, laid out for its support mapping (a SIMD scan of all corners) and for finding the
//! faces at a corner.

use super::feature::CornerId;
use super::quickhull::{HullSurface, quickhull};
use crate::bvh::{Bvh, check_count};
use crate::error::Error;
use crate::math::Vec3;
use crate::math::exact::area_vector;
use crate::revision::Revision;
use crate::simd::{SimdPath, dispatch};
use crate::volume::Aabb;
use fearless_simd::{Simd, f64x4, prelude::*, u64x4};
use rustc_hash::FxHashMap;

/// Triangles whose normals are this close make one face. It covers corners rounded to f32.
const SAME_FACE: f64 = 1e-5;

/// A face narrower than this share of its length has no sides to clip against.
pub(super) const THIN: f64 = 1e-9;

#[derive(Debug)]
pub(crate) struct Hull {
    pub corners: Vec<Vec3>,
    pub bounds: Aabb,
    pub centre: Vec3,
    /// The surface, for rays.
    pub triangles: Vec<[Vec3; 3]>,
    pub tree: Bvh<Aabb>,
    pub is_flat: bool,
    /// A flat hull has two faces, back to back. A point or a segment has none.
    pub faces: Vec<HullFace>,
    faces_at_corner: Vec<Vec<u32>>,
    /// The corners relative to the centre, padded with copies of the last one.
    blocks: Vec<[Block; 2]>,
    path: SimdPath,
    pub revision: Revision,
}

#[derive(Debug)]
pub(crate) struct HullFace {
    pub normal: Vec3,
    /// Counter-clockwise from outside.
    pub ring: Vec<CornerId>,
    pub is_wide: bool,
}

impl HullFace {
    fn new(normal: Vec3, ring: Vec<CornerId>, corners: &[Vec3]) -> Self {
        let offsets: Vec<_> = ring
            .iter()
            .map(|&id| corners[usize::from(id)] - corners[usize::from(ring[0])])
            .collect();
        let area: f64 = offsets.windows(2).map(|edge| edge[0].cross(edge[1]).dot(normal)).sum();
        let is_wide = offsets.iter().all(|offset| area > THIN * offset.dot(*offset));
        Self { normal, ring, is_wide }
    }
}

/// The x, y and z of four corners, and their indices.
#[derive(Debug)]
#[repr(C, align(32))]
struct Block([[f64; 4]; 3], [u64; 4]);

impl Hull {
    pub fn new(mut points: Vec<Vec3>) -> Result<Self, Error> {
        check_count("the number of the hull's points", points.len())?;
        if points.is_empty() {
            return Err(Error::invalid("the number of the hull's points", 0, "give at least one"));
        }
        for (index, point) in points.iter_mut().enumerate() {
            point.check(|| format!("point {index} of the hull"))?;
            // Adding zero turns -0 into 0, so that equal points sort together.
            *point = *point + Vec3::ZERO;
        }
        let surface = quickhull(&points)?;
        let is_flat = matches!(surface, HullSurface::Flat(_));
        let (corners, triangles, faces) = match surface {
            HullSurface::Solid(triangles) => solid(&points, &triangles),
            HullSurface::Flat(ring) => flat(ring.into_iter().map(|index| points[index]).collect()),
        };
        let mut faces_at_corner = vec![Vec::new(); corners.len()];
        for (face, number) in faces.iter().zip(0..) {
            face.ring.iter().for_each(|&corner| faces_at_corner[usize::from(corner)].push(number));
        }
        let (bounds, centre) = (Aabb::of_points(corners.iter().copied()), Vec3::mean(&corners));
        let block = |first: usize| {
            let indices = [0, 1, 2, 3].map(|lane| (first + lane).min(corners.len() - 1));
            let along = |axis: usize| indices.map(|at| (corners[at] - centre).to_array()[axis]);
            Block([0, 1, 2].map(along), indices.map(|index| index as u64))
        };
        let blocks = (0..corners.len()).step_by(8).map(|at| [block(at), block(at + 4)]).collect();
        let (path, tree) = (SimdPath::current()?, Bvh::new(&triangles)?);
        Ok(Self {
            corners,
            bounds,
            centre,
            triangles,
            tree,
            is_flat,
            faces,
            faces_at_corner,
            blocks,
            path,
            revision: Revision::next(),
        })
    }

    #[inline]
    pub fn farthest(&self, Vec3 { x, y, z }: Vec3) -> usize {
        dispatch!(self.path, simd => farthest(simd, &self.blocks, [x, y, z]))
    }

    /// The face at this corner whose `facing` is greatest. A corner that lies inside a
    /// merged face is on no face's ring, so for it all faces are searched.
    #[inline]
    pub fn best_face_at(
        &self,
        corner: usize,
        facing: impl Fn(&HullFace) -> f64,
    ) -> Option<&HullFace> {
        let by_facing = |one: &&HullFace, other: &&HullFace| facing(one).total_cmp(&facing(other));
        let near = self.faces_at_corner[corner].iter().map(|&face| &self.faces[face as usize]);
        near.max_by(by_facing).or_else(|| self.faces.iter().max_by(by_facing))
    }
}

/// The lowest bits of each dot product are replaced by the corner's index, so one maximum finds
/// both. The error is at most as many ulps as there are corners, and there are no ties on which
/// instruction sets could differ.
#[inline(always)]
fn farthest<S: Simd>(simd: S, blocks: &[[Block; 2]], direction: [f64; 3]) -> usize {
    let index_bits = (8 * blocks.len()).next_power_of_two() as u64 - 1;
    let reach_bits = u64x4::splat(simd, !index_bits);
    let mut best = [f64x4::splat(simd, f64::NEG_INFINITY); 2];
    for pair in blocks {
        for (best, Block([x, y, z], indices)) in best.iter_mut().zip(pair) {
            let reach = f64x4::load_array(simd, *x) * direction[0]
                + f64x4::load_array(simd, *y) * direction[1]
                + f64x4::load_array(simd, *z) * direction[2];
            let marked =
                reach.bitcast::<u64x4<S>>() & reach_bits | u64x4::load_array(simd, *indices);
            *best = best.max(marked.bitcast::<f64x4<S>>());
        }
    }
    let (low, high) = best[0].max(best[1]).split();
    let [first, second] = low.max(high).to_array();
    (crate::math::greater(first, second).to_bits() & index_bits) as usize
}

/// The corners, the triangles and the faces.
type Parts = (Vec<Vec3>, Vec<[Vec3; 3]>, Vec<HullFace>);

fn flat(corners: Vec<Vec3>) -> Parts {
    let mut faces = Vec::new();
    if let [a, b, c, ..] = corners[..] {
        let (normal, ring) = (unit_normal([a, b, c]), 0..corners.len() as CornerId);
        faces.push(HullFace::new(normal, ring.clone().collect(), &corners));
        faces.push(HullFace::new(-normal, ring.rev().collect(), &corners));
    }
    let fan = corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]).collect();
    (corners, fan, faces)
}

fn unit_normal(corners: [Vec3; 3]) -> Vec3 {
    let area = area_vector(corners);
    (area / area.sum_of_magnitudes()).normalize()
}

fn solid(points: &[Vec3], triangles: &[([usize; 3], [usize; 3])]) -> Parts {
    let mut used: Vec<usize> = triangles.iter().flat_map(|(corners, _)| *corners).collect();
    crate::sort::sort_by(&mut used, Ord::cmp);
    used.dedup();
    let hull_corners: Vec<_> = used.iter().map(|&index| points[index]).collect();
    let id = |point: usize| used.partition_point(|&other| other < point) as CornerId;
    let surface: Vec<_> =
        triangles.iter().map(|(corners, _)| corners.map(|corner| points[corner])).collect();
    let normals: Vec<_> = surface.iter().copied().map(unit_normal).collect();

    // A flood fill from one triangle collects each face. The edges where it stops are the face's
    // ring.
    let (mut seed_of, mut faces) = (vec![usize::MAX; triangles.len()], Vec::new());
    for (seed, &normal) in normals.iter().enumerate() {
        if seed_of[seed] != usize::MAX {
            continue;
        }
        let (mut waiting, mut next_corner) = (vec![seed], FxHashMap::default());
        seed_of[seed] = seed;
        while let Some(triangle) = waiting.pop() {
            let (corners, neighbours) = triangles[triangle];
            for (edge, other) in neighbours.into_iter().enumerate() {
                if seed_of[other] == usize::MAX && (normals[other] - normal).length() < SAME_FACE {
                    seed_of[other] = seed;
                    waiting.push(other);
                } else if seed_of[other] != seed {
                    next_corner.insert(id(corners[edge]), id(corners[(edge + 1) % 3]));
                }
            }
        }
        let (mut ring, mut corner) = (Vec::new(), next_corner.keys().min().copied().unwrap_or(0));
        while let Some(next) = next_corner.remove(&corner) {
            ring.push(std::mem::replace(&mut corner, next));
        }
        faces.push(HullFace::new(normal, ring, &hull_corners));
    }
    (hull_corners, surface, faces)
}
