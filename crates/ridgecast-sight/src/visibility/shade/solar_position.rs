//! Where the sun stands, by NREL's Solar Position Algorithm (Reda and Andreas, 2004).

use crate::error::{Error, check};
use ridgecast::Vec3;
use ridgecast_io::internals::{is_on_earth, longitude_and_latitude};
use ridgecast_io::{Crs, Frame, HeightMap};
use solar_positioning::time::JulianDate;
use solar_positioning::{Location, RefractionCorrection, SolarPositions, delta_t};
use std::time::{SystemTime, UNIX_EPOCH};

pub(super) const DAY: f64 = 86_400.0;

/// The direction of the sun's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Degrees clockwise from the map's north.
    pub bearing: f64,
    /// Degrees above the horizontal.
    pub elevation: f64,
}

impl Sun {
    /// The unit vector toward the sun.
    pub(super) fn direction(self) -> Vec3 {
        let [(east, north), (up, along)] =
            [self.bearing, self.elevation].map(|degrees| libm::sincos(degrees.to_radians()));
        Vec3::new(east * along, north * along, up)
    }

    pub(super) fn toward(Vec3 { x, y, z }: Vec3) -> Self {
        Self {
            bearing: libm::atan2(x, y).to_degrees(),
            elevation: libm::atan2(z, libm::hypot(x, y)).to_degrees(),
        }
    }
}

/// Where on the Earth a map lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Locality {
    longitude: f64,
    latitude: f64,
    /// The grid convergence: the true bearing of the map's north, in degrees.
    convergence: f64,
}

impl Locality {
    /// From degrees east and north, for a map whose north is true north.
    ///
    /// # Errors
    /// If they are out of range.
    pub fn new([longitude, latitude]: [f64; 2]) -> Result<Self, Error> {
        check("the longitude", longitude, -360.0..=360.0)?;
        check("the latitude", latitude, -90.0..=90.0)?;
        Ok(Self {
            longitude: (longitude + 180.0).rem_euclid(360.0) - 180.0,
            latitude,
            convergence: 0.0,
        })
    }

    /// The locality of a map's centre, or `None` if its coordinate system does not give one on the Earth.
    pub fn of_map(map: &HeightMap) -> Option<Self> {
        let (crs, lattice) =
            (map.place.crs.as_ref().filter(|crs| is_on_earth(crs))?, map.place.lattice());
        let centre = [0, 1].map(|axis| {
            lattice.origin()[axis] + lattice.cell_size()[axis] * (map.size[axis] as f64 - 1.0) / 2.0
        });
        Self::at(crs, &map.frame(), centre)
    }

    /// The locality of a position on any body. On another than the Earth, only its bearings hold.
    pub(crate) fn at(crs: &Crs, frame: &Frame, [x, y]: [f64; 2]) -> Option<Self> {
        let step = 10.0 / frame.scale()[1];
        let (own, ahead) =
            (longitude_and_latitude(crs, [x, y])?, longitude_and_latitude(crs, [x, y + step])?);
        let [(sine, cosine), (ahead_sine, ahead_cosine), turn] =
            [own[1], ahead[1], ahead[0] - own[0]].map(libm::sincos);
        let bearing =
            libm::atan2(turn.0 * ahead_cosine, cosine * ahead_sine - sine * ahead_cosine * turn.1);
        Some(Self {
            convergence: bearing.to_degrees(),
            ..Self::new(own.map(f64::to_degrees)).ok()?
        })
    }

    /// Converts a bearing from the map's north to one from true north.
    pub fn true_bearing(&self, degrees: f64) -> f64 {
        (degrees + self.convergence).rem_euclid(360.0)
    }

    /// Where the sun is seen from here, with the refraction of standard air.
    ///
    /// # Errors
    /// If the year is before −500 or after 3000.
    pub fn sun_at(&self, time: SystemTime) -> Result<Sun, Error> {
        self.sun_at_second(seconds_of(time))
    }

    pub(super) fn sun_at_second(&self, seconds: f64) -> Result<Sun, Error> {
        let (place, days) =
            (Location { latitude: self.latitude, longitude: self.longitude }, seconds / DAY);
        let position = delta_t::estimate(1970.0 + days / 365.2425)
            .and_then(|lag| JulianDate::new(2_440_587.5 + days, lag))
            .and_then(|date| {
                SolarPositions::new().at_from_julian(
                    date,
                    place,
                    0.0,
                    Some(RefractionCorrection::standard()),
                )
            })
            .map_err(|_| {
                Error::InvalidOption("the sun is known for the years -500 to 3000".into())
            })?;
        Ok(Sun {
            bearing: (position.azimuth() - self.convergence).rem_euclid(360.0),
            elevation: position.elevation_angle(),
        })
    }

    /// The second at which the local day starts that has this date in UTC.
    pub(super) fn midnight(&self, date: SystemTime) -> f64 {
        (seconds_of(date) / DAY).floor() * DAY - self.longitude / 360.0 * DAY
    }
}

fn seconds_of(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH)
        .map_or_else(|before| -before.duration().as_secs_f64(), |after| after.as_secs_f64())
}
