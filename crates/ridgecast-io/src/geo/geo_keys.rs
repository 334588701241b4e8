//! A GeoTIFF's key directory (OGC 19-008), which describes its coordinate system.

use super::horizontal::Horizontal;
use super::vertical::Vertical;
use super::{catalogue, wkt2};
use std::collections::BTreeMap;

pub(super) const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
pub(super) const CITATION: u16 = 1026;
pub(super) const GEOGRAPHIC_CODE: u16 = 2048;
pub(super) const PROJECTED_CODE: u16 = 3072;
pub(super) const PROJECTED_CITATION: u16 = 3073;
pub(super) const LINEAR_UNIT: u16 = 3076;
pub(super) const LINEAR_UNIT_SIZE: u16 = 3077;
pub(super) const VERTICAL_CODE: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;
const VERTICAL_DATUM: u16 = 4098;
const VERTICAL_UNIT: u16 = 4099;

pub(super) const PROJECTED_MODEL: u16 = 1;
pub(super) const GEOGRAPHIC_MODEL: u16 = 2;
const USER_DEFINED: u16 = 32767;
/// The prefix with which ArcGIS and GDAL store well-known text in a citation, for a system that has
/// no code.
const WKT_CITATION: &str = "ESRI PE String = ";

/// The EPSG codes of the common units of length, each with its size in metres.
const LENGTHS: [(u16, f64); 9] = [
    (9001, 1.0),
    (9002, 0.3048),
    (9003, 1200.0 / 3937.0),
    (9005, 0.304_797_265_4),
    (9036, 1000.0),
    (9095, 0.304_800_749_1),
    (9096, 0.9144),
    (1033, 0.01),
    (1025, 0.001),
];

