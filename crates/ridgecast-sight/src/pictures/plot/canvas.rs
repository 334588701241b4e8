//! A small canvas: antialiased columns, dots and bitmap text, and round numbers for axes.

use crate::pictures::colour::{Colour, mix};
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};
use ridgecast_io::FileError;
use ridgecast_io::internals::{PixelFormat, write_png};
use std::path::Path;

pub(super) const INK: Colour = [35, 35, 40];
pub(super) const PAPER: Colour = [255; 3];
pub(super) const LETTER: usize = get_raster_width(FontWeight::Regular, RasterHeight::Size20);

/// A map or a diagram, with its legend.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plot {
    /// Width and height.
    pub size: [usize; 2],
    /// Red, green and blue; row-major, top row first.
    pub pixels: Vec<[u8; 3]>,
}

impl Plot {
    /// Saves it as a PNG, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_png(path, self.size, PixelFormat::Rgb8, self.pixels.as_flattened())
    }

    pub(super) fn blank(size: [usize; 2]) -> Self {
        Self { size, pixels: vec![PAPER; size[0] * size[1]] }
    }

    pub(super) fn blend(&mut self, [x, y]: [usize; 2], colour: Colour, share: f64) {
        if x < self.size[0] && y < self.size[1] {
            let pixel = &mut self.pixels[y * self.size[0] + x];
            *pixel = mix(*pixel, colour, share);
        }
    }

    /// Fills a column of pixels between two fractional rows, with antialiased ends.
    pub(super) fn column(
        &mut self,
        x: usize,
        [top, bottom]: [f64; 2],
        colour: Colour,
        opacity: f64,
    ) {
        for y in top as usize..(bottom.ceil() as usize).min(self.size[1]) {
            let covered = bottom.min(y as f64 + 1.0) - top.max(y as f64);
            self.blend([x, y], colour, opacity * covered.max(0.0));
        }
    }

    pub(super) fn rectangle(
        &mut self,
        [left, top]: [usize; 2],
        [width, height]: [usize; 2],
        colour: Colour,
    ) {
        (left..left + width)
            .for_each(|x| self.column(x, [top as f64, (top + height) as f64], colour, 1.0));
    }

    /// Draws a dot with a white rim.
    pub(super) fn mark(&mut self, [x, y]: [f64; 2], colour: Colour) {
        for (radius, colour) in [(6.5, PAPER), (4.5, colour)] {
            for column in (x - 8.0) as usize..(x + 8.0) as usize {
                for row in (y - 8.0) as usize..(y + 8.0) as usize {
                    let distance = libm::hypot(column as f64 + 0.5 - x, row as f64 + 0.5 - y);
                    self.blend([column, row], colour, (radius + 0.5 - distance).clamp(0.0, 1.0));
                }
            }
        }
    }

    /// Prints ASCII text 20 pixels high, and returns the x at which it ends.
    pub(super) fn print(&mut self, [mut left, top]: [usize; 2], text: &str) -> usize {
        for letter in text
            .chars()
            .filter_map(|letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size20))
        {
            for (y, row) in letter.rows().enumerate() {
                row.iter().enumerate().for_each(|(x, &cover)| {
                    self.blend([left + x, top + y], INK, f64::from(cover) / 255.0)
                });
            }
            left += LETTER;
        }
        left
    }
}

/// The smallest number of the form 1, 2 or 5 times a power of ten that is at least `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = libm::exp10(libm::log10(least).floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// Formats a value with as many decimals as ticks that are `step` apart need.
pub(super) fn label(value: f64, step: f64) -> String {
    format!("{:.*}", (-libm::log10(step * 1.001).floor()).clamp(0.0, 12.0) as usize, value + 0.0)
}
