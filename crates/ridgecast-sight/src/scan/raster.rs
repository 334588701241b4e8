//! Finds a standing LiDAR's ranges on ground by giving each triangle to the beams that can meet it, which is much
//! less work than following each beam. A beam within rounding of an edge is left to an exact ray.

use super::surroundings::Patch;
use crate::ground::Samples;
use crate::sweep::{larger, smaller};
use ridgecast::{Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

/// Stands for a range that a ray must find. No nearer hit can replace it.
pub(super) const IN_DOUBT: f64 = -1.0;

/// Covers the error of [`rough_azimuth`], and of rounding a sine.
const ANGLE_ERROR: f64 = 3e-5;
/// This many columns are ruled out at once.
const RUN: usize = 16;
const BINS: usize = 2048;

/// A sample in the sensor's frame.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec3,
    /// One over its distance.
    nearness: f64,
    /// Of its elevation.
    sine: f64,
}

pub(super) struct Raster<'a> {
    /// Sines and cosines, `step` radians apart.
    azimuths: &'a [(f64, f64)],
    step: f64,
    /// The sine and cosine of each ring's elevation, and its number; from the lowest up.
    rings: Vec<(f64, f64, usize)>,
    /// The first of those that is not below each bin of sines.
    first_rings: Vec<u32>,
    /// Ring after ring; infinite where nothing was met.
    ranges: &'a mut [f64],
    /// How far rounding may have moved a sample, besides a share of its distance.
    blur: f64,
    sees_undersides: bool,
}

impl<'a> Raster<'a> {
    pub fn new(
        azimuths: &'a [(f64, f64)],
        step: f64,
        elevations: &[(f64, f64)],
        ranges: &'a mut [f64],
    ) -> Self {
        let mut rings: Vec<_> = elevations
            .iter()
            .enumerate()
            .map(|(ring, &(sine, cosine))| (sine, cosine, ring))
            .collect();
        rings.sort_by(|one, other| one.0.total_cmp(&other.0));
        let first_in = |bin: usize| {
            rings.partition_point(|ring| ring.0 < 2.0 * bin as f64 / BINS as f64 - 1.0) as u32
        };
        let first_rings = (0..=BINS).map(first_in).collect();
        Self { azimuths, step, rings, first_rings, ranges, blur: 0.0, sees_undersides: true }
    }

    pub fn draw(mut self, patch: &Patch<'_>, pose: &Pose) {
        let (Patch { grid, origin, lattice, radius, .. }, centre, axes) =
            (patch, pose.translation(), pose.axes());
        let cell = lattice.cell_size();
        let around = |axis: usize, metres: f64| {
            let index = (centre.to_array()[axis] - lattice.origin()[axis]) / cell[axis]
                - origin[axis] as f64;
            let [first, last] =
                [index - metres / cell[axis] - 1.0, index + metres / cell[axis] + 2.0];
            (first as i64).max(0)..(last as i64 + 1).min(grid.size[axis] as i64)
        };
        // From above unbroken ground, a beam meets a top side first.
        let has_holes =
            || around(1, *radius).any(|y| around(0, *radius).any(|x| grid.height([x, y]).is_nan()));
        self.sees_undersides = patch.floor.is_none_or(|floor| floor > centre.z) || has_holes();
        self.blur =
            4.0 * f64::EPSILON * (centre.x.abs() + centre.y.abs() + centre.z.abs() + radius);

        let (mut south, mut north, mut southern) = (Vec::<Corner>::new(), Vec::new(), 0..0);
        for y in around(1, *radius) {
            let northward = lattice.position([0, origin[1] + y])[1] - centre.y;
            let aside = larger(northward.abs() - 2.0 * cell[1], 0.0);
            let columns = around(0, larger(radius * radius - aside * aside, 0.0).sqrt());
            north.clear();
            north.extend(columns.clone().map(|x| {
                let eastward = lattice.position([origin[0] + x, 0])[0] - centre.x;
                let step = Vec3::new(eastward, northward, grid.height([x, y]) - centre.z);
                let (point, nearness) = (
                    Vec3::new(axes[0].dot(step), axes[1].dot(step), axes[2].dot(step)),
                    step.length().recip(),
                );
                Corner { point, nearness, sine: point.z * nearness }
            }));
            let shared = columns.start.max(southern.start)..columns.end.min(southern.end);
            if !shared.is_empty() {
                let part = |all: &Range<i64>| {
                    (shared.start - all.start) as usize..(shared.end - all.start) as usize
                };
                for (south, north) in
                    south[part(&southern)].windows(2).zip(north[part(&columns)].windows(2))
                {
                    self.draw_triangle([&south[0], &south[1], &north[1]]);
                    self.draw_triangle([&south[0], &north[1], &north[0]]);
                }
            }
            (south, north, southern) = (north, south, columns);
        }
    }

