//! A rotation as engines pass it around.

/// A rotation for [`Pose::from_quaternion`](crate::Pose::from_quaternion), which takes
/// `[x, y, z, w]` in `f64` or `f32` just as well.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quaternion(pub(super) [f64; 4]);

impl From<[f64; 4]> for Quaternion {
    fn from(components: [f64; 4]) -> Self {
        Self(components)
    }
}

impl From<[f32; 4]> for Quaternion {
    fn from(components: [f32; 4]) -> Self {
        Self(components.map(f64::from))
    }
}
