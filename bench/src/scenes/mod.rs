//! The fields, meshes, rays and boxes that every contestant gets.

pub mod fields;
pub mod meshes;
pub mod rays;
pub mod robots;
pub mod swarm;
