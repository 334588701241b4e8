//! An instance as rays see it: the ray goes into the geometry's own frame, and the hit comes back.
//!
//! All triangles of the geometry meet one and the same ray there, so no pose or scale can open a crack.

use super::store::Scene;
use crate::math::{Pose, Ray, Scale, Vec3};
use crate::query::{Geometry, Hit, InstanceId};

pub(crate) struct Placement<'a> {
    pub id: InstanceId,
    pub geometry: &'a dyn Geometry,
    pose: &'a Pose,
    is_turned: bool,
    scale: Option<Scale>,
}

/// How the distances along a ray in an instance's frame become metres.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    factor: f64,
    /// The limit of the ray in the scene.
    limit: f64,
}

impl Scene {
    #[inline(always)]
    pub(crate) fn placement(&self, index: u32) -> Placement<'_> {
        let instance = &self.records[index as usize].instance;
        Placement {
            id: self.id_at(index),
            geometry: self.geometry_of(instance).as_geometry(),
            pose: &instance.pose,
            is_turned: instance.pose.is_turned(),
            scale: instance.is_scaled().then(|| Scale::new(instance.scale)),
        }
    }
}

impl Placement<'_> {
    pub fn is_scaled(&self) -> bool {
        self.scale.is_some()
    }

    pub fn is_identity(&self) -> bool {
        !self.is_turned && !self.is_scaled() && self.pose.translation == Vec3::ZERO
    }

    /// The ray in the geometry's frame, cut off at `limit` metres.
    #[inline(always)]
    pub fn local_ray(&self, ray: &Ray, limit: f64) -> (Ray, Stretch) {
        let ray = Ray { max_distance: limit, ..self.pose.local_ray(ray) };
        let (ray, factor) = match &self.scale {
            Some(scale) => scale.undo(&ray),
            None => (ray, 1.0),
        };
        (ray, Stretch { factor, limit })
    }

    /// Takes a hit into the scene's frame, and says whether it is within the ray's limit there.
    #[inline(always)]
    pub fn place(&self, hit: &mut Hit, stretch: Stretch) -> bool {
        if let Some(scale) = &self.scale {
            hit.scale(scale, stretch.factor, self.pose.translation);
        }
        self.place_unscaled(hit);
        hit.distance <= stretch.limit
    }

    #[inline(always)]
    pub fn place_unscaled(&self, hit: &mut Hit) {
        hit.place(self.pose, self.is_turned, self.id);
    }

    /// The hit that `cast` finds on the geometry within `limit` metres, in the scene's frame.
    #[inline(always)]
    pub fn cast(
        &self,
        ray: &Ray,
        limit: f64,
        cast: impl FnOnce(&Ray) -> Option<Hit>,
    ) -> Option<Hit> {
        let (ray, stretch) = self.local_ray(ray, limit);
        let mut hit = cast(&ray)?;
        self.place(&mut hit, stretch).then_some(hit)
    }
}

/// Whether a hit beats the best so far. Of equally near instances, the one with the lowest handle wins.
#[inline(always)]
pub(super) fn is_nearer(hit: &Hit, best: &Option<Hit>) -> bool {
    best.as_ref().is_none_or(|best| {
        (hit.distance, hit.part.instance()) < (best.distance, best.part.instance())
    })
}
