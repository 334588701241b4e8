//! The one class that holds a geometry of any kind.

use crate::devices::Residence;
use crate::failure::{Failure, Outcome};
use crate::records::own;
use crate::shared::Shared;
use pyo3::prelude::*;
use ridgecast::{
    Collisions, Convex, Geometry, HeightField, InstanceId, Lattice, Mesh, Part, Pose, QueryOptions,
    Scene, SceneGeometry, Terrain,
};
use ridgecast_io::internals::{frame_parts, restored_frame};
use ridgecast_io::{Frame, RecipeFile};

#[pyclass(frozen, module = "ridgecast._native")]
pub struct Solid {
    pub body: Shared<Body>,
    /// From the coordinates that Python sees to the body's metres.
    pub frame: Frame,
    /// A terrain's.
    pub recipe: Option<RecipeFile>,
    pub residence: Residence,
}

#[derive(Clone)]
pub enum Body {
    Single(SceneGeometry),
    Scene(Box<Stage>),
}

#[derive(Clone)]
pub struct Stage {
    pub scene: Scene,
    /// Python knows an instance by its index.
    pub instances: Vec<Option<InstanceId>>,
    pub collisions: Collisions,
}

/// A frame's scale, and the origin and the cell size of its samples.
pub type FrameParts = ([f64; 3], [f64; 2], [f64; 2]);

pub fn frame_of((scale, origin, cell_size): FrameParts) -> Frame {
    restored_frame(scale, Lattice::new(origin, cell_size))
}

impl Solid {
    pub fn new(geometry: impl Into<SceneGeometry>) -> Self {
        Self::of(Body::Single(geometry.into()), Frame::METRES)
    }

    pub fn of(body: Body, frame: Frame) -> Self {
        Self { body: Shared::new(body), frame, recipe: None, residence: Residence::default() }
    }

    pub fn recipe_file(&self) -> Outcome<&RecipeFile> {
        self.recipe.as_ref().ok_or_else(|| Failure::wrong_type("a Terrain"))
    }

    pub fn to_metres(&self, pose: Pose) -> Outcome<Pose> {
        Ok(pose.with_translation(self.frame.to_metres(pose.translation()))?)
    }
}

#[pymethods]
impl Solid {
    fn bounds(&self, py: Python<'_>) -> Option<[[f64; 3]; 2]> {
        let bounds = self.body.snapshot(py).geometry().bounds()?;
        Some([bounds.min(), bounds.max()].map(|corner| own(&self.frame, corner)))
    }

    fn frame(&self) -> FrameParts {
        let (scale, samples) = frame_parts(&self.frame);
        (scale, samples.origin(), samples.cell_size())
    }

    fn kind(&self, py: Python<'_>) -> &'static str {
        match *self.body.snapshot(py) {
            Body::Single(SceneGeometry::Terrain(_)) => "Terrain",
            Body::Single(SceneGeometry::HeightField(_)) => "HeightField",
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
    accessors!(terrain: Terrain, field: HeightField, mesh: Mesh, convex: Convex);

    pub fn geometry(&self) -> &dyn Geometry {
        match self {
            Self::Single(geometry) => geometry.as_geometry(),
            Self::Scene(stage) => &stage.scene,
        }
    }

    pub fn is_endless(&self) -> bool {
        let is_terrain = |geometry: &SceneGeometry| matches!(geometry, SceneGeometry::Terrain(_));
        match self {
            Self::Single(geometry) => is_terrain(geometry),
            Self::Scene(stage) => stage.scene.geometries().any(|(_, each)| is_terrain(each)),
        }
    }

    pub fn stage(&self) -> Outcome<&Stage> {
        match self {
            Self::Scene(stage) => Ok(stage),
            Self::Single(_) => Err(Failure::wrong_type("a Scene")),
        }
    }

    pub fn stage_mut(&mut self) -> Outcome<&mut Stage> {
        match self {
            Self::Scene(stage) => Ok(stage),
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
            Self::Scene(stage) => {
                let id = stage.geometry_id(index)?;
                stage.scene.update(|scene| Ok(change(scene.geometry_mut(id)?)))?
            }
        }
    }
}

impl Stage {
    pub fn geometry_id(&self, index: usize) -> Outcome<ridgecast::GeometryId> {
        let id = self.scene.geometries().map(|(id, _)| id).find(|id| id.index() == index);
        id.ok_or_else(|| Failure::value(format!("geometry is {index}, which the scene lacks")))
    }
}

/// What a query passes over. The instances are in order.
#[derive(FromPyObject)]
pub struct Filter {
    layers: u64,
    exclude_group: Option<u32>,
    exclude_instances: Vec<usize>,
}

impl Filter {
    pub fn sees_everything(&self) -> bool {
        self.layers == u64::MAX && self.exclude_group.is_none() && self.exclude_instances.is_empty()
    }

    pub fn with<T>(&self, query: impl FnOnce(&QueryOptions<'_>) -> T) -> T {
        let is_seen = |part: Part| {
            part.instance()
                .is_none_or(|id| self.exclude_instances.binary_search(&id.index()).is_err())
        };
        let mut options = QueryOptions::default().on_layers(self.layers);
        options = self.exclude_group.map_or(options, |group| options.excluding_group(group));
        query(&if self.exclude_instances.is_empty() { options } else { options.only(&is_seen) })
    }
}
