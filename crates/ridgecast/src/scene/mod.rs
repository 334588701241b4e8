//! Shared geometries, placed by instances that stand still or move.

mod batch;
mod body;
mod candidates;
mod collisions;
mod editor;
mod environments;
mod geometry;
mod instance;
mod placement;
mod probed;
mod rays;
mod scaled_terrain;
mod seams;
mod search;
mod shapes;
mod store;

pub use collisions::{Collision, Collisions};
pub use editor::SceneEditor;
pub use geometry::{GeometryId, SceneGeometry};
pub use instance::Instance;
pub use store::Scene;
