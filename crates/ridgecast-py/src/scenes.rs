//! Scenes. A call checks all its elements before it changes anything.

use crate::failure::{Failure, Outcome};
use crate::handle::{Body, FrameParts, Handle, SceneState, frame_of};
use crate::members::Members;
use crate::records::{ContactRow, add_contacts};
use crate::rows::{Argument, row_of_pose};
use crate::table::{Table, record, table_of};
use pyo3::prelude::*;
use ridgecast::internals::indices::instance_at;
use ridgecast::internals::support::check_instance;
use ridgecast::{Collisions, Instance, InstanceId, Pose, Scene, SceneGeometry};
use ridgecast_io::Frame;
use ridgecast_io::internals::file_of;
use std::collections::{HashMap, HashSet};

pub fn handle_of_scene(scene: Scene, frame: Frame) -> Handle {
    let (mut members, collisions) = (Members::default(), Collisions::default());
    scene.geometries().for_each(|(id, _)| members.add(id, false));
    let state = SceneState { scene, members, collisions };
    Handle::of(Body::Scene(Box::new(state)), frame)
}

fn ids_of(state: &SceneState, indices: &[i64]) -> Outcome<Vec<InstanceId>> {
    let id_of = |(place, &index): (usize, &i64)| {
        instance_at(&state.scene, index).map_err(|_| {
            Failure::value(format!("instances[{place}] is {index}, which the scene lacks"))
        })
    };
    indices.iter().enumerate().map(id_of).collect()
}

type Integers<'py> = numpy::PyReadonlyArray1<'py, i64>;

fn poses_of(handle: &Handle, shape: &[usize], poses: &Argument<'_>) -> Outcome<Vec<Pose>> {
    let poses = poses.rows(shape)?;
    (0..shape.iter().product()).map(|index| handle.to_metres(poses.pose(index)?)).collect()
}

#[pyfunction]
pub fn scene(margin: f64) -> Outcome<Handle> {
    Ok(handle_of_scene(Scene::with_margin(margin)?, Frame::METRES))
}

/// The same scene, with its positions in other coordinates.
#[pyfunction]
pub fn framed_scene(py: Python<'_>, handle: &Handle, frame: FrameParts) -> Handle {
    Handle::of((*handle.body.snapshot(py)).clone(), frame_of(frame))
}

#[pyfunction]
pub fn scene_margin(py: Python<'_>, handle: &Handle) -> Outcome<f64> {
    Ok(handle.body.snapshot(py).state()?.scene.margin())
}

/// A geometry that `is_transient` is removed with its last instance.
#[pyfunction]
pub fn add_geometry(
    py: Python<'_>,
    handle: &Handle,
    member: &Handle,
    is_transient: bool,
) -> Outcome<usize> {
    if ![Frame::METRES, handle.frame].contains(&member.frame) {
        return Err(Failure::value("geometry is not in metres; name its map in a scene file"));
    }
    let member = member.body.snapshot(py);
    let Body::Single(geometry) = &*member else {
        return Err(Failure::wrong_type("a geometry other than a Scene, since scenes do not nest"));
    };
    handle.body.change(py, |body| {
        let state = body.state_mut()?;
        let id = state.scene.update(|scene| scene.add_geometry(geometry.clone()))?;
        state.members.add(id, is_transient);
        Ok(id.index())
    })
}

#[pyfunction]
pub fn remove_geometry(py: Python<'_>, handle: &Handle, index: usize) -> Outcome<()> {
    handle.body.change(py, |body| {
        let state = body.state_mut()?;
        // A caller may tidy up after its instances, unaware that the geometry has left with them.
        if !state.members.is_gone(index) {
            let id = state.members.id(index)?;
            state.scene.update(|scene| scene.remove_geometry(id))?;
        }
        state.members.free(index);
        Ok(())
    })
}

#[pyfunction]
pub fn transient_geometries(py: Python<'_>, handle: &Handle) -> Outcome<Vec<usize>> {
    Ok(handle.body.snapshot(py).state()?.members.transient())
}

/// Copies of a scene's geometries, by their indices.
#[pyfunction]
pub fn geometries(py: Python<'_>, handle: &Handle) -> Outcome<HashMap<usize, Handle>> {
    let copy = |geometry: &SceneGeometry| {
        let copy = Handle::new(geometry.clone());
        let recipe = copy.body.snapshot(py).terrain().ok().map(file_of);
        Handle { recipe, ..copy }
    };
    let body = handle.body.snapshot(py);
    Ok(body
        .state()?
        .scene
        .geometries()
        .map(|(id, geometry)| (id.index(), copy(geometry)))
        .collect())
}

/// An instance's geometry, whether it moves, its layers, the layers that it collides with, its group, its
/// environment and its scale.
type Roles = (usize, bool, u64, u64, Option<u32>, Option<u32>, [f64; 3]);

