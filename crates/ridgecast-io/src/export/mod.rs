//! Export: heights as rasters or meshes, whole or in tiles, and in the forms that engines import.

mod fitting;
mod job;
mod mask;
mod options;
mod placement;
mod preset;
mod rasters;
mod reshape;
mod rivers;
mod scenes;
mod terrain3d;
mod tiling;
mod write;

#[cfg(feature = "meshes")]
mod meshes;
#[cfg(feature = "meshes")]
mod surface;
#[cfg(feature = "png")]
mod texture_sets;
#[cfg(feature = "png")]
mod textures;

pub use mask::{Mask, write_mask};
pub use options::{HeightRange, WriteOptions, Written};
pub use preset::Preset;
#[cfg(feature = "meshes")]
pub use scenes::objects::model_of;
pub use scenes::objects::{check_object_file, write_object_table, write_objects};
pub use scenes::write_scene;
pub use write::{write_heights, write_mesh};
