//! Visibility analysis on ground: lines of sight, viewsheds, shadows and the sky-view factor.

pub(crate) mod line;
pub(crate) mod shade;
mod sweep;
pub(crate) mod viewshed;
