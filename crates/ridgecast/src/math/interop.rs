//! Conversions from and to `mint`, which glam, nalgebra and others speak.

use super::{Quaternion, Vec3};

macro_rules! convert {
    ($($float:ty),*) => {$(
        convert!($float: Vector3, Point3);

        impl From<mint::Quaternion<$float>> for Quaternion {
            fn from(mint::Quaternion { v, s }: mint::Quaternion<$float>) -> Self {
                [v.x, v.y, v.z, s].into()
            }
        }
    )*};
    ($float:ty: $($vector:ident),*) => {$(
        impl From<mint::$vector<$float>> for Vec3 {
            fn from(mint::$vector { x, y, z }: mint::$vector<$float>) -> Self {
                [x, y, z].into()
            }
        }

        impl From<Vec3> for mint::$vector<$float> {
            fn from(Vec3 { x, y, z }: Vec3) -> Self {
                Self { x: x as $float, y: y as $float, z: z as $float }
            }
        }
    )*};
}

convert!(f32, f64);

#[cfg(test)]
mod tests {
    use crate::math::{Pose, Vec3};

    #[test]
    fn mint_values_pass_in_and_out() {
        let half_turn = mint::Quaternion { v: [0.0f32, 0.0, 1.0].into(), s: 0.0 };
        let pose = Pose::from_quaternion(half_turn, mint::Vector3 { x: 1.0f32, y: 2.0, z: 3.0 });
        let point = pose.unwrap().transform_point(mint::Point3 { x: 1.0, y: 0.0, z: 0.0 });
        assert_eq!(point, Vec3::new(0.0, 2.0, 3.0));
        assert_eq!(mint::Point3::<f32>::from(point), mint::Point3 { x: 0.0, y: 2.0, z: 3.0 });
    }
}
