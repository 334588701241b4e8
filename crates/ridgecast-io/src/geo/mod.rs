//! Where a map stands on the Earth, and how its coordinates become metres.

mod crs;
mod frame;
pub(crate) mod geo_keys;
mod height_unit;
mod identify;
pub(crate) mod internals;
mod keys_to_wkt;
mod place;
pub(crate) mod prj;
#[cfg_attr(not(feature = "crs"), path = "without_proj.rs")]
mod proj;
mod wkt;

pub use crs::Crs;
pub use frame::Frame;
pub use height_unit::HeightUnit;
pub use place::Place;
