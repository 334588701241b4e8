//! Shared geometries, placed by instances that stand still or move.

mod collisions;
mod editor;
mod geometry;
mod instance;
mod queries;
mod seams;
mod store;

pub use collisions::{Collision, Collisions};
pub use editor::SceneEditor;
pub use geometry::{GeometryId, SceneGeometry};
pub use instance::Instance;
pub use store::Scene;
