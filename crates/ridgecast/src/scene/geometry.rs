//! The geometries that a scene owns.

use crate::authoring::Step;
use crate::convex::Convex;
use crate::edit::Edit;
use crate::error::Error;
use crate::forest::Forest;
use crate::handles::Handle;
use crate::height_field::HeightField;
use crate::math::Region;
use crate::mesh::Mesh;
use crate::query::{Geometry, ObjectId};
use crate::terrain::{Object, Terrain};

/// Names a geometry of a [`Scene`](crate::Scene) until it is removed, and nothing after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GeometryId(pub(super) Handle);

impl GeometryId {
    /// A place for it in your own arrays. Indices count up from 0, and those of removed geometries are
    /// used again.
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}

/// What a scene can own. A [`Convex`], a [`Mesh`], a [`HeightField`], a [`Terrain`] and a [`Forest`] convert into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SceneGeometry {
    /// A convex shape.
    Convex(Convex),
    /// A mesh.
    Mesh(Box<Mesh>),
    /// Ground.
    HeightField(Box<HeightField>),
    /// Endless ground.
    Terrain(Box<Terrain>),
    /// Endless ground with its scattered objects.
    Forest(Box<Forest>),
}

impl SceneGeometry {
    /// For queries on it alone, in its own frame.
    #[inline]
    pub fn as_geometry(&self) -> &dyn Geometry {
        match self {
            Self::Convex(shape) => shape,
            Self::Mesh(mesh) => &**mesh,
            Self::HeightField(field) => &**field,
            Self::Terrain(terrain) => &**terrain,
            Self::Forest(forest) => &**forest,
        }
    }

    /// Edits ground, in its own frame, as [`Terrain::edit`] and [`HeightField::edit`] do.
    ///
    /// # Errors
    /// As those, or if this is not ground.
    pub fn edit(&mut self, edit: &Edit) -> Result<Option<Region>, Error> {
        match self {
            Self::HeightField(field) => field.edit(edit),
            Self::Terrain(terrain) => terrain.edit(edit),
            Self::Forest(forest) => forest.edit(edit),
            _ => Err(Error::invalid(
                "the geometry to edit",
                format_args!("not ground"),
                "use a terrain or a height field",
            )),
        }
    }

    /// Adds a step to endless ground, as [`Terrain::add_step`] does.
    ///
    /// # Errors
    /// As that method, or if this is neither a terrain nor a forest.
    pub fn add_step(&mut self, step: impl Into<Step>) -> Result<Option<Region>, Error> {
        match self {
            Self::Terrain(terrain) => terrain.add_step(step),
            Self::Forest(forest) => forest.add_step(step),
            _ => Err(without_a_recipe()),
        }
    }

    /// Removes a scattered object, as [`Terrain::remove_object`] does.
    ///
    /// # Errors
    /// As that method, or if this is neither a terrain nor a forest.
    pub fn remove_object(&mut self, id: ObjectId) -> Result<Option<Object>, Error> {
        match self {
            Self::Terrain(terrain) => terrain.remove_object(id),
            Self::Forest(forest) => forest.remove_object(id),
            _ => Err(without_a_recipe()),
        }
    }

    pub(super) fn scales_by_axis(&self) -> bool {
        match self {
            Self::Convex(shape) => shape.is_polyhedron(),
            Self::Mesh(_) => true,
            Self::HeightField(_) | Self::Terrain(_) | Self::Forest(_) => false,
        }
    }
}

fn without_a_recipe() -> Error {
    let value = format_args!("not endless ground");
    Error::invalid("the geometry to change", value, "use a terrain or a forest")
}

impl From<Convex> for SceneGeometry {
    fn from(shape: Convex) -> Self {
        Self::Convex(shape)
    }
}

impl From<Mesh> for SceneGeometry {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(Box::new(mesh))
    }
}

impl From<HeightField> for SceneGeometry {
    fn from(field: HeightField) -> Self {
        Self::HeightField(Box::new(field))
    }
}

impl From<Terrain> for SceneGeometry {
    fn from(terrain: Terrain) -> Self {
        Self::Terrain(Box::new(terrain))
    }
}

impl From<Forest> for SceneGeometry {
    fn from(forest: Forest) -> Self {
        Self::Forest(Box::new(forest))
    }
}
