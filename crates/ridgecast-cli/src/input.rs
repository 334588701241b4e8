//! Opens a command's INPUT.

use crate::console::{warn, with_progress};
use crate::failure::Failure;
use crate::tree::TreeFlags;
use crate::values;
use crate::world::{World, WorldFlags};
use clap::{Args, ValueEnum};
use ridgecast::{Convex, Geometry, Scene, UpAxis};
use ridgecast_io::{
    HeightMap, MeshData, ReadOptions, SceneFile, is_mesh_file, is_scene_file, read_height_map,
    read_mesh, read_points,
};
use std::path::Path;

#[derive(Args, Default)]
#[command(next_help_heading = "Reading")]
pub struct InputFlags {
    /// Metres between samples [default: the input's own, or 1 if it has none]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    pub cell_size: Option<f64>,
    /// A height that marks a hole
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// The axis that points up in a mesh file [default: z]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up: Option<Up>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Up {
    Y,
    Z,
}

pub enum Input {
    Map(HeightMap),

    Recipe(Box<World>),
    Mesh(MeshData),
    Scene(Box<Scene>),
}

pub fn is_recipe(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        && !is_scene_file(path)
}

impl InputFlags {
    pub fn open(&self, path: &Path) -> Result<Input, Failure> {
        if is_mesh_file(path) {
            return self.read_mesh(path).map(Input::Mesh);
        }
        if is_scene_file(path) {
            return Ok(Input::Scene(Box::new(self.read_scene(path)?)));
        }
        if is_recipe(path) {
            let world = WorldFlags::default().resolve(Some(path), self.cell_size)?;
            return Ok(Input::Recipe(Box::new(world)));
        }
        self.read_map(path).map(Input::Map)
    }

    pub fn read_map(&self, path: &Path) -> Result<HeightMap, Failure> {
        let map =
            with_progress("reading", |progress| read_height_map(path, &self.options(), progress))?;
        let unused = (self.up == Some(Up::Y))
            .then_some("a height map's heights are always up, so --up changes nothing");
        warn_about(path, &map.warnings, unused);
        Ok(map)
    }

    pub fn read_mesh(&self, path: &Path) -> Result<MeshData, Failure> {
        let mesh = with_progress("reading", |progress| read_mesh(path, &self.options(), progress))?;
        let unused = self
            .cell_size
            .or(self.nodata)
            .map(|_| "--cell-size and --nodata change nothing in a mesh");
        warn_about(path, &mesh.warnings, unused);
        Ok(mesh)
    }

    pub fn read_hull(&self, path: &Path) -> Result<Convex, Failure> {
        let points =
            with_progress("reading", |progress| read_points(path, &self.options(), progress))?;
        warn_about(path, &points.warnings, None);
        Convex::hull(&points.vertices).map_err(|error| Failure::in_file(path, error))
    }

    pub fn read_scene(&self, path: &Path) -> Result<Scene, Failure> {
        let file =
            with_progress("reading", |progress| SceneFile::read(path, &self.options(), progress))?;
        warn_about(path, &file.warnings, None);
        Ok(file.scene)
    }

    fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.cell_size, options.nodata) = (self.cell_size, self.nodata);
        options.up = self.up.map(|up| if up == Up::Y { UpAxis::Y } else { UpAxis::Z });
        options
    }
}

fn warn_about(path: &Path, warnings: &[String], unused_flags: Option<&str>) {
    for warning in warnings.iter().map(String::as_str).chain(unused_flags) {
        warn(format!("{}: {warning}", path.display()));
    }
}

impl Input {
    pub fn into_geometry(
        self,
        path: &Path,
        tree: &TreeFlags,
        thickness: Option<f64>,
    ) -> Result<Box<dyn Geometry>, Failure> {
        let thickness = thickness.unwrap_or(f64::INFINITY);
        let geometry: Box<dyn Geometry> = match self {
            Self::Mesh(mesh) => return tree.geometry(mesh, path),
            Self::Scene(scene) => scene,
            Self::Map(map) => Box::new(
                map.into_field()
                    .map_err(|error| Failure::in_file(path, error))?
                    .with_thickness(thickness)?,
            ),
            Self::Recipe(world) => Box::new(world.terrain.with_thickness(thickness)?),
        };
        tree.warn_if_given();
        Ok(geometry)
    }
}
