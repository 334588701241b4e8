//! Coordinate reference systems (CRS), and the ground distance that their units stand for.

use super::geo_keys::{self, GeoKeys};
use super::height_unit::HeightUnit;
use super::proj::{self, Projection};
use super::wkt::{GEOGRAPHIC, Node, VERTICAL, quote};
use super::{identify, keys_to_wkt};
use crate::error::{Fault, UnknownName};
use crate::features::if_enabled;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

const WGS84: [f64; 2] = [6_378_137.0, 6_356_752.314_245_179];

/// A coordinate system. It parses from `EPSG:32611` or well-known text, and prints as that code or
/// else as its name. Two are equal if they put a position in the same place.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Crs(Arc<Definition>);

struct Definition {
    wkt: String,
    tree: Node,
    epsg: Option<u32>,
    is_geographic: bool,
    /// The size of a unit of x and y: in radians if the system is geographic, and otherwise in
    /// metres.
    unit: f64,
    ellipsoid: [f64; 2],
    projection: Option<Projection>,
    /// The GeoTIFF keys that this came from, if any. They are written back unchanged, which
    /// preserves even those that are not understood here.
    keys: Option<GeoKeys>,
}

impl Definition {
    fn new(wkt: &str, keys: Option<GeoKeys>) -> Option<Self> {
        let tree = proj::parse_wkt(wkt)?;
        let system = tree.horizontal()?;
        let epsg = system.epsg().or_else(|| identify::epsg_of(system));
        let (is_geographic, ellipsoid) =
            (system.is(&GEOGRAPHIC), system.ellipsoid().unwrap_or(WGS84));
        let listed = epsg.and_then(listed).map(|[_, proj_string]| proj_string.to_owned());
        let horizontal = wkt.split(",VERTCS").next().unwrap_or(wkt);
        let projection = listed
            .or_else(|| proj::proj_string(horizontal))
            .filter(|_| !is_geographic)
            .and_then(|definition| Projection::new(&definition, ellipsoid));
        let unit = system.unit()?;
        Some(Self {
            wkt: wkt.to_owned(),
            tree,
            epsg,
            is_geographic,
            unit,
            ellipsoid,
            projection,
            keys,
        })
    }
}

/// The well-known text and the PROJ string of an EPSG code.
fn listed(code: u32) -> Option<[&'static str; 2]> {
    proj::listed(code.try_into().ok()?).map(|listed| [listed.wkt, listed.proj4])
}

impl Crs {
    /// `None` for a code that is not in the built-in list. That list is empty without the Cargo feature `crs`.
    pub fn from_epsg(code: u32) -> Option<Self> {
        Self::from_wkt(listed(code)?[0])
    }

    /// Fails if this build leaves coordinate systems out. Ignoring one would take degrees for metres.
    pub(crate) fn require_feature() -> Result<(), Fault> {
        if_enabled!("crs", ())
    }

    pub(crate) fn from_wkt(wkt: &str) -> Option<Self> {
        Definition::new(wkt.trim(), None).map(|definition| Self(Arc::new(definition)))
    }

    pub(crate) fn from_keys(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<Self> {
        let wkt = keys_to_wkt::wkt_of(keys, warnings)?;
        Definition::new(&wkt, Some(keys.clone())).map(|definition| Self(Arc::new(definition)))
    }

    /// The code of the horizontal system, if it has one.
    pub fn epsg(&self) -> Option<u32> {
        self.0.epsg
    }

    /// The definition as well-known text.
    pub fn wkt(&self) -> &str {
        &self.0.wkt
    }

    /// The definition in WKT 1, the only version that readers of `.prj` files know. WKT 1 cannot
    /// express a geographic system with heights, so such a system is reduced to its horizontal
    /// part.
    pub(super) fn classic_wkt(&self) -> String {
        let Definition { wkt, tree, ellipsoid: [equatorial, polar], unit, .. } = &*self.0;
        let Some(system) = tree.horizontal().filter(|system| system.is(&["GEOGCRS", "GEODCRS"]))
        else {
            return wkt.clone();
        };
        let [name, datum] = [Some(system), system.child(&["DATUM", "ENSEMBLE"])]
            .map(|node| quote(node.map_or("unknown", Node::name)));
        let inverse_flattening =
            if polar < equatorial { equatorial / (equatorial - polar) } else { 0.0 };
        let meridian = system.child(&["PRIMEM"]).and_then(|node| node.number(1)).unwrap_or(0.0);
        format!(
            "GEOGCS[{name},DATUM[{datum},SPHEROID[\"unknown\",{equatorial},{inverse_flattening}]],PRIMEM[\"meridian\",{meridian}],UNIT[\"unit\",{unit}]]"
        )
    }

    /// Whether x and y are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        self.0.is_geographic
    }

