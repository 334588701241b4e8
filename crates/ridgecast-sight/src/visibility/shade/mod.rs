//! Sun and sky on a map. The map is taken as flat, with one sun for all of it, and holes cast no
//! shadow.

mod insolation;
mod on_device;
mod shadow_sweep;
mod sky_view;
mod solar_position;
mod sun_path;

pub use insolation::{sun_hours, sun_hours_between, sunlit};
pub use sky_view::sky_view;
pub use solar_position::{Locality, Sun};
