//! A GPU for rigs, with its copy of a geometry.

use super::cuda;
use super::platform::{Meter, Platform};
use super::portable::Portable;
use super::store::Store;
use crate::context::{Context, locked};
use ridgecast::{DeviceUsage, Error, Region};
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// A GPU on which [`Rig`](crate::Rig)s run.
///
/// It holds a copy of the geometry that it was last given, and uploads only what has changed since. Its clones and
/// its rigs share that copy, so open one for each geometry that is in use.
#[derive(Clone)]
pub struct Accelerator {
    pub(super) platform: Arc<dyn Platform>,
    pub(super) meter: Arc<Meter>,
    pub(super) region: Option<Region>,
    pub(super) store: Arc<Mutex<Store>>,
}

impl Accelerator {
    /// The adapter that [`open`](crate::open) would choose: Vulkan, Metal or DirectX 12.
    ///
    /// # Errors
    /// If there is no adapter, or its driver refuses.
    pub fn gpu() -> Result<Self, Error> {
        static SHARED: Mutex<Option<Arc<Portable>>> = Mutex::new(None);
        let context = crate::shared_gpu()?.context.clone();
        Ok(Self::on(match &mut *locked(&SHARED) {
            Some(platform) if Arc::ptr_eq(&platform.context, &context) => platform.clone(),
            other => other.insert(Arc::new(Portable::new(context))).clone(),
        }))
    }

    /// The NVIDIA card with this number. CUDA's driver and its compiler NVRTC are loaded now. The variable
    /// `RIDGECAST_NVRTC` may name that library's file.
    ///
    /// # Errors
    /// If either is missing, or there is no such card.
    pub fn cuda(number: u32) -> Result<Self, Error> {
        Ok(Self::on(cuda::open(number)?))
    }

    pub(crate) fn on_context(context: Arc<Context>) -> Self {
        Self::on(Arc::new(Portable::new(context)))
    }

    fn on(platform: Arc<dyn Platform>) -> Self {
        Self { platform, meter: Arc::default(), region: None, store: Arc::default() }
    }

    /// The same GPU with a copy of its own, in which endless terrain is baked over this region. Beams miss the
    /// ground beyond it.
    #[must_use]
    pub fn with_region(self, region: impl Into<Region>) -> Self {
        Self { region: Some(region.into()), ..Self::on(self.platform) }
    }

    /// The card's name.
    pub fn name(&self) -> &str {
        self.platform.name()
    }

    /// Whether this is a GPU that the CPU imitates, which is slower than a rig on the CPU.
    pub fn is_software(&self) -> bool {
        self.platform.is_software()
    }

    /// The memory of the geometry and of all its rigs, the bytes sent for them, and the rays cast.
    pub fn usage(&self) -> DeviceUsage {
        let mut usage = DeviceUsage::default();
        usage.bytes = self.meter.bytes.load(Relaxed);
        usage.uploaded_bytes = self.meter.uploaded_bytes.load(Relaxed);
        usage.rays = self.meter.rays.load(Relaxed);
        usage
    }

    /// Device memory for the readings of a caller who brings none. It is freed with the second value.
    #[doc(hidden)]
    pub fn allocate(&self, bytes: usize) -> Result<(u64, Box<dyn Send + Sync>), Error> {
        let buffer =
            super::platform::Buffer::new(&*self.platform, bytes.div_ceil(16), &self.meter)?;
        Ok((buffer.memory.address(), Box::new(buffer)))
    }

    #[doc(hidden)]
    pub fn is_capturing(&self, stream: usize) -> Result<bool, Error> {
        self.platform.is_capturing(stream)
    }
}

impl fmt::Debug for Accelerator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Accelerator").field(&self.name()).finish()
    }
}
