//! Builders. Each chooses a tree's shape, and gives the same tree on any number of
//! threads. Volumes are fitted afterwards.

pub(crate) mod frame;
mod insertion;
pub(crate) mod lbvh;
mod linked;
mod median;
mod oriented;
mod ploc;
mod primitive_ref;
pub(crate) mod regroup;
mod reinsertion;
pub(crate) mod sah;
pub(crate) mod slivers;
mod top_down;
mod topology;

use super::options::{Builder, BvhOptions};
use crate::error::Error;
use crate::simd::SimdPath;
pub(crate) use primitive_ref::PrimitiveRef;
pub(crate) use topology::{Costs, Topology};

pub(super) fn topology(
    references: &mut [PrimitiveRef],
    options: &BvhOptions,
) -> Result<Topology, Error> {
    let costs = Costs {
        traversal: (options.traversal_cost / options.intersection_cost) as f32,
        block_bits: 0,
        max_leaf_size: options.max_leaf_size,
    };
    match options.builder {
        Builder::Sah => sah::build(references, costs, SimdPath::current()?),
        Builder::Median => median::build(references, costs.max_leaf_size),
        Builder::BottomUp => ploc::build(references)?.flatten(costs),
        Builder::Insertion => insertion::build(references)?.flatten(costs),
    }
}
