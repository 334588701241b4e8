//! Changes to a scene.

use super::geometry::{GeometryId, SceneGeometry};
use super::instance::Instance;
use super::store::{GeometrySlot, InstanceSlot, Scene};
use crate::convex::Convex;
use crate::dynamic::Proxy;
use crate::error::Error;
use crate::handles::store;
use crate::math::Pose;
use crate::query::InstanceId;
use crate::revision::Revision;
use crate::volume::Aabb;

/// Changes a scene within [`Scene::update`]. A call that fails changes nothing.
#[derive(Debug)]
pub struct SceneEditor<'a> {
    scene: &'a mut Scene,
    /// Geometries that may have changed, so that their instances need new boxes.
    borrowed: Vec<GeometryId>,
}

impl Scene {
    /// Runs `edit`, and then refreshes the trees once for all its changes.
    ///
    /// # Errors
    /// That of `edit`. Its changes up to there stand, and the scene stays usable.
    pub fn update<T>(
        &mut self,
        edit: impl FnOnce(&mut SceneEditor<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.revision = Revision::next();
        edit(&mut SceneEditor { scene: self, borrowed: Vec::new() })
    }
}

impl SceneEditor<'_> {
    /// Takes a geometry for instances to share.
    ///
    /// # Errors
    /// If there are already [`MAX_PRIMITIVES`](crate::limits::MAX_PRIMITIVES).
    pub fn add_geometry(
        &mut self,
        geometry: impl Into<SceneGeometry>,
    ) -> Result<GeometryId, Error> {
        self.scene.geometry_handles.check_room(1, "the number of geometries")?;
        let handle = self.scene.geometry_handles.take();
        store(
            &mut self.scene.geometries,
            handle,
            GeometrySlot { geometry: geometry.into(), instances: 0 },
        );
        Ok(GeometryId(handle))
    }

    /// Gives a geometry back.
    ///
    /// # Errors
    /// If the handle is stale, or an instance still uses it.
    pub fn remove_geometry(&mut self, id: GeometryId) -> Result<SceneGeometry, Error> {
        let shared = &mut self.scene.geometries[self.scene.geometry_handles.check(id.0, id)?];
        if shared.instances > 0 {
            let remedy = format!("remove the {} instances that use it first", shared.instances);
            return Err(Error::invalid("the geometry to remove", id, remedy));
        }
        self.scene.geometry_handles.release(id.0.index);
        Ok(std::mem::replace(&mut shared.geometry, Convex::POINT.into()))
    }

