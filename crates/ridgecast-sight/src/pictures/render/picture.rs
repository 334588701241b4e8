//! A finished picture and its pixels.

use ridgecast::Vec3;
use ridgecast_io::FileError;
use ridgecast_io::internals::{PixelFormat, write_png};
use std::borrow::Cow;
use std::path::Path;

/// A finished picture, with the camera that took it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picture {
    /// Width and height.
    pub size: [usize; 2],
    /// Row-major, top row first.
    pub pixels: Pixels,
    /// Where the camera stood.
    pub camera: Vec3,
    /// A point in the middle of its view.
    pub look_at: Vec3,
}

impl Picture {
    /// Saves it as a PNG, whole or not at all. Depth has 16 bits.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let (format, bytes) = pixel_bytes(&self.pixels);
        write_png(path, self.size, format, &bytes)
    }
}

/// The pixels' format and bytes, as a PNG stores them. Depths are big-endian.
pub fn pixel_bytes(pixels: &Pixels) -> (PixelFormat, Cow<'_, [u8]>) {
    match pixels {
        Pixels::Colour(colours) | Pixels::Cost { colours, .. } => {
            (PixelFormat::Rgb8, colours.as_flattened().into())
        }
        Pixels::Grey(levels) => (PixelFormat::Grey8, levels.into()),
        Pixels::Depth { levels, .. } => {
            (PixelFormat::Grey16, levels.iter().flat_map(|level| level.to_be_bytes()).collect())
        }
    }
}

/// The pixels of a [`Picture`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pixels {
    /// Red, green and blue.
    Colour(Vec<[u8; 3]>),
    /// Brightness.
    Grey(Vec<u8>),
    /// Distances along the camera's rays, scaled linearly; 0 is a miss.
    Depth {
        /// 65535 at the nearest distance, 1 at the farthest.
        levels: Vec<u16>,
        /// Those two distances, in metres.
        range: [f64; 2],
    },
    /// From black through purple, red and yellow to white.
    Cost {
        /// Red, green and blue.
        colours: Vec<[u8; 3]>,
        /// The nodes plus triangles that white stands for. Black is none, and the scale is linear.
        max_cost: u32,
    },
}
