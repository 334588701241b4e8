//! The horizontal part of a coordinate system, and the ground distance that its units stand for.

use super::proj::{self, Projection};
use super::wkt::{DEGREE, GEOGRAPHIC, Node, WGS84};
use super::{catalogue, identify};

pub(super) struct Horizontal {
    /// The definition in WKT 1.
    pub classic: Node,
    pub epsg: Option<u32>,
    pub is_geographic: bool,
    /// Whether its longitudes and latitudes count from a rotated pole, which WKT 1 cannot express.
    pub is_rotated: bool,
    /// The size of a unit of x and y: in radians if the system is geographic, and otherwise in
    /// metres.
    pub unit: f64,
    pub ellipsoid: [f64; 2],
    /// The radians from Greenwich to the prime meridian.
    meridian: f64,
    projection: Option<Projection>,
}

impl Horizontal {
    /// The horizontal part of a definition in any dialect.
    pub fn within(root: &Node) -> Option<Self> {
        let (given, classic) = (root.horizontal()?, catalogue::horizontal_of(root)?);
        let is_rotated = given.is_derived();
        let epsg = given.epsg().or_else(|| identify::epsg_of(&classic).filter(|_| !is_rotated));
        let (is_geographic, ellipsoid) =
            (classic.is(&GEOGRAPHIC), classic.ellipsoid().unwrap_or(WGS84));
        // Web Mercator's text is only a stand-in, so for it the table's PROJ string comes first.
        let listed = epsg.and_then(catalogue::proj_string).map(str::to_owned);
        let is_stand_in = epsg == Some(catalogue::WEB_MERCATOR);
        let own = proj::proj_string(&classic.to_string()).filter(|_| !is_stand_in);
        let mut definitions = own.into_iter().chain(listed).filter(|_| !is_geographic);
        let projection = definitions.find_map(|definition| Projection::new(&definition, ellipsoid));
        let meridian = classic.find(&["PRIMEM"]).and_then(|node| node.number(1));
        let (meridian, unit) = (meridian.unwrap_or(0.0) * DEGREE, classic.unit()?);
        Some(Self {
            classic,
            epsg,
            is_geographic,
            is_rotated,
            unit,
            ellipsoid,
            meridian,
            projection,
        })
    }

    /// The EPSG code, if it says all that the definition does. It does not if the definition has a
    /// datum shift of its own.
    pub fn whole_code(&self) -> Option<u32> {
        let shift = self.classic.shift().filter(|terms| terms.iter().any(|&term| term != 0.0));
        let has_grid =
            self.classic.find(&["DATUM"]).is_some_and(|it| it.child(&["EXTENSION"]).is_some());
        self.epsg
            .filter(|&code| !has_grid && (shift.is_none() || shift == catalogue::usual_shift(code)))
    }

    /// Whether x depends on longitude alone and y on latitude alone, as in degrees and Mercator.
    /// The ground length of a unit then varies widely with latitude.
    pub fn is_cylindrical(&self) -> bool {
        self.is_geographic || self.projection.as_ref().is_some_and(Projection::is_cylindrical)
    }

    /// Whether its positions have a longitude and a latitude.
    pub fn has_angles(&self) -> bool {
        self.is_geographic || self.projection.is_some()
    }

    /// The longitude and latitude of a position, in radians.
    pub fn longitude_and_latitude(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        match &self.projection {
            Some(projection) => projection.longitude_and_latitude(position),
            None => self
                .is_geographic
                .then(|| [position[0] * self.unit + self.meridian, position[1] * self.unit]),
        }
    }

    /// The inverse of [`longitude_and_latitude`](Self::longitude_and_latitude).
    pub fn position(&self, angles @ [longitude, latitude]: [f64; 2]) -> Option<[f64; 2]> {
        match &self.projection {
            Some(projection) => projection.position(angles),
            None => self
                .is_geographic
                .then(|| [(longitude - self.meridian) / self.unit, latitude / self.unit]),
        }
    }

    /// The metres per unit of x and of y for a map around `centre`. A cylindrical system gets its
    /// true scale there. Any other projection gets its nominal unit, as is usual in surveying.
    pub fn scale(&self, centre: [f64; 2]) -> [f64; 2] {
        let stretched = self.is_cylindrical().then(|| self.ground_scale(centre));
        stretched.flatten().unwrap_or([self.unit; 2])
    }

    /// The metres on the ellipsoid that a unit of x and of y spans at a position.
    pub fn ground_scale(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let [equatorial, polar] = self.ellipsoid;
        let eccentricity_squared = 1.0 - (polar / equatorial).powi(2);
        let prime_vertical =
            |sine: f64| equatorial / (1.0 - eccentricity_squared * sine * sine).sqrt();
        if self.is_geographic {
            let (sine, cosine) = libm::sincos(y * self.unit);
            let across = prime_vertical(sine);
            let meridional = across.powi(3) * (1.0 - eccentricity_squared) / equatorial.powi(2);
            return Some([across * cosine, meridional].map(|radius| radius * self.unit));
        }
        // Measure short chords in Earth-centred coordinates. Unlike differences of longitude, they
        // behave well at the poles and across the antimeridian.
        let in_space = |position| {
            let [longitude, latitude] = self.longitude_and_latitude(position)?.map(libm::sincos);
            let across = prime_vertical(latitude.0);
            let up = (1.0 - eccentricity_squared) * latitude.0;
            Some(
                ridgecast::Vec3::new(latitude.1 * longitude.1, latitude.1 * longitude.0, up)
                    * across,
            )
        };
        let step = 100.0 / self.unit;
        let along = |[east, north]: [f64; 2]| {
            let chord = in_space([x + east, y + north])? - in_space([x - east, y - north])?;
            Some(chord.length() / (2.0 * step)).filter(|&scale| scale > 0.0)
        };
        Some([along([step, 0.0])?, along([0.0, step])?])
    }
}

/// Two are equal if they put a position in the same place.
impl PartialEq for Horizontal {
    fn eq(&self, other: &Self) -> bool {
        match (self.epsg, other.epsg) {
            (Some(one), Some(other)) => one == other,
            _ => {
                self.is_rotated == other.is_rotated
                    && (self.classic.to_string() == other.classic.to_string()
                        || identify::are_alike(&self.classic, &other.classic))
            }
        }
    }
}
