//! Height maps (digital elevation models) in files.

mod affine;
mod auxiliary;
mod bare_samples;
mod checks;
mod format;
mod heights;
mod job;
mod levels;
mod map;
mod mosaic;
mod nodata;
mod notes;
mod open;
mod pixels;
mod quality_layers;
mod respace;

#[cfg(feature = "archives")]
mod archive;
#[cfg(feature = "grids")]
mod esri_ascii;
#[cfg(feature = "geotiff")]
pub(crate) mod geotiff;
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
pub use heights::Heights;
pub(crate) use heights::RowOrder;
use job::Reading;
pub(crate) use job::Writing;
pub(crate) use levels::Levels;
pub(crate) use map::allocate;
pub use map::{HeightMap, Summary, summary_of};
pub use nodata::{fill_value_warnings, nodata_range};
pub use open::{read_height_map, read_height_tiles};
