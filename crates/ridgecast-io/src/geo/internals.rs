//! The private parts of frames and coordinate systems that Ridgecast's other crates need.

use super::{Crs, Frame};
use ridgecast::Lattice;

/// All that a frame holds: its scale, and the map's samples in their own coordinates.
pub fn frame_parts(frame: &Frame) -> ([f64; 3], Lattice) {
    (frame.scale(), frame.samples)
}

/// The inverse of [`frame_parts`].
pub fn restored_frame(scale: [f64; 3], samples: Lattice) -> Frame {
    Frame::new(scale, samples)
}

/// The equatorial and the polar radius, in metres.
pub fn ellipsoid(crs: &Crs) -> [f64; 2] {
    crs.ellipsoid()
}

/// Whether x depends on longitude alone, and y on latitude alone.
pub fn is_cylindrical(crs: &Crs) -> bool {
    crs.is_cylindrical()
}

/// The longitude and latitude of a position, in radians. `None` if the projection is unknown or undefined there.
pub fn longitude_and_latitude(crs: &Crs, position: [f64; 2]) -> Option<[f64; 2]> {
    crs.longitude_and_latitude(position)
}
