//! The layer of jobs: all that stands between a front end's arguments and the public functions.
//!
//! A front end converts its arguments, calls one of these, and words the result in its own terms.
//! Defaults, coordinate frames, filters and baking for a GPU are decided here, once for all of
//! them.
//!
//! It is for Ridgecast's own crates, which pin this exact version, and may change in any release.

pub mod defaults;
pub mod filter;
pub mod footprint;
pub mod input;
pub mod raycast;
pub mod render;
pub mod scan;
pub mod study;
pub mod visibility;

pub use crate::sensors::plan as rig;
