//! A geometry as a device sees it, and the exact test of the few primitives that it leaves in question.

use crate::convex::Convex;
use crate::height_field::HeightField;
use crate::math::Ray;
use crate::mesh::Mesh;
use crate::query::{Geometry, Hit};
use crate::scene::Scene;

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Field(&'a HeightField),
    Mesh(&'a Mesh),
    Convex(&'a Convex),
    Scene(&'a Scene),
    Endless(&'a dyn Geometry),
}

/// Something that a ray may hit.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The index of an instance in use. Outside a scene it means nothing.
    pub instance: u32,
    /// A mesh's triangle. On a field, twice the cell's number, counted east and then north, plus 1 for its
    /// north-west triangle. A convex shape is tested whole.
    pub primitive: u32,
}

impl<'a> Kind<'a> {
    pub fn of(geometry: &'a dyn Geometry) -> Self {
        let any = geometry.as_any();
        (any.downcast_ref().map(Self::Field))
            .or_else(|| any.downcast_ref().map(Self::Mesh))
            .or_else(|| any.downcast_ref().map(Self::Convex))
            .or_else(|| any.downcast_ref().map(Self::Scene))
            .unwrap_or(Self::Endless(geometry))
    }

    pub fn geometry(self) -> &'a dyn Geometry {
        match self {
            Self::Field(field) => field,
            Self::Mesh(mesh) => mesh,
            Self::Convex(shape) => shape,
            Self::Scene(scene) => scene,
            Self::Endless(terrain) => terrain,
        }
    }

    /// What [`Geometry::cast_ray`] gives, if all that may be nearest is among the candidates.
    pub fn nearest_among(self, ray: &Ray, candidates: &[Candidate]) -> Option<Hit> {
        match *candidates {
            [only] => self.hit_on(ray, only),
            _ => candidates.iter().filter_map(|&each| self.hit_on(ray, each)).min_by(Hit::order),
        }
    }

    pub fn hit_on(self, ray: &Ray, candidate: Candidate) -> Option<Hit> {
        match self {
            Self::Field(field) => field.hit_on_facet(ray, candidate.primitive),
            Self::Mesh(mesh) => mesh.hit_on_triangle(ray, candidate.primitive),
            Self::Scene(scene) => {
                let placement = scene.placement(candidate.instance);
                placement.cast(ray, ray.max_distance, |ray| {
                    Self::of(placement.geometry).hit_on(ray, candidate)
                })
            }
            Self::Convex(_) | Self::Endless(_) => self.geometry().cast_ray(ray),
        }
    }
}