    /// A geometry to change or replace, such as a mesh to refit or ground to [edit](SceneGeometry::edit).
    /// All its instances follow.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn geometry_mut(&mut self, id: GeometryId) -> Result<&mut SceneGeometry, Error> {
        let index = self.scene.geometry_handles.check(id.0, id)?;
        self.borrowed.push(id);
        Ok(&mut self.scene.geometries[index].geometry)
    }

    /// Adds an instance.
    ///
    /// # Errors
    /// If its geometry's handle is stale, or there are already
    /// [`MAX_PRIMITIVES`](crate::limits::MAX_PRIMITIVES).
    pub fn insert(&mut self, instance: Instance) -> Result<InstanceId, Error> {
        self.scene.geometry(instance.geometry)?;
        self.scene.instance_handles.check_room(1, "the number of instances")?;
        let handle = self.scene.instance_handles.take();
        let proxy = self.add_to_tree(InstanceId(handle), &instance);
        store(&mut self.scene.records, handle, InstanceSlot { instance, proxy });
        Ok(InstanceId(handle))
    }

    /// Removes an instance, and gives it back.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, id: InstanceId) -> Result<Instance, Error> {
        let instance = self.remove_from_tree(id)?;
        self.scene.instance_handles.release(id.0.index);
        Ok(instance)
    }

    /// An instance as it is now.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn instance(&self, id: InstanceId) -> Result<&Instance, Error> {
        self.scene.instance(id)
    }

    /// Moves an instance.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_pose(&mut self, id: InstanceId, pose: Pose) -> Result<(), Error> {
        let index = self.scene.instance_handles.check(id.0, id)?;
        self.scene.records[index].instance.pose = pose;
        self.update_bounds(index);
        Ok(())
    }

    /// Changes anything about an instance, which keeps its handle.
    ///
    /// # Errors
    /// If its handle or that of the new geometry is stale.
    pub fn replace(&mut self, id: InstanceId, instance: Instance) -> Result<(), Error> {
        self.scene.geometry(instance.geometry)?;
        self.remove_from_tree(id)?;
        self.scene.records[id.index()] =
            InstanceSlot { instance, proxy: self.add_to_tree(id, &instance) };
        Ok(())
    }

    fn add_to_tree(&mut self, id: InstanceId, instance: &Instance) -> Option<Proxy> {
        self.scene.geometries[instance.geometry.0.index as usize].instances += 1;
        if self.is_endless(instance) {
            let place = self.scene.endless.partition_point(|&index| index < id.0.index);
            self.scene.endless.insert(place, id.0.index);
            return None;
        }
        let bounds = self.bounds(instance);
        let each = &mut self.scene.trees[usize::from(instance.is_moving)];
        let proxy = each.tree.stage_insert(bounds, instance.filter());
        each.owners.resize(each.owners.len().max(proxy.index() + 1), 0);
        each.owners[proxy.index()] = id.0.index;
        Some(proxy)
    }

    fn is_endless(&self, instance: &Instance) -> bool {
        matches!(self.scene.geometry_of(instance), SceneGeometry::Terrain(_))
    }

    fn remove_from_tree(&mut self, id: InstanceId) -> Result<Instance, Error> {
        let InstanceSlot { instance, proxy } =
            self.scene.records[self.scene.instance_handles.check(id.0, id)?];
        match proxy {
            Some(proxy) => {
                self.scene.trees[usize::from(instance.is_moving)].tree.remove(proxy).map(drop)?
            }
            None => self.scene.endless.retain(|&index| index != id.0.index),
        }
        let users = &mut self.scene.geometries[instance.geometry.0.index as usize].instances;
        debug_assert!(*users > 0);
        *users -= 1;
        Ok(instance)
    }

    #[inline]
    fn update_bounds(&mut self, index: usize) {
        let InstanceSlot { instance, proxy } = &self.scene.records[index];
        if let Some(proxy) = *proxy
            && !self.is_endless(instance)
        {
            let bounds = self.bounds(instance);
            self.scene.trees[usize::from(instance.is_moving)].tree.stage_move(proxy, &bounds);
        }
    }

    /// An instance's box, grown by half the margin, so that two boxes meet if their contents are
    /// within the margin.
    #[inline]
    fn bounds(&self, instance: &Instance) -> Aabb {
        let bounds = match self.scene.geometry_of(instance) {
            SceneGeometry::Convex(shape) => shape.bounds_at(&instance.pose),
            other => {
                let own = other.as_geometry().solid_bounds();
                own.unwrap_or(Aabb::of_points([crate::math::Vec3::ZERO])).placed(&instance.pose)
            }
        };
        bounds.grown(self.scene.margin / 2.0)
    }
}

/// Updates the trees, so that they match the instances even after an error or a panic in the user's
/// closure.
impl Drop for SceneEditor<'_> {
    fn drop(&mut self) {
        if !self.borrowed.is_empty() {
            crate::sort::sort_by(&mut self.borrowed, Ord::cmp);
            for index in 0..self.scene.records.len() {
                let is_changed = self
                    .borrowed
                    .binary_search(&self.scene.records[index].instance.geometry)
                    .is_ok();
                if is_changed && self.scene.instance_handles.is_in_use(index as u32) {
                    let InstanceSlot { instance, proxy } = self.scene.records[index];
                    if proxy.is_none() == self.is_endless(&instance) {
                        self.update_bounds(index);
                    } else {
                        // The geometry has become a terrain or ceased to be one, so the instance
                        // leaves or joins a tree. Both handles are in use, so this cannot fail.
                        let _ = self.replace(self.scene.id_at(index as u32), instance);
                    }
                }
            }
        }
        self.scene.trees.iter_mut().for_each(|each| each.tree.commit());
    }
}
