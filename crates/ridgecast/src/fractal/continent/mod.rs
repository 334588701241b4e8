//! Continents: a subdivision that keeps a drainage tree.
//!
//! On every level, each point of land has a lower neighbour, so all rain reaches the sea. A level keeps that
//! in three steps. `nodes.rs` and `channels.rs` turn the coarser level's streams into falling paths, and
//! `hillsides.rs` its other links. `valleys.rs` and `stream_power.rs` work out the heights that the ground between
//! them should have. `drainage.rs` then lowers the ground toward those from above, in a way that cannot make a pit.
//!
//! Every step reads only near neighbours, so any window can be made alone, from a ring around it on each
//! level. Those rings are wide, which is why `source.rs` keeps levels in a cache.

mod channels;
mod coarsest;
mod drainage;
mod fields;
mod hillsides;
mod hydraulics;
mod layers;
mod layout;
mod nodes;
mod refine;
mod sketch;
mod source;
mod stage;
mod stream_power;
mod valleys;
pub(crate) mod water;

use super::patch::Patch;
pub(crate) use source::Source;
use stage::Stage;

/// All ground that is made from a cell of any level lies within the range of the points this far around the
/// cell, widened by [`Generator::moves`]. One level reads up to four of the coarser cells away, and the cells halve.
pub(super) const BOUND_RING: i64 = 8;
/// A large window is made in tiles of about this many points a side, whose coarse levels are made at once.
pub(super) const TILE: usize = 1024;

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

impl Generator {
    /// Scales heights from the metres that they are laid out in to those of the world.
    fn to_world(&self, heights: &mut Patch) {
        let vertical = self.vertical;
        if vertical != 1.0 {
            heights.all_mut().iter_mut().for_each(|height| *height *= vertical);
        }
    }
}