#[derive(Clone, Debug, PartialEq)]
enum Value {
    Code(u16),
    Numbers(Vec<f64>),
    Text(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoKeys {
    values: BTreeMap<u16, Value>,
    /// Whether the directory that was read has version 1.0, and not 1.1.
    is_first_version: bool,
}

impl GeoKeys {
    pub const DIRECTORY_TAG: u16 = 34735;
    pub const NUMBERS_TAG: u16 = 34736;
    pub const TEXT_TAG: u16 = 34737;

    /// Parses the contents of the three tags. Returns `None` if they contradict each other.
    pub fn decode(directory: &[u16], numbers: &[f64], text: &[u8]) -> Option<Self> {
        /// The standard defines about fifty.
        const MOST_KEYS: u16 = 256;
        let [[1, major, minor, count @ 0..MOST_KEYS], entries @ ..] = directory.as_chunks().0
        else {
            return None;
        };
        let mut keys = BTreeMap::new();
        for &[key, tag, count, first] in entries.get(..usize::from(*count))? {
            let (start, end) = (usize::from(first), usize::from(first) + usize::from(count));
            let value = match tag {
                0 => Value::Code(first),
                Self::DIRECTORY_TAG => Value::Code(*directory.get(start)?),
                Self::NUMBERS_TAG => Value::Numbers(numbers.get(start..end)?.to_vec()),
                // Writers disagree on whether the count includes the closing bar.
                Self::TEXT_TAG => {
                    let text = String::from_utf8_lossy(text.get(start..end.min(text.len()))?);
                    Value::Text(text.trim_end_matches(['|', '\0']).to_owned())
                }
                _ => return None,
            };
            keys.insert(key, value);
        }
        keys.remove(&0);
        Some(Self { values: keys, is_first_version: [*major, *minor] == [1, 0] })
    }

    /// The contents of the three tags.
    pub fn encode(&self) -> (Vec<u16>, Vec<f64>, String) {
        let (mut entries, mut numbers, mut text) = (Vec::new(), Vec::new(), String::new());
        for (&key, value) in &self.values {
            let (tag, start, end) = match value {
                Value::Code(code) => (0, usize::from(*code), usize::from(*code) + 1),
                Value::Numbers(own) => {
                    numbers.extend(own);
                    (Self::NUMBERS_TAG, numbers.len() - own.len(), numbers.len())
                }
                Value::Text(own) => {
                    let start = text.len();
                    let is_plain = |each: char| each.is_ascii() && !each.is_ascii_control();
                    text.extend(own.chars().map(|each| if is_plain(each) { each } else { '?' }));
                    text.push('|');
                    (Self::TEXT_TAG, start, text.len())
                }
            };
            if let (Ok(start), Ok(count)) = (u16::try_from(start), u16::try_from(end - start)) {
                entries.push([key, tag, count, start]);
            }
        }
        // GDAL ignores a vertical system unless the directory has version 1.1.
        let minor = u16::from(self.values.contains_key(&VERTICAL_CODE));
        entries.insert(0, [1, 1, minor, entries.len() as u16]);
        (entries.into_flattened(), numbers, text)
    }

    /// A key's code. Zero means "undefined", and gives `None`.
    pub(super) fn code(&self, key: u16) -> Option<u16> {
        match self.values.get(&key)? {
            &Value::Code(code @ 1..) => Some(code),
            _ => None,
        }
    }

    /// A key's code, unless it says that other keys define the thing.
    pub(super) fn epsg(&self, key: u16) -> Option<u32> {
        self.code(key).filter(|&code| code != USER_DEFINED).map(u32::from)
    }

    pub(super) fn numbers(&self, key: u16) -> &[f64] {
        match self.values.get(&key) {
            Some(Value::Numbers(numbers)) if numbers.iter().all(|it| it.is_finite()) => numbers,
            _ => &[],
        }
    }

    pub(super) fn number(&self, key: u16) -> Option<f64> {
        self.numbers(key).first().copied()
    }

    pub(super) fn text(&self, key: u16) -> Option<&str> {
        match self.values.get(&key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The well-known text that a citation holds.
    pub(super) fn cited_wkt(&self) -> Option<&str> {
        self.text(PROJECTED_CITATION)?.strip_prefix(WKT_CITATION)
    }

    /// The metres in the unit that a key names.
    pub(super) fn length(&self, key: u16) -> Option<f64> {
        let code = self.epsg(key)?;
        let common = LENGTHS.iter().find(|&&(known, _)| u32::from(known) == code);
        common
            .map(|&(_, metres)| metres)
            .or_else(|| catalogue::part(&["LENGTHUNIT"], code)?.number(1))
    }

    /// Whether the raster type is PixelIsPoint: integer raster coordinates are then the centres of
    /// pixels, and not their corners.
    pub fn is_pixel_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(2)
    }

    /// The metres in a unit of the heights, if the keys say.
    pub fn vertical_unit(&self) -> Option<f64> {
        self.vertical().map(|vertical| vertical.unit)
    }

    /// Whether GDAL reports a vertical system for these keys. It ignores one in a directory of
    /// version 1.0, and takes ellipsoidal heights as a part of the geographic system.
    pub fn is_compound_in_gdal(&self) -> bool {
        !self.is_first_version
            && self.vertical().is_some()
            && !self.epsg(VERTICAL_CODE).is_some_and(wkt2::is_three_dimensional)
    }

    /// The code of the vertical system, if the catalogue lacks it.
    pub(super) fn unknown_vertical_code(&self) -> Option<u32> {
        // GeoTIFF 1.0 had codes of its own for heights above an ellipsoid or a datum.
        let is_known = |code: u32| {
            matches!(code, 5001..=5033 | 5101..=5106)
                || catalogue::text(code).is_some()
                || catalogue::vertical(code).is_some()
        };
        self.epsg(VERTICAL_CODE).filter(|&code| !is_known(code))
    }

    /// The vertical system. As is common in lidar surveys, the key of the unit overrides the code's.
    pub(super) fn vertical(&self) -> Option<Vertical> {
        let (code, unit) = (self.epsg(VERTICAL_CODE), self.length(VERTICAL_UNIT));
        if let Some(listed) = code.and_then(catalogue::vertical) {
            return Some(match unit.filter(|unit| (unit / listed.unit - 1.0).abs() > 1e-9) {
                Some(unit) => Vertical { unit, epsg: None, name: listed.datum.clone(), ..listed },
                None => listed,
            });
        }
        let datum_epsg = self.epsg(VERTICAL_DATUM);
        let mut own = Vertical::of_unit(unit.or(code.or(datum_epsg).map(|_| 1.0))?);
        if let Some(datum) = datum_epsg {
            own.name = self.text(VERTICAL_CITATION).map_or(own.name, str::to_owned);
            let listed = catalogue::part(&["VDATUM", "ENSEMBLE"], datum);
            own.datum = listed.map_or(own.datum, |listed| listed.name().to_owned());
        }
        Some(Vertical { datum_epsg, ..own })
    }

    /// The same keys with another vertical system. `None` if well-known text in them may contradict it.
    pub(super) fn with_vertical(mut self, vertical: Option<&Vertical>) -> Option<Self> {
        self.values.retain(|&key, _| key < VERTICAL_CODE);
        self.values.extend(vertical.map(vertical_keys).unwrap_or_default());
        self.cited_wkt().is_none().then_some(self)
    }

    /// Prepares the keys for our writer, whose tie point is a pixel's corner (PixelIsArea).
    pub fn for_writing(mut self) -> Self {
        self.values.insert(RASTER_TYPE, Value::Code(1));
        self
    }

    /// The keys for a system that did not come from a GeoTIFF. `wkt` is stored if no code will do.
    pub(super) fn describing(system: &Horizontal, vertical: Option<&Vertical>, wkt: &str) -> Self {
        let mut keys = match (short(system.whole_code()), system.is_geographic) {
            (Some(code), true) => {
                vec![(MODEL_TYPE, Value::Code(GEOGRAPHIC_MODEL)), (GEOGRAPHIC_CODE, code)]
            }
            (Some(code), false) => {
                vec![(MODEL_TYPE, Value::Code(PROJECTED_MODEL)), (PROJECTED_CODE, code)]
            }
            (None, _) => vec![
                (MODEL_TYPE, Value::Code(USER_DEFINED)),
                (PROJECTED_CITATION, Value::Text(format!("{WKT_CITATION}{wkt}"))),
            ],
        };
        keys.extend(
            unit_code(system.unit).filter(|_| !system.is_geographic).map(|it| (LINEAR_UNIT, it)),
        );
        keys.extend(vertical.map(vertical_keys).unwrap_or_default());
        Self { values: keys.into_iter().collect(), is_first_version: false }
    }
}

/// An EPSG code as a key's value, if it fits.
fn short(code: Option<u32>) -> Option<Value> {
    u16::try_from(code?).ok().filter(|&code| code < USER_DEFINED).map(Value::Code)
}

fn unit_code(metres: f64) -> Option<Value> {
    let known = LENGTHS.iter().find(|(_, known)| (known / metres - 1.0).abs() < 1e-12);
    known.map(|&(code, _)| Value::Code(code))
}

fn vertical_keys(vertical: &Vertical) -> Vec<(u16, Value)> {
    match (short(vertical.epsg), unit_code(vertical.unit)) {
        (Some(code), _) => vec![(VERTICAL_CODE, code)],
        (None, Some(unit)) => vec![
            (VERTICAL_CODE, Value::Code(USER_DEFINED)),
            (VERTICAL_CITATION, Value::Text(vertical.name.clone())),
            (VERTICAL_DATUM, short(vertical.datum_epsg).unwrap_or(Value::Code(USER_DEFINED))),
            (VERTICAL_UNIT, unit),
        ],
        (None, None) => Vec::new(),
    }
}
