//! Scenes as TOML.

pub(crate) mod detect;
mod document;
mod geometry;
mod read;

pub use read::SceneFile;
