//! What a scene holds.

use super::environments::{Environments, Role};
use super::geometry::{GeometryId, SceneGeometry};
use super::instance::Instance;
use crate::convex::Convex;
use crate::dynamic::Proxy;
use crate::error::Error;
use crate::handles::Handles;
use crate::memory::held;
use crate::query::InstanceId;
use crate::revision::Revision;
use crate::volume::check_length;
use std::fmt;

/// Geometries placed by instances, static and moving. It answers every query of
/// [`Geometry`](crate::Geometry), and lists what [collides](Self::collide).
///
/// ```
/// use ridgecast::{Collisions, Convex, HeightField, Instance, Pose, Scene};
///
/// let mut scene = Scene::new()?;
/// let (ground, ball) = scene.update(|scene| {
///     let field = scene.add_geometry(HeightField::new(vec![0.0; 9], [3, 3], 10.0)?)?;
///     let sphere = scene.add_geometry(Convex::sphere(0.5)?)?;
///     let ground = scene.insert(Instance::fixed(field, Pose::IDENTITY))?;
///     Ok((ground, scene.insert(Instance::moving(sphere, Pose::at([4.0, 5.0, 9.0])?))?))
/// })?;
///
/// let mut collisions = Collisions::default();
/// scene.update(|scene| scene.set_pose(ball, Pose::at([4.0, 5.0, 0.25])?))?;
/// scene.collide(&mut collisions);
/// assert_eq!(collisions.began(), [[ground, ball]]);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Scene {
    pub(super) geometry_handles: Handles,
    pub(super) geometries: Vec<GeometrySlot>,
    pub(super) instance_handles: Handles,
    pub(super) records: Vec<InstanceSlot>,
    pub(super) environments: Environments,
    /// The sets that the running edit has changed. It is here to keep its memory from frame to frame.
    pub(super) staged: Vec<Option<u32>>,
    pub(super) margin: f64,
    pub(crate) revision: Revision,
}

#[derive(Clone)]
pub(super) struct GeometrySlot {
    /// A freed slot holds a point shape as a placeholder.
    pub geometry: SceneGeometry,
    pub instances: usize,
}

#[derive(Clone)]
pub(super) struct InstanceSlot {
    pub instance: Instance,
    /// None for an endless terrain.
    pub proxy: Option<(Role, Proxy)>,
    /// Its convex shape at its scale, if it has both.
    pub scaled: Option<Box<Convex>>,
    /// When it or its geometry last changed.
    pub revision: Revision,
}

impl Scene {
    /// An empty scene, whose instances collide when they touch.
    ///
    /// # Errors
    /// If `RIDGECAST_SIMD` names no instruction set.
    pub fn new() -> Result<Self, Error> {
        Self::with_margin(0.0)
    }

    /// An empty scene in which a convex instance collides with all that is within `metres` of it.
    ///
    /// # Errors
    /// If the margin is negative or not finite, or as [`new`](Self::new).
    pub fn with_margin(metres: f64) -> Result<Self, Error> {
        check_length(metres, || "the margin".to_owned())?;
        let revision = Revision::next();
        Ok(Self {
            geometry_handles: Handles::default(),
            geometries: Vec::new(),
            instance_handles: Handles::default(),
            records: Vec::new(),
            environments: Environments::new(revision)?,
            staged: Vec::new(),
            margin: metres,
            revision,
        })
    }

    /// The metres within which a convex instance collides.
    pub fn margin(&self) -> f64 {
        self.margin
    }

    /// All geometries, in the order of their handles.
    pub fn geometries(&self) -> impl Iterator<Item = (GeometryId, &SceneGeometry)> {
        let ids = self.geometry_handles.iter().map(GeometryId);
        ids.map(|id| (id, &self.geometries[id.0.index as usize].geometry))
    }

    /// A geometry.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn geometry(&self, id: GeometryId) -> Result<&SceneGeometry, Error> {
        Ok(&self.geometries[self.geometry_handles.check(id.0, id)?].geometry)
    }

    /// An instance.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn instance(&self, id: InstanceId) -> Result<&Instance, Error> {
        Ok(&self.records[self.instance_handles.check(id.0, id)?].instance)
    }

    /// All instances, in the order of their handles.
    pub fn instances(&self) -> impl Iterator<Item = (InstanceId, &Instance)> {
        let ids = self.instance_handles.iter().map(InstanceId);
        ids.map(|id| (id, &self.records[id.index()].instance))
    }

    /// The memory held for instances and their trees, without the geometries. It follows the most that
    /// the scene has had at once.
    pub fn bytes(&self) -> usize {
        let scaled = self.records.iter().filter(|slot| slot.scaled.is_some()).count();
        let handles = self.geometry_handles.bytes() + self.instance_handles.bytes();
        size_of::<Self>()
            + handles
            + held(&self.geometries)
            + held(&self.records)
            + scaled * size_of::<Convex>()
            + held(&self.staged)
            + self.environments.bytes()
    }

    #[inline]
    pub(super) fn geometry_of(&self, instance: &Instance) -> &SceneGeometry {
        &self.geometries[instance.geometry.0.index as usize].geometry
    }

    pub(crate) fn find_instance(&self, index: i64) -> Option<InstanceId> {
        self.instance_handles.find(index).map(InstanceId)
    }

    pub(crate) fn find_geometry(&self, index: i64) -> Option<GeometryId> {
        self.geometry_handles.find(index).map(GeometryId)
    }

    #[inline]
    pub(super) fn id_at(&self, index: u32) -> InstanceId {
        InstanceId(self.instance_handles.at(index))
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("geometries", &self.geometry_handles.in_use())
            .field("instances", &self.instance_handles.in_use())
            .finish_non_exhaustive()
    }
}
