//! Keeps a tree that is refitted frame after frame in good shape, without a slow frame now and then.
//!
//! Once its boxes begin to swell, a new tree is planned over the next frames, for where the boxes will be
//! by the time that it is in use. It then takes the place of one refit.

use super::bulk::{Item, Plan};
use super::fat_box::MotionHistory;
use super::node::{MAX_HEIGHT, NO_NODE, WIDTH};
use super::r_tree::RTree;
use crate::handles::Handles;
use crate::math::Vec3;
use crate::memory::{held, prefetch_run};
use crate::volume::Aabb;

/// Reinserting one box costs as much as this many boxes do in a build.
const BUILD_GAIN: usize = 10;

/// The frames over which a plan is made. It then serves for at least as many.
const PLANNING_FRAMES: usize = 12;

/// Swellings are logarithms to base 2. A plan is begun at the first, and past the second it is quicker
/// to build at once than to go on with the tree as it is.
const SLIGHT_SWELLING: f32 = 0.05;
const GREAT_SWELLING: f32 = 0.7;

/// Up to this many boxes, a build is no slow frame. It is made at once, at this swelling.
const FEW_BOXES: usize = 512;
const SWELLING_OF_FEW: f32 = 0.2;

/// Children per node after a build, for a tree that will go on box by box.
const ROOMY_FILL: usize = 6;

/// For each height, the mean logarithm of the girth of the nodes there. Unlike a sum of areas, it does
/// not let one huge box hide what becomes of the others.
type Girths = [f32; MAX_HEIGHT];

/// The boxes that the leaves are to hold.
pub(super) struct Contents<'a> {
    pub boxes: &'a [Aabb],
    pub handles: &'a Handles,
    pub histories: &'a [MotionHistory],
    /// The slots that have moved in this frame.
    pub moves: &'a [u32],
    /// Whether these are the exact boxes.
    pub is_tight: bool,
}

#[derive(Clone)]
pub(super) struct Upkeep {
    plan: Plan,
    is_planning: bool,
    /// The slots that have come, gone or jumped since the plan was begun. Some are listed twice.
    unplanned: Vec<u32>,
    /// The least since the last build.
    girths: Girths,
    /// A longer move takes a box far from the others in its leaf.
    pub jump: f64,
}

impl Upkeep {
    pub fn new() -> Self {
        let girths = [f32::INFINITY; MAX_HEIGHT];
        Self {
            plan: Plan::default(),
            is_planning: false,
            unplanned: Vec::new(),
            girths,
            jump: f64::INFINITY,
        }
    }

    /// Takes note of slots that a plan in the making has in the wrong place. Too many end the plan.
    pub fn note_strays(&mut self, slots: &[u32]) {
        self.is_planning &=
            (self.unplanned.len() + slots.len()) * BUILD_GAIN <= self.plan.items.len();
        if self.is_planning {
            self.unplanned.extend(slots);
        }
    }

    /// Brings all nodes up to date. `strays` are the slots that are new or have jumped.
    pub fn renew(&mut self, tree: &mut RTree, contents: &Contents<'_>, strays: &[u32]) {
        let count = contents.handles.in_use();
        if strays.len().saturating_sub(WIDTH) * BUILD_GAIN > count {
            return self.build(tree, contents);
        }
        self.note_strays(strays);
        let is_new = self.is_planning && self.plan.is_complete();
        if is_new {
            self.is_planning = false;
            self.unplanned.iter().for_each(|&slot| tree.leaves[slot as usize] = NO_NODE);
            tree.build(&self.plan, contents.boxes);
            reinsert(tree, &self.unplanned, contents);
        } else {
            tree.refit(tree.root, contents.boxes);
            reinsert(tree, strays, contents);
        }
        let girths = girths(tree);
        let growths = girths.iter().zip(&self.girths).map(|(now, least)| now - least);
        // A new tree may have other nodes at each height, so only its leaves can be compared.
        let growths = growths.take(if is_new { 1 } else { MAX_HEIGHT });
        let swelling = growths.filter(|growth| growth.is_finite()).fold(0.0, f32::max);
        if swelling > if count <= FEW_BOXES { SWELLING_OF_FEW } else { GREAT_SWELLING } {
            return self.build(tree, contents);
        }
        self.set_girths(std::array::from_fn(|at| {
            if is_new { girths[at] } else { girths[at].min(self.girths[at]) }
        }));
        let has_idle_room = contents.is_tight && self.plan.fill < WIDTH;
        if self.is_planning {
            self.plan.advance(self.plan.work().div_ceil(PLANNING_FRAMES).max(1));
        } else if !is_new && (swelling > SLIGHT_SWELLING || has_idle_room) && count > FEW_BOXES {
            // Fat boxes already reach ahead.
            self.start_plan(
                contents,
                if contents.is_tight { 1.5 * PLANNING_FRAMES as f64 } else { 0.0 },
            );
        }
    }

