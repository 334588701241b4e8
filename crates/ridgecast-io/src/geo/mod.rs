//! Where a map stands on the Earth, and how its coordinates become metres.

mod crs;
mod frame;
mod geo_keys;
mod height_unit;
mod identify;
mod keys_to_wkt;
mod place;
pub(crate) mod prj;
mod projection;
mod wkt;

pub use crs::Crs;
pub use frame::Frame;
pub(crate) use geo_keys::GeoKeys;
pub use height_unit::HeightUnit;
pub use place::Place;