    /// The length of a projected system's unit in metres.
    pub(crate) fn linear_unit(&self) -> Option<f64> {
        (!self.0.is_geographic).then_some(self.0.unit)
    }

    pub(crate) fn height_unit(&self) -> Option<HeightUnit> {
        HeightUnit::of_length(self.0.tree.find(&VERTICAL)?.unit()?)
    }

    /// Whether x and y count metres on the ground, as well as the projection can.
    pub(crate) fn is_metric(&self) -> bool {
        self.linear_unit() == Some(1.0) && !self.is_cylindrical()
    }

    pub(crate) fn ellipsoid(&self) -> [f64; 2] {
        self.0.ellipsoid
    }

    /// Whether x depends on longitude alone and y on latitude alone, as in degrees and Mercator.
    /// The ground length of a unit then varies widely with latitude.
    pub(crate) fn is_cylindrical(&self) -> bool {
        self.0.is_geographic || self.0.projection.as_ref().is_some_and(Projection::is_cylindrical)
    }

    pub(crate) fn to_keys(&self) -> GeoKeys {
        let Definition { keys, epsg, is_geographic, wkt, tree, unit, .. } = &*self.0;
        keys.clone().unwrap_or_else(|| {
            let vertical = tree.find(&VERTICAL).and_then(Node::epsg);
            geo_keys::describing(*epsg, *is_geographic, *unit, wkt, vertical)
        })
    }

    /// The longitude and latitude of a position, in radians.
    pub(crate) fn longitude_and_latitude(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        match &self.0.projection {
            Some(projection) => projection.longitude_and_latitude(position),
            None => self.0.is_geographic.then(|| position.map(|angle| angle * self.0.unit)),
        }
    }

    /// The metres per unit of x and of y for a map around `centre`. A cylindrical system gets its
    /// true scale there. Any other projection gets its nominal unit, as is usual in surveying.
    pub(crate) fn scale(&self, centre: [f64; 2]) -> [f64; 2] {
        let stretched = self.is_cylindrical().then(|| self.ground_scale(centre));
        stretched.flatten().unwrap_or([self.0.unit; 2])
    }

    /// The metres on the ellipsoid that a unit of x and of y spans at a position.
    pub(crate) fn ground_scale(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let [equatorial, polar] = self.0.ellipsoid;
        let eccentricity_squared = 1.0 - (polar / equatorial).powi(2);
        let prime_vertical =
            |sine: f64| equatorial / (1.0 - eccentricity_squared * sine * sine).sqrt();
        if self.0.is_geographic {
            let (sine, cosine) = libm::sincos(y * self.0.unit);
            let across = prime_vertical(sine);
            let meridional = across.powi(3) * (1.0 - eccentricity_squared) / equatorial.powi(2);
            return Some([across * cosine, meridional].map(|radius| radius * self.0.unit));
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
        let step = 100.0 / self.0.unit;
        let along = |[east, north]: [f64; 2]| {
            let chord = in_space([x + east, y + north])? - in_space([x - east, y - north])?;
            Some(chord.length() / (2.0 * step)).filter(|&scale| scale > 0.0)
        };
        Some([along([step, 0.0])?, along([0.0, step])?])
    }
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        match (self.0.epsg, other.0.epsg) {
            (Some(one), Some(other)) => one == other,
            _ => {
                let systems = self.0.tree.horizontal().zip(other.0.tree.horizontal());
                self.0.wkt == other.0.wkt || systems.is_some_and(|(a, b)| identify::are_alike(a, b))
            }
        }
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.epsg {
            Some(code) => write!(formatter, "EPSG:{code}"),
            None => {
                let name = self.0.tree.horizontal().map_or("", Node::name);
                formatter.write_str(&name.replace(char::is_control, " "))
            }
        }
    }
}

impl fmt::Debug for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Crs({self})")
    }
}

impl FromStr for Crs {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        Self::require_feature().map_err(UnknownName::because)?;
        let code = text.trim().to_ascii_lowercase().trim_start_matches("epsg:").trim().parse();
        code.map_or_else(|_| Self::from_wkt(text), Self::from_epsg).ok_or_else(|| {
            let forms = ["a listed code such as EPSG:32611", "well-known text"];
            UnknownName::new(text, "a known coordinate system", forms)
        })
    }
}

impl TryFrom<String> for Crs {
    type Error = UnknownName;

    fn try_from(text: String) -> Result<Self, UnknownName> {
        text.parse()
    }
}

/// Text that parses to the same system.
impl From<Crs> for String {
    fn from(crs: Crs) -> Self {
        match crs.epsg().and_then(listed) {
            Some(_) => crs.to_string(),
            None => crs.0.wkt.clone(),
        }
    }
}
