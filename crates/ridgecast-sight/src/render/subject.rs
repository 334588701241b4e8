//! What a picture is of.

use ridgecast::{Geometry, HeightField, Mesh};

/// What [`render`](crate::render) draws. A `&HeightField` or a `&Mesh` converts into it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// Drawn as a landscape.
    Ground(&'a HeightField),
    /// Drawn as clay on a table.
    Model(&'a dyn Geometry),
}

impl<'a> Subject<'a> {
    pub(super) fn geometry(self) -> &'a dyn Geometry {
        match self {
            Self::Ground(field) => field,
            Self::Model(geometry) => geometry,
        }
    }

    pub(super) fn ground(self) -> Option<&'a HeightField> {
        match self {
            Self::Ground(field) => Some(field),
            Self::Model(_) => None,
        }
    }
}

impl<'a> From<&'a HeightField> for Subject<'a> {
    fn from(field: &'a HeightField) -> Self {
        Self::Ground(field)
    }
}

impl<'a> From<&'a Mesh> for Subject<'a> {
    fn from(mesh: &'a Mesh) -> Self {
        Self::Model(mesh)
    }
}
