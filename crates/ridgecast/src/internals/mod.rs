//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub mod backend;
pub mod indices;
pub mod materials;
pub mod probes;
pub mod raster;
pub mod state;
pub mod streaming;
pub mod support;
pub mod testing;
pub mod trees;
pub mod worlds;
