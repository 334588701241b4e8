//! GeoTIFF. The `tiff` crate reads the directories of tags, and we decode the image data, because
//! that crate's decoder lacks sparse tiles, LERC and LZMA, and runs on one thread.

mod codec;
mod georeference;
mod layout;
mod lzw;
mod raster;
mod read;
mod samples;
mod tags;
mod write;

pub(super) use read::read;
pub(super) use write::write;
pub(crate) use write::write_byte_tiff;
