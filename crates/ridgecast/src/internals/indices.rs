//! A scene's handles by their indices, which is how other languages name them.

use crate::{Error, GeometryId, InstanceId, Scene};

/// The instance that has this index now.
pub fn instance_at(scene: &Scene, index: i64) -> Result<InstanceId, Error> {
    scene.find_instance(index).ok_or_else(|| missing("the instance", index))
}

/// The geometry that has this index now.
pub fn geometry_at(scene: &Scene, index: i64) -> Result<GeometryId, Error> {
    scene.find_geometry(index).ok_or_else(|| missing("the geometry", index))
}

fn missing(name: &str, index: i64) -> Error {
    Error::invalid(name, index, "the scene has none with that index, or it was removed")
}
