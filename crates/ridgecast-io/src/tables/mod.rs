//! CSV tables of rays, observers, poses and hits.

mod columns;
pub(crate) mod hits;
pub(crate) mod output;
pub(crate) mod poses;
pub(crate) mod positions;
mod rays;

pub use rays::RayTable;
