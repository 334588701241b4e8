//! Fills a window of any size, tile by tile. Each tile is refined from the coarsest level on its
//! own, which repeats a little work at its border but keeps all of it in cache.

use super::continent::TILE;
use super::patch::{Patch, Span};
use super::plan::Plan;
use super::refine::{Refiner, Sink};
use crate::limits::MAX_ITERATIONS;
use crate::math::Region;
use crate::parallel::{for_each_chunk, thread_count};
use crate::simd::SimdPath;
use std::cell::RefCell;

/// Width and height. Erosion has a wider border and more buffers, so its tiles are squarer.
const PLAIN_TILE: [usize; 2] = [2048, 64];
const ERODED_TILE: [usize; 2] = [256, 128];

#[derive(Default)]
struct Workspace {
    coarse: Patch,
    fine: Patch,
    refiner: Refiner,
}

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

/// `out` has one value per sample of `region`, north row first.
pub(crate) fn fill(plan: &Plan, path: SimdPath, region: Region, out: &mut [f32]) {
    let (width, [_, mut tile_height]) = (region.size()[0], tile_size(plan));
    if plan.continent.is_some() {
        // Its tiles are large, so they are made lower where threads would otherwise stand idle.
        tile_height = region.size()[1].div_ceil(thread_count()).clamp(TILE / 4, tile_height + 1);
    }
    for_each_chunk(out, width.saturating_mul(tile_height), |first, band| {
        let rows = band.len() / width;
        let south = region.last()[1] + 1 - (first / width + rows) as i64;
        fill_band(plan, path, Region::new([region.origin()[0], south], [width, rows]), band);
    });
}

/// The same on the calling thread, for a region of few rows.
pub(crate) fn fill_band(plan: &Plan, path: SimdPath, region: Region, out: &mut [f32]) {
    let ([west, south], width) = (region.origin(), region.size()[0]);
    // Equal shares, or a map of 2^n + 1 would end in a tile that is all border.
    let tile_width = width.div_ceil((width / tile_size(plan)[0]).max(1));
    WORKSPACE.with_borrow_mut(|workspace| {
        for column in (0..width).step_by(tile_width) {
            let east = west + (width.min(column + tile_width) - 1) as i64;
            let span =
                Span { first: [west + column as i64, south], last: [east, region.last()[1]] };
            workspace.fill_tile(
                plan,
                path,
                Sink { span, heights: &mut out[column..], stride: width },
            );
        }
    });
}

fn tile_size(plan: &Plan) -> [usize; 2] {
    match plan.continent {
        Some(_) => [TILE; 2],
        None if plan.is_eroded() => ERODED_TILE,
        None => PLAIN_TILE,
    }
}

impl Workspace {
    fn fill_tile(&mut self, plan: &Plan, path: SimdPath, mut sink: Sink<'_>) {
        if let Some(source) = plan.source(path) {
            source.for_each_block(plan.finest(), sink.span, &mut |span, heights| {
                sink.part(span).drain(plan, path, heights);
            });
            return;
        }
        let mut spans = [Span::default(); MAX_ITERATIONS as usize + 1];
        let mut needed = sink.span;
        for (span, level) in spans.iter_mut().zip(&plan.levels).rev() {
            (*span, needed) = (needed, level.parents(needed));
        }
        for (number, &span) in spans[..plan.levels.len()].iter().enumerate() {
            let sink = (number == plan.finest()).then_some(&mut sink);
            self.refiner.refine((plan, path), (number, span), (&self.coarse, &mut self.fine), sink);
            std::mem::swap(&mut self.coarse, &mut self.fine);
        }
    }
}
