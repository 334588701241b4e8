//! Decides which chunks are drawn: refines the quadtree where a chunk's error shows, and coarsens it where none would.
//!
//! A chunk's error is known only once it is built, so the tree changes by one level at a time. A node is split only
//! when it and its neighbours have their own shape, and merged only when its children have taken its shape.

use super::options::StreamerOptions;
use super::quadtree::{Quadtree, Split, Square};
use crate::chunk::Chunk;
use crate::error::Error;
use crate::materials::form::Form;
use crate::math::{Lattice, Rect, Region, Vec3};
use crate::sort::{sort_by, sort_by_key};
use crate::terrain::Terrain;
use rustc_hash::{FxHashMap, FxHashSet};

/// What is there is kept until it is this much better or farther than needed, so that a viewer who stays near a
/// threshold does not make it come and go.
const HYSTERESIS: f64 = 1.15;
/// The reach may be this many of the coarsest chunks.
const MOST_ROOTS: f64 = 32.0;

/// What a node's chunk was found to be, when it was last built.
#[derive(Clone, Copy)]
pub(super) struct Measure {
    /// Without stitching.
    pub error: f64,
    pub heights: [f32; 2],
}

/// The next state of the tree. It replaces the present one at once, when all its chunks are built.
pub(super) struct Plan {
    splits: Vec<Square>,
    merges: Vec<Square>,
    pub dropped: Vec<Chunk>,
    /// Each with its error, if only its stitching is new.
    pub added: Vec<(Chunk, Option<f64>)>,
}

pub(super) struct Planner {
    options: StreamerOptions,
    pub tree: Quadtree,
    pub drawn: FxHashMap<Square, Chunk>,
    /// Of the drawn nodes, and of those above them.
    measures: FxHashMap<Square, Measure>,
    /// Drawn nodes whose ground has changed.
    stale: FxHashSet<Square>,
    /// Whether nothing is left to split or merge, as of the last plan.
    pub is_at_rest: bool,
}

/// The viewer on one terrain.
struct View {
    viewer: Vec3,
    lattice: Lattice,
    /// The power of two of a chunk's cells.
    shift: u32,
    reach: f64,
    roots: Option<Region>,
}

impl View {
    /// On the map.
    fn distance(&self, square: Square) -> f64 {
        Rect::of_points(&self.lattice, 0, square.samples(self.shift))
            .distance_to([self.viewer.x, self.viewer.y])
    }
}

impl Planner {
    pub fn new(options: StreamerOptions) -> Self {
        let (splits, drawn, measures, stale) = Default::default();
        Self {
            options,
            tree: Quadtree { top: options.levels - 1, splits },
            drawn,
            measures,
            stale,
            is_at_rest: false,
        }
    }

    fn view(&self, terrain: &Terrain, viewer: Vec3) -> Result<View, Error> {
        let (lattice, shift) = (terrain.lattice(), self.options.cells.ilog2());
        let (top, most) = (self.tree.top + shift, terrain.max_index());
        if top > most.ilog2() {
            let remedy = "the coarsest chunks would be wider than the lattice, so use fewer";
            return Err(Error::invalid("the number of levels", self.options.levels, remedy));
        }
        let width = lattice.cell_size()[0] * (1u64 << top) as f64;
        let reach = self.options.reach.unwrap_or(width);
        if reach > MOST_ROOTS * width {
            let remedy =
                format!("with these levels the limit is {} m, so add some", MOST_ROOTS * width);
            return Err(Error::invalid("the reach", reach, remedy));
        }
        let samples =
            Rect::at([viewer.x, viewer.y]).grown(HYSTERESIS * reach).samples(&lattice, most);
        let roots = samples.and_then(|samples| {
            Region::between(
                samples.origin().map(|at| at >> top),
                samples.last().map(|at| at.min(most - 1) >> top),
            )
        });
        Ok(View { viewer, lattice, shift, reach, roots })
    }

