//! Rigs and batches of rays that stay on the device, from poses to readings.
//!
//! | Part | Does |
//! |---|---|
//! | `sensors`, `caster` | A rig's step and a batch of rays, as launches of `kernels/` |
//! | `runner`, `arrays`, `job` | Keep the device up to date, bring the caller's arrays to it, and launch |
//! | `stage` | Lays out the instances that one rig sees |
//! | `accelerator`, `store`, `baking` | Keep one copy of the geometry for all rigs |
//! | `platform`, `portable`, `cuda` | Memory and launches, through wgpu and through CUDA |

mod accelerator;
mod arrays;
mod baking;
mod caster;
mod cuda;
mod job;
mod platform;
mod portable;
mod runner;
mod sensors;
mod source;
mod stage;
mod store;

pub use accelerator::Accelerator;
pub use arrays::{DeviceAddress, Element, Input, Launch, Output, Outputs, PoseForm, Poses};
pub use caster::{Caster, RayArrays};
pub use cuda::{compile_for_cuda, find_nvrtc_in};
pub use sensors::{Rig, StepArrays};
pub use stage::Sight;
