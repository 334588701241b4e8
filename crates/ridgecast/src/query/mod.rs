//! The vocabulary that every geometry shares, and the triangle test behind all their answers.

pub(crate) mod crossing;
pub(crate) mod geometry;
mod hit;
mod part;
pub(crate) mod slanted;
pub(crate) mod triangle;

pub use crossing::{Crossing, CrossingKind};
pub use geometry::Geometry;
pub use hit::Hit;
pub use part::Part;
