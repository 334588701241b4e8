//! The flags that say how heights are written, and the report of what was written.

use crate::console::{note, print, warn, with_progress};
use crate::failure::Failure;
use crate::values;
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use ridgecast::{Course, SurfaceMap};
use ridgecast_io::{
    HeightRange, Heights, Preset, WriteOptions, Written, write_course, write_heights,
};
use std::path::Path;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Writing")]
pub struct OutputFlags {
    /// Write what an engine imports, and print what to enter: unity, unreal, terrain3d, godot, gazebo or mujoco
    #[arg(long, value_name = "ENGINE")]
    preset: Option<Preset>,
    /// Write this map of a terrain in place of its heights: as .npy or .tif, or colour and normal as .png
    #[arg(long, value_name = "NAME", value_parser = surface_map(), ignore_case = true)]
    map: Option<SurfaceMap>,
    /// Also write a terrain's colour map and splat maps, as .png files beside its heights
    #[arg(long)]
    textures: bool,
    /// The square metres that a river must drain to be written to a .geojson [default: 1e6]
    #[arg(long, value_name = "M2", value_parser = values::finite, allow_hyphen_values = true)]
    least_catchment: Option<f64>,
    /// Write a set of tiles with N samples a side, which share their borders and one height range
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    tile_size: Option<usize>,
    /// What a 16-bit file's levels span: fit, world (all that a recipe can reach) or LOW,HIGH [default: fit; world for Unity and Unreal with --origin]
    #[arg(long, value_name = "RANGE", value_parser = height_range, allow_hyphen_values = true)]
    height_range: Option<HeightRange>,
    /// Simplify a mesh, so that it is nowhere more than this above or below the ground
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    max_error: Option<f64>,
    /// The metres from an STL's lowest ground down to its floor [default: 2% of its longer side]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    base: Option<f64>,
    /// Write a .tif as a Cloud Optimized GeoTIFF: in compressed tiles, with overviews
    #[arg(long)]
    cog: bool,
    /// Count a mesh's or a preset's positions from the south-west sample
    #[arg(long)]
    local: bool,
}

fn surface_map() -> impl TypedValueParser<Value = SurfaceMap> {
    let choice = |&map: &SurfaceMap| {
        PossibleValue::new(map.name()).aliases((map == SurfaceMap::Colour).then_some("color"))
    };
    PossibleValuesParser::new(SurfaceMap::ALL.iter().map(choice)).try_map(|name| name.parse())
}

fn height_range(text: &str) -> Result<HeightRange, String> {
    match text.trim().to_lowercase().as_str() {
        "fit" => Ok(HeightRange::Fitted),
        "world" => Ok(HeightRange::World),
        _ => values::numbers(text)
            .map(HeightRange::Given)
            .map_err(|_| "use fit, world or two heights, such as -100,4000".to_owned()),
    }
}

impl OutputFlags {
    /// `is_a_tile` says that other windows of the same world are likely to be placed beside this
    /// one, so that they should share one height range.
    pub fn options(&self, output: &Path, is_a_tile: bool) -> Result<WriteOptions, Failure> {
        let options = self.unchecked_options(is_a_tile);
        options.validate(output).map_err(Failure::wrong_call)?;
        Ok(options)
    }

    fn unchecked_options(&self, is_a_tile: bool) -> WriteOptions {
        let shares_a_range =
            is_a_tile && matches!(self.preset, Some(Preset::Unity | Preset::Unreal));
        let mut options = WriteOptions::default();
        options.height_range =
            self.height_range.or(shares_a_range.then_some(HeightRange::World)).unwrap_or_default();
        (options.preset, options.tile_size) = (self.preset, self.tile_size);
        (options.max_error, options.base, options.is_local) =
            (self.max_error, self.base, self.local);
        (options.map, options.has_textures) = (self.map, self.textures);
        (options.least_catchment, options.is_cog) = (self.least_catchment, self.cog);
        options
    }

    pub fn write_course(&self, path: &Path, course: &Course) -> Result<(), Failure> {
        let options = self.unchecked_options(false);
        report(&with_progress("writing", |progress| {
            write_course(path, course, &options, progress)
        })?)
    }

    pub fn refuse_for(&self, what: &str) -> Result<(), Failure> {
        match *self == Self::default() {
            true => Ok(()),
            false => Err(Failure::wrong_call(format!(
                "flags that write heights, such as --preset and --max-error, do not apply to {what}; drop them"
            ))),
        }
    }
}

pub fn write(
    label: &'static str,
    path: &Path,
    heights: &Heights<'_>,
    options: &WriteOptions,
) -> Result<(), Failure> {
    report(&with_progress(label, |progress| write_heights(path, heights, options, progress))?)
}

pub fn report(written: &Written) -> Result<(), Failure> {
    written.warnings.iter().for_each(warn);
    let mut names: Vec<_> = written.files.iter().map(|path| path.display().to_string()).collect();
    if names.len() > 3 {
        names = vec![format!("{} and {} more files", names[0], names.len() - 1)];
    }
    let samples = written.size.map(|[width, height]| format!("{width}x{height} samples"));
    let amounts: Vec<_> = samples
        .into_iter()
        .chain(written.triangles.map(|count| format!("{count} triangles")))
        .collect();
    let colon = if amounts.is_empty() { "" } else { ": " };
    note(format!("wrote {}{colon}{}", names.join(", "), amounts.join(" as ")));
    print(|out| {
        written.settings.iter().try_for_each(|(field, value)| writeln!(out, "{field}: {value}"))
    })
    .map_err(Failure::other)
}
