//! The TOML schema of a recipe file.

use super::assets::Reader;
use super::digest;
use super::file::{GuideFile, RecipeFile};
use super::guide::window_at_detail;
use super::rule_table::RuleTable;
use super::step_table::StepTable;
use crate::error::Fault;
use crate::source::Files;
use crate::{Crs, Encoding, HeightUnit, ReadOptions, links};
use ridgecast::{Continent, Curve, Erosion, Landscape, Region};
use serde::{Deserialize, Serialize};
use std::path::Path;
use toml::Spanned;

pub(super) const VERSION: i64 = 1;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    version: i64,
    landscape: Option<String>,
    seed: Option<Seed>,
    style: Option<String>,
    cell_size: Option<f64>,
    position: Option<[f64; 2]>,
    feature_size: Option<u64>,
    relief: Option<f64>,
    roughness: Option<f64>,
    level_of_detail: Option<u32>,
    corners: Option<[f64; 4]>,
    period: Option<[u64; 2]>,
    edits: Option<String>,
    guide: Option<GuideTable>,
    window: Option<WindowTable>,
    erosion: Option<Switchable<ErosionTable>>,
    curve: Option<Switchable<CurveTable>>,
    continent: Option<Switchable<ContinentTable>>,
    scatter: Option<Vec<RuleTable>>,
    step: Option<Vec<StepTable>>,
}

/// TOML promises only signed 64-bit integers, so a larger seed is written as text.
#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "the seed must be a whole number from 0 to 18446744073709551615")]
enum Seed {
    Number(u64),
    Text(String),
}

/// A table, or `false` to switch off the erosion, curve or continent that the landscape would supply.
#[derive(Serialize)]
#[serde(untagged)]
enum Switchable<T> {
    Table(T),
    Off(bool),
}

/// Implemented by hand, because the error of an untagged enum would not say which key is wrong.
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
struct GuideTable {
    file: Spanned<String>,
    refine: u32,
    sha256: Option<String>,
    nodata: Option<f64>,
    encoding: Option<Encoding>,
    raw_size: Option<[usize; 2]>,
    big_endian: Option<bool>,
    crs: Option<Crs>,
    height_unit: Option<HeightUnit>,
}

impl GuideTable {
    fn of(file: &RecipeFile, folder: &Path) -> Result<Option<Self>, Fault> {
        let Some(guide) = &file.recipe.guide else { return Ok(None) };
        let GuideFile { path, options, .. } = file.guide.as_ref().ok_or_else(|| {
            Fault::new("the guide has no file; write it as a height map, and name that")
        })?;
        Ok(Some(Self {
            file: Spanned::new(0..0, links::name_from(folder, path)?),
            refine: file.recipe.feature_size.ilog2(),
            sha256: Some(digest::of_guide(guide)),
            nodata: options.nodata,
            encoding: options.encoding,
            raw_size: options.raw_size,
            big_endian: options.big_endian.then_some(true),
            crs: options.crs.clone(),
            height_unit: options.height_unit,
        }))
    }

    fn read(&self, text: &str, files: &Files<'_>, folder: &Path) -> Result<RecipeFile, Fault> {
        let fault =
            |cause: String| Fault::at(text, self.file.span().start, format!("the guide {cause}"));
        let path = links::follow(folder, self.file.get_ref());
        let Self { nodata, encoding, raw_size, height_unit, .. } = *self;
        let (big_endian, crs) = (self.big_endian.unwrap_or(false), self.crs.clone());
        let options = ReadOptions {
            nodata,
            encoding,
            raw_size,
            big_endian,
            crs,
            height_unit,
            ..ReadOptions::default()
        };
        let map = files
            .read_height_map(&path, &options, &|_| {})
            .map_err(|error| fault(error.to_string()))?;
        let file = RecipeFile::guided(map, GuideFile::new(&path, options), self.refine, 0)
            .map_err(|error| fault(format!("{}: {error}", path.display())))?;
        match (&self.sha256, file.recipe.guide.as_ref().map(digest::of_guide)) {
            (Some(saved), Some(now)) if !saved.trim().eq_ignore_ascii_case(&now) => {
                Err(fault(format!(
                    "{} has changed since the recipe was saved; restore it, or remove the key sha256 to accept a different world",
                    path.display()
                )))
            }
            _ => Ok(file),
        }
    }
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

            /// Replaces the settings that the table has, and keeps the others.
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

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct ContinentTable {
    sea_share: Option<f64>,
    mountains: Option<f64>,
    wetness: Option<f64>,
    detail: Option<u32>,
    scale: Option<f64>,
}

impl ContinentTable {
    /// Recipes of other landscapes get no such key, so that earlier releases can still read them.
    fn of(file: &RecipeFile) -> Option<Switchable<Self>> {
        let Some(Continent { sea_share, mountains, wetness, detail, scale, .. }) =
            file.recipe.continent
        else {
            return (file.landscape == Landscape::Continent).then_some(Switchable::Off(false));
        };
        let [sea_share, mountains, wetness, scale] =
            [sea_share, mountains, wetness, scale].map(Some);
        Some(Switchable::Table(Self { sea_share, mountains, wetness, detail: Some(detail), scale }))
    }

