//! Recipes as TOML.

use crate::atomic::write_whole;
use crate::error::{Fault, FileError};
use crate::text::{decode, parse_versioned};
use ridgecast::{Curve, Erosion, Landscape, Recipe, Region, Terrain};
use serde::{Deserialize, Serialize};
use std::path::Path;

const VERSION: i64 = 1;

/// A recipe, with the name of the landscape that it started from and a window to show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RecipeFile {
    /// The world.
    pub recipe: Recipe,
    /// Supplies what a hand-written file leaves out, and the colours of pictures.
    pub landscape: Landscape,
    /// The part of the world that commands use unless told otherwise.
    pub window: Option<Region>,
}

impl RecipeFile {
    /// What stands in for a missing [`window`](Self::window).
    pub const DEFAULT_WINDOW: Region = Region::new([0, 0], [1025, 1025]);

    /// A landscape's own recipe, without a window.
    pub fn new(landscape: Landscape, seed: u64) -> Self {
        Self { recipe: Recipe::of_landscape(landscape, seed), landscape, window: None }
    }

    /// Reads and validates a file.
    ///
    /// # Errors
    /// If it is not TOML, is of a newer version, or has an unknown key or a value out of range.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let read = || Self::parse(&decode(std::fs::read(path)?)?);
        read().map_err(|fault| fault.in_file(path))
    }

    /// Writes every number explicitly.
    ///
    /// # Errors
    /// If the recipe is not valid or the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let to_text = || {
            self.validate()?;
            Ok(toml::to_string(&Document::from(self))?)
        };
        let text = to_text().map_err(|fault: Fault| fault.in_file(path))?;
        write_whole(path, |out| write!(out, "# A Ridgecast recipe.\n{text}"))
    }

    fn validate(&self) -> Result<(), ridgecast::Error> {
        Terrain::new(self.recipe.clone())?;
        self.window.map_or(Ok(()), |window| window.sample_count().map(drop))
    }

    fn parse(text: &str) -> Result<Self, Fault> {
        let file = parse_versioned::<Document>(text, "recipe", VERSION)?.into_file()?;
        file.validate()?;
        Ok(file)
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: i64,
    landscape: Option<String>,
    seed: Option<Seed>,
    style: Option<String>,
    cell_size: Option<f64>,
    feature_size: Option<u64>,
    relief: Option<f64>,
    roughness: Option<f64>,
    level_of_detail: Option<u32>,
    corners: Option<[f64; 4]>,
    period: Option<[u64; 2]>,
    window: Option<WindowTable>,
    erosion: Option<Switchable<ErosionTable>>,
    curve: Option<Switchable<CurveTable>>,
}

/// TOML promises only signed 64-bit integers, so a larger seed is written as text.
#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "the seed must be a whole number from 0 to 18446744073709551615")]
enum Seed {
    Number(u64),
    Text(String),
}

/// A table, or `false` to do without what the landscape would supply.
#[derive(Serialize)]
#[serde(untagged)]
enum Switchable<T> {
    Table(T),
    Off(bool),
}

/// Written out, because an untagged enum would hide which key of the table is wrong.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Switchable<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::{Error, MapAccess, Unexpected, Visitor, value::MapAccessDeserializer};
        struct TableOrFalse<T>(std::marker::PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for TableOrFalse<T> {
            type Value = Switchable<T>;
            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str("a table or false")
            }
            fn visit_bool<E: Error>(self, value: bool) -> Result<Self::Value, E> {
                if value {
                    Err(E::invalid_value(Unexpected::Bool(value), &self))
                } else {
                    Ok(Switchable::Off(value))
                }
            }
            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Switchable::Table)
            }
        }
        deserializer.deserialize_any(TableOrFalse(std::marker::PhantomData))
    }
}

