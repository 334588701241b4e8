//! The defaults of every front end, other than those of [`SightOptions`](crate::SightOptions) and
//! [`RenderOptions`](crate::RenderOptions).

pub use crate::sensors::defaults::*;

/// The minutes between the shadows that are cast for the hours of sun.
pub const SUN_STEP_MINUTES: f64 = 10.0;
/// The number of evenly spaced bearings along which a horizon is found.
pub const HORIZON_BEARINGS: u32 = 360;
