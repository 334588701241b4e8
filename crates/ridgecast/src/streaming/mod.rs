//! Chunked level of detail (after Ulrich, 2002): keeps the chunks around a moving viewer, without holding up a frame.

mod builders;
mod built;
mod options;
mod planner;
mod quadtree;

pub use built::{BuiltChunk, HeightGrid, MorphWeights};
pub use options::{StreamerOptions, Tolerance};

use crate::chunk::Chunk;
use crate::error::Error;
use crate::math::Vec3;
use crate::revision::Revision;
use crate::sort::sort_by_key;
use crate::terrain::Terrain;
use builders::{Builders, Job, Outcome};
use built::Measured;
use planner::{Measure, Plan, Planner};
use quadtree::Square;
use rustc_hash::FxHashMap;
use std::fmt;
use std::sync::Arc;

/// One update splits at most this many chunks, and merges as many, which bounds what a game uploads in a frame.
const SPLITS_PER_UPDATE: usize = 3;
/// The cache is looked over again once the viewer has moved this many cells.
const PREFETCH_STRIDE: f64 = 16.0;

/// Keeps a quadtree of chunks around a viewer, each as coarse as a [`Tolerance`] allows.
///
/// Each [`update`](Self::update) says which chunks to drop and which to add. Chunks are replaced together, once all
/// that belong together are built, so the drawn ones never have a crack, a gap or an overlap. It notices edits by itself.
///
/// ```
/// use ridgecast::{Recipe, Streamer, StreamerOptions, Terrain};
/// use std::collections::HashMap;
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let mut options = StreamerOptions::default();
/// (options.cells, options.levels) = (16, 3);
/// let (mut streamer, mut meshes) = (Streamer::new(options)?, HashMap::new());
/// for frame in 0..10 {
///     let update = streamer.update(&terrain, [f64::from(frame), 0.0, 2000.0])?;
///     update.dropped.iter().for_each(|chunk| drop(meshes.remove(chunk)));
///     meshes.extend(update.added.into_iter().map(|built| (built.chunk, built.mesh)));
/// }
/// assert_eq!(meshes.len(), streamer.chunks().len());
/// # Ok::<(), ridgecast::Error>(())
/// ```
pub struct Streamer {
    options: StreamerOptions,
    planner: Planner,
    builders: Builders,
    /// The plan whose chunks are being built, and those that are ready.
    under_way: Option<(Plan, Vec<Measured>)>,
    /// The state of the terrain for which the last plan was made.
    revision: Option<Revision>,
    is_prefetching: bool,
    /// Where and for which state the cache was last asked to fill, unless that left some out.
    prefetched: Option<([f64; 2], Revision)>,
}

/// What a [`Streamer`] has changed. Drop first: a chunk that was built again is in both lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ChunkUpdate {
    /// No longer to be drawn.
    pub dropped: Vec<Chunk>,
    /// To be drawn from now on.
    pub added: Vec<BuiltChunk>,
}

impl Streamer {
    /// Starts the workers. Nothing is built yet.
    ///
    /// # Errors
    /// If an option is out of range, or a thread cannot be started.
    pub fn new(options: StreamerOptions) -> Result<Self, Error> {
        options.validate()?;
        Ok(Self {
            options,
            planner: Planner::new(options),
            builders: Builders::new(options.workers, options.budget)?,
            under_way: None,
            revision: None,
            is_prefetching: false,
            prefetched: None,
        })
    }

    /// Call it once in each frame, with the viewer in the terrain's own frame. It never waits for a worker.
    ///
    /// # Errors
    /// If the viewer is not finite, the reach or the levels are too much for this terrain, or memory is refused. The
    /// drawn chunks then stay as they are.
    pub fn update(
        &mut self,
        terrain: &Terrain,
        viewer: impl Into<Vec3>,
    ) -> Result<ChunkUpdate, Error> {
        let viewer = checked(viewer.into())?;
        self.planner.morph(1);
        self.start(terrain, viewer, SPLITS_PER_UPDATE)?;
        self.finish(false)
    }

    /// Waits until every chunk meets the tolerance, without morphing: for a loading screen, or after a teleport.
    ///
    /// # Errors
    /// As [`update`](Self::update). If memory is refused, chunks may have changed, so start a new streamer.
    pub fn settle(
        &mut self,
        terrain: &Terrain,
        viewer: impl Into<Vec3>,
    ) -> Result<ChunkUpdate, Error> {
        /// Errors and the limit on chunks could in theory make the tree swing between two states for ever.
        const MOST_ROUNDS: u32 = 512;
        let viewer = checked(viewer.into())?;
        self.planner.check(terrain)?;
        let (mut dropped, mut added) = (Vec::new(), FxHashMap::default());
        for _ in 0..MOST_ROUNDS {
            self.planner.morph(u32::MAX);
            self.start(terrain, viewer, usize::MAX)?;
            if self.is_settled() && self.revision == Some(terrain.revision()) {
                break;
            }
            while self.under_way.is_some() || self.is_prefetching {
                let update = self.finish(true)?;
                dropped.extend(
                    update.dropped.into_iter().filter(|chunk| added.remove(chunk).is_none()),
                );
                added.extend(update.added.into_iter().map(|built| (built.chunk, built)));
                self.prefetch(terrain, viewer);
            }
        }
        let mut added: Vec<_> = added.into_values().collect();
        sort_by_key(&mut added, |built| Square::of(&built.chunk));
        Ok(ChunkUpdate { dropped, added })
    }

