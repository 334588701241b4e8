//! Opens one file as a layer.

use super::layer::{Layer, Samples, cropped};
use super::map::HeightMap;
use super::{Format, Reading, TileFile, checks};
use crate::Progress;
use crate::error::{Fault, FileError};
use crate::features::if_enabled;
use ridgecast::Region;

/// A GeoTIFF is read by its own tiles or strips, and any other file whole. `is_one_of_many` puts that off
/// until its heights are needed, if it is survey data. A lone file is read once, so it may be a pipe.
pub(super) fn open<'a>(
    file: TileFile<'a>,
    is_one_of_many: bool,
    progress: Progress<'_>,
) -> Result<Layer<'a>, FileError> {
    let path = file.shown.clone();
    let open = || -> Result<Layer<'a>, Fault> {
        let (input, format) = (file.files.open(&file.path)?, Format::of(&file.path)?);
        let mut layer = if format == Format::GeoTiff {
            if_enabled!("geotiff", super::geotiff::open(&input, file.clone())).flatten()?
        } else {
            let is_header_enough = is_one_of_many && format.is_of_surveys();
            let reading = Reading { is_header_enough, ..file.reading(progress) };
            let mut header = format.read(input, &reading)?;
            checks::cut_nodata(&mut header.heights, &file.options);
            if is_header_enough {
                let samples = Box::new(Unread { file: file.clone(), format, size: header.size });
                Layer { path: path.clone(), header, samples }
            } else {
                Layer::of_map(path.clone(), header)
            }
        };
        checks::correct(&mut layer.header, &file.options)?;
        Ok(layer)
    };
    open().map_err(|fault| fault.in_file(&path))
}

/// A file that is read whole each time that a part of it is needed.
struct Unread<'a> {
    file: TileFile<'a>,
    format: Format,
    size: [usize; 2],
}

impl Samples for Unread<'_> {
    fn read(
        &self,
        region: Region,
        _: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        let Self { file, format, .. } = self;
        let read = || {
            let HeightMap { mut heights, size, .. } =
                format.read(file.files.open(&file.path)?, &file.reading(progress))?;
            if size != self.size {
                return Err(Fault::new("it has changed since it was opened; open it again"));
            }
            checks::cut_nodata(&mut heights, &file.options);
            if region.size() == size { Ok(heights) } else { cropped(&heights, size, region) }
        };
        read().map_err(|fault| fault.in_file(&file.shown))
    }

    fn block_at(&self, _: [i64; 2]) -> Region {
        self.size.into()
    }
}
