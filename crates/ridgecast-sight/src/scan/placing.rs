//! Where sensors stand.

use super::sensor::Sensor;
use crate::baking::bake_around;
use crate::error::Error;
use ridgecast::{Geometry, HeightField, Pose, QueryOptions, Ray, Terrain, Vec3};

/// Keeps the heading, and drops roll and pitch.
pub(super) fn levelled(pose: &Pose) -> Pose {
    let [forward, left, _] = pose.axes();
    let heading = Vec3::new(forward.x, forward.y, 0.0);
    let heading = if heading.length() > 1e-6 { heading } else { left.cross(Vec3::Z) }.normalize();
    Pose::from_axes([heading, Vec3::Z.cross(heading), Vec3::Z], pose.translation()).unwrap_or(*pose)
}

/// The position whose z is `position.z` over the top surface there, if there is one.
pub fn above_ground(
    geometry: &dyn Geometry,
    top: f64,
    position: Vec3,
    query: &QueryOptions<'_>,
) -> Option<Vec3> {
    let down = Ray::new(Vec3 { z: top + 1.0, ..position }, -Vec3::Z).ok()?;
    Some(Vec3 { z: position.z + geometry.cast_ray_with(&down, query)?.point.z, ..position })
}

/// All the ground that a sensor can see from these positions, and from between them.
pub fn bake_for_scans(
    terrain: &Terrain,
    sensor: &Sensor,
    positions: impl IntoIterator<Item = Vec3>,
) -> Result<HeightField, Error> {
    let [corner_origin, _] = sensor.beam(0, 0);
    bake_around(terrain, positions, sensor.range[1] + corner_origin.length())
}
