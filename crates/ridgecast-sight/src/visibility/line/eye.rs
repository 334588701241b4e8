//! The observer, and the azimuthal equidistant projection around them in which every sight line is
//! straight.
//!
//! On a projected map this is just the grid, shifted to the eye. On a globe the samples are
//! projected onto the observer's tangent plane, at their true distances. A straight line there is a
//! normal section, which strays from the geodesic by a centimetre in 100 km.

use super::SightOptions;
use crate::error::Error;
use crate::ground::{Globe, GridPoint, Ground, Index, Samples, Stand, barycentric_corners};

/// A line that dips below the ground by no more than this angle, as seen from the eye, only touches
/// it. That is 0.15 µm at 10 km, and keeps rounding from deciding a tie.
pub(crate) const GRAZING_ANGLE: f64 = 1.0 / (1u64 << 36) as f64;

/// A length of less than this many cells is taken for rounding error.
pub(crate) const SLIVER: f64 = 1e-9;

/// The longest line on endless terrain, which bounds the time that generating its ground takes.
const MOST_CELLS: f64 = 1e6;

/// How far above the surface a point is that stands at `height` over `base`. It is hidden if that is negative.
#[inline(always)]
pub(crate) fn lift(height: f64, base: f64, surface: f64) -> f64 {
    height - (surface - base)
}

#[derive(Clone, Copy)]
pub(crate) struct Eye<'a> {
    pub grid_point: GridPoint,
    /// In metres above sea level.
    pub height: f64,
    /// The metres of screens above the eye, if it is inside them and so sees nothing.
    pub depth: Option<f64>,
    /// The metres in a unit of the projection, east and north. That is the size of the cell at the
    /// eye.
    pub cell: [f64; 2],
    /// The Earth's curvature and refraction lower the ground at a distance s by this times s².
    pub curvature: f64,
    tangent: Option<Tangent<'a>>,
}

/// The plane that touches the ellipsoid under the eye.
#[derive(Clone, Copy)]
struct Tangent<'a> {
    globe: &'a Globe,
    /// The sines and cosines of the eye's longitude and latitude.
    directions: [[f64; 2]; 2],
    /// The northward offset of the ellipsoid's centre in this plane, in metres.
    centre: f64,
    radius: f64,
    per_metre: [f64; 2],
    /// Subtracted from each projected point, so that the eye, interpolated on its triangle, lies
    /// exactly at the origin.
    shift: [f64; 2],
}

impl<'a> Eye<'a> {
    /// Checks the options, and that the observer has ground under it.
    pub fn new(
        ground: &'a Ground<'_>,
        samples: &impl Samples,
        position @ [x, y]: [f64; 2],
        options: &SightOptions,
    ) -> Result<Self, Error> {
        options.validate()?;
        let stand = ground.stand(samples, "observer", position)?;
        if options.is_observer_above_sea && options.observer_height < stand.floor {
            return Err(Error::NoGround(format!(
                "the observer at {x},{y} is {} m above sea level, but the ground there is at {:.2} m",
                options.observer_height, stand.floor
            )));
        }
        Ok(Self::at(ground, stand, options))
    }

    fn at(
        ground: &'a Ground<'_>,
        Stand { grid_point, floor, surface }: Stand,
        options: &SightOptions,
    ) -> Self {
        let radius = ground.planet_radius.filter(|_| !options.is_flat);
        let base = if options.is_observer_above_sea { 0.0 } else { floor };
        let height = base + options.observer_height;
        let mut eye = Self {
            grid_point,
            depth: Some(-lift(options.observer_height, base, surface)).filter(|&depth| depth > 0.0),
            // An eye on the ground must not be rounded into it.
            height: height + 2.0 * f64::EPSILON * height.abs(),
            cell: ground.cell(),
            curvature: radius
                .map_or(0.0, |radius| (1.0 - options.refraction_over(ground)) / (2.0 * radius)),
            tangent: None,
        };
        if let Some((globe, radius)) = ground.globe.as_ref().zip(radius) {
            let own = globe.earth_centred(grid_point);
            eye.cell = globe.cell_at(grid_point);
            let directions @ [_, [sine, cosine]] = globe.directions(grid_point);
            let centre = sine * libm::hypot(own.x, own.y) - cosine * own.z;
            let per_metre = eye.cell.map(f64::recip);
            let tangent = Tangent { globe, directions, centre, radius, per_metre, shift: [0.0; 2] };
            eye.tangent = Some(tangent);
            eye.tangent = Some(Tangent { shift: eye.project_point(grid_point), ..tangent });
        }
        eye
    }

    /// Whether sight lines bend on the map.
    pub fn is_on_globe(&self) -> bool {
        self.tangent.is_some()
    }

