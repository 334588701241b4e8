//! An instance as shape queries see it: its geometry with the scale applied, in a rigid frame.

use super::environments::{InstanceSet, Role};
use super::geometry::SceneGeometry;
use super::instance::Instance;
use super::scaled_terrain::ScaledTerrain;
use super::store::Scene;
use crate::collide::{ScaledTree, Surface};
use crate::convex::Convex;
use crate::forest::Forest;
use crate::math::Pose;
use crate::query::InstanceId;
use crate::query::sealed::{Member, MemberKind, ShapeQueries};
use crate::terrain::Terrain;
use crate::volume::Aabb;

pub(super) struct Body<'a> {
    pub id: InstanceId,
    pub frame: Pose,
    form: Form<'a>,
}

enum Form<'a> {
    Convex(&'a Convex),
    Surface(&'a dyn Surface),
    ScaledSurface(ScaledTree<'a>),
    Terrain(&'a Terrain),
    ScaledTerrain(ScaledTerrain<'a>),
    Forest(&'a Forest),
}

impl Scene {
    #[inline(always)]
    pub(super) fn body<'a>(&'a self, index: u32) -> Body<'a> {
        let slot = &self.records[index as usize];
        let ((frame, scale), is_scaled) = (slot.instance.frame(), slot.instance.is_scaled());
        let surface = |tree: &'a dyn Surface| match is_scaled {
            true => Form::ScaledSurface(ScaledTree { tree, scale }),
            false => Form::Surface(tree),
        };
        let form = match self.geometry_of(&slot.instance) {
            SceneGeometry::Convex(shape) => Form::Convex(slot.scaled.as_deref().unwrap_or(shape)),
            SceneGeometry::Mesh(mesh) => surface(&**mesh),
            SceneGeometry::HeightField(field) => surface(&**field),
            SceneGeometry::Terrain(terrain) if is_scaled => {
                Form::ScaledTerrain(ScaledTerrain { terrain, scale })
            }
            SceneGeometry::Terrain(terrain) => Form::Terrain(terrain),
            SceneGeometry::Forest(forest) => Form::Forest(forest),
        };
        Body { id: self.id_at(index), frame, form }
    }

    /// What an instance's slot keeps for its body.
    pub(super) fn scaled_shape(&self, instance: &Instance) -> Option<Box<Convex>> {
        match self.geometry_of(instance) {
            SceneGeometry::Convex(shape) if instance.is_scaled() => {
                Some(Box::new(shape.scaled(instance.frame().1)))
            }
            _ => None,
        }
    }

    /// `None` for an endless terrain, which is in no tree.
    pub(super) fn role_of(&self, instance: &Instance) -> Option<Role> {
        match self.geometry_of(instance) {
            SceneGeometry::Terrain(_) | SceneGeometry::Forest(_) => None,
            _ if instance.is_moving => Some(Role::Moving),
            SceneGeometry::HeightField(_) => Some(Role::Ground),
            _ => Some(Role::Fixed),
        }
    }

    /// A loose box around a set's instances, if it has any.
    pub(super) fn solid_bounds_of(&self, set: &InstanceSet) -> Option<Aabb> {
        let trees = set.trees.iter().filter(|each| !each.tree.is_empty());
        let endless = set.endless.iter().filter_map(|&index| self.body(index).solid_bounds());
        trees.map(|each| each.tree.loose_bounds()).chain(endless).reduce(|all, one| all.union(&one))
    }
}

impl<'a> Body<'a> {
    #[inline(always)]
    pub fn convex(&self) -> Option<&'a Convex> {
        if let Form::Convex(shape) = self.form { Some(shape) } else { None }
    }

    /// Its triangles, if it is a mesh or a height field.
    #[inline]
    pub fn surface(&self) -> Option<&dyn Surface> {
        match &self.form {
            Form::Surface(tree) => Some(*tree),
            Form::ScaledSurface(tree) => Some(tree),
            _ => None,
        }
    }

    #[inline]
    pub fn member(&self) -> Member<'_> {
        let (queries, kind): (&dyn ShapeQueries, _) = match &self.form {
            Form::Convex(shape) => (*shape, MemberKind::Convex(shape)),
            Form::Surface(tree) => (*tree, MemberKind::Triangles(*tree)),
            Form::ScaledSurface(tree) => (tree, MemberKind::Triangles(tree)),
            Form::Terrain(terrain) => (*terrain, MemberKind::Endless(*terrain)),
            Form::ScaledTerrain(terrain) => (terrain, MemberKind::Endless(terrain)),
            Form::Forest(forest) => (*forest, MemberKind::Endless(*forest)),
        };
        Member { queries, kind, pose: self.frame, instance: Some(self.id) }
    }

    /// For queries in its frame.
    #[inline]
    pub fn queries(&self) -> &dyn ShapeQueries {
        self.member().queries
    }

    /// In the scene's frame.
    #[inline(always)]
    pub fn solid_bounds(&self) -> Option<Aabb> {
        match self.convex() {
            Some(shape) => Some(shape.bounds_at(&self.frame)),
            None => Some(self.queries().solid_bounds()?.placed(&self.frame)),
        }
    }
}
