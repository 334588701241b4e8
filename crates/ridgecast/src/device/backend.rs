//! What a device other than the CPU supplies.

use super::DeviceUsage;
use super::kind::Kind;
use crate::error::Error;
use crate::height_field::HeightField;
use crate::math::{Ray, Vec3};
use crate::query::{Hit, Masks};

/// Each call first brings the device's copy of the geometry up to date. Slices are equally long.
pub trait Backend: Send + Sync {
    fn name(&self) -> &str;

    fn is_software(&self) -> bool;

    fn usage(&self) -> DeviceUsage;

    fn load(&self, geometry: Kind<'_>) -> Result<(), Error>;

    fn cast_rays(
        &self,
        geometry: Kind<'_>,
        rays: &[Ray],
        masks: Masks,
        hits: &mut [Option<Hit>],
    ) -> Result<(), Error>;

    fn cast_rays_any(
        &self,
        geometry: Kind<'_>,
        rays: &[Ray],
        masks: Masks,
        blocked: &mut [bool],
    ) -> Result<(), Error>;

    /// For each sample, north row first, the sum of the lights' weights times the shares that reach it.
    /// What a hole gets means nothing.
    fn illuminate(
        &self,
        field: &HeightField,
        lighting: Lighting,
        lights: &[Light],
        progress: &(dyn Fn(f64) + Sync),
    ) -> Result<Vec<f32>, Error>;
}

#[derive(Clone, Copy, Debug)]
pub struct Light {
    /// Toward it, of length 1.
    pub direction: Vec3,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lighting {
    /// All of a light arrives, or none.
    Suns,
    /// Directions are level, and the share is the squared cosine of the horizon's elevation there.
    Sky,
}
