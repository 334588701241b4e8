//! Ridgecast's ray batches on any Vulkan, Metal or DirectX 12 device.
//!
//! [`open`] gives a [`Device`]. Its shaders narrow each ray down to a few triangles or shapes, and the CPU tests
//! those exactly, so the hits are the CPU's own, bit for bit.
//!
//! ```
//! use ridgecast::{Geometry, QueryOptions, Ray, Recipe, Terrain};
//!
//! let field = Terrain::new(Recipe::new(7))?.bake([257, 257])?;
//! let rays = [Ray::new([500.0, 500.0, 4000.0], [0.1, 0.2, -1.0])?];
//! let (gpu, mut hits) = (ridgecast_gpu::open()?, Vec::new());
//! gpu.cast_rays(&field, &rays, &QueryOptions::default(), &mut hits)?;
//! assert_eq!(hits[0], field.cast_ray(&rays[0]));
//! # Ok::<(), ridgecast::Error>(())
//! ```
//!
//! A [`Rig`] of sensors runs wholly on an [`Accelerator`], through wgpu or CUDA. It decides its hits there, in `f32`.

mod blocks;
mod context;
mod heap;
#[doc(hidden)]
pub mod internals;
mod lane;
mod layout;
mod lighting;
mod members;
mod resident;
mod rig;
mod shader;
mod tracer;

pub use rig::{Accelerator, Rig};

use context::{Context, locked};
use ridgecast::internals::backend::device_of;
use ridgecast::{Device, Error};
use std::sync::{Arc, Mutex};
use tracer::{Gpu, Tracer};

/// A device on the best adapter: a discrete one before an integrated one, and a software one last. The variable
/// `WGPU_ADAPTER_NAME` picks one by a part of its name.
///
/// All devices share the adapter and its compiled shaders, so opening another costs nothing. Check
/// [`Device::is_software`] before you count on speed.
///
/// # Errors
/// If there is no adapter, or its driver refuses.
pub fn open() -> Result<Device, Error> {
    Ok(device_of(Arc::new(Tracer::new(shared_gpu()?))))
}

fn shared_gpu() -> Result<Arc<Gpu>, Error> {
    static SHARED: Mutex<Option<Arc<Gpu>>> = Mutex::new(None);
    match &mut *locked(&SHARED) {
        Some(gpu) if !gpu.context.is_lost() => Ok(gpu.clone()),
        other => Ok(other.insert(Gpu::new(Context::open(u64::MAX, usize::MAX)?)).clone()),
    }
}
