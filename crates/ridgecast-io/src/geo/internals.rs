//! The private parts of frames and coordinate systems that Ridgecast's other crates need.

pub use super::grid_mapping::crs_of_grid_mapping;
pub use super::height_unit::length_of;

use super::longitudes::Longitudes;
pub use super::place::WholeMap;
use super::{Crs, Frame, HeightUnit, Place};
use ridgecast::{Lattice, Region};

/// All that a frame holds: its scale, the map's samples in their own coordinates, and for a map in
/// longitudes its western and eastern one and a whole turn.
pub fn frame_parts(frame: &Frame) -> ([f64; 3], Lattice, Option<[f64; 3]>) {
    let longitudes = frame.longitudes.map(|Longitudes { west, east, turn }| [west, east, turn]);
    (frame.scale(), frame.samples, longitudes)
}

/// The inverse of [`frame_parts`].
pub fn restored_frame(scale: [f64; 3], samples: Lattice, longitudes: Option<[f64; 3]>) -> Frame {
    Frame::new(scale, samples, longitudes.map(|[west, east, turn]| Longitudes { west, east, turn }))
}

/// Adds the whole turns that bring a longitude nearest to the frame's map. Any other x stays.
pub fn wrapped(frame: &Frame, x: f64) -> f64 {
    frame.wrapped(x)
}

/// A place for heights in `unit`, with a vertical system that agrees.
pub fn with_unit(place: &Place, unit: Option<HeightUnit>) -> Place {
    place.with_unit(unit)
}

/// The metres in a unit of x and y, unless they are angles.
pub fn linear_unit(crs: &Crs) -> Option<f64> {
    crs.linear_unit()
}

/// Whether the ellipsoid is one of the Earth's. Venus, the nearest in size, is 5% smaller.
pub fn is_on_earth(crs: &Crs) -> bool {
    (6.3e6..6.45e6).contains(&ellipsoid(crs)[0])
}

/// The equatorial and the polar radius, in metres.
pub fn ellipsoid(crs: &Crs) -> [f64; 2] {
    crs.horizontal().ellipsoid
}

/// Whether x depends on longitude alone, and y on latitude alone.
pub fn is_cylindrical(crs: &Crs) -> bool {
    crs.horizontal().is_cylindrical()
}

/// The longitude and latitude of a position, in radians. `None` if the projection is unknown or undefined there.
pub fn longitude_and_latitude(crs: &Crs, position: [f64; 2]) -> Option<[f64; 2]> {
    crs.longitude_and_latitude(position)
}

/// The map that one of this place and size is a window of, or else itself, and the samples that it has of it.
pub fn within_whole(place: &Place, size: [usize; 2]) -> (WholeMap, Region) {
    place.within_whole(size)
}

/// The place of a region of a map of this size.
pub fn window_place(place: &Place, size: [usize; 2], region: Region) -> Place {
    place.window(size, region)
}

/// A place for values that are not heights.
pub fn without_heights(place: &Place) -> Place {
    place.without_heights()
}
