//! NVIDIA's own compiler on the CUDA source. It is a program of its own, since the other tests load a stand-in.

use ridgecast_gpu::internals::{compile_for_cuda, find_nvrtc_in};
use std::path::Path;

#[test]
fn the_kernels_compile_for_old_and_new_cards() {
    // Where `.ci/install` puts it.
    let libraries = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/lib");
    let pythons = libraries.read_dir().into_iter().flatten().flatten();
    find_nvrtc_in(pythons.map(|own| own.path().join("site-packages/nvidia/cu13/lib")).collect());

    let holds =
        |image: &[u8], text: &str| image.windows(text.len()).any(|own| own == text.as_bytes());
    let machine_code = compile_for_cuda(90).unwrap();
    assert!(machine_code.starts_with(b"\x7fELF") && holds(&machine_code, "ridgecast_scan"));
    // A card that NVRTC does not know yet gets PTX.
    assert!(holds(&compile_for_cuda(990).unwrap(), ".entry ridgecast_rays"));
    let error = compile_for_cuda(20).unwrap_err().to_string();
    assert!(error.contains("compute capability 2.0; use an older one"), "{error}");
}