#[pyfunction]
pub fn insert(
    py: Python<'_>,
    handle: &Handle,
    shape: Vec<usize>,
    poses: Argument<'_>,
    roles: Vec<Roles>,
) -> Outcome<Vec<usize>> {
    let poses = poses_of(handle, &shape, &poses)?;
    handle.body.change(py, |body| {
        let state = body.state_mut()?;
        let instance = |(place, (&pose, roles)): (usize, (_, &Roles))| {
            let &(index, is_moving, layers, collides_with, group, environment, scale) = roles;
            let geometry = state.members.id(index)?;
            let mut instance =
                Instance::fixed(geometry, pose).on_layers(layers).colliding_with(collides_with);
            (instance.is_moving, instance.group, instance.environment) =
                (is_moving, group, environment);
            instance.scale = scale.into();
            let checked = check_instance(&instance, state.scene.geometry(geometry)?);
            checked
                .map(|()| instance)
                .map_err(|error| Failure::value(format!("instance {place}: {error}")))
        };
        let instances =
            poses.iter().zip(&roles).enumerate().map(instance).collect::<Outcome<Vec<_>>>()?;
        let ids: Vec<_> = state.scene.update(|scene| {
            let insert = |instance: Instance| {
                scene.insert(instance).inspect(|_| state.members.add_instance(instance.geometry))
            };
            instances.into_iter().map(insert).collect()
        })?;

        Ok(ids.into_iter().map(InstanceId::index).collect())
    })
}

#[pyfunction]
pub fn remove(py: Python<'_>, handle: &Handle, instances: Integers<'_>) -> Outcome<()> {
    let indices = instances.as_array().to_vec();
    handle.body.change(py, |body| {
        let (state, mut seen) = (body.state_mut()?, HashSet::new());
        let mut ids = ids_of(state, &indices)?;
        ids.retain(|&id| seen.insert(id));

        Ok(state.scene.update(|scene| {
            for id in ids {
                let geometry = scene.remove(id)?.geometry;
                if state.members.remove_instance(geometry) {
                    scene.remove_geometry(geometry)?;
                }
            }
            Ok(())
        })?)
    })
}

#[pyfunction]
pub fn set_poses(
    py: Python<'_>,
    handle: &Handle,
    shape: Vec<usize>,
    instances: Integers<'_>,
    poses: Argument<'_>,
) -> Outcome<()> {
    let (indices, poses) = (instances.as_array().to_vec(), poses_of(handle, &shape, &poses)?);
    handle.body.change(py, |body| {
        let state = body.state_mut()?;
        let mut moves = ids_of(state, &indices)?.into_iter().zip(poses);
        Ok(state.scene.update(|scene| moves.try_for_each(|(id, pose)| scene.set_pose(id, pose)))?)
    })
}

record!(InstanceRow {
    index: i32,
    geometry: i32,
    pose: [f64; 12],
    is_moving: bool,
    layers: u64,
    collides_with: u64,
    group: i64,
    scale: [f64; 3],
    environment: i64,
});

/// A scene's instances, with their poses in metres.
#[pyfunction]
pub fn instances<'py>(py: Python<'py>, handle: &Handle) -> Outcome<Table<'py>> {
    let row = |(id, instance): (InstanceId, &Instance)| InstanceRow {
        index: id.index() as i32,
        geometry: instance.geometry.index() as i32,
        pose: row_of_pose(&instance.pose),
        is_moving: instance.is_moving,
        layers: instance.layers,
        collides_with: instance.collides_with,
        group: instance.group.map_or(-1, i64::from),
        scale: instance.scale.into(),
        environment: instance.environment.map_or(-1, i64::from),
    };
    table_of(py, &handle.body.snapshot(py).state()?.scene.instances().map(row).collect::<Vec<_>>())
}

record!(PairRow { value: [i32; 2] });

/// Runs collision detection. Returns the colliding pairs, the pairs that began and that ended since
/// the last call, and the contacts.
#[pyfunction]
pub fn collide<'py>(py: Python<'py>, handle: &Handle) -> Outcome<[Table<'py>; 4]> {
    let row = |pair: &[InstanceId; 2]| PairRow { value: pair.map(|id| id.index() as i32) };
    let (lists, contacts) = handle.body.change(py, |body| {
        let (SceneState { scene, collisions, .. }, mut contacts) =
            (body.state_mut()?, Vec::<ContactRow>::new());
        scene.collide(collisions);
        for (number, collision) in collisions.iter().enumerate() {
            add_contacts(number, collision.manifolds, &handle.frame, &mut contacts);
        }
        let pairs: Vec<_> = collisions.iter().map(|collision| collision.instances).collect();
        let lists = [&pairs[..], collisions.began(), collisions.ended()];
        Ok((lists.map(|list| list.iter().map(row).collect::<Vec<_>>()), contacts))
    })?;
    let [pairs, began, ended] = lists.map(|list| table_of(py, &list));
    Ok([pairs?, began?, ended?, table_of(py, &contacts)?])
}
