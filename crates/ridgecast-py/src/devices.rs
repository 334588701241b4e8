//! Opens the GPU, where this build has one.

use crate::failure::{Failure, Outcome};
use crate::threads::run;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use ridgecast::Device;
#[cfg(feature = "gpu")]
use ridgecast::Region;
#[cfg(feature = "gpu")]
use ridgecast_gpu::Accelerator;
use std::ffi::CString;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

/// The id of the process that opened a GPU. A driver does not survive a fork.
static OWNER: OnceLock<u32> = OnceLock::new();

/// A value that a forked child forgets, since dropping it would call into a dead driver.
pub struct Unforked<T>(Option<T>);

impl<T> From<T> for Unforked<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Default> Default for Unforked<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<T> Deref for Unforked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only its end takes the value")
    }
}

impl<T> DerefMut for Unforked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only its end takes the value")
    }
}

impl<T> Drop for Unforked<T> {
    fn drop(&mut self) {
        if OWNER.get().is_some_and(|&owner| owner != std::process::id()) {
            std::mem::forget(self.0.take());
        }
    }
}

/// One geometry's GPUs. Each is opened on first use, and keeps its copy of the geometry from call to call.
#[derive(Default)]
pub struct DeviceCache {
    exact: Unforked<OnceLock<Device>>,
    /// By the number of a CUDA card or none for wgpu, each with the last region that was asked for.
    #[cfg(feature = "gpu")]
    accelerators: Unforked<std::sync::Mutex<Accelerators>>,
}

#[cfg(feature = "gpu")]
type Accelerators = std::collections::HashMap<Option<u32>, (Option<Region>, Accelerator)>;

/// Refuses a build without a GPU, and a child of the process that has opened one.
#[pyfunction]
pub fn check_gpu_support() -> Outcome<()> {
    if !cfg!(feature = "gpu") {
        Err(Failure::device(
            "this build has no GPU support; install it again with MATURIN_PEP517_ARGS=\"--features gpu\", or use device=\"cpu\"",
        ))
    } else if *OWNER.get_or_init(std::process::id) != std::process::id() {
        Err(Failure::device(
            "the GPU was opened before this process forked; start workers with \"spawn\"",
        ))
    } else {
        Ok(())
    }
}

fn warn_of_software(py: Python<'_>, name: &str) -> PyResult<()> {
    let text = format!("the adapter {name} is a software one, and slower than the CPU");
    let category = py.get_type::<PyRuntimeWarning>();
    PyErr::warn(py, &category, &CString::new(text).unwrap_or_default(), 1)
}

impl DeviceCache {
    pub fn device(&self, py: Python<'_>, name: &str) -> Outcome<Device> {
        if name.eq_ignore_ascii_case("cpu") {
            return Ok(Device::CPU);
        } else if !name.eq_ignore_ascii_case("gpu") {
            let hint =
                if name.starts_with("cuda") { ", or for CUDA a Rig or a RayCaster" } else { "" };
            return Err(Failure::value(format!(
                "device is {name:?}; use \"cpu\" or \"gpu\"{hint}"
            )));
        }
        check_gpu_support()?;
        if let Some(device) = self.exact.get() {
            return Ok(device.clone());
        }
        let device = run(py, |_| open())?;
        if device.is_software() {
            warn_of_software(py, device.name())?;
        }
        Ok(self.exact.get_or_init(|| device).clone())
    }

    /// The CUDA card with this number, or without one wgpu's adapter.
    #[cfg(feature = "gpu")]
    pub fn accelerator(
        &self,
        py: Python<'_>,
        card: Option<u32>,
        region: Option<Region>,
    ) -> Outcome<Accelerator> {
        check_gpu_support()?;
        let known = || self.accelerators.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some((_, accelerator)) = known().get(&card).filter(|(own, _)| *own == region) {
            return Ok(accelerator.clone());
        }
        let opened = run(py, |_| Ok(card.map_or_else(Accelerator::gpu, Accelerator::cuda)?))?;
        if opened.is_software() {
            warn_of_software(py, opened.name())?;
        }
        let accelerator = region.into_iter().fold(opened, Accelerator::with_region);
        known().insert(card, (region, accelerator.clone()));
        Ok(accelerator)
    }
}

#[cfg(feature = "gpu")]
fn open() -> Outcome<Device> {
    Ok(ridgecast_gpu::open()?)
}

#[cfg(not(feature = "gpu"))]
fn open() -> Outcome<Device> {
    check_gpu_support().map(|()| Device::CPU)
}