impl<T> Switchable<T> {
    fn table(self) -> Option<T> {
        match self {
            Self::Table(table) => Some(table),
            Self::Off(_) => None,
        }
    }
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct WindowTable {
    #[serde(default)]
    origin: [i64; 2],
    size: [usize; 2],
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct CurveTable {
    points: Vec<[f64; 2]>,
    rounding: f64,
}

impl From<&Curve> for CurveTable {
    fn from(curve: &Curve) -> Self {
        Self { points: curve.points.clone(), rounding: curve.rounding }
    }
}

impl From<CurveTable> for Curve {
    fn from(table: CurveTable) -> Self {
        Self::new(table.points, table.rounding)
    }
}

macro_rules! erosion_table {
    ($($key:ident: $kind:ty),*) => {
        #[derive(Deserialize, Serialize)]
        #[serde(deny_unknown_fields)]
        struct ErosionTable {
            $($key: Option<$kind>,)*
            base_curve: Option<CurveTable>,
        }

        impl ErosionTable {
            fn of(erosion: &Erosion) -> Self {
                Self { $($key: Some(erosion.$key),)* base_curve: Some((&erosion.base_curve).into()) }
            }

            fn over(self, mut erosion: Erosion) -> Erosion {
                $(erosion.$key = self.$key.unwrap_or(erosion.$key);)*
                erosion.base_curve = self.base_curve.map_or(erosion.base_curve, Into::into);
                erosion
            }
        }
    };
}
erosion_table!(
    first_level: u32, gullies: f64, noise: f64, crags: f64, rate: f64,
    lowland_slope: f64, highland_slope: f64, highland_height: f64, first_share: f64
);

impl From<&RecipeFile> for Document {
    fn from(RecipeFile { recipe, landscape, window }: &RecipeFile) -> Self {
        let curve = recipe.curve.as_ref().map(CurveTable::from);
        let fits_toml = i64::try_from(recipe.seed).is_ok();
        Self {
            version: VERSION,
            landscape: Some(landscape.name().to_owned()),
            seed: Some(if fits_toml {
                Seed::Number(recipe.seed)
            } else {
                Seed::Text(recipe.seed.to_string())
            }),
            style: Some(recipe.style.name().to_owned()),
            cell_size: Some(recipe.cell_size),
            feature_size: Some(recipe.feature_size),
            relief: Some(recipe.relief),
            roughness: Some(recipe.roughness),
            level_of_detail: Some(recipe.level_of_detail),
            corners: recipe.corners.map(Into::into),
            period: recipe.period,
            window: window
                .map(|window| WindowTable { origin: window.origin(), size: window.size() }),
            erosion: Some(
                recipe
                    .erosion
                    .as_ref()
                    .map(ErosionTable::of)
                    .map_or(Switchable::Off(false), Switchable::Table),
            ),
            curve: Some(curve.map_or(Switchable::Off(false), Switchable::Table)),
        }
    }
}

impl Document {
    fn into_file(self) -> Result<RecipeFile, Fault> {
        let landscape = self.landscape.map_or(Ok(Landscape::default()), |name| name.parse())?;
        let seed = match self.seed.unwrap_or(Seed::Number(0)) {
            Seed::Number(seed) => seed,
            Seed::Text(text) => text.parse().map_err(|_| {
                Fault::new(format!(
                    "the seed is {text:?}; use a whole number from 0 to {}",
                    u64::MAX
                ))
            })?,
        };
        let mut recipe = Recipe::of_landscape(landscape, seed);
        if let Some(feature_size) = self.feature_size {
            recipe = recipe.scaled_to(feature_size);
        }
        recipe.style = self.style.map_or(Ok(recipe.style), |name| name.parse())?;
        recipe.cell_size = self.cell_size.unwrap_or(recipe.cell_size);
        recipe.relief = self.relief.unwrap_or(recipe.relief);
        recipe.roughness = self.roughness.unwrap_or(recipe.roughness);
        recipe.level_of_detail = self.level_of_detail.unwrap_or(0);
        recipe.corners = self.corners.map(Into::into);
        recipe.period = self.period;
        if let Some(erosion) = self.erosion {
            recipe.erosion =
                erosion.table().map(|table| table.over(recipe.erosion.take().unwrap_or_default()));
        }
        if let Some(curve) = self.curve {
            recipe.curve = curve.table().map(Into::into);
        }
        Ok(RecipeFile {
            recipe,
            landscape,
            window: self.window.map(|window| Region::new(window.origin, window.size)),
        })
    }
}
