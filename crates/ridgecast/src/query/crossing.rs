//! The answers to an all-hits query, and how hits on one edge or vertex become one.

use super::hit::Hit;
use super::triangle::{Location, TriangleHit};
use std::cell::Cell;

/// How a ray passes a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CrossingKind {
    /// From the front to the back: on ground, from the air into the earth.
    Entering,
    /// From the back to the front.
    Leaving,
    /// The ray meets an edge or vertex and stays on its side.
    Touching,
}

/// One place where a ray meets a surface, however many triangles share it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// The hit on one of the triangles there.
    pub hit: Hit,
    /// Entries minus exits over the triangles merged so far, for the ray moved by an infinitely small nudge.
    pub(crate) net_entries: i32,
    /// Entries minus exits for the ray as it is.
    net_fronts: i32,
    pub(crate) on_boundary: bool,
    on_rim: bool,
}

impl Crossing {
    /// `on_rim` says that the surface ends at the edge or vertex.
    pub(crate) fn new(hit: Hit, at: TriangleHit, on_rim: bool) -> Self {
        let side = if at.from_front { 1 } else { -1 };
        let counts = !matches!(at.location, Location::Boundary { holds_when_nudged: false, .. });
        Self {
            hit,
            net_entries: if counts { side } else { 0 },
            net_fronts: side,
            on_boundary: matches!(at.location, Location::Boundary { .. }),
            on_rim,
        }
    }

    /// Whether the ray enters, leaves or only touches here.
    pub fn kind(&self) -> CrossingKind {
        // At a rim the nudge could carry the ray off the surface, on some sides but not on others.
        // An even count that is not zero comes from neighbours whose fronts disagree.
        match if self.on_rim { self.net_fronts } else { self.net_entries % 2 } {
            1.. => CrossingKind::Entering,
            0 => CrossingKind::Touching,
            _ => CrossingKind::Leaving,
        }
    }
}

/// Sorts one crossing per triangle by distance, and merges those on one edge or vertex. Those before
/// `first` stay as they are.
pub(crate) fn sort_and_merge(crossings: &mut Vec<Crossing>, first: usize) {
    let own = &mut crossings[first..];
    own.sort_unstable_by(|a, b| a.hit.order(&b.hit));
    let mut count = own.len().min(1);
    for place in 1..own.len() {
        let (later, kept) = (own[place], &mut own[count - 1]);
        if later.on_boundary && kept.on_boundary && later.hit.distance == kept.hit.distance {
            kept.net_entries += later.net_entries;
            kept.net_fronts += later.net_fronts;
        } else {
            own[count] = later;
            count += 1;
        }
    }
    crossings.truncate(first + count);
}

/// Lends a list that keeps its memory from call to call on this thread.
pub(crate) fn with_scratch<T>(work: impl FnOnce(&mut Vec<Crossing>) -> T) -> T {
    thread_local! {
        static SCRATCH: Cell<Vec<Crossing>> = const { Cell::new(Vec::new()) };
    }
    // Taking it out lets a user's predicate make queries of its own.
    let mut crossings = SCRATCH.take();
    let result = work(&mut crossings);
    SCRATCH.set(crossings);
    result
}
