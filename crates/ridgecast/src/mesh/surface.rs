//! A mesh's vertices and triangles, checked and stored.

use crate::bvh::check_count;
use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::Vec3;
use crate::memory::{collected, zeroed};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct Surface {
    /// Adding a vertex to this never rounds.
    pub origin: Vec3,
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// A stray vertex that no triangle uses must not pull the origin away from the others.
    is_used: Vec<bool>,
}

impl Surface {
    pub fn new(vertices: &[impl Into<Vec3> + Copy], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let mut surface = Self::of_triangles(vertices.len(), triangles)?;
        surface.move_to(vertices)?;
        Ok(surface)
    }

    fn of_triangles(vertex_count: usize, triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_count("the number of triangles", triangles.len())?;
        let mut is_used = zeroed(vertex_count)?;
        for (place, &vertex) in triangles.as_flattened().iter().enumerate() {
            *is_used.get_mut(vertex as usize).ok_or_else(|| {
                let name = format!("corner {} of triangle {}", place % 3, place / 3);
                Error::invalid(
                    name,
                    vertex,
                    format!("use an index below {vertex_count}, the number of vertices"),
                )
            })? = true;
        }
        let (vertices, triangles) = (zeroed(vertex_count)?, collected(triangles.iter().copied())?);
        Ok(Self { origin: Vec3::ZERO, vertices, triangles, is_used })
    }

    /// Changes nothing if it fails.
    pub fn move_to(&mut self, vertices: &[impl Into<Vec3> + Copy]) -> Result<(), Error> {
        if vertices.len() != self.vertices.len() {
            let remedy = format!("the mesh has {}; make a new one", self.vertices.len());
            return Err(Error::invalid("the number of vertices", vertices.len(), remedy));
        }
        let (mut min, mut max) = (Vec3::splat(f64::INFINITY), Vec3::splat(f64::NEG_INFINITY));
        for (index, (&vertex, &is_used)) in vertices.iter().zip(&self.is_used).enumerate() {
            let vertex: Vec3 = vertex.into();
            if vertex
                .sum_of_magnitudes()
                .partial_cmp(&MAX_COORDINATE)
                .is_none_or(|order| order.is_gt())
            {
                vertex.check(|| format!("vertex {index}"))?;
            }
            if is_used {
                (min, max) = (min.lesser(vertex), max.greater(vertex));
            }
        }
        let origin = if self.triangles.is_empty() { Vec3::ZERO } else { choose_origin(min, max) };
        for (stored, &vertex) in self.vertices.iter_mut().zip(vertices) {
            *stored = (vertex.into() - origin).to_array().map(|value| value as f32);
        }
        self.origin = origin;
        Ok(())
    }

    #[inline(always)]
    pub fn corners(&self, triangle: usize) -> [&[f32; 3]; 3] {
        let [a, b, c] = self.triangles[triangle];
        [&self.vertices[a as usize], &self.vertices[b as usize], &self.vertices[c as usize]]
    }

    pub fn triangle(&self, index: usize) -> [Vec3; 3] {
        self.corners(index).map(|&corner| self.origin + corner.into())
    }

    /// The corners, counted from the origin.
    #[inline]
    pub fn local_triangle(&self, index: u32) -> [Vec3; 3] {
        self.corners(index as usize).map(|&corner| corner.into())
    }

    /// The triangles, with one index for all vertices in the same place.
    pub fn welded(&self) -> Vec<[u32; 3]> {
        let mut first_at = FxHashMap::default();
        // Adding zero turns -0 into 0.
        let place = |vertex: &[f32; 3]| vertex.map(|along| (along + 0.0).to_bits());
        let welded: Vec<u32> = self
            .vertices
            .iter()
            .zip(0..)
            .map(|(vertex, index)| *first_at.entry(place(vertex)).or_insert(index))
            .collect();
        self.triangles.iter().map(|corners| corners.map(|at| welded[at as usize])).collect()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vertices) + size_of_val(&*self.triangles) + self.is_used.len()
    }
}

/// Zero along an axis where the mesh is near zero, and otherwise a round number near its middle.
/// Every vertex is then nearer to the origin than to zero, so the difference is exact, and
/// vertices that fit f32 stay as they are.
fn choose_origin(min: Vec3, max: Vec3) -> Vec3 {
    const EXPONENT_BITS: u64 = 0x7ff << 52;
    let extent = (max - min).largest();
    let grid = f64::from_bits(extent.to_bits() & EXPONENT_BITS);
    let along = |middle: f64| match middle.abs() > 2.0 * extent {
        true if (middle / grid).is_finite() => (middle / grid).round() * grid,
        true => middle,
        false => 0.0,
    };
    ((min + max) * 0.5).to_array().map(along).into()
}
