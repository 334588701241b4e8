//! What a rig needs to draw a depth camera's picture without rays.

pub use crate::raster::{DepthBuffer, Screen};
