//! The vocabulary that every geometry shares, and the tests behind all their answers.

mod answers;
pub(crate) mod batch;
mod convex_geometry;
mod convex_pair;
pub(crate) mod crossing;
mod geometry;
mod hit;
mod manifold;
pub(crate) mod moller_trumbore;
mod options;
mod part;
pub(crate) mod sealed;
mod signed_distance;
pub(crate) mod triangle;
pub(crate) mod triangle_tree;

pub use answers::{ClosestPoint, Impact, Separation};
pub use convex_pair::ConvexPair;
pub use crossing::{Crossing, CrossingKind};
pub use geometry::Geometry;
pub(crate) use geometry::answer_with;
pub use hit::Hit;
pub use manifold::{Contact, ContactId, Manifold};
pub use options::{Masks, QueryOptions};
pub use part::{InstanceId, ObjectId, Part};
pub use signed_distance::SignedDistance;
