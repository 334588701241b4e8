//! The kernels that decide hits on the device, against the CPU: as WGSL, and as CUDA.
//!
//! The CUDA source runs on the host, behind the stand-in of `host_cuda`. With `RIDGECAST_TEST_CARD` set, it runs on the
//! first NVIDIA card.

mod oracle;
mod rays;
mod sensors;
mod updates;

use ridgecast_gpu::Accelerator;
use ridgecast_gpu::internals::find_nvrtc_in;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Once;

#[allow(unsafe_code)]
fn load_the_stand_in() {
    let built = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/host_cuda/build"))
        .output()
        .unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let folder = PathBuf::from(String::from_utf8(built.stdout).unwrap().trim_end());
    // SAFETY: it is our own library, and runs nothing when it is loaded.
    std::mem::forget(unsafe { libloading::Library::new(folder.join("libcuda.so.1")) }.unwrap());
    find_nvrtc_in(vec![folder]);
}

/// New ones, which hold nothing yet.
fn accelerators() -> Vec<Accelerator> {
    static STAND_IN: Once = Once::new();
    let has_card = std::env::var_os("RIDGECAST_TEST_CARD").is_some();
    let mut all = vec![Accelerator::gpu().unwrap()];
    // The stand-in is built as Linux builds libraries.
    if has_card || cfg!(target_os = "linux") {
        STAND_IN.call_once(|| {
            if !has_card {
                load_the_stand_in()
            }
        });
        all.push(Accelerator::cuda(0).unwrap());
    }
    all
}
