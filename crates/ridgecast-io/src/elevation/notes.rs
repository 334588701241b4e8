//! Ridgecast's notes: JSON with the place and the height range of a map whose format cannot hold
//! them. `docs/files.md` gives the keys.

use super::Writing;
use super::heights::RowOrder;
use super::levels::Levels;
use super::map::HeightMap;
use crate::error::Fault;
use crate::geo::{Crs, Place};
use crate::links;
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
pub(super) struct Notes {
    #[serde(rename = "ridgecast")]
    version: u32,
    pub size: [usize; 2],
    #[serde(default)]
    south_first: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<Levels>,
    #[serde(flatten)]
    place: Place,
}

impl Notes {
    /// The name of a PNG's text chunk and of an EXR's attribute.
    pub const KEY: &str = "ridgecast";

    /// The extension of the side file: `tile.r16` has its notes in `tile.r16.json`.
    pub fn extension(raw_file: &Path) -> String {
        links::appended(raw_file, "json")
    }

    pub fn text(writing: &Writing<'_>) -> String {
        let place = writing.heights.place();
        let notes = Self {
            version: VERSION,
            size: writing.heights.size(),
            south_first: writing.order == RowOrder::SouthFirst,
            levels: writing.levels,
            place: place.with_unit(place.height_unit),
        };
        serde_json::to_string(&notes).unwrap_or_default()
    }

    /// Returns `None` if the text is another program's.
    pub fn parse(text: &str) -> Result<Option<Self>, Fault> {
        let damaged =
            |error| Fault::new(format!("Ridgecast's notes on the heights are damaged: {error}"));
        if !text.contains("\"ridgecast\"") {
            return Ok(None);
        }
        let fields: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        match fields.get(Self::KEY) {
            None => Ok(None),
            Some(version) if *version == VERSION => {
                if fields["crs"].is_string() {
                    Crs::require_feature()?;
                }
                serde_json::from_str(text).map_err(damaged)
            }
            Some(version) if !version.is_u64() => Err(Fault::new(format!(
                "the version of the notes on the heights is {version}; write it as the whole number {VERSION}"
            ))),
            Some(version) => Err(Fault::new(format!(
                "the notes on the heights have version {version}, but this release reads version {VERSION}; newer files need a newer Ridgecast"
            ))),
        }
    }

    /// Restores the map's heights, row order and place. `top` is the highest level that the file
    /// can hold.
    pub fn apply(self, map: &mut HeightMap, top: f64) {
        self.levels.inspect(|levels| levels.restore(&mut map.heights, top));
        if self.south_first {
            map.flip_rows();
        }
        map.place = self.place;
        if self.size != map.size {
            (map.place.cell_size, map.place.south_west, map.place.crs) = (None, None, None);
            map.warnings.push(format!(
                "it was written with {}x{} samples, so its cell size and place no longer hold; pass --cell-size",
                self.size[0], self.size[1]
            ));
        }
    }
}
