//! How a tree is built.

use super::bloat::{DEFAULT_MAX_BLOAT, check_max_bloat};
use crate::error::Error;

/// How a [`Bvh`](crate::Bvh) gets its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Builder {
    /// Binned SAH: top-down, with the splits that the surface area heuristic prices lowest.
    #[default]
    Sah,
    /// Object median splits, top-down into equal halves: the shallowest tree, and the slowest to query.
    Median,
    /// PLOC (parallel locally-ordered clustering): bottom-up, by merging nearest neighbours.
    BottomUp,
    /// Incremental insertion with tree rotations, on one thread. The tree depends on their order.
    Insertion,
}

/// The settings of [`Bvh::with_options`](crate::Bvh::with_options), which also takes a plain
/// [`Builder`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BvhOptions {
    /// By default [`Builder::Sah`].
    pub builder: Builder,
    /// The cost of testing a node's two children, 1e-6 to 1e6; 1 by default. Raising it against
    /// `intersection_cost` gives fewer nodes and fuller leaves. The median builder ignores both.
    pub traversal_cost: f64,
    /// The cost of testing one primitive, 1e-6 to 1e6; 1 by default.
    pub intersection_cost: f64,
    /// The most primitives in a leaf, 1 to 64; 4 by default.
    pub max_leaf_size: usize,
    /// [`Bvh::update`](crate::Bvh::update) rebuilds above this bloat. At least 1; 1.25 by default.
    /// A higher one gives faster updates and slower queries.
    pub max_bloat: f64,
}

impl Default for BvhOptions {
    fn default() -> Self {
        Builder::default().into()
    }
}

impl From<Builder> for BvhOptions {
    fn from(builder: Builder) -> Self {
        Self {
            builder,
            traversal_cost: 1.0,
            intersection_cost: 1.0,
            max_leaf_size: 4,
            max_bloat: DEFAULT_MAX_BLOAT,
        }
    }
}

impl BvhOptions {
    /// Checks the options as a build would, before any primitives are at hand.
    ///
    /// # Errors
    /// If one is outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        for (name, cost) in [
            ("the traversal cost", self.traversal_cost),
            ("the intersection cost", self.intersection_cost),
        ] {
            if !(1e-6..=1e6).contains(&cost) {
                return Err(Error::invalid(name, cost, "use 1e-6 to 1e6"));
            }
        }
        if !(1..=64).contains(&self.max_leaf_size) {
            return Err(Error::invalid("the largest leaf size", self.max_leaf_size, "use 1 to 64"));
        }
        check_max_bloat(self.max_bloat)
    }
}
