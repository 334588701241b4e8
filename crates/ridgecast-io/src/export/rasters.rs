//! Writes heights as one raster or as tiles, with or without an engine preset.

use super::fitting::{Fitted, Ground, fit};
use super::job::{Job, TEXTURES_SHARE};
use super::options::{HeightRange, WriteOptions};
use super::placement::{self, Piece};
use super::preset::Preset;
use super::tiling;
use crate::elevation::{Format, Heights, Levels, RowOrder, Writing};
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use ridgecast::Geometry;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

/// The greatest Terrain Height that Unity's inspector takes.
const UNITY_RANGE: f64 = 10_000.0;

/// `named` is what the user called the output, and `path` the file of the heights.
pub(super) fn write(
    job: &mut Job<'_>,
    named: &Path,
    path: &Path,
    format: Format,
    given: &Heights<'_>,
) -> Result<(), FileError> {
    let (options, in_file) = (job.options, |fault: Fault| fault.in_file(named));
    if options.has_textures {
        given.surface().map_err(in_file)?;
    }
    let Fitted { ground, tile_size, source: (source, step) } = match options.preset {
        Some(preset) => {
            fit(given, preset, options.tile_size, &mut job.written.warnings).map_err(in_file)?
        }
        None => Fitted {
            ground: Ground::Borrowed(given.clone()),
            tile_size: options.tile_size,
            source: (given.clone(), [1.0; 2]),
        },
    };
    let whole = match &ground {
        Ground::Borrowed(heights) => heights.clone(),
        Ground::Owned(map) => Heights::of_map(map).map_err(|error| in_file(error.into()))?,
    };
    let tiles = tiling::split(path, whole.size(), tile_size, options.preset).map_err(in_file)?;
    let shared = (format.is_quantised() && whole.channels() == 1)
        .then(|| levels_of(&whole, given, options))
        .transpose()
        .map_err(in_file)?;
    // Engines keep positions as 32-bit floats, so a survey's coordinates are of no use there.
    let is_local = options.is_local || given.place().crs.is_some();
    let origin = if is_local { whole.place().lattice().origin() } else { [0.0; 2] };
    // Fitting may have moved a terrain's window.
    let south_west = if given.place().crs.is_some() { given } else { &whole }.place().south_west;

    let own_share = if options.has_textures { 1.0 - TEXTURES_SHARE } else { 1.0 };
    let mut pieces = Vec::new();
    for (done, tile) in tiles.iter().enumerate() {
        let heights =
            if tile_size.is_some() { whole.part(tile.start, tile.size) } else { whole.clone() };
        // Gazebo and MuJoCo scale each file from its lowest to its highest value, so each tile
        // needs its own range.
        let is_stretched = matches!(options.preset, Some(Preset::Gazebo | Preset::Mujoco));
        let own = is_stretched
            .then(|| heights.summary())
            .transpose()
            .map_err(|error| in_file(error.into()))?
            .map(Levels::fitting);
        let writing = Writing {
            heights: &heights,
            order: options.preset.map_or(RowOrder::NorthFirst, Preset::row_order),
            levels: shared.map(|shared| own.unwrap_or(shared)),
            is_cog: options.is_cog,
            progress: &|share| {
                (job.progress)(own_share * (done as f64 + share) / tiles.len() as f64)
            },
        };
        let warning = format.write(&mut job.files, &tile.path, &writing)?;
        job.warn(warning);
        let lattice = heights.place().lattice();
        pieces.push(Piece {
            file_name: tile.path.file_name().unwrap_or_default().display().to_string(),
            size: tile.size,
            cell_size: lattice.cell_size(),
            south_west: [0, 1].map(|axis| lattice.origin()[axis] - origin[axis]),
            range: own.or(shared).map_or([0.0; 2], |levels| levels.range),
        });
    }
    if options.has_textures {
        let layout = (whole.size(), step, tile_size);
        let written =
            if_enabled!("png", super::texture_sets::write_textures(job, path, &source, layout));
        written.unwrap_or_else(|fault| Err(in_file(fault)))?;
    }
    job.written.size = Some(whole.size());
    // A preset makes tiles by itself, so even its single file may follow an older set.
    if tile_size.is_some() || options.preset.is_some() {
        job.warn(tiling::stale_tiles(path, options.preset, &job.files));
    }
    let Some(preset) = options.preset else { return Ok(()) };
    job.written.settings =
        placement::settings(preset, &pieces, whole.size(), &mut job.written.warnings);
    if let Some([x, y]) = given.place().south_west.and(south_west).filter(|_| is_local) {
        job.written
            .settings
            .push(("Origin in the input's coordinates".to_owned(), format!("{x}, {y}")));
    }
    let Some(model) = preset.model_path(named) else { return Ok(()) };
    let text = placement::model(preset, &pieces);
    if model != named {
        return job.files.add_text(&model, &text);
    }
    // The user has named the model, so here the heights are the side file.
    if tile_size.is_none() && path.is_file() && !has_notes(path) {
        return Err(Fault::not_ours().in_file(path));
    }
    job.files.add(&model, |out| out.write_all(text.as_bytes()))
}

/// Whether a PNG or a raw file has Ridgecast's notes, which are in its header or beside it.
fn has_notes(path: &Path) -> bool {
    const KEY: &[u8] = b"\"ridgecast\":";
    [path, &path.with_added_extension("json")].into_iter().any(|path| {
        let mut start = Vec::new();
        _ = File::open(path).and_then(|file| file.take(1024).read_to_end(&mut start));
        start.windows(KEY.len()).any(|bytes| bytes == KEY)
    })
}

fn levels_of(
    whole: &Heights<'_>,
    given: &Heights<'_>,
    options: &WriteOptions,
) -> Result<Levels, Fault> {
    let summary = whole.summary()?;
    let range = match options.height_range {
        HeightRange::Fitted => return Ok(Levels::fitting(summary)),
        HeightRange::Given(range) => range,
        HeightRange::World => {
            let bounds = given.terrain().and_then(Geometry::bounds);
            let bounds = bounds.ok_or_else(|| {
                Fault::new("only a recipe has a world's range; give --height-range LOW,HIGH")
            })?;
            let (low, high) = (bounds.min().z.floor(), bounds.max().z.ceil());
            [
                low,
                if options.preset == Some(Preset::Unity) {
                    high.min(low + UNITY_RANGE)
                } else {
                    high
                },
            ]
        }
    };
    match summary.range {
        Some([lowest, highest]) if lowest < range[0] as f32 || highest > range[1] as f32 => {
            Err(Fault::new(format!(
                "the heights run from {lowest} to {highest}, outside the range {} to {}; give a wider --height-range",
                range[0], range[1]
            )))
        }
        _ => Ok(Levels { range, zero_is_hole: summary.holes > 0 }),
    }
}