    /// Whether the options suit a terrain.
    pub fn check(&self, terrain: &Terrain) -> Result<(), Error> {
        self.view(terrain, Vec3::ZERO).map(drop)
    }

    /// Notes the chunks that a change of the ground has touched, or all of them.
    pub fn invalidate(&mut self, changed: Option<&[Region]>) {
        // The morph targets feel the ground for one more of the next level's vertices, which are twice as far apart.
        let ring = Form::REACH.max(3) as i128;
        let is_touched = |chunk: &Chunk| {
            changed.is_none_or(|all| all.iter().any(|&region| chunk.feels(region, ring)))
        };
        if changed.is_none_or(|all| !all.is_empty()) {
            self.stale.extend(
                self.drawn.iter().filter(|(_, chunk)| is_touched(chunk)).map(|(square, _)| square),
            );
        }
    }

    /// Moves every morph on by so many updates.
    pub fn morph(&mut self, updates: u32) {
        for Split { morph, is_merging } in self.tree.splits.values_mut() {
            *morph = match is_merging {
                true => morph.saturating_add(updates).min(self.options.morph_updates),
                false => morph.saturating_sub(updates),
            };
        }
    }

    /// The nodes that should be split, each after its supports, and the worst first.
    fn wanted_splits(&self, view: &View) -> (Vec<Square>, FxHashSet<Square>) {
        let ([anywhere, per_metre], mut urgent) = (self.options.tolerance.allowance(), Vec::new());
        for (&square, &Measure { error, heights: [low, high] }) in
            self.measures.iter().filter(|(square, _)| square.level > 0)
        {
            let (across, slack) = (
                view.distance(square),
                if self.tree.splits.contains_key(&square) { HYSTERESIS } else { 1.0 },
            );
            let above = (f64::from(low) - view.viewer.z).max(view.viewer.z - f64::from(high));
            let above = (above - error).max(0.0);
            let distance = (across * across + above * above).sqrt();
            if error * slack > anywhere + per_metre * distance && across <= HYSTERESIS * view.reach
            {
                urgent.push((distance / (error * slack), square));
            }
        }
        sort_by(&mut urgent, |one, other| one.0.total_cmp(&other.0).then(other.1.cmp(&one.1)));
        let (mut order, mut wanted) = (Vec::new(), FxHashSet::default());
        let roots = view.roots.map_or(0, |roots| roots.size()[0] * roots.size()[1]);
        for (_, square) in urgent {
            if roots + 3 * order.len() >= self.options.max_chunks {
                break;
            }
            self.want(square, &mut order, &mut wanted);
        }
        (order, wanted)
    }

    fn want(&self, square: Square, order: &mut Vec<Square>, wanted: &mut FxHashSet<Square>) {
        if wanted.insert(square) {
            self.tree.supports(square).for_each(|support| self.want(support, order, wanted));
            order.push(square);
        }
    }

    /// Makes up to `most` splits and as many merges. `None` if nothing can change yet.
    pub fn plan(
        &mut self,
        terrain: &Terrain,
        viewer: Vec3,
        most: usize,
    ) -> Result<Option<Plan>, Error> {
        let view = self.view(terrain, viewer)?;
        let (order, mut kept) = self.wanted_splits(&view);
        self.is_at_rest = order.len() == self.tree.splits.len()
            && order.iter().all(|square| self.tree.splits.contains_key(square));
        kept.extend(self.tree.splits.keys().flat_map(|&square| self.tree.supports(square)));
        let mut merges = Vec::new();
        for (square, split) in &mut self.tree.splits {
            split.is_merging = !kept.contains(square);
            merges.extend(
                (split.is_merging && split.morph == self.options.morph_updates).then_some(*square),
            );
        }
        sort_by(&mut merges, Ord::cmp);
        // A merge out of sight builds nothing.
        let mut builds = 0;
        merges.retain(|&square| {
            view.distance(square) > HYSTERESIS * view.reach || {
                builds += 1;
                builds <= most
            }
        });
        let is_steady =
            |square| self.tree.splits.get(&square).is_some_and(|split| split.morph == 0);
        let is_ready = |square: &Square| {
            !self.tree.splits.contains_key(square) && self.tree.supports(*square).all(is_steady)
        };
        let splits: Vec<_> = order.into_iter().filter(is_ready).take(most).collect();

        let mut plan = Plan { splits, merges, dropped: Vec::new(), added: Vec::new() };
        self.list_changes(&view, &mut plan)?;
        let is_empty = plan.splits.is_empty()
            && plan.merges.is_empty()
            && plan.dropped.is_empty()
            && plan.added.is_empty();
        Ok((!is_empty).then_some(plan))
    }

