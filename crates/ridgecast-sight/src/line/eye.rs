//! An observer, and the chart around them in which every sight line is straight.
//!
//! On a globe the samples are projected onto the observer's horizon plane, with their true distances.
//! A straight line there is a normal section, which strays from the geodesic by a centimetre in 100 km.

use super::SightOptions;
use crate::error::Error;
use crate::ground::{Globe, Ground, Index, Source, Spot, shares};

/// A line that dips below the ground by no more than this angle, as seen from the eye, only touches
/// it. That is 0.15 µm at 10 km, and keeps rounding from deciding a tie.
pub(crate) const TOUCH: f64 = 1.0 / (1u64 << 36) as f64;

/// Lengths of less than this many cells are rounding.
pub(crate) const SLIVER: f64 = 1e-9;

/// Bounds the time for one line on endless terrain.
const MOST_CELLS: f64 = 1e6;

#[derive(Clone, Copy)]
pub(crate) struct Eye<'a> {
    pub spot: Spot,
    /// Above sea level.
    pub height: f64,
    /// The metres in a unit of the chart, which near the eye is a cell.
    pub cell: [f64; 2],
    /// The ground at a distance s seems lower by this times s².
    pub curvature: f64,
    tangent: Option<Tangent<'a>>,
}

#[derive(Clone, Copy)]
struct Tangent<'a> {
    globe: &'a Globe,
    /// The sines and cosines of the eye's longitude and latitude.
    directions: [[f64; 2]; 2],
    /// Where the ellipsoid's centre is seen, in metres north.
    centre: f64,
    radius: f64,
    per_metre: [f64; 2],
    /// Makes the eye's own place on its triangle the chart's origin.
    shift: [f64; 2],
}

impl<'a> Eye<'a> {
    /// `floor` is the height of the ground at the spot.
    pub fn new(ground: &'a Ground<'_>, (spot, floor): (Spot, f64), options: &SightOptions) -> Self {
        let radius = ground.planet_radius.filter(|_| !options.is_flat);
        let height = floor + options.observer_height;
        let mut eye = Self {
            spot,
            // An eye on the ground must not be rounded into it.
            height: height + 2.0 * f64::EPSILON * height.abs(),
            cell: ground.cell(),
            curvature: radius.map_or(0.0, |radius| (1.0 - options.refraction) / (2.0 * radius)),
            tangent: None,
        };
        if let Some((globe, radius)) = ground.globe.as_ref().zip(radius) {
            let ([x, y], own) = (spot, globe.in_space(spot));
            let span = |from, to| (globe.in_space(to) - globe.in_space(from)).length();
            eye.cell = [span([x - 0.5, y], [x + 0.5, y]), span([x, y - 0.5], [x, y + 0.5])];
            let directions @ [_, [sine, cosine]] = globe.directions(spot);
            let centre = sine * libm::hypot(own.x, own.y) - cosine * own.z;
            let per_metre = eye.cell.map(f64::recip);
            let tangent = Tangent { globe, directions, centre, radius, per_metre, shift: [0.0; 2] };
            eye.tangent = Some(tangent);
            eye.tangent = Some(Tangent { shift: eye.chart_of(spot), ..tangent });
        }
        eye
    }

    /// Whether sight lines bend on the map.
    pub fn is_on_globe(&self) -> bool {
        self.tangent.is_some()
    }

    /// Where a sample lies in the chart, counted from the eye.
    #[inline(always)]
    pub fn chart(&self, [x, y]: Index) -> [f64; 2] {
        let Some(Tangent {
            globe,
            directions: [longitude, latitude],
            centre,
            radius,
            per_metre,
            shift,
        }) = &self.tangent
        else {
            return [x as f64 - self.spot[0], y as f64 - self.spot[1]];
        };
        let ([sine, cosine], [across, up]) = (globe.meridian(x), globe.parallel(y));
        let east = across * (sine * longitude[1] - cosine * longitude[0]);
        let outward = across * (cosine * longitude[1] + sine * longitude[0]);
        let north = centre + latitude[1] * up - latitude[0] * outward;
        // The series of asin(r)/r turns the chord's shadow into the arc.
        let square = (east * east + north * north) / (radius * radius);
        let stretch = 1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0));
        [east * stretch * per_metre[0] - shift[0], north * stretch * per_metre[1] - shift[1]]
    }

    /// The same for any spot. Triangles are flat in the chart too.
    pub fn chart_of(&self, spot: Spot) -> [f64; 2] {
        if self.tangent.is_none() {
            return [spot[0] - self.spot[0], spot[1] - self.spot[1]];
        }
        shares(spot).fold([0.0; 2], |sum, (index, share)| {
            let corner = self.chart(index);
            [sum[0] + share * corner[0], sum[1] + share * corner[1]]
        })
    }

    /// The inverse of [`chart_of`](Self::chart_of).
    pub fn spot_of(&self, wanted: [f64; 2]) -> Spot {
        let mut spot = [0, 1].map(|axis| self.spot[axis] + wanted[axis]);
        for _ in 0..if self.is_on_globe() { 60 } else { 0 } {
            let found = self.chart_of(spot);
            let miss = [0, 1].map(|axis| (wanted[axis] - found[axis]).clamp(-1e9, 1e9));
            // Short steps converge even where the meridians have turned far.
            spot = [0, 1].map(|axis| spot[axis] + 0.5 * miss[axis]);
        }
        spot
    }

    /// In square metres, from a place in the chart.
    #[inline(always)]
    pub fn distance_squared(&self, [east, north]: [f64; 2]) -> f64 {
        (east * self.cell[0]).powi(2) + (north * self.cell[1]).powi(2)
    }

    /// Refuses a spot that is too far for the chart, or for generating the ground on the way.
    pub fn check_reach(&self, ground: &Ground<'_>, spot: Spot, remedy: &str) -> Result<(), Error> {
        let [east, north] = [0, 1].map(|axis| (spot[axis] - self.spot[axis]).abs());
        let limit = match (&self.tangent, &ground.source) {
            (Some(Tangent { globe, radius, .. }), _) => {
                let chord = (globe.in_space(spot) - globe.in_space(self.spot)).length();
                let is_polar = self.cell[0] * 1e3 < self.cell[1];
                (chord > radius / 6.0 || east * globe.step > 1.0 || is_polar).then(|| {
                    format!("{:.0} km and 57° of longitude, away from the poles", radius / 6e3)
                })
            }
            (_, Source::Terrain(_)) => {
                (east.max(north) > MOST_CELLS).then(|| format!("{MOST_CELLS} cells"))
            }
            _ => None,
        };
        limit.map_or(Ok(()), |limit| {
            Err(Error::TooFar(format!("sight on this ground reaches at most {limit}; {remedy}")))
        })
    }
}
