//! Opens the GPU, where this build has one.

use crate::failure::{Failure, Outcome};
use crate::threads::run;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use ridgecast::Device;
use std::ffi::CString;
use std::sync::OnceLock;

/// One geometry's GPU device. It is opened on first use, and keeps its copy of the geometry from
/// call to call.
#[derive(Default)]
pub struct DeviceCache(OnceLock<Device>);

/// The id of the process that opened the GPU. A driver does not survive a fork.
static OWNER: OnceLock<u32> = OnceLock::new();

impl DeviceCache {
    pub fn device(&self, py: Python<'_>, name: &str) -> Outcome<Device> {
        if name.eq_ignore_ascii_case("cpu") {
            return Ok(Device::CPU);
        } else if !name.eq_ignore_ascii_case("gpu") {
            return Err(Failure::value(format!("device is {name:?}; use \"cpu\" or \"gpu\"")));
        } else if cfg!(feature = "gpu")
            && *OWNER.get_or_init(std::process::id) != std::process::id()
        {
            return Err(Failure::device(
                "the GPU was opened before this process forked; start workers with \"spawn\"",
            ));
        } else if let Some(device) = self.0.get() {
            return Ok(device.clone());
        }
        let device = run(py, |_| open())?;
        if device.is_software() {
            let text =
                format!("the adapter {} is a software one, and slower than the CPU", device.name());
            let category = py.get_type::<PyRuntimeWarning>();
            PyErr::warn(py, &category, &CString::new(text).unwrap_or_default(), 1)?;
        }
        Ok(self.0.get_or_init(|| device).clone())
    }
}

impl Drop for DeviceCache {
    fn drop(&mut self) {
        // In a forked child, closing the parent's device would call into a dead driver.
        if OWNER.get() != Some(&std::process::id()) {
            std::mem::forget(self.0.take());
        }
    }
}

#[cfg(feature = "gpu")]
fn open() -> Outcome<Device> {
    Ok(ridgecast_gpu::open()?)
}

#[cfg(not(feature = "gpu"))]
fn open() -> Outcome<Device> {
    Err(Failure::device(
        "this build has no GPU support; install it again with MATURIN_PEP517_ARGS=\"--features gpu\", or use device=\"cpu\"",
    ))
}
