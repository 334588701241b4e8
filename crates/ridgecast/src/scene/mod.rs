//! Shared geometries, placed by instances that stand still or move.

mod collisions;
mod editor;
mod instance;
mod queries;
mod seams;
mod shared;
mod store;

pub use collisions::{Collision, Collisions};
pub use editor::SceneEditor;
pub use instance::Instance;
pub use shared::{GeometryId, SceneGeometry};
pub use store::Scene;
