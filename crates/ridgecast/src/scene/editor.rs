//! Changes to a scene.

use super::environments::{InstanceSet, Role};
use super::geometry::{GeometryId, SceneGeometry};
use super::instance::Instance;
use super::store::{GeometrySlot, InstanceSlot, Scene};
use crate::convex::Convex;
use crate::dynamic::Filter;
use crate::error::Error;
use crate::handles::store;
use crate::math::{Pose, Vec3};
use crate::query::InstanceId;
use crate::revision::Revision;
use crate::volume::Aabb;
use arrayvec::ArrayVec;

/// A static field or mesh with this share of the area of the box around all is a backdrop.
const BACKDROP_SHARE: f64 = 0.3;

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
    /// That of `edit`. Its changes up to there stand, and the scene stays usable. It is also an error to
    /// replace a geometry with one that cannot take an instance's scale; that instance loses its scale.
    pub fn update<T>(
        &mut self,
        edit: impl FnOnce(&mut SceneEditor<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.revision = Revision::next();
        let mut editor = SceneEditor { scene: self, borrowed: Vec::new() };
        let result = edit(&mut editor)?;
        editor.follow_geometries().map(|()| result)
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
    /// If its geometry's handle is stale, its scale or environment is not allowed, or there are already
    /// [`MAX_PRIMITIVES`](crate::limits::MAX_PRIMITIVES).
    pub fn insert(&mut self, instance: Instance) -> Result<InstanceId, Error> {
        instance.validate(self.scene.geometry(instance.geometry)?)?;
        self.scene.instance_handles.check_room(1, "the number of instances")?;
        let handle = self.scene.instance_handles.take();
        self.add_to_tree(InstanceId(handle), instance);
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
        // An instance that is put where it already stands keeps its contacts.
        if std::mem::replace(&mut self.scene.records[index].instance.pose, pose) != pose {
            self.update_bounds(index);
        }
        Ok(())
    }

    /// Changes anything about an instance, which keeps its handle.
    ///
    /// # Errors
    /// If its handle or that of the new geometry is stale, or its scale or environment is not allowed.
    pub fn replace(&mut self, id: InstanceId, instance: Instance) -> Result<(), Error> {
        instance.validate(self.scene.geometry(instance.geometry)?)?;
        self.remove_from_tree(id)?;
        self.add_to_tree(id, instance);
        Ok(())
    }

    /// The set that holds an instance, noted as changed.
    #[inline]
    fn stage(&mut self, index: usize) -> &mut InstanceSet {
        let Scene { environments, staged, records, revision, .. } = &mut *self.scene;
        let Instance { environment, is_moving, .. } = records[index].instance;
        let set = environments.set_mut(environment);
        if !std::mem::replace(&mut set.is_staged, true) {
            staged.push(environment);
        }
        records[index].revision = *revision;
        if !is_moving {
            set.fixed_revision = *revision;
        }
        set
    }

    fn add_to_tree(&mut self, id: InstanceId, instance: Instance) {
        let (scene, index) = (&mut *self.scene, id.0.index);
        scene.geometries[instance.geometry.index()].instances += 1;
        let (scaled, role) = (scene.scaled_shape(&instance), scene.role_of(&instance));
        store(
            &mut scene.records,
            id.0,
            InstanceSlot { instance, proxy: None, scaled, revision: scene.revision },
        );
        let (bounds, set) = (self.bounds(index), self.stage(id.index()));
        let Some(role) = role else {
            return set.endless.insert(set.endless.partition_point(|&other| other < index), index);
        };
        let proxy = set.trees[role as usize].stage_insert(index, bounds, instance.filter());
        self.scene.records[id.index()].proxy = Some((role, proxy));
    }

    fn remove_from_tree(&mut self, id: InstanceId) -> Result<Instance, Error> {
        let InstanceSlot { instance, proxy, .. } =
            self.scene.records[self.scene.instance_handles.check(id.0, id)?];
        let set = self.stage(id.index());
        match proxy {
            Some((role, proxy)) => set.trees[role as usize].tree.remove(proxy).map(drop)?,
            None => set.endless.retain(|&index| index != id.0.index),
        }
        self.scene.records[id.index()].scaled = None;
        let users = &mut self.scene.geometries[instance.geometry.index()].instances;
        debug_assert!(*users > 0);
        *users -= 1;
        Ok(instance)
    }

    #[inline]
    fn update_bounds(&mut self, index: usize) {
        let proxy = self.scene.records[index].proxy;
        let (bounds, set) = (self.bounds(index as u32), self.stage(index));
        if let Some((role, proxy)) = proxy {
            set.trees[role as usize].tree.stage_move(proxy, &bounds);
        }
    }

    /// An instance's box, grown by half the margin, so that two boxes meet if their contents are
    /// within the margin.
    #[inline]
    fn bounds(&self, index: u32) -> Aabb {
        let bounds = self.scene.body(index).solid_bounds();
        let place =
            || Aabb::of_points([self.scene.records[index as usize].instance.pose.translation]);
        bounds.unwrap_or_else(place).grown(self.scene.margin / 2.0)
    }

    /// Brings the instances of all borrowed geometries up to date.
    fn follow_geometries(&mut self) -> Result<(), Error> {
        let (mut borrowed, mut outcome) = (std::mem::take(&mut self.borrowed), Ok(()));
        crate::sort::sort_by(&mut borrowed, Ord::cmp);
        for index in 0..if borrowed.is_empty() { 0 } else { self.scene.records.len() } {
            let InstanceSlot { mut instance, proxy, .. } = self.scene.records[index];
            if borrowed.binary_search(&instance.geometry).is_err()
                || !self.scene.instance_handles.is_in_use(index as u32)
            {
                continue;
            }
            let checked = instance.validate(self.scene.geometry_of(&instance));
            if checked.is_ok() && proxy.map(|(role, _)| role) == self.scene.role_of(&instance) {
                self.scene.records[index].scaled = self.scene.scaled_shape(&instance);
                self.update_bounds(index);
                continue;
            }
            // The instance loses its scale, or changes trees because its geometry is now of another kind.
            if checked.is_err() {
                instance.scale = Vec3::splat(1.0);
            }
            outcome =
                outcome.and(checked).and(self.replace(self.scene.id_at(index as u32), instance));
        }
        outcome
    }

    fn commit(&mut self, environment: Option<u32>) {
        let set = self.scene.environments.set_mut(environment);
        set.trees.iter_mut().for_each(|each| each.tree.commit());
        set.is_staged = false;
        set.has_others[Role::Moving as usize] = !set.moving().tree.is_empty();
        if set.fixed_revision == self.scene.revision {
            self.choose_backdrop(environment);
        }
        if let Some(number) = environment {
            self.index_environment(number);
        }
    }

    fn choose_backdrop(&mut self, environment: Option<u32>) {
        let Scene { environments, records, geometries, .. } = &mut *self.scene;
        let (set, mut backdrop) = (environments.set_mut(environment), ArrayVec::new());
        for role in [Role::Ground, Role::Fixed] {
            let (each, before) = (&set.trees[role as usize], backdrop.len());
            each.tree.for_each_large(BACKDROP_SHARE, &mut |proxy| {
                let geometry = records[each.owner(proxy) as usize].instance.geometry;
                if !matches!(geometries[geometry.index()].geometry, SceneGeometry::Convex(_))
                    && !backdrop.is_full()
                {
                    backdrop.push(each.owner(proxy));
                }
            });
            set.has_others[role as usize] = each.tree.len() > backdrop.len() - before;
        }
        set.backdrop = backdrop;
    }

    /// Keeps an environment's box in the index of them all.
    fn index_environment(&mut self, number: u32) {
        let bounds =
            self.scene.environments.get(number).and_then(|set| self.scene.solid_bounds_of(set));
        let environments = &mut self.scene.environments;
        let (before, index) = (environments.set_mut(Some(number)).proxy, &mut environments.index);
        let proxy = match (before, bounds) {
            (Some(proxy), Some(bounds)) => {
                index.tree.stage_move(proxy, &bounds);
                Some(proxy)
            }
            (None, Some(bounds)) => Some(index.stage_insert(number, bounds, Filter::EVERYTHING)),
            (Some(proxy), None) => {
                index.tree.remove(proxy).expect("the proxy is the environment's own");
                None
            }
            (None, None) => None,
        };
        environments.set_mut(Some(number)).proxy = proxy;
    }
}

/// Updates the trees, so that they match the instances even after an error or a panic in the user's
/// closure.
impl Drop for SceneEditor<'_> {
    fn drop(&mut self) {
        // Geometries are left to follow here only if the edit has failed, and then its own error counts.
        let _ = self.follow_geometries();
        while let Some(environment) = self.scene.staged.pop() {
            self.commit(environment);
        }
        self.scene.environments.index.tree.commit();
    }
}
