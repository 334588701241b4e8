//! Broad phases. Each lists all exact pairs of a frame.

use super::grid::{Grid, overlap};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};
use std::slice::from_raw_parts;

pub struct BroadPhase {
    method: Method,
    pairs: Vec<[u32; 2]>,
}

enum Method {
    Parry(Bvh, Box<BvhWorkspace>),
    ParryWithMargin(Box<FatTree>),
    Grid(Grid),
}

/// It has the layout of `Fattening` in the benchmark. parry makes no use of velocities.
#[repr(C)]
pub struct Fattening {
    margin: f32,
    frames_ahead: f32,
}

/// parry's tree as rapier drives it: leaves are fat boxes, and the traversal skips subtrees in which
/// none has changed. The kept pairs are a plain list, which is quicker than rapier's hash map.
struct FatTree {
    tree: Bvh,
    workspace: BvhWorkspace,
    margin: f32,
    has_changed: Vec<bool>,
    /// The pairs whose fat boxes overlap.
    candidates: Vec<[u32; 2]>,
}

impl FatTree {
    fn new(mut tree: Bvh, count: usize, margin: f32) -> Self {
        let (mut workspace, mut candidates) = (BvhWorkspace::default(), Vec::new());
        // This clears the change flags of the build.
        (0..2).for_each(|_| tree.refit(&mut workspace));
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |one, other| {
            candidates.push([one, other])
        });
        Self { tree, workspace, margin, has_changed: vec![false; count], candidates }
    }

    fn pairs(&mut self, boxes: &[[[f32; 3]; 2]], moved: usize, pairs: &mut Vec<[u32; 2]>) {
        let Self { tree, workspace, margin, has_changed, candidates } = self;
        for ((bounds, has_changed), index) in boxes[..moved].iter().zip(&mut *has_changed).zip(0..)
        {
            let status = tree.insert_or_update_partially(aabb(bounds), index, *margin);
            *has_changed = status != BvhLeafUpdateStatus::Unchanged;
        }
        tree.optimize_incremental(workspace);
        tree.refit(workspace);
        candidates
            .retain(|&[one, other]| !(has_changed[one as usize] | has_changed[other as usize]));
        tree.traverse_bvtt_single_tree::<true>(workspace, &mut |one, other| {
            candidates.push([one, other])
        });
        let is_exact =
            |[one, other]: &&[u32; 2]| overlap(&boxes[*one as usize], &boxes[*other as usize]);
        pairs.extend(candidates.iter().filter(is_exact));
    }
}

fn aabb(&[min, max]: &[[f32; 3]; 2]) -> Aabb {
    Aabb::new(min.into(), max.into())
}

/// `kind` is 0 for parry and 1 for the grid.
///
/// # Safety
/// The pointer and count are those of one slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn broad_new(
    kind: u32,
    Fattening { margin, .. }: Fattening,
    boxes: *const [[f32; 3]; 2],
    count: usize,
) -> Box<BroadPhase> {
    // SAFETY: the caller's contract.
    let boxes: Vec<_> = unsafe { from_raw_parts(boxes, count) }.iter().map(aabb).collect();
    let tree = || Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
    let method = match kind {
        0 if margin > 0.0 => Method::ParryWithMargin(Box::new(FatTree::new(tree(), count, margin))),
        0 => Method::Parry(tree(), Box::default()),
        _ => Method::Grid(Grid::default()),
    };
    Box::new(BroadPhase { method, pairs: Vec::new() })
}

#[unsafe(no_mangle)]
pub extern "C" fn broad_drop(_phase: Box<BroadPhase>) {}

/// The first `moved` boxes have moved. Gives the number of pairs.
///
/// # Safety
/// The pointer and count are those of one slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn broad_frame(
    phase: &mut BroadPhase,
    boxes: *const [[f32; 3]; 2],
    count: usize,
    moved: usize,
) -> usize {
    // SAFETY: the caller's contract.
    let (boxes, pairs) = (unsafe { from_raw_parts(boxes, count) }, &mut phase.pairs);
    pairs.clear();
    match &mut phase.method {
        Method::Parry(tree, workspace) => {
            for (bounds, index) in boxes[..moved].iter().zip(0..) {
                tree.insert_or_update_partially(aabb(bounds), index, 0.0);
            }
            tree.optimize_incremental(workspace);
            tree.refit(workspace);

            tree.traverse_bvtt_single_tree::<false>(workspace, &mut |one, other| {
                pairs.push([one, other])
            });
        }
        Method::ParryWithMargin(tree) => tree.pairs(boxes, moved, pairs),
        Method::Grid(grid) => grid.pairs(boxes, pairs),
    }
    pairs.len()
}
