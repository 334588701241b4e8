//! Opens a command's INPUT.

use crate::failure::Failure;
use crate::files::{has_extension, read_map, read_mesh, read_scene};
use crate::reading::InputFlags;
use crate::tree::TreeFlags;
use crate::world::{World, WorldFlags};
use ridgecast::Geometry;
use ridgecast_io::internals::{is_mesh_file, is_scene_file};
use ridgecast_io::{Crs, Frame, HeightMap, MeshData, SceneFile};
use std::path::{Path, PathBuf};

pub const HELP: &str = "A height map (.tif, .hgt, .asc, .png, .r16, .raw, .r32, .exr, .npy, .zip), its adjacent tiles or their folder; a mesh (.obj, .stl, .ply, .gltf, .glb); or a recipe or scene (.toml)";

pub enum Input {
    Map(HeightMap),
    Recipe(Box<World>),
    Mesh(MeshData),
    Scene(Box<SceneFile>),
}

impl Input {
    /// `paths` is not empty.
    pub fn open(paths: &[PathBuf], flags: &InputFlags) -> Result<Self, Failure> {
        let other = paths.iter().find(|path| is_mesh_file(path) || has_extension(path, "toml"));
        Ok(match other {
            None => Self::Map(read_map(paths, &flags.options())?),
            Some(path) if paths.len() > 1 => {
                return Err(Failure::wrong_call(format!(
                    "{} is not a height map, and only their tiles can be joined; give one input, or a scene that names several",
                    path.display()
                )));
            }
            Some(path) if is_mesh_file(path) => Self::Mesh(read_mesh(path, flags)?),
            Some(path) if is_scene_file(path) => Self::Scene(Box::new(read_scene(path, flags)?)),
            Some(path) => Self::Recipe(Box::new(WorldFlags::default().resolve(
                Some(path),
                flags.cell_size,
                &flags.map,
            )?)),
        })
    }

    pub fn crs(&self) -> Option<&Crs> {
        match self {
            Self::Map(map) => map.place.crs.as_ref(),
            Self::Scene(file) => file.crs.as_ref(),
            Self::Recipe(_) | Self::Mesh(_) => None,
        }
    }

    pub fn frame(&self) -> Frame {
        match self {
            Self::Map(map) => map.frame(),
            Self::Scene(file) => file.frame,
            Self::Recipe(_) | Self::Mesh(_) => Frame::METRES,
        }
    }

    /// `frame` is the input's own, or that of another in the same coordinate system.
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
