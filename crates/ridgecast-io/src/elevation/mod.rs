//! Height maps (digital elevation models) in files.

mod affine;
mod auxiliary;
mod bare_samples;
mod checks;
mod format;
mod heights;
mod job;
mod layer;
mod levels;
mod map;
mod map_file;
mod mosaic;
mod nodata;
mod notes;
mod open;
mod patchwork;
mod pixels;
mod quality_layers;
mod respace;
mod tile;
mod vrt;
mod xml;

#[cfg(feature = "archives")]
mod archive;
#[cfg(feature = "grids")]
mod esri_ascii;
#[cfg(feature = "geotiff")]
mod geotiff;
#[cfg(feature = "grids")]
mod hgt;
#[cfg(feature = "raw")]
mod npy;
#[cfg(feature = "exr")]
mod open_exr;
#[cfg(feature = "png")]
mod png_image;
#[cfg(feature = "raw")]
mod raw;

pub use checks::check_array;
pub(crate) use format::Format;
pub(crate) use heights::RowOrder;
pub(crate) use heights::has_edits_as_steps;
pub use heights::{Heights, RowSource, SampleType, heights_of_rows};
pub(crate) use job::Writing;
use job::{Reading, TileFile};
pub(crate) use levels::Levels;
pub(crate) use map::allocate;
pub use map::{HeightMap, Summary, summary_of};
pub use map_file::{MapFile, block_at};
pub use nodata::{fill_value_warnings, nodata_range};
pub use open::{open_height_map, read_height_map, read_height_tiles};
#[cfg(feature = "png")]
pub use png_image::png_of_heights;
