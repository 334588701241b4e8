//! Reading and writing.

use crate::failure::{Failure, Outcome};
use crate::ground::{EditParts, RegionParts, edit_of, handle_of, region_of};
use crate::handle::Handle;
use crate::maps::{Map, parsed};
use crate::scenes::handle_of_scene;
use crate::threads::run;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ridgecast::{Mesh, UpAxis};
use ridgecast_io::internals::{MergeBases, save_terrain};
use ridgecast_io::{
    Frame, HeightMap, HeightRange, Heights, Mask, MeshData, ReadOptions, RecipeFile, SceneFile,
    WriteOptions, Written,
};
use ridgecast_sight::internals::input::FileKind;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::PoisonError;

#[derive(FromPyObject)]
pub struct Reading {
    cell_size: Option<f64>,
    nodata: Option<f64>,
    encoding: Option<String>,
    raw_size: Option<[usize; 2]>,
    big_endian: bool,
    crs: Option<String>,
    height_unit: Option<String>,
    up: Option<String>,
    window: Option<[f64; 4]>,
}

impl Reading {
    pub fn options(self) -> Outcome<ReadOptions> {
        let mut options = ReadOptions::default();
        (options.cell_size, options.nodata) = (self.cell_size, self.nodata);
        (options.raw_size, options.big_endian) = (self.raw_size, self.big_endian);
        options.window = self.window;
        options.encoding = parsed("encoding", self.encoding.as_deref())?;
        options.crs = parsed("crs", self.crs.as_deref())?;
        options.height_unit = parsed("height_unit", self.height_unit.as_deref())?;
        options.up = match self.up.as_deref() {
            None => None,
            Some("y" | "Y") => Some(UpAxis::Y),
            Some("z" | "Z") => Some(UpAxis::Z),
            Some(other) => {
                return Err(Failure::value(format!("up is {other:?}; use \"y\" or \"z\"")));
            }
        };
        Ok(options)
    }
}

#[derive(FromPyObject)]
pub struct Writing {
    preset: Option<String>,
    tile_size: Option<usize>,
    height_range: Option<RangeChoice>,
    max_error: Option<f64>,
    base: Option<f64>,
    local: bool,
    map: Option<String>,
    textures: bool,
    least_catchment: Option<f64>,
    cog: bool,
}

#[derive(FromPyObject)]
enum RangeChoice {
    Named(String),
    Given([f64; 2]),
}

impl Writing {
    pub fn options(self) -> Outcome<WriteOptions> {
        let mut options = WriteOptions::default();
        options.preset = parsed("preset", self.preset.as_deref())?;
        (options.tile_size, options.max_error) = (self.tile_size, self.max_error);
        (options.base, options.is_local) = (self.base, self.local);
        options.map = self.map.as_deref().map(str::parse).transpose()?;
        (options.has_textures, options.least_catchment) = (self.textures, self.least_catchment);
        options.is_cog = self.cog;
        options.height_range = match self.height_range {
            None => HeightRange::Fitted,
            Some(RangeChoice::Given(range)) => HeightRange::Given(range),
            Some(RangeChoice::Named(name)) if name == "world" => HeightRange::World,
            Some(RangeChoice::Named(name)) => {
                return Err(Failure::value(format!(
                    "height_range is {name:?}; use two heights or \"world\""
                )));
            }
        };
        Ok(options)
    }
}

type Warnings = Vec<String>;

/// The files, a preset's settings, and the warnings.
pub type Report = (Vec<PathBuf>, Vec<(String, String)>, Warnings);

pub fn report(written: Written) -> Report {
    (written.files, written.settings, written.warnings)
}

#[pyfunction]
pub fn file_kind(path: PathBuf) -> &'static str {
    match FileKind::of(&path) {
        FileKind::HeightMap => "HeightMap",
        FileKind::Mesh => "Mesh",
        FileKind::Recipe => "Terrain",
        FileKind::Scene => "Scene",
        FileKind::Course => "Course",
    }
}

#[pyfunction]
pub fn read_map(py: Python<'_>, paths: Vec<PathBuf>, reading: Reading) -> Outcome<(Map, Warnings)> {
    let options = reading.options()?;
    let mut map = run(py, |interrupt| {
        Ok(ridgecast_io::read_height_tiles(&paths, &options, &interrupt.progress())?)
    })?;
    let warnings = std::mem::take(&mut map.warnings);
    Ok((map.into(), warnings))
}

#[pyfunction]
pub fn read_mesh(py: Python<'_>, path: PathBuf, reading: Reading) -> Outcome<(Handle, Warnings)> {
    let options = reading.options()?;
    let data =
        run(py, |interrupt| Ok(ridgecast_io::read_mesh(&path, &options, &interrupt.progress())?))?;
    crate::threads::run_detached(py, move || {
        let mesh = Mesh::new(&data.vertices, &data.triangles);
        let mesh = mesh.map_err(|error| Failure::value(format!("{}: {error}", path.display())))?;
        Ok((Handle::new(mesh), data.warnings))
    })
}

