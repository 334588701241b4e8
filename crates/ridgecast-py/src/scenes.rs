//! Scenes. A call checks all its elements before it changes anything.

use crate::failure::{Failure, Outcome};
use crate::ground::solid_of;
use crate::records::{ContactRow, add_contacts};
use crate::rows::{Argument, row_of_pose};
use crate::solid::{Body, FrameParts, Solid, Stage, frame_of};
use crate::table::{Table, record, table_of};
use pyo3::prelude::*;
use ridgecast::{Collisions, Instance, InstanceId, Landscape, Pose, Scene, SceneGeometry};
use ridgecast_io::{Frame, RecipeFile};
use std::collections::{HashMap, HashSet};

pub fn solid_of_scene(scene: Scene, frame: Frame) -> Solid {
    let ids: Vec<_> = scene.instances().map(|(id, _)| id).collect();
    let mut stage = Stage { scene, instances: Vec::new(), collisions: Collisions::default() };
    enrol(&mut stage, &ids);
    Solid::of(Body::Scene(Box::new(stage)), frame)
}

fn enrol(stage: &mut Stage, ids: &[InstanceId]) {
    for &id in ids {
        stage.instances.resize(stage.instances.len().max(id.index() + 1), None);
        stage.instances[id.index()] = Some(id);
    }
}

fn ids_of(stage: &Stage, indices: &[i64]) -> Outcome<Vec<InstanceId>> {
    let id_of = |(place, &index): (usize, &i64)| {
        let id = usize::try_from(index).ok().and_then(|index| *stage.instances.get(index)?);
        id.ok_or_else(|| {
            Failure::value(format!("instances[{place}] is {index}, which the scene lacks"))
        })
    };
    indices.iter().enumerate().map(id_of).collect()
}

type Integers<'py> = numpy::PyReadonlyArray1<'py, i64>;

fn poses_of(solid: &Solid, shape: &[usize], poses: &Argument<'_>) -> Outcome<Vec<Pose>> {
    let poses = poses.rows(shape)?;
    (0..shape.iter().product()).map(|index| solid.to_metres(poses.pose(index)?)).collect()
}

#[pyfunction]
pub fn scene(margin: f64) -> Outcome<Solid> {
    Ok(solid_of_scene(Scene::with_margin(margin)?, Frame::METRES))
}

/// The same scene, with its positions in other coordinates.
#[pyfunction]
pub fn framed_scene(py: Python<'_>, solid: &Solid, frame: FrameParts) -> Solid {
    Solid::of((*solid.body.snapshot(py)).clone(), frame_of(frame))
}

#[pyfunction]
pub fn scene_margin(py: Python<'_>, solid: &Solid) -> Outcome<f64> {
    Ok(solid.body.snapshot(py).stage()?.scene.margin())
}

#[pyfunction]
pub fn add_geometry(py: Python<'_>, solid: &Solid, member: &Solid) -> Outcome<usize> {
    if ![Frame::METRES, solid.frame].contains(&member.frame) {
        return Err(Failure::value("geometry is not in metres; name its map in a scene file"));
    }
    let member = member.body.snapshot(py);
    let Body::Single(geometry) = &*member else {
        return Err(Failure::wrong_type("a geometry other than a Scene, since scenes do not nest"));
    };
    solid.body.change(py, |body| {
        Ok(body.stage_mut()?.scene.update(|scene| scene.add_geometry(geometry.clone()))?.index())
    })
}

#[pyfunction]
pub fn remove_geometry(py: Python<'_>, solid: &Solid, index: usize) -> Outcome<()> {
    solid.body.change(py, |body| {
        let stage = body.stage_mut()?;
        let id = stage.geometry_id(index)?;
        Ok(stage.scene.update(|scene| scene.remove_geometry(id).map(drop))?)
    })
}

/// A copy of each.
#[pyfunction]
pub fn geometries(py: Python<'_>, solid: &Solid) -> Outcome<HashMap<usize, Solid>> {
    let copy = |geometry: &SceneGeometry| match geometry {
        SceneGeometry::Terrain(terrain) => {
            let mut file = RecipeFile::new(Landscape::default(), 0);
            file.recipe = terrain.recipe().clone();
            solid_of((**terrain).clone(), file)
        }
        other => Solid::new(other.clone()),
    };
    let body = solid.body.snapshot(py);
    Ok(body
        .stage()?
        .scene
        .geometries()
        .map(|(id, geometry)| (id.index(), copy(geometry)))
        .collect())
}

