//! The handle by which Python holds a geometry of any kind.

use crate::copy_on_write::CopyOnWrite;
use crate::devices::DeviceCache;
use crate::failure::{Failure, Outcome};
use crate::members::Members;
use crate::records::own;
use pyo3::prelude::*;
use ridgecast::{
    Collisions, Convex, Forest, Geometry, HeightField, Lattice, Mesh, Pose, Scene, SceneGeometry,
    Terrain,
};
use ridgecast_io::internals::{MergeBases, frame_parts, restored_frame};
use ridgecast_io::{Frame, RecipeFile};
use ridgecast_sight::internals::filter::InstanceFilter;
use ridgecast_sight::internals::input::GeometryRef;
use std::sync::Mutex;

#[pyclass(frozen, module = "ridgecast._native")]
pub struct Handle {
    pub body: CopyOnWrite<Body>,
    /// From the coordinates that Python sees to the body's metres.
    pub frame: Frame,
    /// The recipe, if this is a terrain.
    pub recipe: Option<RecipeFile>,
    /// A terrain's edits as it last read or saved them.
    pub merge_bases: Mutex<MergeBases>,
    pub device_cache: DeviceCache,
}

#[derive(Clone)]
pub enum Body {
    Single(SceneGeometry),
    Scene(Box<SceneState>),
}

#[derive(Clone)]
pub struct SceneState {
    pub scene: Scene,

    pub members: Members,
    pub collisions: Collisions,
}

/// A frame's scale, and the origin and the cell size of its samples. One in degrees adds its longitudes.
#[derive(FromPyObject, IntoPyObject)]
pub enum FrameParts {
    Plain([f64; 3], [f64; 2], [f64; 2]),
    Wrapping([f64; 3], [f64; 2], [f64; 2], [f64; 3]),
}

pub fn frame_of(parts: FrameParts) -> Frame {
    let (scale, origin, cell_size, longitudes) = match parts {
        FrameParts::Plain(scale, origin, cell) => (scale, origin, cell, None),
        FrameParts::Wrapping(scale, origin, cell, more) => (scale, origin, cell, Some(more)),
    };
    restored_frame(scale, Lattice::new(origin, cell_size), longitudes)
}

impl Handle {
    pub fn new(geometry: impl Into<SceneGeometry>) -> Self {
        Self::of(Body::Single(geometry.into()), Frame::METRES)
    }

    pub fn of(body: Body, frame: Frame) -> Self {
        Self {
            body: CopyOnWrite::new(body),
            frame,
            recipe: None,
            merge_bases: Mutex::default(),
            device_cache: DeviceCache::default(),
        }
    }

    pub fn recipe_file(&self) -> Outcome<&RecipeFile> {
        self.recipe.as_ref().ok_or_else(|| Failure::wrong_type("a Terrain"))
    }

    pub fn to_metres(&self, pose: Pose) -> Outcome<Pose> {
        Ok(pose.with_translation(self.frame.to_metres(pose.translation()))?)
    }
}

#[pymethods]
impl Handle {
    fn bounds(&self, py: Python<'_>) -> Option<[[f64; 3]; 2]> {
        let bounds = self.body.snapshot(py).geometry().bounds()?;
        Some([bounds.min(), bounds.max()].map(|corner| own(&self.frame, corner)))
    }

    fn frame(&self) -> FrameParts {
        let (scale, samples, longitudes) = frame_parts(&self.frame);
        let (origin, cell) = (samples.origin(), samples.cell_size());
        longitudes.map_or(FrameParts::Plain(scale, origin, cell), |longitudes| {
            FrameParts::Wrapping(scale, origin, cell, longitudes)
        })
    }

    fn is_in_metres(&self) -> bool {
        self.frame == Frame::METRES
    }

    fn in_metres(&self, positions: Vec<[f64; 3]>) -> Vec<[f64; 3]> {
        positions.into_iter().map(|position| self.frame.to_metres(position).to_array()).collect()
    }