    fn build(&mut self, tree: &mut RTree, contents: &Contents<'_>) {
        self.start_plan(contents, 0.0);
        self.plan.advance(usize::MAX);
        tree.build(&self.plan, contents.boxes);
        self.is_planning = false;
        self.set_girths(girths(tree));
    }

    fn start_plan(&mut self, contents: &Contents<'_>, frames_ahead: f64) {
        let Contents { boxes, handles, histories, moves, is_tight } = *contents;
        let origin = middle_of(boxes);
        let item =
            |slot: u32, shift| Item::new(slot, boxes[slot as usize].centre() - origin + shift);
        let items = &mut self.plan.items;
        items.clear();
        items.extend((0..boxes.len() as u32).map(|slot| item(slot, Vec3::ZERO)));
        for &slot in moves.iter().filter(|_| frames_ahead > 0.0) {
            let step = histories[slot as usize].steady_step().unwrap_or(Vec3::ZERO);
            items[slot as usize] = item(slot, step * frames_ahead);
        }
        items.retain(|item| handles.is_in_use(item.slot));
        self.plan.start(if is_tight { WIDTH } else { ROOMY_FILL });
        self.unplanned.clear();
        self.is_planning = true;
    }

    fn set_girths(&mut self, girths: Girths) {
        self.girths = girths;
        // A half of the three edges of a leaf together.
        self.jump =
            if girths[0].is_finite() { from_logarithm(girths[0] - 1.0) } else { f64::INFINITY };
    }

    pub fn bytes(&self) -> usize {
        self.plan.bytes() + held(&self.unplanned)
    }
}

/// Takes the slots out of the tree, and puts those that are in use back where they belong.
fn reinsert(tree: &mut RTree, slots: &[u32], contents: &Contents<'_>) {
    slots.iter().for_each(|&slot| tree.remove(slot));
    for &slot in slots.iter().filter(|&&slot| contents.handles.is_in_use(slot)) {
        tree.place(slot, contents.boxes[slot as usize]);
    }
}

/// The median of a few centres along each axis.
fn middle_of(boxes: &[Aabb]) -> Vec3 {
    const SAMPLES: usize = 7;
    let along = |axis: usize| {
        let mut places: [f64; SAMPLES] = std::array::from_fn(|at| {
            boxes.get(at * boxes.len() / SAMPLES).map_or(0.0, |own| own.centre().to_array()[axis])
        });
        crate::sort::sort_by(&mut places, f64::total_cmp);
        places[SAMPLES / 2]
    };
    Vec3::new(along(0), along(1), along(2))
}

/// Not a number at the heights that have no nodes but the root.
fn girths(tree: &RTree) -> Girths {
    fn add(tree: &RTree, index: u32, sums: &mut [(f64, f64); MAX_HEIGHT]) {
        let node = tree.node(index);
        if node.height > 1 {
            node.links.iter().for_each(|&link| prefetch_run(&tree.nodes, link as usize, 1));
        }
        for lane in 0..if node.height > 0 { node.len() } else { 0 } {
            let (sum, count) = &mut sums[usize::from(node.height) - 1];
            (*sum, *count) =
                (*sum + logarithm(node.lane(lane).size().sum_of_magnitudes()), *count + 1.0);
            if node.height > 1 {
                add(tree, node.links[lane], sums);
            }
        }
    }
    let mut sums = [(0.0, 0.0); MAX_HEIGHT];
    add(tree, tree.root, &mut sums);
    sums.map(|(sum, count)| (sum / count) as f32)
}

const ONE_IN_EXPONENT: f64 = (1u64 << 52) as f64;

/// To base 2, within 0.09, from the bits alone: it is quick, and the same on every machine.
#[inline(always)]
fn logarithm(value: f64) -> f64 {
    (value.to_bits() as i64 - 1f64.to_bits() as i64) as f64 / ONE_IN_EXPONENT
}

fn from_logarithm(logarithm: f32) -> f64 {
    f64::from_bits(
        ((f64::from(logarithm) * ONE_IN_EXPONENT) as i64 + 1f64.to_bits() as i64).max(0) as u64
    )
}
