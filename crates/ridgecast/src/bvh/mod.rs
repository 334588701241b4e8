//! Binary trees of any volume, over the user's own primitives.

pub(crate) mod bloat;
pub(crate) mod build;
mod fit;
mod options;
mod pair;
mod search;
mod statistics;
mod tree;
mod validate;

pub use options::{Builder, BvhOptions};
pub use search::{Answer, Visits};
pub use statistics::TreeStatistics;
pub use tree::Bvh;
pub(crate) use tree::check_count;
