//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

pub use crate::picture::encode_png;
pub use crate::recipe::in_memory::{guide_of, keys_of, recipe_of_keys};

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
