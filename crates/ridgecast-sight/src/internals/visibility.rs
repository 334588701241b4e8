//! Sets up sight lines, viewsheds, horizons and shade.

pub use crate::visibility::line::check_sight_line;

use crate::error::Error;
use crate::ground::Ground;
use crate::visibility::line::SightOptions;
use crate::visibility::shade::Locality;
use ridgecast_io::HeightMap;
use ridgecast_io::internals::is_on_earth;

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
/// If the location is out of range, or the map is of another body than the Earth.
pub fn locality(
    location: Option<[f64; 2]>,
    map: Option<&HeightMap>,
) -> Result<Option<Locality>, Error> {
    if let Some(crs) = map.and_then(|map| map.place.crs.as_ref()).filter(|crs| !is_on_earth(crs)) {
        return Err(Error::InvalidOption(format!(
            "the map's coordinate system, {crs}, is not the Earth's, and only the Earth's sun is known by date; give the sun's bearing and elevation instead"
        )));
    }
    Ok(location.map(Locality::new).transpose()?.or_else(|| Locality::of_map(map?)))
}

/// Converts bearings from the map's north to true ones, on any body. `None` if true north is not known.
pub fn true_bearings(map: &HeightMap) -> Option<impl Fn(f64) -> f64 + use<>> {
    Locality::on_any_body(map).map(|locality| move |bearing| locality.true_bearing(bearing))
}

/// Warns if sight reaches so far on a map without a coordinate system that the missing curvature
/// matters, unless the user chose a flat Earth.
pub fn flat_earth_warning(map: &HeightMap, options: &SightOptions) -> Option<String> {
    /// Over this many metres the Earth falls away by 27 m.
    const WIDE: f64 = 20_000.0;
    let cell = map.place.lattice().cell_size();
    let width = (cell[0] * map.size[0] as f64).max(cell[1] * map.size[1] as f64);
    let reach = options.radius.map_or(width, |radius| width.min(2.0 * radius));
    (map.place.crs.is_none() && !options.is_flat && reach >= WIDE).then(|| {
        format!(
            "the map is {:.0} km wide but has no coordinate system, so the Earth is taken as flat and too much is visible; pass --crs for its curvature, or --flat if that is meant",
            width / 1e3
        )
    })
}

/// `count` bearings that divide the circle evenly, starting at north.
pub fn even_bearings(count: u32) -> Vec<f64> {
    (0..count).map(|number| f64::from(number) * 360.0 / f64::from(count)).collect()
}
