//! Scenes. Their geometries and instances go by index.

use crate::arguments::{Numbers, overlay, pose, settings, value};
use crate::geometry::{Handle, update_mesh};
use crate::results::{list, list_of, record};
use crate::{Outcome, ground};
use ridgecast::internals::indices::{geometry_at, instance_at};
use ridgecast::{Instance, Scene, SceneGeometry};
use ridgecast_io::internals::Held;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[derive(Deserialize)]
#[serde(untagged, expecting = "give a factor, or one for each axis")]
enum Scale {
    Even(f64),
    ByAxis(Numbers<3>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct InstanceKeys {
    moving: Option<bool>,
    scale: Option<Scale>,
    layers: Option<u64>,
    collides_with: Option<u64>,
    group: Option<u32>,
    environment: Option<u32>,
}

impl Handle {
    fn scene(&mut self) -> Outcome<&mut Scene> {
        Ok(self.0.scene_mut()?)
    }

    fn change<T>(
        &mut self,
        geometry: JsValue,
        change: impl FnOnce(&mut SceneGeometry) -> Outcome<T>,
    ) -> Outcome<T> {
        let scene = self.scene()?;
        let id = geometry_at(scene, value("geometry", geometry)?)?;
        scene.update(|scene| scene.geometry_mut(id).map(change))?
    }
}

#[wasm_bindgen]
impl Handle {
    pub fn new_scene(margin: f64) -> Outcome<Self> {
        Ok(Self(Held::of_scene(Scene::with_margin(margin)?)))
    }

    pub fn add_geometry(&mut self, geometry: &Self) -> Outcome<usize> {
        let copy = geometry.0.single()?.clone();
        Ok(self.scene()?.update(|scene| scene.add_geometry(copy))?.index())
    }

    pub fn remove_geometry(&mut self, geometry: JsValue) -> Outcome<()> {
        let scene = self.scene()?;
        let id = geometry_at(scene, value("geometry", geometry)?)?;
        Ok(scene.update(|scene| scene.remove_geometry(id).map(drop))?)
    }

    pub fn insert(&mut self, geometry: JsValue, at: JsValue, options: JsValue) -> Outcome<usize> {
        let (scene, given) = (self.scene()?, settings::<InstanceKeys>("options", options)?);
        let geometry = geometry_at(scene, value("geometry", geometry)?)?;
        let mut instance = Instance::fixed(geometry, pose("pose", at)?);
        overlay!(instance, given: layers, collides_with);
        (instance.group, instance.environment) = (given.group, given.environment);
        instance.is_moving = given.moving == Some(true);
        let instance = match given.scale {
            Some(Scale::Even(factor)) => instance.scaled(factor),
            Some(Scale::ByAxis(factors)) => instance.scaled_by_axis(factors.0),
            None => instance,
        };
        Ok(scene.update(|scene| scene.insert(instance))?.index())
    }

    pub fn remove(&mut self, instance: JsValue) -> Outcome<()> {
        let scene = self.scene()?;
        let id = instance_at(scene, value("instance", instance)?)?;
        Ok(scene.update(|scene| scene.remove(id).map(drop))?)
    }

    pub fn set_poses(&mut self, instances: JsValue, poses: Vec<JsValue>) -> Outcome<()> {
        let (scene, instances) = (self.scene()?, value::<Vec<i64>>("instances", instances)?);
        if instances.len() != poses.len() {
            let counts =
                format!("there are {} instances and {} poses", instances.len(), poses.len());
            return Err(JsError::new(&format!("{counts}; give one pose for each")));
        }
        let moves = instances.into_iter().zip(poses).enumerate().map(|(place, (index, at))| {
            Ok((instance_at(scene, index)?, pose(&format!("poses[{place}]"), at)?))
        });
        let moves = moves.collect::<Outcome<Vec<_>>>()?;
        Ok(scene
            .update(|scene| moves.into_iter().try_for_each(|(id, at)| scene.set_pose(id, at)))?)
    }

    pub fn collide(&mut self) -> Outcome {
        let found = self.0.collide()?;
        let pairs = found
            .iter()
            .map(|pair| record! { instances: pair.instances, manifolds: list(pair.manifolds) });
        Ok(
            record! { pairs: list_of(pairs), began: list(found.began()), ended: list(found.ended()) },
        )
    }

    pub fn edit_in_scene(&mut self, geometry: JsValue, table: &str) -> Outcome {
        self.change(geometry, |own| ground::edit(own, table))
    }

    pub fn add_step_in_scene(&mut self, geometry: JsValue, table: &str) -> Outcome {
        self.change(geometry, |own| ground::add_step(own, table))
    }

    pub fn remove_object_in_scene(&mut self, geometry: JsValue, id: JsValue) -> Outcome<bool> {
        self.change(geometry, |own| ground::remove_object(own, id))
    }

    pub fn update_mesh_in_scene(&mut self, geometry: JsValue, vertices: &[f64]) -> Outcome<bool> {
        self.change(geometry, |own| update_mesh(own, vertices))
    }
}
