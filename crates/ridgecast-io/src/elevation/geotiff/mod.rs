//! GeoTIFF. The `tiff` crate reads the directories of tags, and we decode the image data, because
//! that crate's decoder lacks sparse tiles, LERC and LZMA, and runs on one thread.

mod codec;
mod cog;
mod directory;
mod georeference;
mod image;
mod layout;
mod lzw;
mod raster;
mod read;
mod samples;
mod tags;
mod write;

pub(super) use read::open;
pub(super) use write::write;
