//! Geometries

use crate::pointers::{Const, Mut};
use crate::status::{Failure, Outcome, RIDGECAST_WRONG_TYPE, RidgecastStatus, guard};
use crate::values::{Bool, RidgecastVec3};
use ridgecast::{Collisions, Convex, Geometry, Scene, SceneGeometry, Terrain};
use ridgecast_io::RecipeFile;

/// A terrain, a forest, a height field, a mesh, a convex shape or a scene. Each answers every query. A function that
/// asks for a terrain also takes a forest.
#[derive(Clone)]
pub enum RidgecastGeometry {
    /// A terrain comes with the file that it was read from, which names its guide and its window.
    Single(SceneGeometry, Option<Box<RecipeFile>>),
    Scene(Box<SceneState>),
}

/// A scene, with its latest collisions.
#[derive(Clone)]
pub struct SceneState {
    pub scene: Scene,

    pub collisions: Collisions,
}

/// Compiles only for a handle that keeps the header's rules on threads.
pub const fn shared_between_threads<T: Send + Sync>() {}
const _: () = shared_between_threads::<RidgecastGeometry>();

pub fn wrong_type(wanted: &str) -> Failure {
    Failure::new(RIDGECAST_WRONG_TYPE, format_args!("this needs {wanted}"))
}

impl RidgecastGeometry {
    pub fn new(geometry: impl Into<SceneGeometry>) -> Self {
        Self::Single(geometry.into(), None)
    }

    pub fn queries(&self) -> &dyn Geometry {
        match self {
            Self::Single(geometry, _) => geometry.as_geometry(),
            Self::Scene(state) => &state.scene,
        }
    }

    pub fn single(&self) -> Outcome<&SceneGeometry> {
        match self {
            Self::Single(geometry, _) => Ok(geometry),
            Self::Scene(_) => Err(wrong_type("a geometry other than a scene")),
        }
    }

    pub fn single_mut(&mut self) -> Outcome<&mut SceneGeometry> {
        match self {
            Self::Single(geometry, _) => Ok(geometry),
            Self::Scene(_) => Err(wrong_type("a geometry other than a scene")),
        }
    }

    pub fn terrain(&self) -> Outcome<&Terrain> {
        match self {
            Self::Single(SceneGeometry::Terrain(terrain), _) => Ok(terrain),
            Self::Single(SceneGeometry::Forest(forest), _) => Ok(forest.terrain()),
            _ => Err(wrong_type("a terrain or a forest")),
        }
    }

    /// The geometry, if it is a terrain or a forest.
    pub fn endless_mut(&mut self) -> Outcome<&mut SceneGeometry> {
        self.terrain()?;
        self.single_mut()
    }

    pub fn file(&self) -> Option<&RecipeFile> {
        match self {
            Self::Single(_, file) => file.as_deref(),
            Self::Scene(_) => None,
        }
    }

    pub fn convex(&self) -> Outcome<&Convex> {
        match self {
            Self::Single(SceneGeometry::Convex(shape), _) => Ok(shape),
            _ => Err(wrong_type("a convex shape")),
        }
    }

    pub fn state(&self) -> Outcome<&SceneState> {
        match self {
            Self::Scene(state) => Ok(state),
            Self::Single(..) => Err(wrong_type("a scene")),
        }
    }

    pub fn state_mut(&mut self) -> Outcome<&mut SceneState> {
        match self {
            Self::Scene(state) => Ok(state),
            Self::Single(..) => Err(wrong_type("a scene")),
        }
    }
}

/// An independent copy. That of a terrain is cheap, so other threads can query it while this one edits.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_geometry_clone(
    geometry: Const<RidgecastGeometry>,
    copy: Mut<*mut RidgecastGeometry>,
) -> RidgecastStatus {
    guard(|| copy.make("copy", || Ok(geometry.get("geometry")?.clone())))
}

/// Frees a geometry.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_geometry_free(geometry: Mut<RidgecastGeometry>) {
    geometry.free();
}

/// An axis-aligned box.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastAabb {
    /// Whether there is no surface at all.
    pub is_empty: Bool,
    pub min: RidgecastVec3,
    pub max: RidgecastVec3,
}

/// A box around the surface.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_bounds(
    geometry: Const<RidgecastGeometry>,
    bounds: Mut<RidgecastAabb>,
) -> RidgecastStatus {
    guard(|| {
        bounds.slot("bounds")?.put(match geometry.get("geometry")?.queries().bounds() {
            Some(found) => RidgecastAabb {
                is_empty: false.into(),
                min: found.min().into(),
                max: found.max().into(),
            },
            None => RidgecastAabb { is_empty: true.into(), ..Default::default() },
        })
    })
}
