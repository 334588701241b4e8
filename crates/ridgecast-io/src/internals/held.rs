//! The one kind of handle behind every geometry in C and JavaScript.

use crate::RecipeFile;
use ridgecast::{Collisions, Convex, Geometry, HeightField, Mesh, Scene, SceneGeometry, Terrain};

#[derive(Clone)]
pub enum Held {
    /// A terrain comes with the file that it was read from, which names its guide and its window.
    Single(SceneGeometry, Option<Box<RecipeFile>>),
    Scene {
        scene: Box<Scene>,
        latest: Box<Collisions>,
    },
}

/// Names the kind of geometry that a call needs.
#[derive(Debug, thiserror::Error)]
#[error("this needs {0}")]
pub struct WrongType(pub &'static str);

const NO_SINGLE: WrongType = WrongType("a geometry other than a scene");
const NO_SCENE: WrongType = WrongType("a scene");

impl Held {
    pub fn of(geometry: impl Into<SceneGeometry>) -> Self {
        Self::Single(geometry.into(), None)
    }

    pub fn of_terrain(terrain: Terrain, file: RecipeFile) -> Self {
        Self::Single(terrain.into(), Some(Box::new(file)))
    }

    pub fn of_scene(scene: Scene) -> Self {
        Self::Scene { scene: Box::new(scene), latest: Box::default() }
    }

    /// Another geometry that comes from the same file.
    pub fn with(&self, geometry: impl Into<SceneGeometry>) -> Self {
        Self::Single(geometry.into(), self.file().cloned().map(Box::new))
    }

    pub fn queries(&self) -> &dyn Geometry {
        match self {
            Self::Single(geometry, _) => geometry.as_geometry(),
            Self::Scene { scene, .. } => &**scene,
        }
    }

    pub fn file(&self) -> Option<&RecipeFile> {
        match self {
            Self::Single(_, file) => file.as_deref(),
            Self::Scene { .. } => None,
        }
    }

    pub fn single(&self) -> Result<&SceneGeometry, WrongType> {
        let Self::Single(geometry, _) = self else { return Err(NO_SINGLE) };
        Ok(geometry)
    }

    pub fn single_mut(&mut self) -> Result<&mut SceneGeometry, WrongType> {
        let Self::Single(geometry, _) = self else { return Err(NO_SINGLE) };
        Ok(geometry)
    }

    pub fn scene(&self) -> Result<&Scene, WrongType> {
        let Self::Scene { scene, .. } = self else { return Err(NO_SCENE) };
        Ok(scene)
    }

    pub fn scene_mut(&mut self) -> Result<&mut Scene, WrongType> {
        let Self::Scene { scene, .. } = self else { return Err(NO_SCENE) };
        Ok(scene)
    }

    /// Finds all that collides in a scene now, and keeps it.
    pub fn collide(&mut self) -> Result<&Collisions, WrongType> {
        let Self::Scene { scene, latest } = self else { return Err(NO_SCENE) };
        scene.collide(latest);
        Ok(latest)
    }

    /// What [`collide`](Self::collide) found last.
    pub fn collisions(&self) -> Result<&Collisions, WrongType> {
        let Self::Scene { latest, .. } = self else { return Err(NO_SCENE) };
        Ok(latest)
    }

    pub fn terrain(&self) -> Result<&Terrain, WrongType> {
        match self {
            Self::Single(SceneGeometry::Terrain(terrain), _) => Ok(terrain),
            Self::Single(SceneGeometry::Forest(forest), _) => Ok(forest.terrain()),
            _ => Err(WrongType("a terrain or a forest")),
        }
    }

    pub fn field(&self) -> Result<&HeightField, WrongType> {
        match self {
            Self::Single(SceneGeometry::HeightField(field), _) => Ok(field),
            _ => Err(WrongType("a height field")),
        }
    }

    pub fn convex(&self) -> Result<&Convex, WrongType> {
        match self {
            Self::Single(SceneGeometry::Convex(shape), _) => Ok(shape),
            _ => Err(WrongType("a convex shape")),
        }
    }

    pub fn mesh(&self) -> Result<&Mesh, WrongType> {
        match self {
            Self::Single(SceneGeometry::Mesh(mesh), _) => Ok(mesh),
            _ => Err(WrongType("a mesh")),
        }
    }

    /// Asks a height field or a terrain, whichever this is.
    pub fn ask<T>(
        &self,
        of_field: impl FnOnce(&HeightField) -> T,
        of_terrain: impl FnOnce(&Terrain) -> T,
    ) -> Result<T, WrongType> {
        let answer = self.field().map(of_field).or_else(|_| self.terrain().map(of_terrain));
        answer.map_err(|_| WrongType("a terrain, a forest or a height field"))
    }

    /// Fills the cache of a terrain, or those of a forest.
    pub fn prefetch<E>(&self, centre: [f64; 2], radius: f64) -> Result<(), E>
    where
        E: From<WrongType> + From<ridgecast::Error>,
    {
        match self {
            Self::Single(SceneGeometry::Forest(forest), _) => Ok(forest.prefetch(centre, radius)?),
            _ => Ok(self.terrain()?.prefetch(centre, radius)?),
        }
    }
}