    fn list_changes(&self, view: &View, plan: &mut Plan) -> Result<(), Error> {
        let is_reshaped = !(plan.splits.is_empty() && plan.merges.is_empty());
        let mut next = std::borrow::Cow::Borrowed(&self.tree);
        if is_reshaped {
            self.reshape(next.to_mut(), plan);
        }
        let mut leaves = Vec::with_capacity(self.drawn.len() + 16);
        for index in view.roots.iter().flat_map(Region::indices) {
            next.descend(Square { level: self.tree.top, index }, &mut |square, is_leaf| {
                let distance = view.distance(square);
                // Ground that is drawn now, at any level, stays while it is not much too far.
                let was_drawn = || {
                    [square, square.parent()].iter().any(|own| self.drawn.contains_key(own))
                        || self.tree.splits.contains_key(&square)
                };
                let is_near =
                    distance <= view.reach || distance <= HYSTERESIS * view.reach && was_drawn();
                leaves.extend((is_near && is_leaf).then_some(square));
                is_near
            });
        }
        let mut kept = 0;
        for &leaf in &leaves {
            let (before, is_stale) = (self.drawn.get(&leaf), self.stale.contains(&leaf));
            kept += usize::from(before.is_some());
            let chunk = match before {
                Some(&chunk) if !is_reshaped => chunk,
                _ => next.chunk(leaf, self.options.cells)?.with_up(self.options.up),
            };
            if before != Some(&chunk) || is_stale {
                plan.dropped.extend(before);
                let known = self.measures.get(&leaf).filter(|_| before.is_some() && !is_stale);
                plan.added.push((chunk, known.map(|measure| measure.error)));
            }
        }
        if kept < self.drawn.len() {
            let leaves: FxHashSet<_> = leaves.into_iter().collect();
            plan.dropped.extend(
                self.drawn
                    .iter()
                    .filter(|(square, _)| !leaves.contains(square))
                    .map(|(_, chunk)| chunk),
            );
            // A hash map's order differs between platforms.
            sort_by_key(&mut plan.dropped, Square::of);
        }
        Ok(())
    }

    fn reshape(&self, tree: &mut Quadtree, plan: &Plan) {
        let new = Split { morph: self.options.morph_updates, is_merging: false };
        tree.splits.extend(plan.splits.iter().map(|&square| (square, new)));
        plan.merges.iter().for_each(|square| _ = tree.splits.remove(square));
    }

    /// Makes a plan the present state, given the measure of each added chunk.
    pub fn commit(&mut self, plan: &Plan, added: impl Iterator<Item = (Chunk, Measure)>) {
        let mut tree =
            Quadtree { top: self.tree.top, splits: std::mem::take(&mut self.tree.splits) };
        self.reshape(&mut tree, plan);
        self.tree = tree;
        for square in plan.dropped.iter().map(Square::of) {
            self.drawn.remove(&square);
            if !self.tree.splits.contains_key(&square) {
                self.measures.remove(&square);
            }
        }
        plan.merges.iter().for_each(|square| _ = self.measures.remove(square));
        for (chunk, measure) in added {
            self.drawn.insert(Square::of(&chunk), chunk);
            self.measures.insert(Square::of(&chunk), measure);
        }
        self.stale.clear();
    }
}
