//! Makes any span of a continent's level, by recursion through the cache of levels.

use super::layers::Layers;
use super::refine::Workspace;
use super::{BOUND_RING, Generator};
use crate::fractal::level_cache::{Content, LevelCache, TILE_SHIFT};
use crate::fractal::patch::{Patch, Span};
use crate::simd::SimdPath;
use std::cell::RefCell;

/// Ground is made in blocks of about this many points a side. Smaller ones would fit the processor's cache
/// better, but would be mostly ring.
pub(super) const BLOCK: usize = 256;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
    /// Layers that are free to be used again. The recursion through the levels holds one at a time for each.
    static SPARE_LAYERS: RefCell<Vec<Layers>> = RefCell::default();
}

/// A generator with what it works with.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub generator: &'a Generator,
    pub cache: &'a LevelCache,
    pub path: SimdPath,
}

/// Lends layers of a span, with stale contents.
fn with_spare_layers(span: Span, work: &mut dyn FnMut(&mut Layers)) {
    let mut layers = SPARE_LAYERS.with_borrow_mut(Vec::pop).unwrap_or_default();
    layers.reshape(span);
    work(&mut layers);
    SPARE_LAYERS.with_borrow_mut(|spare| spare.push(layers));
}

fn whole_tiles(span: Span) -> Span {
    span.squares(TILE_SHIFT).of_squares(TILE_SHIFT)
}

