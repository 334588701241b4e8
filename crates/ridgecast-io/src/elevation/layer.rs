//! A layer: a map whose header is known, and whose heights are read window by window. A file is
//! one, and so is a mosaic of other layers.

use super::map::{HeightMap, allocate};
use crate::Progress;
use crate::error::{Fault, FileError};
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use std::path::{Path, PathBuf};

pub(super) struct Layer<'a> {
    /// What messages call it.
    pub path: PathBuf,
    /// It has no heights.
    pub header: HeightMap,
    pub samples: Box<dyn Samples + 'a>,
}

/// The heights of a layer. Indices count from its south-west sample, and regions lie inside it.
pub(super) trait Samples: Send + Sync {
    /// A region's heights, north row first. The region is within the limit on samples.
    fn read(
        &self,
        region: Region,
        warnings: &mut Vec<String>,
        progress: Progress<'_>,
    ) -> Result<Vec<f32>, FileError>;

    /// The samples that are decoded together with this one, such as a TIFF's tile.
    fn block_at(&self, index: [i64; 2]) -> Region;

    /// Whether anything is stored for a region. If not, all its samples are equal.
    fn is_stored(&self, _region: Region) -> bool {
        true
    }

    /// Gives up all heights without a copy, if they are in memory.
    fn take(&mut self) -> Option<Vec<f32>> {
        None
    }
}

impl Layer<'_> {
    /// A map that has been read whole.
    pub fn of_map(path: PathBuf, mut map: HeightMap) -> Self {
        let heights = std::mem::take(&mut map.heights);
        let samples = Box::new(Held { path: path.clone(), size: map.size, heights });
        Self { path, header: map, samples }
    }
}

struct Held {
    path: PathBuf,
    size: [usize; 2],
    heights: Vec<f32>,
}

impl Samples for Held {
    fn read(
        &self,
        region: Region,
        _: &mut Vec<String>,
        _: Progress<'_>,
    ) -> Result<Vec<f32>, FileError> {
        cropped(&self.heights, self.size, region).map_err(|fault| fault.in_file(&self.path))
    }

    fn block_at(&self, index: [i64; 2]) -> Region {
        square_at(index, self.size)
    }

    fn take(&mut self) -> Option<Vec<f32>> {
        Some(std::mem::take(&mut self.heights))
    }
}

/// A copy of a region of a map's heights.
pub(super) fn cropped(all: &[f32], size: [usize; 2], region: Region) -> Result<Vec<f32>, Fault> {
    let mut heights = allocate(region.sample_count()?)?;
    region.copy_from(&mut heights, &size.into(), all);
    Ok(heights)
}

/// The block of a sample, where the storage suggests none.
pub(super) fn square_at(index: [i64; 2], size: [usize; 2]) -> Region {
    const SIDE: usize = 256;
    chunk_at(index, [SIDE; 2], size)
}

/// The chunk that holds a sample, on a map that is cut into chunks from its south-west sample on.
pub(super) fn chunk_at(index: [i64; 2], chunk: [usize; 2], size: [usize; 2]) -> Region {
    let first = [0, 1].map(|axis| index[axis] as usize / chunk[axis] * chunk[axis]);
    let sides = [0, 1].map(|axis| chunk[axis].min(size[axis] - first[axis]));
    Region::new(first.map(|at| at as i64), sides)
}

/// Names the tile in its warnings, for the map that it is a part of.
pub(super) fn named(path: &Path, warnings: Vec<String>) -> impl Iterator<Item = String> {
    let name = path.file_name().unwrap_or_default().display();
    warnings.into_iter().map(move |warning| format!("{name}: {warning}"))
}
