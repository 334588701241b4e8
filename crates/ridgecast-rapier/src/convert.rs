//! Between rapier's `f32` and the engine's `f64`.

use rapier3d::math::{Pose as RapierPose, Vector};
use rapier3d::parry::query::Unsupported;
use ridgecast::{Pose, Vec3};

#[inline]
pub fn wide(vector: Vector) -> Vec3 {
    vector.to_array().into()
}

#[inline]
pub fn narrow(vector: Vec3) -> Vector {
    Vector::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub fn wide_pose(pose: &RapierPose) -> Result<Pose, Unsupported> {
    Pose::from_quaternion(pose.rotation.to_array(), wide(pose.translation)).map_err(refused)
}

/// The engine refuses numbers that are not finite, and negative sizes. parry has only one error for that.
pub fn refused(_: ridgecast::Error) -> Unsupported {
    Unsupported
}
