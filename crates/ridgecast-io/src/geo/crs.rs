//! Coordinate reference systems (CRS): a horizontal system, perhaps with a vertical one.

use super::geo_keys::GeoKeys;
use super::height_unit::HeightUnit;
use super::horizontal::Horizontal;
use super::vertical::Vertical;
use super::wkt::{Node, local, quote};
use super::{catalogue, keys_to_wkt, proj, wkt2};
use crate::error::{Fault, UnknownName};
use crate::features::if_enabled;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// A coordinate system. It parses from `EPSG:32611`, from `EPSG:26910+5703` with a vertical system,
/// or from well-known text. It prints as the code of its horizontal system, or else as that one's
/// name. Two are equal if they put a horizontal position in the same place.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Crs(Arc<Definition>);

struct Definition {
    wkt: String,
    horizontal: Arc<Horizontal>,
    vertical: Option<Vertical>,
    /// The GeoTIFF keys that this came from, if any. They are written back unchanged, which
    /// preserves even those that are not understood here.
    keys: Option<GeoKeys>,
}

impl Definition {
    fn new(wkt: &str) -> Option<Self> {
        let mut root = proj::parse_wkt(wkt)?;
        // WKT 2 gives no codes for the parts of a compound system that has one itself.
        let code = root.child(&["COMPOUNDCRS"]).and_then(Node::epsg);
        root = code.and_then(catalogue::text).and_then(proj::parse_wkt).unwrap_or(root);
        let (horizontal, vertical) =
            (Arc::new(Horizontal::within(&root)?), Vertical::within(&root));
        Some(Self { wkt: wkt.to_owned(), horizontal, vertical, keys: None })
    }
}

/// A definition in WKT 1.
fn classic_wkt(horizontal: &Node, vertical: Option<&Vertical>) -> String {
    let Some(vertical) = vertical else { return horizontal.to_string() };
    let name = quote(&format!("{} + {}", horizontal.name(), vertical.name));
    format!("COMPD_CS[{name},{horizontal},{}]", vertical.wkt())
}

impl Crs {
    /// `None` for a code that is not in the built-in list. That list is empty without the Cargo feature `crs`.
    pub fn from_epsg(code: u32) -> Option<Self> {
        if wkt2::is_three_dimensional(code) {
            return Self::from_wkt(catalogue::text(code)?);
        }
        let vertical = catalogue::vertical(code);
        Self::from_wkt(&classic_wkt(&catalogue::horizontal(code)?, vertical.as_ref()))
    }

    /// Fails if this build leaves coordinate systems out. Ignoring one would take degrees for metres.
    pub(crate) fn require_feature() -> Result<(), Fault> {
        if_enabled!("crs", ())
    }

    pub(crate) fn from_wkt(wkt: &str) -> Option<Self> {
        Definition::new(wkt.trim()).map(|definition| Self(Arc::new(definition)))
    }

