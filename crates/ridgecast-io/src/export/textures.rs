//! Textures that go with heights: a colour map, and splat maps of the materials, as 8-bit PNG.
//!
//! The texels on a texture's border stand on the samples of its tile's border, so that neighbours
//! have equal borders. Those between are interpolated bilinearly.

use super::preset::Preset;
use crate::atomic::FileSet;
use crate::elevation::{Heights, RowOrder};
use crate::error::{Fault, FileError};
use crate::picture::{PixelFormat, encoder, to_byte};
use ridgecast::{Material, Surface, SurfaceMap};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// The keyword and the text of the chunk by which we know our own textures.
const MARK: [&str; 2] = ["Software", "Ridgecast texture"];
/// What a hole shows, for engines that fill it: grey rock.
const HOLE_COLOUR: [f32; 3] = [0.4; 3];
const HOLE_MATERIALS: [f32; Material::ALL.len()] = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];

/// What one image shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layer {
    Colour,
    /// Four materials as RGBA: the first four for 0, and the rest for 1.
    Splat(usize),
    /// One material as grey.
    Weight(Material),
}

impl Layer {
    /// Unreal imports one image for each of a landscape's layers. Other engines pack four.
    pub fn all_for(preset: Option<Preset>) -> Vec<Self> {
        let materials = match preset {
            Some(Preset::Unreal) => Material::ALL.iter().copied().map(Self::Weight).collect(),
            _ => vec![Self::Splat(0), Self::Splat(1)],
        };
        [vec![Self::Colour], materials].concat()
    }

    /// Its file, beside that of the heights.
    pub fn path(self, heights: &Path) -> PathBuf {
        let mut name = heights.file_stem().unwrap_or_default().to_owned();
        name.push(match self {
            Self::Colour => "_colour.png".to_owned(),
            Self::Splat(number) => format!("_splat{number}.png"),
            Self::Weight(material) => format!("_{}.png", material.name()),
        });
        heights.with_file_name(name)
    }

    fn append(self, texel: &[f32], bytes: &mut Vec<u8>) {
        match self {
            Self::Colour => bytes.extend(texel.iter().map(|&share| to_byte(share))),
            Self::Splat(number) => bytes.extend(&weight_bytes(texel)[4 * number..][..4]),
            Self::Weight(material) => bytes.push(weight_bytes(texel)[material as usize]),
        }
    }
}

/// Weights as bytes that sum to exactly 255. The running sum is rounded, and not each weight.
fn weight_bytes(weights: &[f32]) -> [u8; 8] {
    let (mut bytes, mut sum, mut given) = ([0; 8], 0.0, 0);
    for (byte, weight) in bytes.iter_mut().zip(weights) {
        sum += weight;
        *byte = to_byte(sum).saturating_sub(given);
        given += *byte;
    }
    bytes
}

/// The part of a terrain's window that a texture covers.
pub(super) struct Texture<'a> {
    pub surface: &'a Surface<'a>,
    pub window: &'a Heights<'a>,
    /// Where its south-west texel stands, in cells from the window's south-west sample.
    pub start: [f64; 2],
    /// The cells from there to its north-east texel. Past the window, the border is repeated.
    pub extent: [f64; 2],
    /// Width and height, in texels.
    pub size: [usize; 2],
}

impl Texture<'_> {
    /// Adds the image as a side file, which replaces only an older texture of ours.
    pub fn add(&self, files: &mut FileSet, path: &Path, layer: Layer) -> Result<(), FileError> {
        if path.is_file() && !is_ours(path) {
            return Err(Fault::not_ours().in_file(path));
        }
        files.add(path, |out| self.encode(out, layer))
    }

    pub fn encode(&self, out: &mut dyn Write, layer: Layer) -> io::Result<()> {
        let (map, format) = match layer {
            Layer::Colour => (SurfaceMap::Colour, PixelFormat::Rgb8),
            Layer::Splat(_) => (SurfaceMap::Materials, PixelFormat::Rgba8),
            Layer::Weight(_) => (SurfaceMap::Materials, PixelFormat::Grey8),
        };
        let mut encoder = encoder(out, self.size, format)?;
        encoder.add_text_chunk(MARK[0].to_owned(), MARK[1].to_owned())?;
        let mut writer = encoder.write_header()?;
        let (mut stream, mut bytes) = (writer.stream_writer_with_size(1 << 16)?, Vec::new());
        self.for_each_row(map, &mut |texels| {
            bytes.clear();
            texels.chunks(map.channels()).for_each(|texel| layer.append(texel, &mut bytes));
            stream.write_all(&bytes)
        })?;
        stream.finish()?;
        Ok(writer.finish()?)
    }

    /// For each texel along an axis: the sample before it, and its share of the way to the next.
    fn places(&self, axis: usize) -> Vec<(usize, f32)> {
        let (last, steps) = ((self.window.size()[axis] - 1) as f64, self.size[axis].max(2) - 1);
        let place = |texel: usize| {
            let at = (self.start[axis] + self.extent[axis] * texel as f64 / steps as f64).min(last);
            (at as usize, at.fract() as f32)
        };
        (0..self.size[axis]).map(place).collect()
    }

    /// Resamples a map while its rows arrive, from the north.
    fn for_each_row(
        &self,
        map: SurfaceMap,
        take: &mut dyn FnMut(&[f32]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (places, channels) = ([self.places(0), self.places(1)], map.channels());
        let first = [0, 1].map(|axis| places[axis][0].0);
        let size = [0, 1].map(|axis| {
            let (sample, share) = places[axis][self.size[axis] - 1];
            sample + usize::from(share > 0.0) + 1 - first[axis]
        });
        let hole: &[f32] = if map == SurfaceMap::Colour { &HOLE_COLOUR } else { &HOLE_MATERIALS };
        let [columns, mut rows] = places;
        let (mut north, mut south, mut between) = (Vec::new(), Vec::<f32>::new(), Vec::new());
        let mut number = first[1] + size[1];
        let samples = self.window.part(first, size).mapped(self.surface, map);
        samples.for_each_row(RowOrder::NorthFirst, |row| {
            number -= 1;
            std::mem::swap(&mut north, &mut south);
            south.clear();
            for &(column, share) in &columns {
                let [west, east] = [column, column + usize::from(share > 0.0)].map(|column| {
                    let sample = &row[(column - first[0]) * channels..][..channels];
                    if sample[0].is_nan() { hole } else { sample }
                });
                extend_between(&mut south, west, east, share);
            }
            while let Some((_, share)) = rows.pop_if(|(below, _)| *below == number) {
                between.clear();
                extend_between(
                    &mut between,
                    &south,
                    if share > 0.0 { &north } else { &south },
                    share,
                );
                take(&between)?;
            }
            Ok(())
        })
    }
}

fn extend_between(out: &mut Vec<f32>, from: &[f32], to: &[f32], share: f32) {
    out.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * share));
}

/// Whether the mark is the first chunk after the header. Image editors put their own there.
fn is_ours(path: &Path) -> bool {
    const BEFORE_CHUNK_TYPE: usize = 37;
    let (expected, mut start) = (format!("tEXt{}\0{}", MARK[0], MARK[1]), Vec::new());
    let length = (BEFORE_CHUNK_TYPE + expected.len()) as u64;
    _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut start));
    start.get(BEFORE_CHUNK_TYPE..) == Some(expected.as_bytes())
}
