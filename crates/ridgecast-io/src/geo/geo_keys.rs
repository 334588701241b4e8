//! A GeoTIFF's key directory (OGC 19-008), which describes its coordinate system.

use super::height_unit::HeightUnit;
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
const VERTICAL_UNIT: u16 = 4099;

pub(super) const PROJECTED_MODEL: u16 = 1;
pub(super) const GEOGRAPHIC_MODEL: u16 = 2;
pub(super) const USER_DEFINED: u16 = 32767;
/// The prefix with which ArcGIS and GDAL store well-known text in a citation, for a system that has
/// no code.
pub(super) const WKT_CITATION: &str = "ESRI PE String = ";

/// The EPSG codes of units of length, each with its size in metres.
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
pub(crate) struct GeoKeys(BTreeMap<u16, Value>);

impl GeoKeys {
    pub const DIRECTORY_TAG: u16 = 34735;
    pub const NUMBERS_TAG: u16 = 34736;
    pub const TEXT_TAG: u16 = 34737;

    /// Parses the contents of the three tags. Returns `None` if they contradict each other.
    pub fn decode(directory: &[u16], numbers: &[f64], text: &[u8]) -> Option<Self> {
        /// The standard defines about fifty.
        const MOST_KEYS: u16 = 256;
        let [[1, _, _, count @ 0..MOST_KEYS], entries @ ..] = directory.as_chunks().0 else {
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
        Some(Self(keys))
    }

    /// The contents of the three tags.
    pub fn encode(&self) -> (Vec<u16>, Vec<f64>, String) {
        let (mut entries, mut numbers, mut text) = (Vec::new(), Vec::new(), String::new());
        for (&key, value) in &self.0 {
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
        let minor = u16::from(self.0.contains_key(&VERTICAL_CODE));
        entries.insert(0, [1, 1, minor, entries.len() as u16]);
        (entries.into_flattened(), numbers, text)
    }

    /// A key's code. Zero means "undefined", and gives `None`.
    pub(super) fn code(&self, key: u16) -> Option<u16> {
        match self.0.get(&key)? {
            &Value::Code(code @ 1..) => Some(code),
            _ => None,
        }
    }

    pub(super) fn number(&self, key: u16) -> Option<f64> {
        match self.0.get(&key)? {
            Value::Numbers(numbers) => numbers.first().copied().filter(|number| number.is_finite()),
            _ => None,
        }
    }

    pub(super) fn text(&self, key: u16) -> Option<&str> {
        match self.0.get(&key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The metres in the unit that a key names.
    pub(super) fn length(&self, key: u16) -> Option<f64> {
        let code = self.code(key)?;
        LENGTHS.iter().find(|(known, _)| *known == code).map(|&(_, metres)| metres)
    }

    /// Whether the raster type is PixelIsPoint: integer raster coordinates are then the centres of
    /// pixels, and not their corners.
    pub fn is_pixel_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(2)
    }

    pub fn height_unit(&self) -> Option<HeightUnit> {
        let implied = || match self.code(VERTICAL_CODE)? {
            5702 | 6358..=6360 | 8052 | 8053 => Some(HeightUnit::UsSurveyFoot),
            5614 | 5754 | 6130..=6132 | 8050 | 8051 | 8228 => Some(HeightUnit::Foot),
            USER_DEFINED => None,
            _ => Some(HeightUnit::Metre),
        };
        self.length(VERTICAL_UNIT).and_then(HeightUnit::of_length).or_else(implied)
    }

    /// Prepares the keys for our writer, whose tie point is a pixel's corner (PixelIsArea). Drops
    /// the vertical system if its unit is not that of the `heights`.
    pub fn for_writing(mut self, heights: Option<HeightUnit>) -> Self {
        self.0.insert(RASTER_TYPE, Value::Code(1));
        if self.height_unit() != Some(heights.unwrap_or(HeightUnit::Metre)) {
            self.0.retain(|&key, _| key < VERTICAL_CODE);
        }
        self
    }
}

/// The keys for a system that did not come from a GeoTIFF.
pub(super) fn describing(
    epsg: Option<u32>,
    is_geographic: bool,
    unit: f64,
    wkt: &str,
    vertical_epsg: Option<u32>,
) -> GeoKeys {
    let short = |code: Option<u32>| u16::try_from(code?).ok().filter(|&code| code < USER_DEFINED);
    let mut keys = match (short(epsg), is_geographic) {
        (Some(code), true) => {
            vec![(MODEL_TYPE, Value::Code(GEOGRAPHIC_MODEL)), (GEOGRAPHIC_CODE, Value::Code(code))]
        }
        (Some(code), false) => {
            vec![(MODEL_TYPE, Value::Code(PROJECTED_MODEL)), (PROJECTED_CODE, Value::Code(code))]
        }
        (None, _) => vec![
            (MODEL_TYPE, Value::Code(USER_DEFINED)),
            (PROJECTED_CITATION, Value::Text(format!("{WKT_CITATION}{}", wkt.replace('\n', "")))),
        ],
    };
    let length = LENGTHS.iter().find(|(_, metres)| (metres / unit - 1.0).abs() < 1e-12);
    keys.extend(length.map(|&(code, _)| (LINEAR_UNIT, Value::Code(code))));
    keys.extend(short(vertical_epsg).map(|code| (VERTICAL_CODE, Value::Code(code))));
    GeoKeys(keys.into_iter().collect())
}
