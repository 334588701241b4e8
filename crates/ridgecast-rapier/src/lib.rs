//! Endless, editable [`Terrain`](ridgecast::Terrain) as a collider of the [rapier](rapier3d) physics engine.
//!
//! A [`TerrainShape`] is the collider's shape, and the [`TerrainDispatcher`] tells rapier how other shapes meet
//! it. Both are needed: without the dispatcher, bodies fall through.
//!
//! ```
//! use rapier3d::prelude::*;
//! use ridgecast::{Recipe, Terrain};
//! use ridgecast_rapier::{TerrainDispatcher, TerrainShape};
//!
//! let mut world = PhysicsWorld::new();
//! world.narrow_phase = NarrowPhase::with_query_dispatcher(TerrainDispatcher);
//! let terrain = Terrain::new(Recipe::new(7))?;
//! world.colliders.insert(TerrainShape::new(terrain, ridgecast::Pose::Y_UP).into_collider());
//! world.step();
//! # Ok::<(), ridgecast::Error>(())
//! ```

mod casts;
mod character;
mod continuous;
mod convert;
mod dispatcher;
mod manifolds;
mod pair;
mod pieces;
mod shape;

pub use character::move_character;
pub use dispatcher::TerrainDispatcher;
pub use shape::TerrainShape;

/// Runs the manual's examples as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/physics.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorials/island.md")]
struct Tutorial;