impl Source<'_> {
    /// Gives `patch` the heights of a small span, in the world's metres.
    pub(in crate::fractal) fn heights(&self, level: usize, span: Span, patch: &mut Patch) {
        patch.reshape(span);
        if self.generator.skipped == 0 {
            self.gather(level, &mut [patch]);
        } else {
            let mut one = Patch::default();
            for point in span.points() {
                one.reshape(Span::of_point(point.map(|at| at << self.generator.skipped)));
                self.gather(level, &mut [&mut one]);
                let index = patch.index(point);
                patch.values[index] = one.values[0];
            }
        }
        self.generator.to_world(patch);
    }

    /// Makes sure that the points which bound some cells of a level are cached. If they are not, this also
    /// makes all that finer levels over those cells will need of this one. Adding that ring by ring, as a
    /// query descends, would make each level three times.
    pub(in crate::fractal) fn surround(&self, level: usize, points: Span) {
        let (content, finest) = (Content::Ground(level), self.generator.stages.len() - 1);
        if level == finest || self.cache.missing(content, points.grown(BOUND_RING)).is_none() {
            return;
        }
        let shift = finest - level;
        let samples = Span {
            first: points.first.map(|at| at << shift),
            last: points.last.map(|at| at << shift),
        };
        let needed = (level + 1..=finest).rev().fold(samples.grown(BOUND_RING), |span, finer| {
            self.generator.stages[finer].parents(whole_tiles(span), false)
        });
        self.make_missing(level, needed);
    }

    /// Lends the heights of a window in the world's metres, block by block. The window's own level is not
    /// cached, since nothing is made from it.
    pub(in crate::fractal) fn for_each_block(
        &self,
        level: usize,
        window: Span,
        take: &mut dyn FnMut(Span, &Patch),
    ) {
        if level == 0 {
            let mut patch = Patch::default();
            for block in window.blocks(BLOCK) {
                self.heights(level, block, &mut patch);
                take(block, &patch);
            }
            return;
        }
        let stages = &self.generator.stages;
        let mut finish = |block: Span, coarse: &Layers| {
            self.refine((level, block, true), coarse, &mut |fine| {
                self.generator.to_world(&mut fine.height);
                take(block, &fine.height);
            });
        };
        let parents = |span: Span| stages[level].parents(span, true);
        let is_large = window.len(0).min(window.len(1)) > 3 * BLOCK / 2;
        if !is_large || level == 1 || stages[level - 1].adds_streams {
            self.prepare(level - 1, parents(window));
            for block in window.blocks(BLOCK) {
                self.with_layers(level - 1, parents(block), &mut |coarse| finish(block, coarse));
            }
            return;
        }
        // The level before has a narrow ring and many points, so it too is cheaper to make than to cache.
        self.prepare(level - 2, stages[level - 1].parents(parents(window), false));
        for part in window.blocks(2 * BLOCK) {
            with_spare_layers(parents(part), &mut |made| {
                self.make(level - 1, parents(part), &mut |layers| std::mem::swap(layers, made));
                for block in part.blocks(BLOCK) {
                    with_spare_layers(parents(block), &mut |coarse| {
                        paste(&mut coarse.patches(), made, parents(block));
                        finish(block, coarse);
                    });
                }
            });
        }
    }

    /// Caches a span of a level and those under it, the coarsest first. Block by block, they would be made
    /// in thin strips, which are mostly ring.
    fn prepare(&self, level: usize, span: Span) {
        if level > 0 && span.len(0).max(span.len(1)) > BLOCK {
            self.prepare(level - 1, self.generator.stages[level].parents(whole_tiles(span), false));
        }
        for tiles in span.squares(TILE_SHIFT).blocks(BLOCK >> TILE_SHIFT) {
            self.make_missing(level, tiles.of_squares(TILE_SHIFT));
        }
    }

    /// Lends all layers of a span.
    pub(super) fn with_layers(&self, level: usize, span: Span, work: &mut dyn FnMut(&mut Layers)) {
        with_spare_layers(span, &mut |layers| {
            self.gather(level, &mut layers.patches());
            work(layers);
        });
    }

    /// Fills the first layers of a span from the cache, or else by making them.
    fn gather(&self, level: usize, patches: &mut [&mut Patch]) {
        if let Some(tiles) = self.cache.read(Content::Ground(level), patches) {
            let points = tiles.of_squares(TILE_SHIFT);
            self.make_tiles(level, tiles, &mut |made| paste(patches, made, points));
        }
    }

    fn make_missing(&self, level: usize, span: Span) {
        if let Some(tiles) = self.cache.missing(Content::Ground(level), span) {
            self.make_tiles(level, tiles, &mut |_| {});
        }
    }

    /// Makes and caches tiles. They are made at once, so that they share one ring.
    fn make_tiles(&self, level: usize, tiles: Span, take: &mut dyn FnMut(&mut Layers)) {
        self.make(level, tiles.of_squares(TILE_SHIFT), &mut |made| {
            self.cache.keep(Content::Ground(level), tiles, &made.patches().map(|patch| &*patch));
            take(made);
        });
    }

    fn make(&self, level: usize, wanted: Span, take: &mut dyn FnMut(&mut Layers)) {
        let Self { generator, path, .. } = *self;
        if level == 0 {
            return WORKSPACE.with_borrow_mut(|workspace| {
                workspace.lay_coarsest(generator, path, wanted.grown(generator.coarsest.ring()));
                take(&mut workspace.fine);
            });
        }
        self.with_layers(
            level - 1,
            generator.stages[level].parents(wanted, false),
            &mut |coarse| {
                self.refine((level, wanted, false), coarse, take);
            },
        );
    }

    fn refine(
        &self,
        (level, wanted, heights_only): (usize, Span, bool),
        coarse: &Layers,
        take: &mut dyn FnMut(&mut Layers),
    ) {
        let stage = &self.generator.stages[level];
        WORKSPACE.with_borrow_mut(|workspace| {
            let span = wanted.widened(stage.ring(heights_only));
            workspace.refine((self.generator, self.path), (stage, span), coarse, heights_only);
            take(&mut workspace.fine);
        });
    }
}

/// Copies some points of the first layers.
fn paste(patches: &mut [&mut Patch], layers: &mut Layers, points: Span) {
    patches.iter_mut().zip(layers.patches()).for_each(|(patch, layer)| patch.paste(layer, points));
}
