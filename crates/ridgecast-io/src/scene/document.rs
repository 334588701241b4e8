//! The TOML schema of a scene file.

use crate::recipe::lists::Exactly;
use crate::recipe::rule_table::Hull;
use crate::{Crs, Encoding, HeightUnit};
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use toml::Spanned;

pub(super) const VERSION: i64 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    #[serde(rename = "version")]
    _version: IgnoredAny,
    #[serde(default)]
    pub geometry: BTreeMap<String, Spanned<GeometryTable>>,
    #[serde(default)]
    pub instance: Vec<Spanned<InstanceTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GeometryTable {
    pub file: Option<Spanned<String>>,
    pub hull: Option<Spanned<Hull>>,
    pub sphere: Option<f64>,
    #[serde(rename = "box")]
    pub cuboid: Option<Exactly<f64, 3>>,
    pub capsule: Option<Exactly<f64, 2>>,
    pub cylinder: Option<Exactly<f64, 2>>,
    pub triangle: Option<Exactly<Exactly<f64, 3>, 3>>,
    pub cell_size: Option<f64>,
    pub nodata: Option<f64>,
    pub encoding: Option<Encoding>,
    pub raw_size: Option<Exactly<usize, 2>>,
    pub big_endian: Option<bool>,
    pub crs: Option<Crs>,
    pub height_unit: Option<HeightUnit>,
    pub thickness: Option<f64>,
    #[serde(default)]
    pub bake: bool,
    #[serde(default)]
    pub scatter: bool,
    pub up: Option<String>,
}

impl GeometryTable {
    /// Whether it has a key that only applies to a height map.
    pub fn describes_a_map(&self) -> bool {
        let Self { encoding, raw_size, big_endian, crs, height_unit, .. } = self;
        encoding.is_some()
            || raw_size.is_some()
            || big_endian.is_some()
            || crs.is_some()
            || height_unit.is_some()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct InstanceTable {
    pub geometry: Spanned<String>,
    pub scale: Option<Scale>,
    pub rotate: Option<Exactly<f64, 3>>,
    #[serde(rename = "move")]
    pub translation: Option<Exactly<f64, 3>>,
    #[serde(default)]
    pub moving: bool,
    pub layers: Option<Vec<u32>>,
    pub collides_with: Option<Vec<u32>>,
    pub group: Option<u32>,
    pub environment: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a scale is one number, or a list of three")]
pub(super) enum Scale {
    Uniform(f64),
    ByAxis(Exactly<f64, 3>),
}
