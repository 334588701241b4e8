//! A hull under a scale. The corners, the faces and the tree stay shared, so a scaled copy costs nothing.

use super::hull::{Hull, HullFace};
use crate::math::{Pose, Vec3};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct ScaledHull {
    pub shared: Arc<Hull>,
    /// Only the copies that scenes make for their shape queries have one.
    pub scale: Option<Vec3>,
}

impl ScaledHull {
    /// The linear map that takes the shared corners to their places.
    #[inline(always)]
    pub fn map(&self, pose: &Pose) -> Pose {
        self.scale.map_or(*pose, |scale| pose.after_scaling(scale))
    }

    /// A face's outward unit normal under that map. Normals go by its inverse transpose.
    #[inline]
    pub fn normal(&self, map: &Pose, face: &HullFace) -> Vec3 {
        match self.scale {
            None => map.transform_vector(face.normal),
            Some(scale) => map.transform_vector(face.normal.over(scale.times(scale))).normalize(),
        }
    }

    /// The face at this corner whose normal is closest to `direction`.
    #[inline]
    pub fn face_toward(&self, map: &Pose, corner: usize, direction: Vec3) -> Option<&HullFace> {
        let local = map.local_vector(direction);
        self.shared.best_face_at(corner, |face| match self.scale {
            None => face.normal.dot(local),
            Some(_) => self.normal(map, face).dot(direction),
        })
    }
}
