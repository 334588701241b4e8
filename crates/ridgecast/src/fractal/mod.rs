//! Diamond-square on an endless lattice: windows of heights from a recipe.
//!
//! Every displacement is a hash of its place, so any window can be made alone and agrees with
//! every other. All paths add in one fixed order and never fuse a multiply with an add, which
//! makes heights bit-identical everywhere. Changing that order would move everyone's world.

pub(crate) mod bounds;
pub(crate) mod continent;
mod curve;
mod erosion;
mod geography;
mod guide;
mod gullies;
mod hash;
mod landscape;
pub(crate) mod level_cache;
mod patch;
pub(crate) mod plan;
pub(crate) mod point;
mod presets;
pub(crate) mod pyramid;
mod recipe;
mod refine;
mod shaping;
pub(crate) mod stencil;
mod subdivide;
pub(crate) mod window;

pub use geography::Continent;
pub use guide::Guide;
pub use landscape::Landscape;
pub(crate) use patch::Span;
pub use recipe::{Corners, Recipe, Style, point_count};
pub use shaping::{Curve, Erosion};
