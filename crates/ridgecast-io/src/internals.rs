//! For Ridgecast's own crates, which pin this exact version. It may change in any release.

use crate::geo::Crs;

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
