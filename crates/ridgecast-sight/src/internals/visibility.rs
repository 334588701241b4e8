//! Sets up sight lines, viewsheds, horizons and shade.

pub use crate::visibility::line::check_sight_line;
pub use crate::visibility::viewshed::{
    Sheet, count_sheet, least_height_sheet, reached_regions, tally_sheet, viewshed_sheet,
};

use crate::error::{Error, check};
use crate::ground::{Ground, with_samples};
use crate::visibility::line::{Eye, SightOptions};
use crate::visibility::shade::Locality;
use ridgecast_io::internals::is_on_earth;
use ridgecast_io::{HeightMap, Observer};

/// The legend's caption for [`count_observers`](crate::count_observers).
pub const OBSERVERS_CAPTION: &str = "observers:";
/// The legend's caption for [`sun_hours`](crate::sun_hours).
pub const SUN_HOURS_CAPTION: &str = "hours of sun:";
/// The legend's caption for [`sky_view`](crate::sky_view).
pub const SKY_VIEW_CAPTION: &str = "sky view:";

/// Sets the refraction that the user gave, if any. It then applies on any body.
pub fn set_refraction(options: &mut SightOptions, given: Option<f64>) {
    if let Some(refraction) = given {
        (options.refraction, options.is_refraction_given) = (refraction, true);
    }
}

/// Checks that an observer can stand where it is, with its own settings.
///
/// # Errors
/// If an option is out of range, or there is no ground there.
pub fn check_observer(
    ground: &Ground<'_>,
    observer: &Observer,
    options: &SightOptions,
) -> Result<(), Error> {
    with_samples!(ground, samples => Eye::new(ground, samples, observer.position, &options.for_observer(observer)).map(drop))
}

/// Checks that a target is on the map. It may be in a hole.
///
/// # Errors
/// If it is not, or its height is out of range.
pub fn check_target(
    ground: &Ground<'_>,
    target: &Observer,
    options: &SightOptions,
) -> Result<(), Error> {
    options.for_pair(&[Observer::new(target.position, None), *target]).validate()?;
    with_samples!(ground, samples => ground.locate(samples, "target", target.position).map(drop))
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

/// Converts a bearing from the map's north at a position to a true one, on any body. `None` if true north is not known.
pub fn true_bearing(ground: &Ground<'_>, position: [f64; 2], bearing: f64) -> Option<f64> {
    Some(
        Locality::at(ground.whole.place.crs.as_ref()?, &ground.frame, position)?
            .true_bearing(bearing),
    )
}

/// Puts water over a map's holes and its lower ground, for shade.
///
/// # Errors
/// If the level is out of range.
pub fn flood(map: &mut HeightMap, sea_level: f64) -> Result<(), Error> {
    check("the sea level", sea_level, -1e9..=1e9)?;
    let level = (sea_level / map.frame().scale()[2]) as f32;
    map.heights.iter_mut().for_each(|height| *height = height.max(level));
    Ok(())
}

/// Warns if sight reaches so far on a map without a coordinate system that the missing curvature
/// matters, unless the user chose a flat Earth.
pub fn flat_earth_warning(ground: &Ground<'_>, options: &SightOptions) -> Option<String> {
    /// Over this many metres the Earth falls away by 27 m.
    const WIDE: f64 = 20_000.0;
    let (cell, size) = (ground.cell(), ground.source.region().size());
    let width = (cell[0] * size[0] as f64).max(cell[1] * size[1] as f64);
    let reach = options.radius.map_or(width, |radius| width.min(2.0 * radius));
    (!ground.is_endless() && ground.planet_radius.is_none() && !options.is_flat && reach >= WIDE).then(|| {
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
