//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::baking::{bake_around, bake_under};
pub use crate::line::check_sight_line;
pub use crate::render::{pixel_bytes, suit_map, suit_world};
pub use crate::scan::{above_ground, bake_for_scans};
