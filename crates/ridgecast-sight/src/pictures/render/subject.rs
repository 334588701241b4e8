//! What a picture is of.

use ridgecast::{Forest, Geometry, HeightField, Mesh, Region, Scene, Terrain};

/// What [`render`](crate::render) draws. A `&HeightField`, a `&Mesh`, a `&Scene` or a `&Forest` converts into it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Subject<'a> {
    /// Drawn as a landscape.
    Ground(&'a HeightField),
    /// An endless terrain, and the window of it that the whole and the top view show. Other views start
    /// near that window, and see on to the horizon.
    Terrain(&'a Terrain, Region),
    /// Drawn as clay on a table.
    Model(&'a dyn Geometry),
    /// Drawn like a model, with green ground and painted shapes.
    Scene(&'a Scene),
}

impl<'a> Subject<'a> {
    pub(super) fn geometry(self) -> &'a dyn Geometry {
        match self {
            Self::Ground(field) => field,
            Self::Terrain(terrain, _) => terrain,
            Self::Model(geometry) => geometry,
            Self::Scene(scene) => scene,
        }
    }

    pub(super) fn field(self) -> Option<&'a HeightField> {
        match self {
            Self::Ground(field) => Some(field),
            _ => None,
        }
    }

    pub(super) fn terrain(self) -> Option<&'a Terrain> {
        match self {
            Self::Terrain(terrain, _) => Some(terrain),
            _ => None,
        }
    }

    /// Whether it is drawn as a landscape.
    pub(super) fn is_ground(self) -> bool {
        matches!(self, Self::Ground(_) | Self::Terrain(..))
    }
}

pub(super) fn is_continent(terrain: &Terrain) -> bool {
    terrain.recipe().continent.is_some()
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

impl<'a> From<&'a Forest> for Subject<'a> {
    fn from(forest: &'a Forest) -> Self {
        Self::Terrain(forest.terrain(), ridgecast_io::RecipeFile::DEFAULT_WINDOW)
    }
}
