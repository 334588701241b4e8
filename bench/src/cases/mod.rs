//! The cases, by the first part of their id. Each checks our answers before it reports a speed.

pub mod choices;
mod cold_ground;
pub mod collide;
pub mod continent;
pub mod cuda;
pub mod endless;
pub mod field;
pub mod files;
pub mod fractal;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod mesh;
pub mod python;
#[cfg(feature = "rapier")]
pub mod rapier;
mod rays;
pub mod rig;
mod scatter;
pub mod scene;
pub mod sight;
mod slivers;
pub mod wasm;
pub mod window;
pub mod world;
