//! Procedural ground materials: what covers the ground and what colour it has, from its height,
//! slope and concavity. Maps, chunks and pictures all paint by these rules.

mod cover;
pub(crate) mod form;
mod map;
mod noise;
mod palette;
mod point;
mod riverside;
mod rules;

pub use cover::{Cover, smoothstep};
pub use map::SurfaceMap;
pub use noise::Noise;
pub use palette::Palette;
pub(crate) use point::to_srgb;
pub use point::{SurfacePoint, Water, from_srgb};
pub use riverside::Riverside;