    /// Replaces the settings that the table has, and keeps the others.
    fn over(self, mut continent: Continent) -> Continent {
        continent.sea_share = self.sea_share.unwrap_or(continent.sea_share);
        continent.mountains = self.mountains.unwrap_or(continent.mountains);
        continent.wetness = self.wetness.unwrap_or(continent.wetness);
        continent.detail = self.detail.unwrap_or(continent.detail);
        continent.scale = self.scale.unwrap_or(continent.scale);
        continent
    }
}

impl Document {
    pub fn of(file: &RecipeFile, folder: &Path) -> Result<Self, Fault> {
        let RecipeFile { recipe, landscape, window, edits, .. } = file;
        let curve = recipe.curve.as_ref().map(CurveTable::from);
        let rules = recipe.scatter.iter().map(|rule| RuleTable::of(rule, &file.assets, folder));
        let steps = recipe.steps.iter().map(|step| StepTable::of(step, &file.assets, folder));
        let (rules, steps) =
            (rules.collect::<Result<Vec<_>, _>>()?, steps.collect::<Result<Vec<_>, _>>()?);
        let fits_toml = i64::try_from(recipe.seed).is_ok();
        Ok(Self {
            version: VERSION,
            landscape: Some(landscape.name().to_owned()),
            seed: Some(if fits_toml {
                Seed::Number(recipe.seed)
            } else {
                Seed::Text(recipe.seed.to_string())
            }),
            style: Some(recipe.style.name().to_owned()),
            cell_size: Some(recipe.cell_size),
            position: Some(recipe.position)
                .filter(|&position| position != [0.0; 2] || recipe.guide.is_some()),
            feature_size: Some(recipe.feature_size).filter(|_| recipe.guide.is_none()),
            edits: edits.as_ref().map(|path| links::name_from(folder, path)).transpose()?,
            guide: GuideTable::of(file, folder)?,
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
            continent: ContinentTable::of(file),
            // A recipe that needs neither key can still be read by earlier releases.
            scatter: (!rules.is_empty() || *landscape == Landscape::Continent).then_some(rules),
            step: (!steps.is_empty()).then_some(steps),
        })
    }

    pub fn into_file(
        self,
        text: &str,
        files: &Files<'_>,
        folder: &Path,
    ) -> Result<RecipeFile, Fault> {
        let guided =
            self.guide.as_ref().map(|guide| guide.read(text, files, folder)).transpose()?;
        self.over(guided, files, folder)
    }

    /// Applies the keys on top of `guided`, or on top of the landscape's own recipe if there is no
    /// guide.
    pub fn over(
        self,
        guided: Option<RecipeFile>,
        files: &Files<'_>,
        folder: &Path,
    ) -> Result<RecipeFile, Fault> {
        let usual = match self.continent {
            Some(Switchable::Table(_)) => Landscape::Continent,
            _ if guided.is_some() => Landscape::Fractal,
            _ => Landscape::default(),
        };
        let landscape = self.landscape.map_or(Ok(usual), |name| name.parse())?;
        let seed = match self.seed.unwrap_or(Seed::Number(0)) {
            Seed::Number(seed) => seed,
            Seed::Text(text) => text.parse().map_err(|_| {
                Fault::new(format!(
                    "the seed is {text:?}; use a whole number from 0 to {}",
                    u64::MAX
                ))
            })?,
        };
        let RecipeFile { mut recipe, window, guide, .. } = match (guided, self.feature_size) {
            (None, _) => RecipeFile::new(landscape, seed),
            (Some(guided), None) => guided.shaped_like(landscape),
            (Some(_), Some(_)) => {
                return Err(Fault::new(
                    "the guide's refine sets the feature size; remove feature_size",
                ));
            }
        };
        if let Some(feature_size) = self.feature_size {
            recipe = recipe.scaled_to(feature_size);
        }
        recipe.seed = seed;
        recipe.position = self.position.unwrap_or(recipe.position);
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
        if let Some(continent) = self.continent {
            recipe.continent =
                continent.table().map(|table| table.over(recipe.continent.unwrap_or_default()));
        }
        let mut reader = Reader::new(Some((files, folder)));
        recipe.steps = StepTable::into_steps(self.step.unwrap_or_default(), &mut reader)?;
        if let Some(tables) = self.scatter {
            recipe.scatter = RuleTable::into_rules(tables, &mut reader)?;
        }
        let window = window.and_then(|window| window_at_detail(window, 0, &recipe));
        Ok(RecipeFile {
            recipe,
            landscape,
            window: self.window.map(|window| Region::new(window.origin, window.size)).or(window),
            guide,
            edits: self.edits.map(|name| links::follow(folder, &name)),
            assets: reader.assets,
        })
    }
}
