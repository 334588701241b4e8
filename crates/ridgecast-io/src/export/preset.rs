//! Engine presets: the sizes, row order and file types that each engine imports.

use crate::elevation::RowOrder;
use crate::error::{Fault, UnknownName, one_of};
use crate::links;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// An engine to write for. Positions and heights are then metres.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Preset {
    /// `unity`: a square of 16-bit `.raw`, south row first.
    Unity,
    /// `unreal`: a square of 16-bit `.png` or `.r16`, in a recommended size.
    Unreal,
    /// `godot`: an RGB `.exr` of real heights on square cells, in any size.
    Godot,
    /// `gazebo`: a square of 16-bit `.png`, and the `.sdf` world that places it.
    Gazebo,
    /// `mujoco`: a `.bin` of floats, south row first, and the `.xml` model that places it.
    Mujoco,
    /// `terrain3d`: as `godot`, in a size that fills whole regions of Godot's Terrain3D.
    Terrain3d,
}

impl Preset {
    const ALL: [Self; 6] =
        [Self::Unity, Self::Unreal, Self::Godot, Self::Terrain3d, Self::Gazebo, Self::Mujoco];

    /// Its name, which `parse` accepts.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unity => "unity",
            Self::Unreal => "unreal",
            Self::Godot => "godot",
            Self::Terrain3d => "terrain3d",
            Self::Gazebo => "gazebo",
            Self::Mujoco => "mujoco",
        }
    }

    /// The samples that a square's side may have, or none if the engine takes any size.
    pub(super) fn sides(self) -> &'static [usize] {
        match self {
            Self::Unity => &[33, 65, 129, 257, 513, 1025, 2049, 4097],
            Self::Unreal => &[127, 253, 505, 1009, 2017, 4033, 8129],
            Self::Gazebo => &[3, 5, 9, 17, 33, 65, 129, 257, 513, 1025, 2049, 4097, 8193],
            Self::Godot | Self::Terrain3d | Self::Mujoco => &[],
        }
    }

    pub(super) fn check_side(self, side: usize) -> Result<(), Fault> {
        match self.sides() {
            sides if sides.is_empty() || sides.contains(&side) => Ok(()),
            sides => Err(Fault::new(format!(
                "--tile-size is {side}, but {} takes {sides:?}",
                self.name()
            ))),
        }
    }

    pub(super) fn is_for_godot(self) -> bool {
        matches!(self, Self::Godot | Self::Terrain3d)
    }

    pub(super) fn row_order(self) -> RowOrder {
        if matches!(self, Self::Unity | Self::Mujoco) {
            RowOrder::SouthFirst
        } else {
            RowOrder::NorthFirst
        }
    }

    /// The extensions of the file that places the heights, the usual one first.
    fn model_extensions(self) -> &'static [&'static str] {
        match self {
            Self::Gazebo => &[".sdf", ".world"],
            Self::Mujoco => &[".xml", ".mjcf"],
            _ => &[],
        }
    }

    /// The path of the file of heights. `named` may be that file, the model that places it, or
    /// their name without an extension.
    pub(super) fn heights_path(self, named: &Path) -> Result<PathBuf, Fault> {
        let extensions: &[&str] = match self {
            Self::Unity => &[".raw", ".r16"],
            Self::Unreal => &[".png", ".r16", ".raw"],
            Self::Godot | Self::Terrain3d => &[".exr"],
            Self::Gazebo => &[".png"],
            Self::Mujoco => &[".bin"],
        };
        let is_text = |name: &str| {
            !name.contains(|each: char| each.is_control() || "\u{fffe}\u{ffff}".contains(each))
        };
        if !self.model_extensions().is_empty()
            && !named.file_name().and_then(|name| name.to_str()).is_some_and(is_text)
        {
            return Err(Fault::new(
                "XML cannot hold this name; use UTF-8 without control characters",
            ));
        }
        match format!(".{}", links::extension(named)).as_str() {
            given if extensions.contains(&given) => Ok(named.to_owned()),
            given
                if given == "." && !named.is_dir() || self.model_extensions().contains(&given) =>
            {
                Ok(named.with_extension(&extensions[0][1..]))
            }
            _ => Err(Fault::new(format!(
                "for {}, end the name in {}",
                self.name(),
                one_of(&[extensions, self.model_extensions()].concat())
            ))),
        }
    }

    pub(super) fn model_path(self, named: &Path) -> Option<PathBuf> {
        let (known, given) = (self.model_extensions(), format!(".{}", links::extension(named)));
        known.first().map(|usual| {
            if known.contains(&given.as_str()) {
                named.to_owned()
            } else {
                named.with_extension(&usual[1..])
            }
        })
    }
}

impl FromStr for Preset {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let known =
            Self::ALL.into_iter().find(|each| each.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| UnknownName::new(text, "a preset", Self::ALL.map(Self::name)))
    }
}
