//! Broad phases. Each lists all exact pairs of a frame.

use super::grid::{Grid, overlap};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use std::slice::from_raw_parts;

pub struct BroadPhase {
    method: Method,
    pairs: Vec<[u32; 2]>,
}

enum Method {
    Parry(Bvh, Box<BvhWorkspace>),
    Grid(Grid),
    BruteForce,
}

fn aabb(&[min, max]: &[[f32; 3]; 2]) -> Aabb {
    Aabb::new(min.into(), max.into())
}

/// `kind` is 0 for parry, 1 for the grid and 2 for brute force.
///
/// # Safety
/// The pointer and count are those of one slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn broad_new(
    kind: u32,
    boxes: *const [[f32; 3]; 2],
    count: usize,
) -> Box<BroadPhase> {
    // SAFETY: the caller's contract.
    let boxes: Vec<_> = unsafe { from_raw_parts(boxes, count) }.iter().map(aabb).collect();
    let method = match kind {
        0 => Method::Parry(Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes), Box::default()),
        1 => Method::Grid(Grid::default()),
        _ => Method::BruteForce,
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
        Method::Grid(grid) => grid.pairs(boxes, pairs),
        Method::BruteForce => {
            for (one, index) in boxes.iter().zip(0..) {
                let met = boxes.iter().zip(0..index).filter(|(other, _)| overlap(one, other));
                met.for_each(|(_, other)| pairs.push([other, index]));
            }
        }
    }
    pairs.len()
}
