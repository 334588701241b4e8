//! Reading and writing.

use crate::failure::{Failure, Outcome};
use crate::ground::{RegionParts, region_of, solid_of};
use crate::jobs::run;
use crate::maps::{Map, parsed};
use crate::scenes::solid_of_scene;
use crate::solid::Solid;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use ridgecast::{Mesh, UpAxis};
use ridgecast_io::{
    HeightMap, HeightRange, Heights, Mask, MeshData, ReadOptions, RecipeFile, SceneFile,
    WriteOptions, Written,
};
use std::collections::BTreeMap;
use std::path::PathBuf;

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
}

impl Reading {
    fn options(self) -> Outcome<ReadOptions> {
        let mut options = ReadOptions::default();
        (options.cell_size, options.nodata) = (self.cell_size, self.nodata);
        (options.raw_size, options.big_endian) = (self.raw_size, self.big_endian);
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
}

#[derive(FromPyObject)]
enum RangeChoice {
    Named(String),
    Given([f64; 2]),
}

impl Writing {
    fn options(self) -> Outcome<WriteOptions> {
        let mut options = WriteOptions::default();
        options.preset = parsed("preset", self.preset.as_deref())?;
        (options.tile_size, options.max_error) = (self.tile_size, self.max_error);
        (options.base, options.is_local) = (self.base, self.local);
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
type Report = (Vec<PathBuf>, Vec<(String, String)>, Warnings);

fn report(written: Written) -> Report {
    (written.files, written.settings, written.warnings)
}

#[pyfunction]
pub fn file_kind(path: PathBuf) -> &'static str {
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    match is_toml {
        true if ridgecast_io::internals::is_scene_file(&path) => "Scene",
        true => "Terrain",
        false if ridgecast_io::internals::is_mesh_file(&path) => "Mesh",
        false => "HeightMap",
    }
}

#[pyfunction]
pub fn read_map(py: Python<'_>, paths: Vec<PathBuf>, reading: Reading) -> Outcome<(Map, Warnings)> {
    let options = reading.options()?;
    let mut map =
        run(py, |job| Ok(ridgecast_io::read_height_tiles(&paths, &options, &job.progress())?))?;
    let warnings = std::mem::take(&mut map.warnings);
    Ok((map.into(), warnings))
}

#[pyfunction]
pub fn read_mesh(py: Python<'_>, path: PathBuf, reading: Reading) -> Outcome<(Solid, Warnings)> {
    let options = reading.options()?;
    let data = run(py, |job| Ok(ridgecast_io::read_mesh(&path, &options, &job.progress())?))?;
    crate::jobs::run_owned(py, move || {
        let mesh = Mesh::new(&data.vertices, &data.triangles);
        let mesh = mesh.map_err(|error| Failure::value(format!("{}: {error}", path.display())))?;
        Ok((Solid::new(mesh), data.warnings))
    })
}

#[pyfunction]
pub fn read_terrain(py: Python<'_>, path: PathBuf) -> Outcome<Solid> {
    run(py, |_| {
        let file = RecipeFile::read(path)?;
        Ok(solid_of(file.terrain()?, file))
    })
}

/// With its coordinate system, and the names of its geometries.
type SceneParts = (Solid, Option<String>, BTreeMap<String, usize>, Warnings);

#[pyfunction]
pub fn read_scene(py: Python<'_>, path: PathBuf, reading: Reading) -> Outcome<SceneParts> {
    let options = reading.options()?;
    let file = run(py, |job| Ok(SceneFile::read(path, &options, &job.progress())?))?;
    let names = file.geometries.into_iter().map(|(name, id)| (name, id.index())).collect();
    Ok((solid_of_scene(file.scene, file.frame), file.crs.map(String::from), names, file.warnings))
}

#[pyfunction]
pub fn write_map(py: Python<'_>, path: PathBuf, map: &Map, writing: Writing) -> Outcome<Report> {
    let options = writing.options()?;
    run(py, |job| {
        Ok(report(ridgecast_io::write_heights(
            path,
            &Heights::of_map(&map.0)?,
            &options,
            &job.progress(),
        )?))
    })
}

pub fn mask_of(map: &HeightMap) -> Mask {
    let cells = map.heights.iter().map(|&value| (!value.is_nan()).then_some(value != 0.0));
    Mask::new(cells.collect(), map.size, &map.place)
}

#[pyfunction]
pub fn write_mask(py: Python<'_>, path: PathBuf, map: &Map) -> Outcome<Report> {
    run(py, |_| Ok(report(ridgecast_io::write_mask(path, &mask_of(&map.0))?)))
}

#[pyfunction]
pub fn write_window(
    py: Python<'_>,
    path: PathBuf,
    solid: &Solid,
    window: RegionParts,
    writing: Writing,
) -> Outcome<Report> {
    let (body, options) = (solid.body.snapshot(py), writing.options()?);
    run(py, |job| {
        let heights = solid.recipe_file()?.heights(body.terrain()?, region_of(window))?;
        Ok(report(ridgecast_io::write_heights(path, &heights, &options, &job.progress())?))
    })
}

#[pyfunction]
pub fn write_recipe(py: Python<'_>, path: PathBuf, solid: &Solid) -> Outcome<Vec<PathBuf>> {
    let body = solid.body.snapshot(py);
    run(py, |_| Ok(solid.recipe_file()?.write_with(path, body.terrain()?)?))
}

#[pyfunction]
pub fn write_mesh(py: Python<'_>, path: PathBuf, solid: &Solid) -> Outcome<Report> {
    let body = solid.body.snapshot(py);
    run(py, |_| {
        let mesh = body.mesh()?;
        let data =
            MeshData::new(mesh.vertices().map(Into::into).collect(), mesh.indices().to_vec());
        Ok(report(ridgecast_io::write_mesh(path, &data)?))
    })
}

/// Whole or not at all.
#[pyfunction]
pub fn write_bytes(py: Python<'_>, path: PathBuf, content: Bound<'_, PyBytes>) -> Outcome<()> {
    let content = content.as_bytes();
    run(py, |_| Ok(ridgecast_io::internals::write_whole(path, |out| out.write_all(content))?))
}
