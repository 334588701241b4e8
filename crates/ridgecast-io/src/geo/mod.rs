//! Where a map stands on the Earth, and how its coordinates become metres.

mod catalogue;
mod crs;
mod frame;
pub(crate) mod geo_keys;
mod grid_mapping;
mod height_unit;
mod horizontal;
mod identify;
pub(crate) mod internals;
mod keys_to_wkt;
mod longitudes;
mod methods;
mod place;
pub(crate) mod prj;
#[cfg_attr(not(feature = "crs"), path = "without_proj.rs")]
mod proj;
mod transform;
mod vertical;
mod wkt;
mod wkt2;

pub use crs::Crs;
pub use frame::Frame;
pub use height_unit::HeightUnit;
pub use place::Place;
pub(crate) use transform::Transform;
