//! PLOC, parallel locally-ordered clustering (Meister and Bittner, 2018).
//!
//! It builds bottom-up. Each round merges the clusters that are each other's nearest neighbours within a
//! window of the Morton curve.

use super::lbvh;
use super::linked::LinkedTree;
use super::primitive_ref::PrimitiveRef;
use crate::error::Error;
use crate::memory::{collected, filled};
use crate::parallel::for_each_chunk;

/// How far along the curve a cluster looks, each way.
const WINDOW: usize = 14;
const CLUSTERS_PER_TASK: usize = 4096;
/// If each gap is larger than the one before, a round finds only one pair, and the build takes quadratic time.
/// So a round that would merge fewer than one in this many clusters merges adjacent ones instead.
const LEAST_PROGRESS: usize = 16;

pub(crate) fn build(references: &[PrimitiveRef]) -> Result<LinkedTree, Error> {
    let centres = collected(references.iter().map(PrimitiveRef::positions))?;
    let mut clusters = lbvh::build(&centres, WINDOW / 2)?.order;
    drop(centres);
    let mut tree = LinkedTree::of_leaves(references)?;
    let mut boxes = collected(clusters.iter().map(|&leaf| references[leaf as usize]))?;
    let mut partners = filled(0, clusters.len())?;
    while clusters.len() > 1 {
        let count = clusters.len();
        partners.truncate(count);
        for_each_chunk(&mut partners, CLUSTERS_PER_TASK, |first, partners| {
            for (own, partner) in (first..).zip(partners) {
                *partner = nearest_neighbour(&boxes, own) as u32;
            }
        });
        let is_mutual = |own: usize| partners[partners[own] as usize] as usize == own;
        let is_stuck = (0..count).filter(|&own| is_mutual(own)).count() * LEAST_PROGRESS < count;

        let mut kept = 0;
        for own in 0..count {
            let partner = match is_stuck {
                true => Some(own ^ 1).filter(|&partner| partner < count),
                false => is_mutual(own).then_some(partners[own] as usize),
            };
            (clusters[kept], boxes[kept]) = match partner {
                None => (clusters[own], boxes[own]),
                Some(partner) if partner < own => continue,
                Some(partner) => (
                    tree.join([clusters[own], clusters[partner]]),
                    boxes[own].union(&boxes[partner]),
                ),
            };
            kept += 1;
        }
        clusters.truncate(kept);
        boxes.truncate(kept);
    }
    tree.root = clusters.first().copied().unwrap_or_default();
    Ok(tree)
}

/// Both sides of a pair rank it alike, ties too, so the best pair of all is always mutual.
fn nearest_neighbour(boxes: &[PrimitiveRef], own: usize) -> usize {
    let window = own.saturating_sub(WINDOW)..boxes.len().min(own + WINDOW + 1);
    let rank = |other: usize| {
        let area = boxes[own].union(&boxes[other]).area().abs();
        u64::from(area.to_bits()) << 32 | (own ^ other) as u64
    };
    let best = window.filter(|&other| other != own).map(rank).min();
    own ^ best.unwrap_or_default() as u32 as usize
}