    #[inline(always)]
    fn draw_triangle(&mut self, corners @ [a, b, c]: [&Corner; 3]) {
        let [along, across] = [b.point - a.point, c.point - a.point];
        // Between its corners a triangle is nearer, so it stands steeper by up to one over the cosine of its width.
        let nearness = larger(a.nearness, larger(b.nearness, c.nearness));
        let narrowing = (along.dot(along) + across.dot(across)) * nearness * nearness;
        let bulge = if narrowing < 0.5 { 2.0 * narrowing } else { 1e9 };
        let [low, high] =
            [smaller(a.sine, smaller(b.sine, c.sine)), larger(a.sine, larger(b.sine, c.sine))];
        let low = low + bulge * smaller(low, 0.0) - ANGLE_ERROR;
        let high = high + bulge * larger(high, 0.0) + ANGLE_ERROR;
        let mut first =
            self.first_rings[(((low + 1.0) * (BINS / 2) as f64) as usize).min(BINS)] as usize;
        while self.rings.get(first).is_some_and(|ring| ring.0 < low) {
            first += 1;
        }
        if self.rings.get(first).is_some_and(|ring| ring.0 <= high) && !narrowing.is_nan() {
            let normal = along.cross(across);
            let farthest = smaller(a.nearness, smaller(b.nearness, c.nearness)).recip();
            let margin = 4.0 * farthest * (self.blur + 1e-13 * farthest);
            if self.sees_undersides || normal.dot(a.point) <= margin * farthest {
                self.fill(corners.map(|corner| corner.point), normal, margin, first, high);
            }
        }
    }

    /// Tries the rings from `first` up to the sine `high`.
    fn fill(
        &mut self,
        corners @ [a, b, c]: [Vec3; 3],
        normal: Vec3,
        margin: f64,
        first: usize,
        high: f64,
    ) {
        let depth = normal.dot(a);
        // A beam meets the triangle if it has all these on its inner side.
        let sides = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side * depth.signum());
        for columns in self.columns_of(corners).into_iter().filter(|columns| !columns.is_empty()) {
            for &(up, along, ring) in self.rings[first..].iter().take_while(|ring| ring.0 <= high) {
                let on_ring = |vector: Vec3| [vector.x * along, vector.y * along, vector.z * up];
                let (sides, normal) =
                    ([on_ring(sides[0]), on_ring(sides[1]), on_ring(sides[2])], on_ring(normal));
                let dot = |[x, y, rest]: [f64; 3], (sine, cosine): (f64, f64)| {
                    x * cosine + y * sine + rest
                };
                let ranges = &mut self.ranges[ring * self.azimuths.len()..][columns.clone()];
                for (ranges, azimuths) in
                    ranges.chunks_mut(RUN).zip(self.azimuths[columns.clone()].chunks(RUN))
                {
                    let is_beyond = |side: &[f64; 3]| {
                        let swing = (side[0].abs() + side[1].abs()) * self.step * (RUN / 2) as f64;
                        dot(*side, azimuths[RUN / 2]) + swing < -margin
                    };
                    if azimuths.len() == RUN && sides.iter().any(is_beyond) {
                        continue;
                    }
                    for (range, &azimuth) in ranges.iter_mut().zip(azimuths) {
                        let inside = smaller(
                            dot(sides[0], azimuth),
                            smaller(dot(sides[1], azimuth), dot(sides[2], azimuth)),
                        );
                        let own =
                            if inside > margin { depth / dot(normal, azimuth) } else { IN_DOUBT };
                        *range =
                            smaller(*range, if inside < -margin { f64::INFINITY } else { own });
                    }
                }
            }
        }
    }

    /// The second part is what lies past a whole turn.
    fn columns_of(&self, [a, b, c]: [Vec3; 3]) -> [Range<usize>; 2] {
        let (count, own) = (self.azimuths.len(), rough_azimuth(a));
        let turn_to = |corner: Vec3| match rough_azimuth(corner) - own {
            turn if turn > PI => turn - TAU,
            turn if turn < -PI => turn + TAU,
            turn => turn,
        };
        let [b, c] = [turn_to(b), turn_to(c)];
        let [from, to] = [
            own + smaller(0.0, smaller(b, c)) - ANGLE_ERROR,
            own + larger(0.0, larger(b, c)) + ANGLE_ERROR,
        ];
        // It surrounds the sensor's axis, or has a corner on it.
        if to - from >= 3.0 || (b + c).is_nan() {
            return [0..count, 0..0];
        }
        let [from, to] = if from < 0.0 { [from + TAU, to + TAU] } else { [from, to] };
        let after = |angle: f64| ((angle / self.step + 1.0) as usize).min(count);
        [after(from)..after(to), 0..if to >= TAU { after(to - TAU) } else { 0 }]
    }
}

/// From −π to π, to within 1.2e-5 (Abramowitz and Stegun, 4.4.47). NaN near the axis.
#[inline(always)]
fn rough_azimuth(Vec3 { x, y, z }: Vec3) -> f64 {
    let (least, most) = (smaller(x.abs(), y.abs()), larger(x.abs(), y.abs()));
    let (ratio, square) = (least / most, (least / most).powi(2));
    let angle = ratio
        * (0.999_866
            + square
                * (-0.330_299_5
                    + square * (0.180_141 + square * (-0.085_133 + square * 0.020_835_1))));
    let angle = if y.abs() > x.abs() { FRAC_PI_2 - angle } else { angle };
    if most > 1e-3 * z.abs() {
        if x < 0.0 { PI - angle } else { angle }.copysign(y)
    } else {
        f64::NAN
    }
}
