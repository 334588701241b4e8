//! The fields, meshes and rays that every contestant gets.

pub mod fields;
pub mod meshes;
pub mod rays;
