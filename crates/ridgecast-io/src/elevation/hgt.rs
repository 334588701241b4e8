//! SRTM `.hgt` tiles: one square degree of big-endian 16-bit heights in metres. The file's name
//! gives its position.

use super::Reading;
use super::bare_samples::read_samples;
use super::map::HeightMap;
use crate::error::Fault;
use crate::geo::{Crs, Place};
use crate::source::Input;
use ridgecast::Lattice;

const VOID: i16 = i16::MIN;
const SIZES: [[u64; 2]; 3] = [[1201, 1201], [3601, 3601], [1801, 3601]];

pub(super) fn read(mut file: Input<'_>, reading: &Reading<'_>) -> Result<HeightMap, Fault> {
    let bytes = file.length();
    let size = SIZES.into_iter().find(|[width, height]| 2 * width * height == bytes).ok_or_else(|| {
        Fault::new(format!(
            "its {bytes} bytes are not those of an SRTM tile of 1201x1201, 3601x3601 or 1801x3601 samples; it may be cut short"
        ))
    })?;
    let decode = |bytes| match i16::from_be_bytes(bytes) {
        VOID => f32::NAN,
        metres => metres.into(),
    };
    let mut map = match reading.is_header_enough {
        true => HeightMap::new(Vec::new(), size.map(|side| side as usize)),
        false => read_samples(&mut file, size, reading.progress, decode)?,
    };
    map.nodata = Some(VOID.into());
    let name = reading.path.file_name().unwrap_or_default().as_encoded_bytes().to_ascii_uppercase();
    match name.windows(7).find_map(south_west) {
        Some(corner) => {
            map.place = Place::from(Lattice::new(corner, size.map(|side| 1.0 / (side - 1) as f64)));
            map.place.crs = Crs::from_epsg(4326);
        }
        None if reading.is_raw || reading.options.cell_size.is_some() => {}
        None => {
            return Err(Fault::new(
                "an SRTM tile is placed by its name; name it after its south-west corner, as in N42E001.hgt, or pass --cell-size",
            ));
        }
    }
    Ok(map)
}

/// The longitude and latitude in seven bytes such as `N42E001`.
fn south_west(name: &[u8]) -> Option<[f64; 2]> {
    let degrees = |part: &[u8], [ahead, behind]: [u8; 2], end: i32| {
        let whole = part[1..]
            .iter()
            .try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?))?
            as i32;
        let signed = if part[0] == behind { -whole } else { whole };
        ([ahead, behind].contains(&part[0]) && (-end..end).contains(&signed))
            .then_some(signed.into())
    };
    Some([degrees(&name[3..], *b"EW", 180)?, degrees(&name[..3], *b"NS", 90)?])
}
