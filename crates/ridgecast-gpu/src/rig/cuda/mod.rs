//! The platform of CUDA. Its driver and its compiler are loaded at run time, so nothing of it is needed to build.
//!
//! Only `driver` and `card` need a real card. The kernels that `translate` writes also compile as plain C++.

#[allow(unsafe_code)]
mod card;
#[allow(unsafe_code)]
mod driver;
#[allow(unsafe_code)]
mod library;
#[allow(unsafe_code)]
mod nvrtc;
mod translate;

pub(super) use card::open;
pub use nvrtc::find_nvrtc_in;

use crate::shader::Contents;
use ridgecast::Error;

/// Compiles the kernels for a scene with all kinds of geometry, and a card of this compute capability, such as 90.
/// It needs NVRTC, but no card.
pub fn compile_for_cuda(capability: i32) -> Result<Vec<u8>, Error> {
    let contents = Contents { is_scene: true, has_fields: true, has_trees: true, has_shapes: true };
    let source = translate::to_cuda(&super::source::wgsl(contents, 1, 0))?;
    nvrtc::get(i32::MAX)?.compile(&source, capability)
}
