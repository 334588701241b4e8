//! Where batches of rays are traced. The engine knows other processors only as a [`Backend`].

#[allow(missing_docs)]
mod backend;
#[allow(missing_docs)]
mod kind;

pub use backend::{Backend, Light, Lighting};
pub use kind::{Candidate, Kind};

use crate::error::Error;
use crate::math::Ray;
use crate::query::{Geometry, Hit, QueryOptions};
use std::fmt;
use std::sync::Arc;

/// The CPU, or a GPU that the crate `ridgecast-gpu` has opened. Both give the same hits, bit for bit.
///
/// A GPU device holds a copy of the geometry that it was last given, and uploads only what has changed
/// since. Clones share that copy, so open one device for each geometry that is in use.
#[derive(Clone, Default)]
pub struct Device(pub(crate) Option<Arc<dyn Backend>>);

/// What a [`Device`] holds, and what it has done since it was opened. On the CPU all is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceUsage {
    /// The device memory that the geometry takes.
    pub bytes: u64,
    /// The bytes of geometry sent to it.
    pub uploaded_bytes: u64,
    /// The rays cast on it.
    pub rays: u64,
    /// Those of them that `f32` could not narrow down, so that the CPU traced them again.
    pub retraced_rays: u64,
}

impl Device {
    /// Rayon's current thread pool. This is the default.
    pub const CPU: Self = Self(None);

    /// The adapter's name, or `CPU`.
    pub fn name(&self) -> &str {
        self.0.as_ref().map_or("CPU", |backend| backend.name())
    }

    /// Whether this is a GPU that the CPU imitates, which is slower than [`CPU`](Self::CPU).
    pub fn is_software(&self) -> bool {
        self.0.as_ref().is_some_and(|backend| backend.is_software())
    }

    /// Its memory and its counts.
    pub fn usage(&self) -> DeviceUsage {
        self.0.as_ref().map(|backend| backend.usage()).unwrap_or_default()
    }

    /// Uploads now what the next batch would. Call it before several threads cast at once.
    ///
    /// # Errors
    /// If the geometry is endless or too large for the device, or the device was lost.
    pub fn load(&self, geometry: &dyn Geometry) -> Result<(), Error> {
        self.0.as_ref().map_or(Ok(()), |backend| backend.load(Kind::of(geometry)))
    }

    /// [`Geometry::cast_rays_with`] on this device.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn cast_rays(
        &self,
        geometry: &dyn Geometry,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        hits: &mut Vec<Option<Hit>>,
    ) -> Result<(), Error> {
        let Some(backend) = &self.0 else {
            geometry.cast_rays_with(rays, options, hits);
            return Ok(());
        };
        hits.resize(rays.len(), None);
        backend.cast_rays(Kind::of(geometry), rays, options.masks(), hits)?;
        // A predicate cannot run there, but it matters only where it refuses the nearest hit.
        if options.predicate.is_some() {
            for (ray, hit) in rays.iter().zip(hits) {
                if hit.is_some_and(|hit| !options.accepts(hit.part)) {
                    *hit = geometry.cast_ray_with(ray, options);
                }
            }
        }
        Ok(())
    }

    /// [`Geometry::cast_rays_any_with`] on this device.
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn cast_rays_any(
        &self,
        geometry: &dyn Geometry,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        blocked: &mut Vec<bool>,
    ) -> Result<(), Error> {
        match &self.0 {
            None => geometry.cast_rays_any_with(rays, options, blocked),
            Some(_) if options.predicate.is_some() => {
                let mut hits = Vec::new();
                self.cast_rays(geometry, rays, options, &mut hits)?;
                *blocked = hits.iter().map(Option::is_some).collect();
            }
            Some(backend) => {
                blocked.resize(rays.len(), false);
                backend.cast_rays_any(Kind::of(geometry), rays, options.masks(), blocked)?;
            }
        }
        Ok(())
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        let address = |device: &Self| device.0.as_ref().map(|own| Arc::as_ptr(own).cast::<()>());
        address(self) == address(other)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Device").field(&self.name()).finish()
    }
}
