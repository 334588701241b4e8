//! Sets up sight lines, viewsheds, horizons and shade.

pub use crate::visibility::line::check_sight_line;

use crate::error::Error;
use crate::ground::Ground;
use crate::visibility::line::SightOptions;
use crate::visibility::shade::Locality;
use ridgecast_io::HeightMap;

/// The legend's caption for [`count_observers`](crate::count_observers).
pub const OBSERVERS_CAPTION: &str = "observers:";
/// The legend's caption for [`sun_hours`](crate::sun_hours).
pub const SUN_HOURS_CAPTION: &str = "hours of sun:";
/// The legend's caption for [`sky_view`](crate::sky_view).
pub const SKY_VIEW_CAPTION: &str = "sky view:";

/// Checks that an observer can stand at a position.
///
/// # Errors
/// If an option is out of range, or there is no ground there.
pub fn check_observer(
    ground: &Ground<'_>,
    position: [f64; 2],
    options: &SightOptions,
) -> Result<(), Error> {
    check_sight_line(ground, position, position, options)
}

/// Where the sun is seen from: the longitude and latitude that the user gave, or else the map's
/// centre. `None` if neither is known.
///
/// # Errors
/// If the location is out of range.
pub fn locality(
    location: Option<[f64; 2]>,
    map: Option<&HeightMap>,
) -> Result<Option<Locality>, Error> {
    Ok(location.map(Locality::new).transpose()?.or_else(|| Locality::of_map(map?)))
}

/// `count` bearings that divide the circle evenly, starting at north.
pub fn even_bearings(count: u32) -> Vec<f64> {
    (0..count).map(|number| f64::from(number) * 360.0 / f64::from(count)).collect()
}
