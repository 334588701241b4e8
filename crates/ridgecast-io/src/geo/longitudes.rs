//! Longitude wrapping: −179.8° and 180.2° are one meridian, and a map may use either.

/// The longitudes that a map covers, in its own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Longitudes {
    pub west: f64,
    pub east: f64,
    /// 360 for degrees.
    pub turn: f64,
}

impl Longitudes {
    /// Adds the whole turns that bring a longitude nearest to the map. One that is on the map stays,
    /// even if the map goes all the way around.
    pub fn wrapped(self, longitude: f64) -> f64 {
        let Self { west, east, turn } = self;
        let (offset, rounding) = (west.midpoint(east) - longitude, 1e-12 * turn);
        if offset.abs() <= (east - west).max(turn) / 2.0 + rounding {
            return longitude;
        }
        // The sum rounds, and must not push a point of the map's border off the map.
        let moved = longitude + (offset / turn).round() * turn;
        [west, east].into_iter().find(|border| (moved - border).abs() <= rounding).unwrap_or(moved)
    }
}
