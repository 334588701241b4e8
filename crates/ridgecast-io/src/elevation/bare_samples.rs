//! Samples that follow each other with nothing between them, as in SRTM tiles and raw files.

use super::map::{HeightMap, allocate, checked_count};
use crate::Progress;
use crate::error::Fault;
use std::io::Read;

/// Reads a map of `size` in row-major order. `decode` turns one sample's bytes into its height.
pub(super) fn read_samples<const BYTES: usize>(
    reader: &mut dyn Read,
    size: [u64; 2],
    progress: Progress<'_>,
    decode: impl Fn([u8; BYTES]) -> f32,
) -> Result<HeightMap, Fault> {
    const BATCH: usize = 1 << 16;
    let (size, count) = checked_count(size)?;
    let (mut heights, mut batch) = (allocate::<f32>(count)?, vec![[0; BYTES]; BATCH]);
    for (number, heights) in heights.chunks_mut(BATCH).enumerate() {
        reader
            .read_exact(batch[..heights.len()].as_flattened_mut())
            .map_err(|error| Fault::damaged("file", error))?;
        heights.iter_mut().zip(&batch).for_each(|(height, &bytes)| *height = decode(bytes));
        progress((number * BATCH) as f64 / count as f64);
    }
    Ok(HeightMap::new(heights, size))
}