    /// Whether the last update found nothing left to build or to morph.
    pub fn is_settled(&self) -> bool {
        let is_still = self.planner.tree.splits.values().all(|split| split.morph == 0);
        self.planner.is_at_rest && is_still && self.under_way.is_none() && !self.is_prefetching
    }

    /// The chunks that are drawn now, in no particular order.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = &Chunk> {
        self.planner.drawn.values()
    }

    /// How far to morph a drawn chunk toward its targets in this frame. Neighbours agree on their borders.
    pub fn morph_weights(&self, chunk: &Chunk) -> MorphWeights {
        let (tree, own) = (&self.planner.tree, Square::of(chunk));
        let rank = |leaf: Square| {
            (leaf.level, tree.splits.get(&leaf.parent()).map_or(0, |split| split.morph))
        };
        let around = [1, 0, -1]
            .map(|north| [-1, 0, 1].map(|east| tree.leaf_over(own.moved([east, north])).map(rank)));
        // A vertex belongs to the coarsest chunks that touch it, and follows the one of them that is morphed most.
        [0, 1, 2].map(|row| {
            [0, 1, 2].map(|column| {
                let touching =
                    [around[1][1], around[row][1], around[1][column], around[row][column]];
                let (_, morph) = touching.into_iter().flatten().max().unwrap_or_default();
                morph as f32 / self.options.morph_updates.max(1) as f32
            })
        })
    }

    /// Plans and submits the next change, unless one is under way.
    fn start(&mut self, terrain: &Terrain, viewer: Vec3, most_splits: usize) -> Result<(), Error> {
        if self.under_way.is_none() {
            self.planner.invalidate(
                self.revision.and_then(|older| terrain.changes_since(older)).as_deref(),
            );
            self.revision = Some(terrain.revision());
            if let Some(plan) = self.planner.plan(terrain, viewer, most_splits)? {
                let (terrain, has_surface) = (Arc::new(terrain.clone()), self.options.has_surface);
                for &(chunk, known_error) in &plan.added {
                    self.builders.submit(Job::Build {
                        terrain: terrain.clone(),
                        chunk,
                        known_error,
                        has_surface,
                    });
                }
                (self.under_way, self.planner.is_at_rest) = (Some((plan, Vec::new())), false);
            }
        }
        self.prefetch(terrain, viewer);
        Ok(())
    }

    fn prefetch(&mut self, terrain: &Terrain, viewer: Vec3) {
        let (centre, radius, stride) = (
            [viewer.x, viewer.y],
            self.options.prefetch,
            PREFETCH_STRIDE * terrain.lattice().cell_size()[0],
        );
        let is_done = self.prefetched.is_some_and(|([x, y], revision)| {
            revision == terrain.revision() && (x - viewer.x).abs() + (y - viewer.y).abs() < stride
        });
        if radius > 0.0 && !is_done && !self.is_prefetching {
            self.builders.submit(Job::Prefetch {
                terrain: Arc::new(terrain.clone()),
                centre,
                radius,
            });
            (self.is_prefetching, self.prefetched) = (true, Some((centre, terrain.revision())));
        }
    }

    /// Takes what is built, and carries out the plan if that is all of it.
    fn finish(&mut self, waits: bool) -> Result<ChunkUpdate, Error> {
        let Self { builders, under_way, is_prefetching, prefetched, .. } = self;
        let is_building =
            under_way.as_ref().is_some_and(|(plan, built)| built.len() < plan.added.len());
        builders.collect(waits && (is_building || *is_prefetching), &mut |outcome| match outcome {
            Outcome::Built(chunk) => {
                under_way.as_mut().expect("chunks are built for a plan").1.push(*chunk)
            }
            Outcome::Prefetched { is_complete } => {
                (*is_prefetching, *prefetched) = (false, prefetched.filter(|_| is_complete))
            }
        });
        let Some((plan, built)) =
            under_way.take_if(|(plan, built)| built.len() == plan.added.len())
        else {
            return Ok(ChunkUpdate::default());
        };
        let built = built.into_iter().collect::<Result<Vec<_>, _>>()?;
        let measure = |(built, error): &(BuiltChunk, f64)| {
            (built.chunk, Measure { error: *error, heights: built.collider.range })
        };
        self.planner.commit(&plan, built.iter().map(measure));
        Ok(ChunkUpdate {
            dropped: plan.dropped,
            added: built.into_iter().map(|(built, _)| built).collect(),
        })
    }
}

fn checked(viewer: Vec3) -> Result<Vec3, Error> {
    viewer.check(|| "the viewer".to_owned()).map(|()| viewer)
}

impl fmt::Debug for Streamer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chunks = self.planner.drawn.len();
        formatter
            .debug_struct("Streamer")
            .field("options", &self.options)
            .field("chunks", &chunks)
            .finish_non_exhaustive()
    }
}
