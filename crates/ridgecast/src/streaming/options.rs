//! The settings of a streamer.

use crate::chunk::{Chunk, UpAxis};
use crate::error::{Error, check_range};
use crate::limits::{MAX_COORDINATE, MAX_ITERATIONS, MAX_STREAMED_CHUNKS};
use std::time::Duration;

/// How far drawn ground may lie from the true ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// As the viewer sees it.
    Pixels {
        /// The tolerance.
        pixels: f64,
        /// The field of view in degrees, 1 to 170.
        fov: f64,
        /// The pixels across that field.
        screen: f64,
    },
    /// The same metres at any distance.
    Metres(f64),
}

impl Tolerance {
    /// The metres that are allowed anywhere, and those for each metre of distance.
    pub(super) fn allowance(self) -> [f64; 2] {
        match self {
            Self::Pixels { pixels, fov, screen } => {
                [0.0, pixels * 2.0 * libm::tan(0.5 * fov.to_radians()) / screen]
            }
            Self::Metres(metres) => [metres, 0.0],
        }
    }
}

/// The settings of a [`Streamer`](crate::Streamer).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StreamerOptions {
    /// By default 8 pixels, of 1,920 across 90°.
    pub tolerance: Tolerance,
    /// Cells along each chunk: a power of two from 2 up; by default 64.
    pub cells: usize,
    /// Levels of detail, 1 to 31; by default 8.
    pub levels: u32,
    /// How far ground is drawn, in metres on the map. By default that is the width of one of the coarsest chunks, and
    /// it may be up to 32 times that.
    pub reach: Option<f64>,
    /// Chunks are not split any further once there are about this many; by default 4,096. The worst are split first.
    pub max_chunks: usize,
    /// Threads that build chunks, up to 256; by default 1. With none, [`update`](crate::Streamer::update) builds them.
    pub workers: usize,
    /// Without workers, the time that one update may spend on building; by default 2 ms. It builds at least one chunk.
    pub budget: Duration,
    /// The updates over which a chunk morphs from one level to the next; by default 12, and 0 for none.
    pub morph_updates: u32,
    /// The metres around the viewer within which the terrain's cache is [filled](crate::Terrain::prefetch) too, so that
    /// queries there need not do it; by default 0, for none.
    pub prefetch: f64,
    /// The axes of the meshes. The viewer's are always the terrain's own.
    pub up: UpAxis,
    /// Whether chunks come with their [`surface`](crate::BuiltChunk::surface).
    pub has_surface: bool,
}

impl Default for StreamerOptions {
    fn default() -> Self {
        Self {
            tolerance: Tolerance::Pixels { pixels: 8.0, fov: 90.0, screen: 1920.0 },
            cells: 64,
            levels: 8,
            reach: None,
            max_chunks: 4096,
            workers: 1,
            budget: Duration::from_millis(2),
            morph_updates: 12,
            prefetch: 0.0,
            up: UpAxis::Z,
            has_surface: false,
        }
    }
}

impl StreamerOptions {
    pub(super) fn validate(&self) -> Result<(), Error> {
        const POSITIVE: std::ops::RangeInclusive<f64> = 1e-9..=MAX_COORDINATE;
        match self.tolerance {
            Tolerance::Pixels { pixels, fov, screen } => {
                check_range("the tolerance", pixels, POSITIVE)?;
                check_range("the field of view", fov, 1.0..=170.0)?;
                check_range("the screen's pixels", screen, 1.0..=1e6)?;
            }
            Tolerance::Metres(metres) => {
                check_range("the tolerance", metres, 0.0..=MAX_COORDINATE)?
            }
        }
        check_range("the number of levels", self.levels, 1..=MAX_ITERATIONS + 1)?;
        Chunk::new([0; 2], self.cells, 0)?;
        if self.cells < 2 {
            return Err(Error::invalid(
                "the number of cells along a chunk",
                self.cells,
                "use at least 2, to join two levels",
            ));
        }
        self.reach.map_or(Ok(()), |reach| check_range("the reach", reach, POSITIVE))?;
        check_range("the most chunks", self.max_chunks, 1..=MAX_STREAMED_CHUNKS)?;
        check_range("the number of workers", self.workers, 0..=256)?;
        check_range("the prefetched radius", self.prefetch, 0.0..=MAX_COORDINATE)
    }
}