    pub(crate) fn from_keys(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<Self> {
        // The tiles of a mosaic all have the same keys, and parsing those takes longer than all else in a header.
        type Parsed = (GeoKeys, Option<Crs>, Vec<String>);
        thread_local!(static LAST: RefCell<Option<Parsed>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|(known, ..)| known != keys);
            let (_, crs, own) = last.get_or_insert_with(|| {
                let mut own = Vec::new();
                (keys.clone(), Self::parse_keys(keys, &mut own), own)
            });
            warnings.extend_from_slice(own);
            crs.clone()
        })
    }

    fn parse_keys(keys: &GeoKeys, warnings: &mut Vec<String>) -> Option<Self> {
        let mut own = Definition::new(&keys_to_wkt::wkt_of(keys, warnings)?)?;
        warnings.extend(keys.unknown_vertical_code().map(|code| {
            format!("its vertical system, EPSG:{code}, is not known here, so its values are taken as heights, and any copy but a .tif loses it")
        }));
        if let Some(vertical) =
            keys.vertical().filter(|it| it.has_datum() && own.vertical.is_none())
        {
            own.wkt = classic_wkt(&own.horizontal.classic, Some(&vertical));
            own.vertical = Some(vertical);
        }
        Some(Self(Arc::new(Definition { keys: Some(keys.clone()), ..own })))
    }

    /// From one code or two, as in `EPSG:32611`, `26910+5703` and `urn:ogc:def:crs:EPSG::4326`.
    fn from_codes(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let text = text.trim_start_matches("+init=").trim_start_matches("urn:ogc:def:crs:");
        let code = |text: &str| {
            text.trim().trim_start_matches("epsg").trim_start_matches(':').trim().parse().ok()
        };
        let Some((horizontal, vertical)) = text.split_once('+') else {
            return Self::from_epsg(code(text)?);
        };
        let vertical = catalogue::vertical(code(vertical)?)?;
        Some(Self::from_epsg(code(horizontal)?)?.with_vertical(Some(vertical)))
    }

    fn with_vertical(&self, vertical: Option<Vertical>) -> Self {
        let Definition { horizontal, keys, .. } = &*self.0;
        Self(Arc::new(Definition {
            wkt: classic_wkt(&horizontal.classic, vertical.as_ref()),
            horizontal: horizontal.clone(),
            keys: keys.clone().and_then(|keys| keys.with_vertical(vertical.as_ref())),
            vertical,
        }))
    }

    /// The same system for heights that count upward in `unit`, or in metres without one. A
    /// vertical system keeps its datum, and is dropped if it has none.
    pub(crate) fn for_heights(&self, unit: Option<HeightUnit>) -> Self {
        let unit = unit.unwrap_or(HeightUnit::Metre);
        let vertical = self.0.vertical.as_ref().filter(|vertical| vertical.has_datum());
        let vertical = vertical.map(|vertical| vertical.counting(unit));
        let of_keys = self.0.keys.as_ref().and_then(GeoKeys::vertical_unit);
        let keys_agree = of_keys.is_none_or(|metres| HeightUnit::of_length(metres) == Some(unit));
        if vertical == self.0.vertical && keys_agree {
            self.clone()
        } else {
            self.with_vertical(vertical)
        }
    }

    /// This system, with the vertical system of `other` if it has none itself.
    pub(crate) fn or_vertical_of(&self, other: Option<&Self>) -> Self {
        match (&self.0.vertical, other.and_then(|other| other.0.vertical.clone())) {
            (None, vertical @ Some(_)) => self.with_vertical(vertical),
            _ => self.clone(),
        }
    }

    /// The code of the horizontal system, if it has one.
    pub fn epsg(&self) -> Option<u32> {
        self.0.horizontal.epsg
    }

    /// The definition as well-known text.
    pub fn wkt(&self) -> &str {
        &self.0.wkt
    }

    /// The vertical system for a format that has no other place for the unit of the heights.
    fn vertical_stating(&self, unit: HeightUnit) -> Option<Vertical> {
        let own = self.for_heights(Some(unit)).0.vertical.clone();
        // Readers take heights without a system either as metres, or in the unit of x and y.
        let is_plain = unit == HeightUnit::Metre && self.linear_unit().is_none_or(|it| it == 1.0);
        own.or((!is_plain).then(|| Vertical::of_unit(unit.metres())))
    }

    /// The definition for a `.prj` file. Its readers know only WKT 1, and a vertical system only as
    /// ESRI writes it.
    pub(crate) fn prj_wkt(&self, unit: Option<HeightUnit>) -> String {
        let vertical = match unit {
            Some(unit) => self.vertical_stating(unit),
            None => self.for_heights(None).0.vertical.clone(),
        };
        let vertical = vertical.map(|vertical| format!(",{}", vertical.esri_wkt()));
        format!("{}{}", self.0.horizontal.classic, vertical.unwrap_or_default())
    }

    /// The definition in WKT 1 of points whose z counts in `unit`. Without a `crs`, a local system
    /// stands in, if there is a unit to state.
    pub(crate) fn wkt_of_points(crs: Option<&Self>, unit: HeightUnit) -> Option<String> {
        let stand_in = || Self::from_wkt(&local("unknown", 1.0, None));
        let crs = crs.cloned().or_else(|| stand_in().filter(|_| unit != HeightUnit::Metre))?;
        Some(classic_wkt(&crs.0.horizontal.classic, crs.vertical_stating(unit).as_ref()))
    }

    /// Whether x and y are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        self.0.horizontal.is_geographic
    }

    /// The length of a projected system's unit in metres.
    pub(crate) fn linear_unit(&self) -> Option<f64> {
        (!self.is_geographic()).then_some(self.0.horizontal.unit)
    }

    /// A whole turn of longitude in a geographic system's unit.
    pub(crate) fn turn(&self) -> Option<f64> {
        let turn = std::f64::consts::TAU / self.0.horizontal.unit;
        // The text rounds the unit, but 360° must be exact.
        self.is_geographic()
            .then(|| if (turn - turn.round()).abs() < 1e-6 { turn.round() } else { turn })
    }

    /// The metres in a unit of the vertical system.
    pub(crate) fn vertical_unit(&self) -> Option<f64> {
        self.0.vertical.as_ref().map(|vertical| vertical.unit)
    }

    pub(crate) fn height_unit(&self) -> Option<HeightUnit> {
        HeightUnit::of_length(self.vertical_unit()?)
    }

    /// Whether the vertical system counts downward.
    pub(crate) fn counts_depths(&self) -> bool {
        self.0.vertical.as_ref().is_some_and(|vertical| vertical.is_depth)
    }

    /// Whether x and y count metres on the ground, as well as the projection can.
    pub(crate) fn is_metric(&self) -> bool {
        self.linear_unit() == Some(1.0) && !self.0.horizontal.is_cylindrical()
    }

    pub(crate) fn has_rotated_pole(&self) -> bool {
        self.0.horizontal.is_rotated
    }

    pub(super) fn horizontal(&self) -> &Horizontal {
        &self.0.horizontal
    }

    pub(crate) fn to_keys(&self) -> GeoKeys {
        let Definition { horizontal, vertical, keys, wkt } = &*self.0;
        keys.clone().unwrap_or_else(|| {
            let wkt = match horizontal.is_rotated {
                true => wkt.replace('\n', ""),
                false => classic_wkt(&horizontal.classic, vertical.as_ref()),
            };
            GeoKeys::describing(horizontal, vertical.as_ref(), &wkt)
        })
    }

    /// The longitude and latitude of a position, in radians.
    pub(crate) fn longitude_and_latitude(&self, position: [f64; 2]) -> Option<[f64; 2]> {
        self.0.horizontal.longitude_and_latitude(position)
    }
}

impl PartialEq for Crs {
    fn eq(&self, other: &Self) -> bool {
        self.0.horizontal == other.0.horizontal
    }
}

impl fmt::Display for Crs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.epsg() {
            Some(code) => write!(formatter, "EPSG:{code}"),
            None => formatter
                .write_str(&self.0.horizontal.classic.name().replace(char::is_control, " ")),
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
        Self::from_codes(text).or_else(|| Self::from_wkt(text)).ok_or_else(|| {
            let forms = ["a listed code such as EPSG:32611 or EPSG:26910+5703", "well-known text"];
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
        let is_listed = |&code: &u32| catalogue::text(code).is_some();
        let vertical = crs
            .0
            .vertical
            .as_ref()
            .map(|vertical| vertical.epsg.filter(|&code| catalogue::vertical(code).is_some()));
        match (crs.0.horizontal.whole_code().filter(is_listed), vertical) {
            (Some(code), None) => format!("EPSG:{code}"),
            (Some(code), Some(Some(vertical))) => format!("EPSG:{code}+{vertical}"),
            _ => crs.0.wkt.clone(),
        }
    }
}
