//! Where heights come from: a map in memory, an endless terrain, or an opened file.

use super::samples::{Grid, Index, Samples, region_of};
use crate::error::Error;
use ridgecast::internals::support::{RegionMath, zeroed};
use ridgecast::limits::MAX_LATTICE_INDEX;
use ridgecast::{Region, Terrain};
use ridgecast_io::MapFile;
use ridgecast_io::internals::block_at;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) enum Source<'a> {
    Map(Grid<'a>),
    Terrain(&'a Terrain),
    File(FileSource<'a>),
}

type Block = Arc<Grid<'static>>;

pub(crate) struct FileSource<'a> {
    file: &'a MapFile<'a>,
    /// The index of its south-west sample.
    first: Index,
    metres_per_height: f64,
    cache: Mutex<Cache>,
}

/// The blocks that lines have crossed lately. Once `recent` is full, it takes the place of `older`.
#[derive(Default)]
struct Cache {
    recent: HashMap<Region, Block>,
    older: HashMap<Region, Block>,
    recent_bytes: usize,
}

impl Cache {
    const MOST_RECENT_BYTES: usize = 64 << 20;
    /// About what a block takes besides its heights.
    const BYTES_PER_ENTRY: usize = 200;

    fn get(&mut self, region: Region) -> Option<Block> {
        self.recent
            .get(&region)
            .cloned()
            .or_else(|| self.older.remove(&region).map(|block| self.add(block)))
    }

    fn add(&mut self, block: Block) -> Block {
        if self.recent_bytes > Self::MOST_RECENT_BYTES {
            (self.older, self.recent_bytes) = (std::mem::take(&mut self.recent), 0);
        }
        self.recent_bytes += size_of_val(&*block.heights) + Self::BYTES_PER_ENTRY;
        self.recent.insert(block.region(), block.clone());
        block
    }
}

impl<'a> FileSource<'a> {
    pub fn new(file: &'a MapFile<'a>, first: Index, metres_per_height: f64) -> Self {
        Self { file, first, metres_per_height, cache: Mutex::default() }
    }

    fn read(&self, region: Region) -> Result<Vec<f32>, Error> {
        let map = self.file.read(region.counted_from(self.first), &|_| {});
        let mut heights = map.map_err(|error| Error::Unreadable(error.to_string()))?.heights;
        if self.metres_per_height != 1.0 {
            heights
                .iter_mut()
                .for_each(|height| *height = in_metres(*height, self.metres_per_height));
        }
        Ok(heights)
    }

    fn block_at(&self, index: Index) -> Result<Block, Error> {
        let own = block_at(self.file, [0, 1].map(|axis| index[axis] - self.first[axis]));
        let region = own.counted_from(self.first.map(|at| -at));
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(block) = cache().get(region) {
            return Ok(block);
        }
        let block = Grid::new(self.read(region)?, region);
        Ok(cache().add(block.into()))
    }
}

/// Rounds to `f32` exactly as a map's `HeightField` does.
pub(super) fn in_metres(height: f32, metres_per_height: f64) -> f32 {
    (f64::from(height) * metres_per_height) as f32
}

impl Source<'_> {
    pub fn region(&self) -> Region {
        match self {
            Self::Map(grid) => grid.region(),
            Self::File(source) => Region::new(source.first, source.file.size()),
            Self::Terrain(terrain) => {
                let last = MAX_LATTICE_INDEX >> terrain.recipe().level_of_detail;
                region_of([[-last; 2], [last; 2]])
            }
        }
    }

    /// A region's heights in metres, with NaN off the map.
    pub fn read(&self, region: Region) -> Result<Vec<f32>, Error> {
        let shared = self.region().shared_with(&region);
        let read = match (self, shared) {
            (Self::Terrain(terrain), Some(shared)) => terrain.heights(shared)?,
            (Self::File(source), Some(shared)) => source.read(shared)?,
            _ => Vec::new(),
        };
        if shared == Some(region) && !read.is_empty() {
            return Ok(read);
        }
        let mut heights = zeroed(region.sample_count()?)?;
        if shared != Some(region) {
            heights.fill(f32::NAN);
        }
        match (self, shared) {
            (Self::Map(grid), _) => region.copy_from(&mut heights, &grid.region(), &grid.heights),
            (_, Some(shared)) => region.copy_from(&mut heights, &shared, &read),
            (_, None) => {}
        }
        Ok(heights)
    }
}

/// Single samples of a source, through the four blocks that were used last. A sample that cannot be read is a
/// hole, so the caller must ask for the error afterwards.
pub(super) struct Blocks<'a> {
    source: &'a Source<'a>,
    recent: RefCell<Vec<Block>>,
    pub error: OnceCell<Error>,
}

impl<'a> Blocks<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self { source, recent: RefCell::default(), error: OnceCell::new() }
    }

    #[cold]
    fn fetch(&self, index: Index) -> f64 {
        const TERRAIN_SIDE: i64 = 64;
        let block = match self.source {
            _ if !self.source.region().holds(index) || self.error.get().is_some() => {
                return f64::NAN;
            }
            Source::File(source) => source.block_at(index),
            _ => {
                let corner = index.map(|at| at - at.rem_euclid(TERRAIN_SIDE));
                let square = Region::new(corner, [TERRAIN_SIDE as usize; 2]);
                let region = square.shared_with(&self.source.region()).unwrap_or(square);
                self.source.read(region).map(|heights| Grid::new(heights, region).into())
            }
        };
        let Ok(block) = block.map_err(|error| self.error.set(error)) else { return f64::NAN };
        let mut recent = self.recent.borrow_mut();
        recent.truncate(3);
        recent.insert(0, block);
        recent[0].height(index)
    }
}

impl Samples for Blocks<'_> {
    #[inline]
    fn height(&self, index: Index) -> f64 {
        if let Source::Map(grid) = self.source {
            return grid.height(index);
        }
        let known = self
            .recent
            .borrow()
            .iter()
            .find_map(|block| Some(block.heights[block.offset_of(index)?]));
        known.map_or_else(|| self.fetch(index), f64::from)
    }
}