    fn kind(&self, py: Python<'_>) -> &'static str {
        match *self.body.snapshot(py) {
            Body::Single(SceneGeometry::Terrain(_)) => "Terrain",
            Body::Single(SceneGeometry::Forest(_)) => "Forest",
            Body::Single(SceneGeometry::HeightField(_)) => "HeightField",
            Body::Single(SceneGeometry::Mesh(ref mesh)) if mesh.course().is_some() => "Course",
            Body::Single(SceneGeometry::Mesh(_)) => "Mesh",
            Body::Single(_) => "Convex",
            Body::Scene(_) => "Scene",
        }
    }
}

macro_rules! accessors {
    ($($name:ident: $kind:ident),*) => {$(
        pub fn $name(&self) -> Outcome<&$kind> {
            match self {
                Self::Single(SceneGeometry::$kind(geometry)) => Ok(geometry),
                _ => Err(Failure::wrong_type(concat!("a ", stringify!($kind)))),
            }
        }
    )*};
}

impl Body {
    accessors!(forest: Forest, field: HeightField, mesh: Mesh, convex: Convex);

    /// A terrain, or the one under a forest.
    pub fn terrain(&self) -> Outcome<&Terrain> {
        match self {
            Self::Single(SceneGeometry::Terrain(terrain)) => Ok(terrain),
            Self::Single(SceneGeometry::Forest(forest)) => Ok(forest.terrain()),
            _ => Err(Failure::wrong_type("a Terrain")),
        }
    }

    pub fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::Single(geometry) => geometry.as_geometry(),
            Self::Scene(state) => &state.scene,
        }
    }

    pub fn geometry_ref(&self) -> GeometryRef<'_> {
        match self {
            Self::Single(geometry) => geometry.into(),
            Self::Scene(state) => GeometryRef::Scene(&state.scene),
        }
    }

    pub fn is_endless(&self) -> bool {
        let is_terrain = |geometry: &SceneGeometry| {
            matches!(geometry, SceneGeometry::Terrain(_) | SceneGeometry::Forest(_))
        };
        match self {
            Self::Single(geometry) => is_terrain(geometry),
            Self::Scene(state) => state.scene.geometries().any(|(_, each)| is_terrain(each)),
        }
    }

    pub fn state(&self) -> Outcome<&SceneState> {
        match self {
            Self::Scene(state) => Ok(state),
            Self::Single(_) => Err(Failure::wrong_type("a Scene")),
        }
    }

    pub fn state_mut(&mut self) -> Outcome<&mut SceneState> {
        match self {
            Self::Scene(state) => Ok(state),
            Self::Single(_) => Err(Failure::wrong_type("a Scene")),
        }
    }

    /// Changes this geometry, or in a scene the one with that index.
    pub fn change_member<T>(
        &mut self,
        index: usize,
        change: impl FnOnce(&mut SceneGeometry) -> Outcome<T>,
    ) -> Outcome<T> {
        match self {
            Self::Single(geometry) => change(geometry),
            Self::Scene(state) => {
                let id = state.members.id(index)?;
                state.scene.update(|scene| Ok(change(scene.geometry_mut(id)?)))?
            }
        }
    }
}

/// An [`InstanceFilter`], from Python's tuple of its layers, excluded group, excluded instances and environment.
#[derive(FromPyObject)]
pub struct Filter(#[pyo3(from_py_with = instance_filter)] InstanceFilter);

fn instance_filter(parts: &Bound<'_, PyAny>) -> PyResult<InstanceFilter> {
    let (layers, group, instances, environment) = parts.extract()?;
    Ok(InstanceFilter::new(layers, group, instances).in_environment(environment))
}

impl std::ops::Deref for Filter {
    type Target = InstanceFilter;

    fn deref(&self) -> &InstanceFilter {
        &self.0
    }
}