    /// Projects a sample. The result counts cells east and north of the eye.
    #[inline(always)]
    pub fn project(&self, [x, y]: Index) -> [f64; 2] {
        let Some(Tangent {
            globe,
            directions: [longitude, latitude],
            centre,
            radius,
            per_metre,
            shift,
        }) = &self.tangent
        else {
            return [x as f64 - self.grid_point[0], y as f64 - self.grid_point[1]];
        };
        let ([sine, cosine], [across, up]) = (globe.meridian(x), globe.parallel(y));
        let east = across * (sine * longitude[1] - cosine * longitude[0]);
        let outward = across * (cosine * longitude[1] + sine * longitude[0]);
        let north = centre + latitude[1] * up - latitude[0] * outward;
        // The first terms of the series of asin(r)/r stretch the orthographic distance to the arc's
        // length.
        let square = (east * east + north * north) / (radius * radius);
        let stretch = 1.0 + square * (1.0 / 6.0 + square * (3.0 / 40.0));
        [east * stretch * per_metre[0] - shift[0], north * stretch * per_metre[1] - shift[1]]
    }

    /// Projects any grid point, by interpolating its triangle's corners so that triangles stay
    /// flat.
    pub fn project_point(&self, grid_point: GridPoint) -> [f64; 2] {
        if self.tangent.is_none() {
            return [grid_point[0] - self.grid_point[0], grid_point[1] - self.grid_point[1]];
        }
        barycentric_corners(grid_point).fold([0.0; 2], |sum, (index, fraction)| {
            let corner = self.project(index);
            [sum[0] + fraction * corner[0], sum[1] + fraction * corner[1]]
        })
    }

    /// The inverse of [`project_point`](Self::project_point), by damped fixed-point iteration.
    pub fn unproject(&self, wanted: [f64; 2]) -> GridPoint {
        let mut grid_point = [0, 1].map(|axis| self.grid_point[axis] + wanted[axis]);
        for _ in 0..if self.is_on_globe() { 60 } else { 0 } {
            let found = self.project_point(grid_point);
            let miss = [0, 1].map(|axis| (wanted[axis] - found[axis]).clamp(-1e9, 1e9));
            // Half steps converge even where the meridians have turned far from the grid's axes.
            grid_point = [0, 1].map(|axis| grid_point[axis] + 0.5 * miss[axis]);
        }
        grid_point
    }

    /// The squared distance from the eye to a projected point, in square metres.
    #[inline(always)]
    pub fn distance_squared(&self, [east, north]: [f64; 2]) -> f64 {
        (east * self.cell[0]).powi(2) + (north * self.cell[1]).powi(2)
    }

    /// The bearing of a projected point, in degrees clockwise from the map's north.
    pub fn bearing(&self, [east, north]: [f64; 2]) -> f64 {
        libm::atan2(east * self.cell[0], north * self.cell[1]).to_degrees().rem_euclid(360.0)
    }

    /// Whether a projected point that is `rise` metres above the eye lies within the sector and the vertical limits.
    pub fn faces(&self, toward: [f64; 2], rise: f64, options: &SightOptions) -> bool {
        /// A point on a limit counts as within it, however its angle rounds.
        const SLACK: f64 = 1e-9;
        let square = self.distance_squared(toward);
        let is_in_sector = |[start, end]: [f64; 2]| {
            let width = if end - start >= 360.0 { 360.0 } else { (end - start).rem_euclid(360.0) };
            (self.bearing(toward) - start + SLACK).rem_euclid(360.0) <= width + 2.0 * SLACK
        };
        let is_in_limits = |[lower, upper]: [f64; 2]| {
            let elevation = libm::atan2(rise - self.curvature * square, square.sqrt()).to_degrees();
            rise.is_nan() || (lower - SLACK..=upper + SLACK).contains(&elevation)
        };
        (square == 0.0 || options.sector.is_none_or(is_in_sector))
            && options.vertical_limits.is_none_or(is_in_limits)
    }

    /// Refuses a point that is too far for the projection to be accurate, or for the terrain on the
    /// way to be generated in reasonable time.
    pub fn check_reach(
        &self,
        ground: &Ground<'_>,
        grid_point: GridPoint,
        remedy: &str,
    ) -> Result<(), Error> {
        let [east, north] = [0, 1].map(|axis| (grid_point[axis] - self.grid_point[axis]).abs());
        let limit = match &self.tangent {
            Some(Tangent { globe, radius, .. }) => {
                let chord = (globe.earth_centred(grid_point)
                    - globe.earth_centred(self.grid_point))
                .length();
                let is_polar = self.cell[0] * 1e3 < self.cell[1];
                (chord > radius / 6.0 || east * globe.step > 1.0 || is_polar).then(|| {
                    format!("{:.0} km and 57° of longitude, away from the poles", radius / 6e3)
                })
            }
            None if ground.is_endless() => {
                (east.max(north) > MOST_CELLS).then(|| format!("{MOST_CELLS} cells"))
            }
            _ => None,
        };
        limit.map_or(Ok(()), |limit| {
            Err(Error::TooFar(format!("sight on this ground reaches at most {limit}; {remedy}")))
        })
    }
}
