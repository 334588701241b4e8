//! Continents: a subdivision that keeps a drainage tree.
//!
//! On every level, each point of land has a lower neighbour, so all rain reaches the sea. A level keeps that
//! in three steps. `channels.rs` turns the coarser level's streams into falling paths, and `hillsides.rs`
//! its other links. `valleys.rs` and `stream_power.rs` work out the heights that the ground between them should have. `drainage.rs` then lowers
//! the ground toward those heights from above, in a way that cannot make a pit.
//!
//! Every step reads only near neighbours, so any window can be made alone, from a ring around it on each
//! level. Those rings are wide, which is why levels are kept in a [`LevelCache`].

mod channels;
mod coarsest;
mod drainage;
mod fields;
mod hillsides;
mod hydraulics;
mod layers;
mod layout;
mod refine;
mod sketch;
mod stage;
mod stream_power;
mod valleys;
pub(crate) mod water;

use super::level_cache::{Key, LevelCache, TILE_SHIFT};
use super::patch::{Patch, Span};
use crate::simd::SimdPath;
use layers::Layers;
use refine::Workspace;
use stage::Stage;
use std::cell::RefCell;

/// All ground that is made from a cell of any level lies within the range of the points this far around the
/// cell, widened by [`Generator::moves`]. One level reads up to four of the coarser cells away, and the cells halve.
pub(super) const BOUND_RING: i64 = 8;
/// Ground is made in blocks of about this many points a side, which fit the processor's cache.
pub(super) const BLOCK: usize = 256;
/// A large window is made in tiles of about this many points a side, whose coarse levels are made at once.
pub(super) const TILE: usize = 1024;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
    /// Layers that are free to be used again. The recursion through the levels holds one at a time for each.
    static SPARE_LAYERS: RefCell<Vec<Layers>> = RefCell::default();
}

#[derive(Debug)]
pub(crate) struct Generator {
    /// The coarsest level first.
    stages: Vec<Stage>,
    coarsest: coarsest::Coarsest,
    sketch: Option<sketch::Sketch>,
    hydraulics: hydraulics::Hydraulics,
    /// If the level of detail is coarser than the coarsest level, samples are 2 to this power of its points apart.
    skipped: u32,
    /// The world's metres for each metre that the continent is laid out in.
    vertical: f32,
    horizontal: f32,
}

/// A generator with what it works with.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub generator: &'a Generator,
    pub cache: &'a LevelCache,
    pub path: SimdPath,
}

impl Source<'_> {
    /// Gives `patch` the finished heights of a span. Unless `is_kept`, this level is not cached.
    pub(super) fn heights(&self, level: usize, span: Span, is_kept: bool, patch: &mut Patch) {
        patch.reshape(span);
        if self.generator.skipped > 0 {
            let mut one = Patch::default();
            for point in span.points() {
                let (first, index) =
                    (point.map(|at| at << self.generator.skipped), patch.index(point));
                one.reshape(Span { first, last: first });
                self.gather(level, &mut [&mut one]);
                patch.values[index] = one.values[0];
            }
        } else if is_kept || level == 0 {
            self.gather(level, &mut [patch]);
        } else {
            self.make(level, span, true, &mut |layers| patch.paste(&layers.height, span));
        }
        // Adding zero turns -0 into 0.
        patch
            .all_mut()
            .iter_mut()
            .for_each(|height| *height = *height * self.generator.vertical + 0.0);
    }

    /// Makes the coarse levels under a large span all at once. Their rings are the widest, and block by block
    /// would take most of the time.
    pub(super) fn prepare(&self, level: usize, span: Span) {
        let (mut level, mut span, mut heights_only) = (level, span, true);
        let mut spans = Vec::new();
        let is_large = span.len(0).min(span.len(1)) >= TILE / 4 && self.generator.skipped == 0;
        while is_large && level > 0 {
            span = span
                .grown(self.generator.stages[level].ring(heights_only))
                .parents()
                .grown(channels::COARSE_RING);
            span = span.squares(TILE_SHIFT).of_squares(TILE_SHIFT);
            (level, heights_only) = (level - 1, false);
            spans.push((level, span));
            if self.generator.stages[level].adds_streams && span.len(0).max(span.len(1)) < TILE / 2
            {
                break;
            }
        }
        // Blocks of the coarser levels are whole tiles of the cache, so that none is made twice.
        for (level, span) in spans.into_iter().rev() {
            let side =
                if self.generator.stages[level].adds_streams { 3 * BLOCK / 2 } else { BLOCK };
            for tiles in span.squares(TILE_SHIFT).blocks(side >> TILE_SHIFT) {
                let key = |tile| Key { level: level as u8, is_water: false, tile };
                if tiles.points().any(|tile| !self.cache.read_point(key(tile), [0; 2], &mut [])) {
                    self.with_layers(level, tiles.of_squares(TILE_SHIFT), &mut |_| {});
                }
            }
        }
    }

    /// Lends all layers of a span.
    fn with_layers(&self, level: usize, span: Span, work: &mut dyn FnMut(&mut Layers)) {
        let mut layers = SPARE_LAYERS.with_borrow_mut(Vec::pop).unwrap_or_default();
        layers.reshape(span);
        self.gather(level, &mut layers.patches());
        work(&mut layers);
        SPARE_LAYERS.with_borrow_mut(|spare| spare.push(layers));
    }

    /// Fills the first layers of a span from the cache. All tiles that are missing are made at once, so
    /// that they share one ring.
    fn gather(&self, level: usize, patches: &mut [&mut Patch]) {
        let key = |tile| Key { level: level as u8, is_water: false, tile };
        let Some(missing) = self.cache.read(&key, patches) else { return };
        let points = missing.of_squares(TILE_SHIFT);
        self.make(level, points, false, &mut |layers| {
            let made = layers.patches().map(|patch| &*patch);
            missing.points().for_each(|tile| self.cache.keep(key(tile), &made));
            patches.iter_mut().zip(made).for_each(|(patch, made)| patch.paste(made, points));
        });
    }

    fn make(
        &self,
        level: usize,
        wanted: Span,
        heights_only: bool,
        take: &mut dyn FnMut(&mut Layers),
    ) {
        let Self { generator, path, .. } = *self;
        if level == 0 {
            return WORKSPACE.with_borrow_mut(|workspace| {
                workspace.lay_coarsest(generator, path, wanted.grown(generator.coarsest.ring()));
                take(&mut workspace.fine);
            });
        }
        let stage = &generator.stages[level];
        let span = wanted.grown(stage.ring(heights_only));
        self.with_layers(level - 1, span.parents().grown(channels::COARSE_RING), &mut |coarse| {
            WORKSPACE.with_borrow_mut(|workspace| {
                workspace.refine((generator, path), (stage, span), coarse, heights_only);
                take(&mut workspace.fine);
            });
        });
    }
}
