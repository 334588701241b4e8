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

mod atomic;
mod calendar;
mod elevation;
mod error;
mod export;
mod geo;
mod hit_table;
#[doc(hidden)]
pub mod internals;
mod links;
mod mesh;
mod picture;
mod points;
mod position_tables;
mod ray_table;
mod read_options;
mod recipe;
mod scene;
mod surface;
mod text;

pub use calendar::{DateError, parse_date, parse_time};
pub use elevation::{HeightMap, Heights, Summary, read_height_map, read_height_tiles};
pub use error::{FileError, UnknownName};
pub use export::{
    HeightRange, Mask, Preset, WriteOptions, Written, write_heights, write_mask, write_mesh,
};
pub use geo::{Crs, Frame, HeightUnit, Place};
pub use mesh::{MeshData, read_mesh, read_vertices};
pub use points::{ScanPoint, write_points};
pub use position_tables::Observer;
pub use ray_table::RayTable;
pub use read_options::{Encoding, ReadOptions};
pub use recipe::{GuideFile, RecipeFile, read_edits, write_edits};
pub use scene::SceneFile;

/// Told the share of a long job that is done, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);
