//! Ridgecast's files: height maps, meshes, recipes, edits, scenes, tables, point clouds and pictures.
//!
//! Readers accept text as people and spreadsheets save it, and refuse what is ambiguous. Writers
//! produce a file whole or not at all, and a failure leaves an older file untouched.
//!
//! ```no_run
//! use ridgecast_io::{ReadOptions, read_height_map};
//!
//! let map = read_height_map("N42E001.hgt", &ReadOptions::default(), &|_share_done| {})?;
//! let frame = map.frame(); // from its degrees to the field's metres
//! let field = map.into_field()?;
//! let summit = frame.to_metres([1.4436, 42.5917, 0.0]);
//! println!("{:?}", field.height_at([summit.x, summit.y]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Files`] reads the same formats from memory, or from any other seekable stream.
//!
//! # Cargo features
//!
//! All are on by default. A file whose feature is off gets an error that names the feature.
//!
//! | Feature | Adds |
//! |---|---|
//! | `recipes` | `RecipeFile`, edit files and courses |
//! | `scenes` | `SceneFile`; turns on `recipes` |
//! | `geotiff` | `.tif`; turns on `crs` |
//! | `grids` | ESRI `.asc` and SRTM `.hgt`; turns on `crs` |
//! | `png`, `exr` | Those images |
//! | `raw` | `.r16`, `.raw`, `.r32`, `.npy` and MuJoCo's `.bin` |
//! | `archives` | Maps inside `.zip`, `.tar` and `.gz` |
//! | `meshes` | `.obj`, `.stl`, `.ply`, `.gltf` and `.glb`; turns on `png`, for their textures |
//! | `las` | Point clouds as `.las` |
//! | `tables` | `RayTable` and `SiteTable` |
//! | `crs` | Coordinate systems: the EPSG catalogue and map projections |
//! | `dates` | `parse_date` and `parse_time`, with the time zone database |

// Code that several formats share is compiled even if all of those are off, which keeps `cfg`s few.
// The default build has every feature, so it still reports whatever is truly unused.
#![cfg_attr(
    not(feature = "default"),
    allow(dead_code, unused_imports, unused_mut, unused_variables)
)]

mod atomic;
mod elevation;
mod error;
mod export;
mod features;
mod geo;
#[doc(hidden)]
pub mod internals;
mod links;
mod mesh;
mod observer;
mod points;
mod progress;
mod read_options;
mod source;
mod text;

#[cfg(feature = "dates")]
mod calendar;
#[cfg(feature = "recipes")]
mod course;
#[cfg(feature = "png")]
mod picture;
#[cfg(feature = "recipes")]
mod recipe;
#[cfg(feature = "scenes")]
mod scene;
#[cfg(feature = "tables")]
mod tables;

pub use elevation::{
    HeightMap, Heights, MapFile, Summary, open_height_map, read_height_map, read_height_tiles,
};
pub use error::{FileError, UnknownName};
pub use export::{
    HeightRange, Mask, Preset, WriteOptions, Written, write_heights, write_mask, write_mesh,
    write_objects, write_scene,
};
pub use geo::{Crs, Frame, HeightUnit, Place};
pub use mesh::{MeshData, read_mesh, read_vertices};
pub use observer::Observer;
pub use points::{
    DatasetFormat, PlacedScan, PointOptions, ScanPoint, write_dataset, write_points,
    write_points_with,
};
pub use progress::Progress;
pub use read_options::{Encoding, ReadOptions};
pub use source::Files;

#[cfg(feature = "dates")]
pub use calendar::{DateError, parse_date, parse_time};
#[cfg(feature = "recipes")]
pub use course::{read_course, write_course};
#[cfg(feature = "recipes")]
pub use recipe::{
    Edited, GuideFile, RecipeFile, read_edits, steps_from_text, steps_to_text, write_edits,
};
#[cfg(feature = "scenes")]
pub use scene::SceneFile;
#[cfg(feature = "tables")]
pub use tables::{RayTable, SiteOptions, SiteTable};
