//! GeoTIFF. The `tiff` crate reads the directories, and a crate for each codec unpacks the data. Its own
//! image decoder knows neither sparse tiles, LERC nor LZMA, and runs on one thread.

mod codec;
mod file_part;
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
