//! Ridgecast's files: height maps, meshes, recipes, edits, scenes, ray and hit tables, and pictures.
//!
//! Readers accept text as people and spreadsheets save it, and refuse what is ambiguous. Writers
//! produce a file whole or not at all, and a failure leaves an older file untouched.
//!
//! ```no_run
//! use ridgecast_io::{ReadOptions, read_height_map};
//!
//! let map = read_height_map("slope.asc", &ReadOptions::default(), &|_share_done| {})?;
//! let field = map.into_field()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod elevation;
mod error;
mod hit_table;
mod links;
mod mesh;
mod picture;
mod ray_table;
mod read_options;
mod recipe;
mod scene;
mod text;

pub use atomic::write_whole;
pub use elevation::{HeightMap, Summary, read_height_map, write_height_map, write_window};
pub use error::FileError;
pub use hit_table::{HitRows, write_hit_table};
pub use mesh::{MAX_CONCAVE_CORNERS, MeshData, is_mesh_file, read_mesh, read_points};
pub use picture::{PixelFormat, write_png};
pub use ray_table::RayTable;
pub use read_options::ReadOptions;
pub use recipe::{RecipeFile, read_edits, write_edits};
pub use scene::{SceneFile, is_scene_file};

/// Told the share of a long job that is done, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);
