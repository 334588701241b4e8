//! The options and the result of writing heights.

use super::preset::Preset;
use crate::elevation::Format;
use crate::error::{Fault, FileError};
use crate::links;
use crate::mesh::MeshFormat;
use ridgecast::SurfaceMap;
use std::path::{Path, PathBuf};

/// How to write heights. An option that does not apply to the format is an error.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The engine whose size, depth and row order to write.
    pub preset: Option<Preset>,
    /// Writes a set of tiles with this many samples a side. Neighbours share their border samples.
    pub tile_size: Option<usize>,
    /// What the levels of a 16-bit file stand for.
    pub height_range: HeightRange,
    /// Simplifies a mesh, so that it is nowhere more than these metres above or below the ground.
    pub max_error: Option<f64>,
    /// The metres from an STL's lowest ground down to its floor; by default 2% of its longer side.
    pub base: Option<f64>,
    /// Counts a mesh's or a preset's positions from the south-west sample.
    pub is_local: bool,
    /// Writes this map of a terrain's surface in place of its heights.
    pub map: Option<SurfaceMap>,
    /// Also writes a terrain's colour map and splat maps, as PNG files beside its heights.
    pub has_textures: bool,
    /// The square metres that a river must drain to be written to a `.geojson`; by default 1 km².
    pub least_catchment: Option<f64>,
    /// Writes a Cloud Optimized GeoTIFF: in compressed tiles, with overviews.
    pub is_cog: bool,
}

/// What the levels of a 16-bit file stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum HeightRange {
    /// The lowest to the highest height that is written, over all tiles.
    #[default]
    Fitted,
    /// All that an endless terrain can reach, so that windows written at different times join.
    World,
    /// The lowest and the highest level's height.
    Given([f64; 2]),
}

/// What a call wrote.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Written {
    /// Every file, those that go with the heights included.
    pub files: Vec<PathBuf>,
    /// The samples in all, which a preset may have changed; `None` for a mesh that is not ground.
    pub size: Option<[usize; 2]>,
    /// The triangles in all, if the files are meshes.
    pub triangles: Option<usize>,
    /// What to enter in a preset's engine: the name of each field, and its value.
    pub settings: Vec<(String, String)>,
    /// What was changed or lost, for the user to see.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Raster(Format),
    Mesh(MeshFormat),
    Rivers,
}

/// The file that gets the heights, and its format. With a preset, it may differ from the path that
/// the user gave.
pub(super) struct Target {
    pub path: PathBuf,
    pub kind: Kind,
}

impl WriteOptions {
    /// Checks the options against each other and the file's extension, before any work is done.
    ///
    /// # Errors
    /// If the extension is unknown, or an option is out of range or does not apply.
    pub fn validate(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.target(path.as_ref()).map(drop).map_err(|fault| fault.in_file(path.as_ref()))
    }

