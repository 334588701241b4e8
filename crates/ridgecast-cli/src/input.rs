//! Opens a command's INPUT.

use crate::course::CourseFlags;
use crate::failure::Failure;
use crate::files::{read_mesh, read_scene};
use crate::map_input::MapInput;
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use crate::world::{World, WorldFlags};
use ridgecast::{Course, Forest, Geometry, Region};
use ridgecast_io::{Crs, Frame, HeightMap, MapFile, MeshData, SceneFile, read_course};
use ridgecast_sight::internals::input::FileKind;
use std::path::{Path, PathBuf};

pub const HELP: &str = "A height map (.tif, .hgt, .asc, .png, .r16, .raw, .r32, .exr, .npy, .vrt, .zip), its adjacent tiles or their folder; a mesh (.obj, .stl, .ply, .gltf, .glb); or a recipe, scene or course (.toml)";

pub enum Input {
    Map(HeightMap),
    Recipe(Box<World>),
    Mesh(MeshData),
    Scene(Box<SceneFile>),
    Course(Course),
}

/// An input, before any of a height map's heights are read.
pub enum Opened {
    Map(MapInput),
    Other(Input),
}

impl Opened {
    /// Opens one file of any kind, or several tiles of one height map.
    pub fn new(paths: &[PathBuf], flags: &InputFlags) -> Result<Self, Failure> {
        debug_assert!(!paths.is_empty());
        let mut kinds = paths.iter().map(|path| (FileKind::of(path), path));
        Ok(Self::Other(match kinds.find(|&(kind, _)| kind != FileKind::HeightMap) {
            None | Some((FileKind::HeightMap, _)) => {
                return Ok(Self::Map(MapInput::open(paths, &flags.options())?));
            }
            Some((kind, path)) if kind != FileKind::Scene && flags.window.is_some() => {
                return Err(Failure::wrong_call(format!(
                    "{} is not a height map, and only those have a --window; drop it",
                    path.display()
                )));
            }
            Some((_, path)) if paths.len() > 1 => {
                return Err(Failure::wrong_call(format!(
                    "{} is not a height map, and only their tiles can be joined; give one input, or a scene that names several",
                    path.display()
                )));
            }
            Some((FileKind::Mesh, path)) => Input::Mesh(read_mesh(path, flags)?),
            Some((FileKind::Scene, path)) => Input::Scene(Box::new(read_scene(path, flags)?)),
            Some((FileKind::Course, path)) => Input::Course(CourseFlags::default().resolve(
                Some(read_course(path)?),
                None,
                flags.cell_size,
            )?),
            Some((FileKind::Recipe, path)) => Input::Recipe(Box::new(
                WorldFlags::default().resolve(Some(path), flags.cell_size, &flags.map)?,
            )),
        }))
    }

    /// Of a height map, reads the region that `part` chooses.
    pub fn read(self, part: impl FnOnce(&MapFile<'_>) -> Region) -> Result<Input, Failure> {
        match self {
            Self::Map(map) => {
                let region = part(&map.file);
                map.read_part(region).map(Input::Map)
            }
            Self::Other(input) => Ok(input),
        }
    }
}

impl Input {
    /// Opens an input as [`Opened::new`] does, and reads all of it.
    pub fn open(paths: &[PathBuf], flags: &InputFlags) -> Result<Self, Failure> {
        Opened::new(paths, flags)?.read(|file| file.size().into())
    }

    /// A recipe's ground together with its objects, for `--scatter`.
    pub fn forest(&self, path: &Path) -> Result<Forest, Failure> {
        match self {
            Self::Recipe(world) => Ok(Forest::new(world.terrain.clone())?),
            _ => Err(Failure::wrong_call(format!(
                "{} is not a recipe, so --scatter does not apply; in a scene file, give the recipe's geometry scatter = true",
                path.display()
            ))),
        }
    }

    pub fn crs(&self) -> Option<&Crs> {
        match self {
            Self::Map(map) => map.place.crs.as_ref(),
            Self::Scene(file) => file.crs.as_ref(),
            Self::Recipe(_) | Self::Mesh(_) | Self::Course(_) => None,
        }
    }

    pub fn frame(&self) -> Frame {
        match self {
            Self::Map(map) => map.frame(),
            Self::Scene(file) => file.frame,
            Self::Recipe(_) | Self::Mesh(_) | Self::Course(_) => Frame::METRES,
        }
    }

    /// Builds the geometry, in metres. `frame` is the input's own, or that of another input in the
    /// same coordinate system.
    pub fn into_geometry(
        self,
        path: &Path,
        frame: &Frame,
        tree: &TreeFlags,
        thickness: Option<f64>,
    ) -> Result<Box<dyn Geometry>, Failure> {
        let thickness = thickness.unwrap_or(f64::INFINITY);
        let geometry: Box<dyn Geometry> = match self {
            Self::Mesh(mesh) => return tree.geometry(mesh, path),
            Self::Scene(file) => Box::new(file.scene),
            Self::Course(course) => Box::new(course.to_mesh()?),
            Self::Map(map) => Box::new(
                map.into_field_in(frame)
                    .map_err(|error| Failure::in_file(path, error))?
                    .with_thickness(thickness)?,
            ),
            Self::Recipe(world) => Box::new(world.terrain.with_thickness(thickness)?),
        };
        tree.warn_if_given();
        Ok(geometry)
    }
}
