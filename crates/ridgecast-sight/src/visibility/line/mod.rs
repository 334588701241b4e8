//! Single lines of sight, and the horizon that many of them make.

mod clearance;
mod eye;
mod horizon;
mod options;
mod path_profile;
mod sight_line;
mod triangle_walk;

pub(crate) use clearance::Chord;
pub(crate) use eye::{Eye, GRAZING_ANGLE, SLIVER, lift};
pub use horizon::{HorizonPoint, horizon};
pub use options::SightOptions;
pub use path_profile::{PathPoint, path_profile};
pub use sight_line::{SightLine, check_sight_line, sight_line, sight_lines};
pub(crate) use sight_line::{evaluate_line, fresnel_width, with_profile};
pub(crate) use triangle_walk::{Profile, Segment, Skyline};
