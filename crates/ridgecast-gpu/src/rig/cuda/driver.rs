//! The few functions of CUDA's driver API that a rig calls, as `cuda.h` declares them.

use super::library::functions;
use ridgecast::Error;
use ridgecast::internals::backend::device_error;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

/// A context, a module, a function or a stream. Each is a pointer that only the driver follows.
pub(super) type Handle = usize;

pub(super) const OUT_OF_MEMORY: c_int = 2;
pub(super) const CAPABILITY_ATTRIBUTES: [c_int; 2] = [75, 76];
pub(super) const POINTER_DEVICE_ORDINAL: c_int = 9;
pub(super) const RELAXED_CAPTURE: c_int = 2;

const FILE: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

functions!(Driver {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorString(c_int, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuCtxPushCurrent_v2(Handle);
    cuCtxPopCurrent_v2(*mut Handle);
    cuCtxSynchronize();
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemcpyHtoD_v2(u64, *const c_void, usize);
    cuMemcpyDtoH_v2(*mut c_void, u64, usize);
    cuMemcpyDtoD_v2(u64, u64, usize);
    cuPointerGetAttribute(*mut c_void, c_int, u64);
    cuStreamIsCapturing(Handle, *mut c_int);
    cuThreadExchangeStreamCaptureMode(*mut c_int);
    cuModuleLoadData(*mut Handle, *const c_void);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuLaunchKernel(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void, *mut *mut c_void);
});

/// Loads and starts the driver. It stays for the life of the process.
pub(super) fn get() -> Result<&'static Driver, Error> {
    static DRIVER: OnceLock<Driver> = OnceLock::new();
    if let Some(driver) = DRIVER.get() {
        return Ok(driver);
    }
    // SAFETY: this is the name of NVIDIA's driver.
    let driver =
        unsafe { libloading::Library::new(FILE).and_then(|library| Driver::load(library)) };
    let driver = driver.map_err(|error| {
        device_error(format!(
            "NVIDIA's driver was not found ({error}); install it, give a container its GPUs, or use the device \"gpu\" or \"cpu\""
        ))
    })?;
    // SAFETY: it takes no pointer.
    let status = unsafe { (driver.cuInit)(0) };
    match status {
        0 => Ok(DRIVER.get_or_init(|| driver)),
        _ => Err(device_error(format!(
            "CUDA cannot start ({}); check the card with nvidia-smi and CUDA_VISIBLE_DEVICES, or use the device \"gpu\" or \"cpu\"",
            driver.describe(status)
        ))),
    }
}

impl Driver {
    pub fn describe(&self, status: c_int) -> String {
        let mut text = std::ptr::null();
        // SAFETY: the driver writes a pointer to a static string that ends in a zero, or leaves it null.
        unsafe {
            (self.cuGetErrorString)(status, &mut text);
            match text.is_null() {
                true => format!("error {status}"),
                false => CStr::from_ptr(text).to_string_lossy().into_owned(),
            }
        }
    }
}
