//! Builders. Each chooses a tree's shape from boxes and centres alone, and gives the same tree on
//! any number of threads. Volumes are fitted afterwards.

mod insertion;
pub(crate) mod lbvh;
mod linked;
mod median;
mod ploc;
mod record;
pub(crate) mod regroup;
pub(crate) mod sah;
mod top_down;
mod topology;

use super::options::{Builder, BvhOptions};
use crate::error::Error;
use crate::simd::SimdPath;
pub(crate) use record::Record;
pub(crate) use topology::{Costs, Topology};

pub(super) fn topology(records: &mut [Record], options: &BvhOptions) -> Result<Topology, Error> {
    let costs = Costs {
        traversal: (options.traversal_cost / options.intersection_cost) as f32,
        block_bits: 0,
        max_leaf_size: options.max_leaf_size,
    };
    match options.builder {
        Builder::Sah => sah::build(records, costs, SimdPath::current()?),
        Builder::Median => median::build(records, costs.max_leaf_size),
        Builder::BottomUp => ploc::build(records)?.flatten(costs),
        Builder::Insertion => insertion::build(records)?.flatten(costs),
    }
}
