//! What a picture is of.

use ridgecast::{Geometry, HeightField, Mesh, Scene};

/// What [`render`](crate::render) draws. A `&HeightField`, a `&Mesh` or a `&Scene` converts into it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// Drawn as a landscape.
    Ground(&'a HeightField),
    /// Drawn as clay on a table.
    Model(&'a dyn Geometry),
    /// Drawn like a model, with green ground and painted shapes.
    Scene(&'a Scene),
}

impl<'a> Subject<'a> {
    pub(super) fn geometry(self) -> &'a dyn Geometry {
        match self {
            Self::Ground(field) => field,
            Self::Model(geometry) => geometry,
            Self::Scene(scene) => scene,
        }
    }

    pub(super) fn ground(self) -> Option<&'a HeightField> {
        match self {
            Self::Ground(field) => Some(field),
            Self::Model(_) | Self::Scene(_) => None,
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

impl<'a> From<&'a Scene> for Subject<'a> {
    fn from(scene: &'a Scene) -> Self {
        Self::Scene(scene)
    }
}