    pub(super) fn target(&self, path: &Path) -> Result<Target, Fault> {
        let path = self.preset.map_or(Ok(path.to_owned()), |preset| preset.heights_path(path))?;
        let kind = match (Format::of(&path), MeshFormat::of(&path)) {
            (Ok(Format::Mujoco), _) if self.preset.is_none() => {
                return Err(Fault::new("a .bin file needs --preset mujoco"));
            }
            (Ok(format), _) if format != Format::Hgt => Kind::Raster(format),
            (_, Ok(format)) => Kind::Mesh(format),
            _ if links::extension(&path) == "geojson" => Kind::Rivers,
            _ => {
                return Err(Fault::new(
                    "the name does not end like a file that can be written; use one of .tif, .asc, .png, .r16, .raw, .r32, .exr, .npy, .glb, .gltf, .obj, .ply, .stl, .geojson",
                ));
            }
        };
        match kind {
            Kind::Raster(format) => format.require_feature()?,
            Kind::Mesh(format) => format.require_feature()?,
            Kind::Rivers => {}
        }
        let (is_mesh, is_quantised) = (
            matches!(kind, Kind::Mesh(_)),
            matches!(kind, Kind::Raster(format) if format.is_quantised()),
        );
        let has_range = self.height_range != HeightRange::Fitted;
        let is_backward = matches!(self.height_range, HeightRange::Given([low, high]) if !(low < high && (high - low).is_finite()));
        self.map.map_or(Ok(()), |map| check_format(map, kind))?;
        let has_channels = self.map.is_some_and(|map| map.channels() > 1);
        let faults = [
            (
                self.is_cog && kind != Kind::Raster(Format::GeoTiff),
                "--cog belongs to a .tif file; drop it",
            ),
            (
                self.least_catchment.is_some() && kind != Kind::Rivers,
                "--least-catchment belongs to the rivers of a .geojson file; drop it",
            ),
            (
                self.least_catchment.is_some_and(|area| !(0.0..f64::INFINITY).contains(&area)),
                "--least-catchment must be finite and not negative",
            ),
            (
                kind == Kind::Rivers && (self.tile_size.is_some() || self.has_textures),
                "rivers have neither tiles nor textures; drop --tile-size and --textures",
            ),
            (
                self.map.is_some() && (self.preset.is_some() || self.has_textures),
                "--map is written in place of heights, so drop --preset and --textures; or drop --map, and --textures writes maps beside the heights",
            ),
            (
                self.has_textures && is_mesh,
                "--textures belongs to a height map; drop it, and a .glb has its texture inside",
            ),
            (has_range && has_channels, "--height-range belongs to a map of one channel; drop it"),
            (
                self.max_error.is_some() && !is_mesh,
                "--max-error simplifies a mesh; drop it, or write .glb, .obj, .ply or .stl",
            ),
            (
                self.base.is_some() && kind != Kind::Mesh(MeshFormat::Stl),
                "--base belongs to an .stl file; drop it",
            ),
            (
                self.is_local && !is_mesh && self.preset.is_none(),
                "--local belongs to a mesh or a preset; drop it",
            ),
            (
                has_range && !is_quantised,
                "--height-range belongs to a 16-bit .png, .r16 or .raw file; drop it",
            ),
            (
                has_range && self.preset == Some(Preset::Gazebo),
                "Gazebo needs each image to use all its levels; drop --height-range",
            ),
            (
                self.tile_size.is_some() && self.preset == Some(Preset::Terrain3d),
                "Terrain3D cuts one image into its regions itself; drop --tile-size",
            ),
            (is_backward, "--height-range needs two finite heights, the lower one first"),
            (
                self.max_error.is_some_and(|metres| !(0.0..f64::INFINITY).contains(&metres)),
                "--max-error must be finite and not negative",
            ),
            (
                self.base.is_some_and(|metres| !(f64::MIN_POSITIVE..1e15).contains(&metres)),
                "--base must be above zero and below 1e15",
            ),
            (
                self.tile_size.is_some_and(|side| !(2..1 << 31).contains(&side)),
                "--tile-size must be at least 2 and below 2^31",
            ),
        ];
        if let Some((_, cause)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Err(Fault::new(cause));
        }
        self.preset.zip(self.tile_size).map_or(Ok(()), |(preset, side)| preset.check_side(side))?;
        Ok(Target { path, kind })
    }
}

fn check_format(map: SurfaceMap, kind: Kind) -> Result<(), Fault> {
    let endings = match (map.channels(), kind) {
        (1, Kind::Raster(_))
        | (3, Kind::Raster(Format::Png))
        | (_, Kind::Raster(Format::Npy | Format::GeoTiff)) => return Ok(()),
        (1, _) => ".npy, .tif, .asc, .png, .r16, .raw, .r32 or .exr",
        (3, _) => ".npy, .tif or .png",
        _ if map == SurfaceMap::Materials => ".npy or .tif; --textures writes splat maps as .png",
        _ => ".npy or .tif",
    };
    Err(Fault::new(format!("for --map {}, end the name in {endings}", map.name())))
}
