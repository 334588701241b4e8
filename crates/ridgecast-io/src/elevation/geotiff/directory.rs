//! Writes the header and the image file directories (IFD) of a little-endian TIFF. They come before all
//! image data, as a Cloud Optimized GeoTIFF needs, which the `tiff` crate's encoder cannot do.

use std::collections::BTreeMap;
use std::io::{self, Write};
use tiff::tags::{Tag, Type};

/// The tags of one image, by their numbers: the type, the count and the bytes of their values.
#[derive(Clone, Default)]
pub(super) struct Directory(BTreeMap<u16, (Type, usize, Vec<u8>)>);

/// An image's tags, and the lengths of its strips or tiles.
pub(super) struct Entry {
    pub directory: Directory,
    /// The tags for the chunks' offsets, and for their lengths.
    pub chunk_tags: [Tag; 2],
    pub lengths: Vec<u64>,
}

impl Directory {
    pub fn shorts(&mut self, tag: Tag, values: &[u16]) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.0.insert(tag.to_u16(), (Type::SHORT, values.len(), bytes));
    }

    pub fn long(&mut self, tag: Tag, value: usize) {
        self.offsets(tag, &[value as u64], 4);
    }

    pub fn doubles(&mut self, tag: Tag, values: &[f64]) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.0.insert(tag.to_u16(), (Type::DOUBLE, values.len(), bytes));
    }

    pub fn text(&mut self, tag: Tag, text: &str) {
        self.0
            .insert(tag.to_u16(), (Type::ASCII, text.len() + 1, [text.as_bytes(), &[0]].concat()));
    }

    /// `word` is the bytes of an offset: 4, or 8 in a BigTIFF.
    fn offsets(&mut self, tag: Tag, values: &[u64], word: usize) {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(word));
        let kind = if word == 4 { Type::LONG } else { Type::LONG8 };
        self.0.insert(tag.to_u16(), (kind, values.len(), bytes.collect()));
    }

    /// Appends the directory to the file's bytes, and after it the values that do not fit in its entries.
    fn append_to(&self, file: &mut Vec<u8>, word: usize, is_last: bool) {
        let put = |file: &mut Vec<u8>, value: usize, bytes: usize| {
            file.extend_from_slice(&(value as u64).to_le_bytes()[..bytes]);
        };
        put(file, self.0.len(), if word == 4 { 2 } else { 8 });
        let (values_start, mut values) =
            (file.len() + self.0.len() * (4 + 2 * word) + word, Vec::new());
        for (&tag, (kind, count, bytes)) in &self.0 {
            put(file, tag.into(), 2);
            put(file, kind.to_u16().into(), 2);
            put(file, *count, word);
            if bytes.len() <= word {
                file.extend(bytes.iter().chain(&[0; 8]).take(word));
            } else {
                put(file, values_start + values.len(), word);
                values.extend_from_slice(bytes);
                values.resize(values.len().next_multiple_of(2), 0);
            }
        }
        put(file, if is_last { 0 } else { values_start + values.len() }, word);
        file.append(&mut values);
    }
}

/// Writes all that comes before the image data. The chunks must follow without gaps, the last image's first.
pub(super) fn write_head(out: &mut dyn Write, images: &mut [Entry]) -> io::Result<()> {
    let data: u64 = images.iter().flat_map(|image| &image.lengths).sum();
    // The head's length does not depend on the offsets in it.
    let is_classic = head(images, 4, 0).len() as u64 + data <= u32::MAX.into();
    let word = if is_classic { 4 } else { 8 };
    let start = head(images, word, 0).len() as u64;
    out.write_all(&head(images, word, start))
}

fn head(images: &mut [Entry], word: usize, mut end: u64) -> Vec<u8> {
    for Entry { directory, chunk_tags, lengths } in images.iter_mut().rev() {
        let place = |length: &u64| {
            end += length;
            end - length
        };
        directory.offsets(chunk_tags[0], &lengths.iter().map(place).collect::<Vec<_>>(), word);
        directory.offsets(chunk_tags[1], lengths, word);
    }
    let mut file = match word {
        4 => b"II*\0\x08\0\0\0".to_vec(),
        _ => b"II+\0\x08\0\0\0\x10\0\0\0\0\0\0\0".to_vec(),
    };
    for (number, image) in images.iter().enumerate() {
        image.directory.append_to(&mut file, word, number + 1 == images.len());
    }
    file
}
