//! Height maps in files.

mod affine;
mod archive;
mod auxiliary;
mod checks;
mod esri_ascii;
mod format;
mod geotiff;
mod heights;
mod hgt;
mod job;
mod levels;
mod map;
mod mosaic;
mod notes;
mod npy;
mod open;
mod open_exr;
mod pixels;
mod png_image;
mod raw;

pub(crate) use format::Format;
pub(crate) use geotiff::write_byte_tiff;
pub use heights::Heights;
pub(crate) use heights::RowOrder;
use job::Reading;
pub(crate) use job::Writing;
pub(crate) use levels::Levels;
pub(crate) use map::allocate;
pub use map::{HeightMap, Summary};
pub use open::{read_height_map, read_height_tiles};