#[pyfunction]
pub fn read_terrain(py: Python<'_>, path: PathBuf) -> Outcome<Handle> {
    run(py, |_| {
        let file = RecipeFile::read(&path)?;
        let (terrain, mut bases) = (file.terrain()?, MergeBases::default());
        bases.record(&path, &terrain);
        Ok(Handle { merge_bases: bases.into(), ..handle_of(terrain, file) })
    })
}

#[pyfunction]
pub fn edit_file(
    py: Python<'_>,
    path: PathBuf,
    edits: Vec<EditParts<'_>>,
) -> Outcome<Vec<Option<RegionParts>>> {
    let edits = edits.into_iter().map(|parts| edit_of(parts, &Frame::METRES));
    let edits = edits.collect::<Outcome<Vec<_>>>()?;
    let regions = run(py, |_| Ok(RecipeFile::edit(path, &edits)?.regions))?;
    Ok(regions.into_iter().map(|region| region.map(|own| (own.origin(), own.size()))).collect())
}

/// A scene, its coordinate system, the names of its geometries, and the reader's warnings.
type SceneParts = (Handle, Option<String>, BTreeMap<String, usize>, Warnings);

#[pyfunction]
pub fn read_scene(py: Python<'_>, path: PathBuf, reading: Reading) -> Outcome<SceneParts> {
    let options = reading.options()?;
    let file = run(py, |interrupt| Ok(SceneFile::read(path, &options, &interrupt.progress())?))?;
    let names = file.geometries.into_iter().map(|(name, id)| (name, id.index())).collect();
    Ok((handle_of_scene(file.scene, file.frame), file.crs.map(String::from), names, file.warnings))
}

#[pyfunction]
pub fn write_map(py: Python<'_>, path: PathBuf, map: &Map, writing: Writing) -> Outcome<Report> {
    let options = writing.options()?;
    run(py, |interrupt| {
        Ok(report(ridgecast_io::write_heights(
            path,
            &Heights::of_map(&map.0)?,
            &options,
            &interrupt.progress(),
        )?))
    })
}

pub fn mask_of(map: &HeightMap) -> Mask {
    let cells = map.heights.iter().map(|&value| (!value.is_nan()).then_some(value != 0.0));
    Mask::new(cells.collect(), map.size, &map.place)
}

#[pyfunction]
pub fn write_mask(py: Python<'_>, path: PathBuf, map: &Map, writing: Writing) -> Outcome<Report> {
    let options = writing.options()?;
    run(py, |_| {
        Ok(report(ridgecast_io::write_heights(
            path,
            &Heights::of_mask(&mask_of(&map.0))?,
            &options,
            &|_| {},
        )?))
    })
}

#[pyfunction]
pub fn write_counts(py: Python<'_>, path: PathBuf, map: &Map, writing: Writing) -> Outcome<Report> {
    let options = writing.options()?;
    run(py, |_| {
        Ok(report(ridgecast_io::write_heights(
            path,
            &Heights::of_counts(&map.0)?,
            &options,
            &|_| {},
        )?))
    })
}

#[pyfunction]
pub fn write_window(
    py: Python<'_>,
    path: PathBuf,
    handle: &Handle,
    window: RegionParts,
    writing: Writing,
) -> Outcome<Report> {
    let (body, options) = (handle.body.snapshot(py), writing.options()?);
    run(py, |interrupt| {
        let heights = handle.recipe_file()?.heights(body.terrain()?, region_of(window))?;
        Ok(report(ridgecast_io::write_heights(path, &heights, &options, &interrupt.progress())?))
    })
}

#[pyfunction]
pub fn write_recipe(py: Python<'_>, path: PathBuf, handle: &Handle) -> Outcome<Report> {
    // This holds off other threads, so that no older state is saved after a newer one.
    handle.body.change(py, |body| {
        let bases = &mut handle.merge_bases.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(report(save_terrain(&path, handle.recipe_file()?, body.terrain()?, bases)?))
    })
}

#[pyfunction]
pub fn write_mesh(py: Python<'_>, path: PathBuf, handle: &Handle) -> Outcome<Report> {
    let body = handle.body.snapshot(py);
    run(py, |_| Ok(report(ridgecast_io::write_mesh(path, &MeshData::of_mesh(body.mesh()?))?)))
}

#[pyfunction]
pub fn write_scene(
    py: Python<'_>,
    path: PathBuf,
    handle: &Handle,
    environment: Option<u32>,
) -> Outcome<Report> {
    let body = handle.body.snapshot(py);
    run(py, |_| Ok(report(ridgecast_io::write_scene(path, &body.state()?.scene, environment)?)))
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_bytes(py: Python<'_>, path: PathBuf, content: Bound<'_, PyBytes>) -> Outcome<()> {
    let content = content.as_bytes();
    run(py, |_| Ok(ridgecast_io::internals::write_whole(path, |out| out.write_all(content))?))
}
