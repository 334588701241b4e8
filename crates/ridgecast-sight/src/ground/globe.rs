//! Geodetic to Earth-centred (ECEF) coordinates, for the samples of a map in degrees or Mercator.
//!
//! On such a map each column is a meridian and each row a parallel, so two small tables give every
//! sample's position on the ellipsoid.

use super::samples::Index;
use ridgecast::internals::support::RegionMath;
use ridgecast::{Region, Vec3};
use ridgecast_io::internals::{WholeMap, ellipsoid, is_cylindrical, longitude_and_latitude};

pub(crate) struct Globe {
    /// The column and the row with which the tables start.
    first: Index,
    /// The sine and cosine of each column's longitude.
    meridians: Vec<[f64; 2]>,
    /// Each row's distances from the axis and from the equator's plane.
    parallels: Vec<[f64; 2]>,
    /// The square of the equatorial radius over the polar one.
    oblateness: f64,
    /// The radians between columns.
    pub step: f64,
}

impl Globe {
    /// Returns `None` in any other projection, where a straight line on the map stands in for the
    /// geodesic. The tables also cover a `margin` of so many columns and rows around the map.
    pub fn of(WholeMap { place, size }: &WholeMap, margin: Index) -> Option<Self> {
        let crs =
            place.crs.as_ref().filter(|crs| is_cylindrical(crs) && size[0].min(size[1]) >= 2)?;
        let ([equatorial, polar], [column, row]) =
            (ellipsoid(crs), size.map(|side| side as i64 / 2));
        let (first, last) = (margin.map(|at| -at), Region::from(*size).end());
        let indices = |axis: usize| first[axis]..=last[axis] + margin[axis];
        let angles = |index| longitude_and_latitude(crs, place.lattice().position(index));
        let meridians = indices(0).map(|x| Some(libm::sincos(angles([x, row])?[0]).into()));
        let meridians: Vec<[f64; 2]> = meridians.collect::<Option<_>>()?;
        let parallel = |y| {
            let (sine, cosine) = libm::sincos(angles([column, y])?[1]);
            let root = libm::hypot(equatorial * cosine, polar * sine);
            Some([equatorial * equatorial * cosine / root, polar * polar * sine / root])
        };
        Some(Self {
            step: libm::hypot(meridians[1][0] - meridians[0][0], meridians[1][1] - meridians[0][1]),
            first,
            meridians,
            parallels: indices(1).map(parallel).collect::<Option<_>>()?,
            oblateness: (equatorial / polar).powi(2),
        })
    }

    #[inline(always)]
    pub fn meridian(&self, x: i64) -> [f64; 2] {
        self.meridians
            .get((x - self.first[0]) as usize)
            .copied()
            .unwrap_or_else(|| between(&self.meridians, self.first[0], x as f64))
    }

    #[inline(always)]
    pub fn parallel(&self, y: i64) -> [f64; 2] {
        self.parallels
            .get((y - self.first[1]) as usize)
            .copied()
            .unwrap_or_else(|| between(&self.parallels, self.first[1], y as f64))
    }

    /// The sine and cosine of a point's longitude, and then of its geodetic latitude.
    pub fn directions(&self, [x, y]: [f64; 2]) -> [[f64; 2]; 2] {
        let [across, up] = between(&self.parallels, self.first[1], y);
        let length = libm::hypot(up * self.oblateness, across);
        [
            between(&self.meridians, self.first[0], x),
            [up * self.oblateness / length, across / length],
        ]
    }

    /// The metres that the cell around a point spans, east and north.
    pub fn cell_at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let span = |from, to| (self.earth_centred(to) - self.earth_centred(from)).length();
        [span([x - 0.5, y], [x + 0.5, y]), span([x, y - 0.5], [x, y + 0.5])]
    }

    /// The Earth-centred position of a point on the ellipsoid, in metres.
    pub fn earth_centred(&self, [x, y]: [f64; 2]) -> Vec3 {
        let ([sine, cosine], [across, up]) = (
            between(&self.meridians, self.first[0], x),
            between(&self.parallels, self.first[1], y),
        );
        Vec3::new(across * cosine, across * sine, up)
    }
}

/// Interpolates a table linearly, and extrapolates past its ends. There is no ground off the map,
/// so the values there need only be smooth.
#[cold]
fn between(table: &[[f64; 2]], start: i64, at: f64) -> [f64; 2] {
    debug_assert!(table.len() >= 2);
    let before = (at.floor() as i64).clamp(start, start + table.len() as i64 - 2);
    let (first, share) = ((before - start) as usize, at - before as f64);
    [0, 1].map(|part| table[first][part] * (1.0 - share) + table[first + 1][part] * share)
}
