//! What Ridgecast's tests and benchmarks share. Nothing here uses the engine's own ray tests.

pub mod conformance;
pub mod drainage;
pub mod ground;
pub mod integer_oracle;
pub mod meshes;
pub mod oracle;
mod random;
pub mod rays;
pub mod shapes;
pub mod sight;
pub mod slivers;
pub mod solids;
pub mod worlds;

pub use random::{Random, seeded};

/// Runs the manual's examples as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/tutorials/game.md")]
#[doc = include_str!("../../../docs/terrain.md")]
#[doc = include_str!("../../../docs/endless.md")]
#[doc = include_str!("../../../docs/steps.md")]
#[doc = include_str!("../../../docs/scatter.md")]
#[doc = include_str!("../../../docs/streaming.md")]
#[doc = include_str!("../../../docs/materials.md")]
#[doc = include_str!("../../../docs/continents.md")]
#[doc = include_str!("../../../docs/rays.md")]
#[doc = include_str!("../../../docs/meshes.md")]
#[doc = include_str!("../../../docs/trees.md")]
#[doc = include_str!("../../../docs/collisions.md")]
#[doc = include_str!("../../../docs/scenes.md")]
struct Manual;