/// The geometry, whether it moves, its layers, those that it collides with, and its group.
type Roles = (usize, bool, u64, u64, Option<u32>);

#[pyfunction]
pub fn insert(
    py: Python<'_>,
    solid: &Solid,
    shape: Vec<usize>,
    poses: Argument<'_>,
    roles: Vec<Roles>,
) -> Outcome<Vec<usize>> {
    let poses = poses_of(solid, &shape, &poses)?;
    solid.body.change(py, |body| {
        let stage = body.stage_mut()?;
        let known: HashMap<_, _> =
            stage.scene.geometries().map(|(id, _)| (id.index(), id)).collect();
        let instance = |(&pose, &(index, is_moving, layers, collides_with, group)): (_, &Roles)| {
            let geometry =
                known.get(&index).map_or_else(|| stage.geometry_id(index), |&id| Ok(id))?;
            let mut instance =
                Instance::fixed(geometry, pose).on_layers(layers).colliding_with(collides_with);
            (instance.is_moving, instance.group) = (is_moving, group);
            Ok(instance)
        };
        let instances = poses.iter().zip(&roles).map(instance).collect::<Outcome<Vec<_>>>()?;
        let ids: Vec<_> = stage
            .scene
            .update(|scene| instances.into_iter().map(|each| scene.insert(each)).collect())?;
        enrol(stage, &ids);
        Ok(ids.into_iter().map(InstanceId::index).collect())
    })
}

#[pyfunction]
pub fn remove(py: Python<'_>, solid: &Solid, instances: Integers<'_>) -> Outcome<()> {
    let indices = instances.as_array().to_vec();
    solid.body.change(py, |body| {
        let (stage, mut seen) = (body.stage_mut()?, HashSet::new());
        let mut ids = ids_of(stage, &indices)?;
        ids.retain(|&id| seen.insert(id));
        ids.iter().for_each(|id| stage.instances[id.index()] = None);
        Ok(stage.scene.update(|scene| ids.iter().try_for_each(|&id| scene.remove(id).map(drop)))?)
    })
}

#[pyfunction]
pub fn set_poses(
    py: Python<'_>,
    solid: &Solid,
    shape: Vec<usize>,
    instances: Integers<'_>,
    poses: Argument<'_>,
) -> Outcome<()> {
    let (indices, poses) = (instances.as_array().to_vec(), poses_of(solid, &shape, &poses)?);
    solid.body.change(py, |body| {
        let stage = body.stage_mut()?;
        let mut moves = ids_of(stage, &indices)?.into_iter().zip(poses);
        Ok(stage.scene.update(|scene| moves.try_for_each(|(id, pose)| scene.set_pose(id, pose)))?)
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
});

/// With their poses in metres.
#[pyfunction]
pub fn instances<'py>(py: Python<'py>, solid: &Solid) -> Outcome<Table<'py>> {
    let row = |(id, instance): (InstanceId, &Instance)| InstanceRow {
        index: id.index() as i32,
        geometry: instance.geometry.index() as i32,
        pose: row_of_pose(&instance.pose),
        is_moving: instance.is_moving,
        layers: instance.layers,
        collides_with: instance.collides_with,
        group: instance.group.map_or(-1, i64::from),
    };
    table_of(py, &solid.body.snapshot(py).stage()?.scene.instances().map(row).collect::<Vec<_>>())
}

record!(PairRow { value: [i32; 2] });

/// The pairs, those that began, those that ended, and the contacts.
#[pyfunction]
pub fn collide<'py>(py: Python<'py>, solid: &Solid) -> Outcome<[Table<'py>; 4]> {
    let row = |pair: &[InstanceId; 2]| PairRow { value: pair.map(|id| id.index() as i32) };
    let (lists, contacts) = solid.body.change(py, |body| {
        let (Stage { scene, collisions, .. }, mut contacts) =
            (body.stage_mut()?, Vec::<ContactRow>::new());
        scene.collide(collisions);
        for (number, collision) in collisions.iter().enumerate() {
            add_contacts(number, collision.manifolds, &solid.frame, &mut contacts);
        }
        let pairs: Vec<_> = collisions.iter().map(|collision| collision.instances).collect();
        let lists = [&pairs[..], collisions.began(), collisions.ended()];
        Ok((lists.map(|list| list.iter().map(row).collect::<Vec<_>>()), contacts))
    })?;
    let [pairs, began, ended] = lists.map(|list| table_of(py, &list));
    Ok([pairs?, began?, ended?, table_of(py, &contacts)?])
}
