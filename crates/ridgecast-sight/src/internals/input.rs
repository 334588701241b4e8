//! What a job is run on: the kinds of file, and the kinds of geometry.

use ridgecast::{Geometry, HeightField, Scene, SceneGeometry, Terrain};
use ridgecast_io::internals::{is_course_file, is_mesh_file, is_scene_file};
use std::path::Path;

/// Which reader opens a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A height map, a folder of its tiles, or anything unknown, which that reader will refuse.
    HeightMap,
    /// A triangle mesh.
    Mesh,
    /// A terrain's recipe.
    Recipe,
    /// A scene file.
    Scene,
    /// A course's settings.
    Course,
}

impl FileKind {
    /// Goes by the name. Only a TOML file is opened, to tell a scene or a course from a recipe.
    pub fn of(path: &Path) -> Self {
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            true if is_scene_file(path) => Self::Scene,
            true if is_course_file(path) => Self::Course,
            true => Self::Recipe,
            false if is_mesh_file(path) => Self::Mesh,
            false => Self::HeightMap,
        }
    }
}

/// A borrowed geometry that still knows its kind, since jobs treat ground and scenes specially.
#[derive(Clone, Copy)]
pub enum GeometryRef<'a> {
    /// Stored ground.
    Field(&'a HeightField),
    /// Endless ground.
    Terrain(&'a Terrain),
    /// Instances of other geometries.
    Scene(&'a Scene),
    /// A mesh or a convex shape.
    Model(&'a dyn Geometry),
}

impl<'a> GeometryRef<'a> {
    /// For queries.
    pub fn as_geometry(self) -> &'a dyn Geometry {
        match self {
            Self::Field(field) => field,
            Self::Terrain(terrain) => terrain,
            Self::Scene(scene) => scene,
            Self::Model(model) => model,
        }
    }
}

impl<'a> From<&'a SceneGeometry> for GeometryRef<'a> {
    fn from(geometry: &'a SceneGeometry) -> Self {
        match geometry {
            SceneGeometry::HeightField(field) => Self::Field(field),
            SceneGeometry::Terrain(terrain) => Self::Terrain(terrain),
            model => Self::Model(model.as_geometry()),
        }
    }
}
