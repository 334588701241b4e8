//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::atomic::write_whole;
pub use crate::hit_table::{HitRows, write_hit_table};
pub use crate::mesh::is_mesh_file;
pub use crate::picture::{PixelFormat, encode_png, write_png};
pub use crate::position_tables::{read_observer_table, read_pair_table, read_pose_table};
pub use crate::recipe::in_memory::{guide_of, keys_of, recipe_of_keys};
pub use crate::recipe::name_edits;
pub use crate::scene::is_scene_file;

use crate::geo::{Crs, Frame};
use ridgecast::Lattice;

/// The scale, and the lattice whose lines stay exact.
pub fn frame_parts(frame: &Frame) -> ([f64; 3], Lattice) {
    (frame.scale(), frame.samples)
}

/// The inverse of [`frame_parts`].
pub fn restored_frame(scale: [f64; 3], samples: Lattice) -> Frame {
    Frame::new(scale, samples)
}

/// The equatorial and the polar radius.
pub fn ellipsoid(crs: &Crs) -> [f64; 2] {
    crs.ellipsoid()
}

/// Whether x depends on longitude alone, and y on latitude.
pub fn is_cylindrical(crs: &Crs) -> bool {
    crs.is_stretched()
}

/// In radians.
pub fn longitude_and_latitude(crs: &Crs, position: [f64; 2]) -> Option<[f64; 2]> {
    crs.longitude_and_latitude(position)
}
