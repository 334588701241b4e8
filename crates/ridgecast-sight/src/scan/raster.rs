//! Finds a standing LiDAR's ranges on ground by giving each triangle to the beams that can meet it, which is much
//! less work than following each beam. A beam within rounding of an edge is left to an exact ray.

use super::patch::{Extent, Patch};
use crate::sweep::{larger, smaller};
use ridgecast::internals::support::SimdPath;
use ridgecast::{Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

/// Stands for a range that a ray must find. No nearer hit can replace it.
pub(super) const IN_DOUBT: f64 = -1.0;

/// Covers the error of [`rough_azimuth`], and of rounding a sine.
const ANGLE_ERROR: f64 = 3e-5;
/// This many columns are tried at once.
pub(super) const RUN: usize = 4;
/// This many are ruled out at once.
const STRIDE: usize = 16;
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

/// A triangle as one ring meets it. Each triple is the factors of an azimuth's cosine and sine, and a constant.
struct Section {
    sides: [[f64; 3]; 3],
    normal: [f64; 3],
    depth: f64,
    margin: f64,
}

impl Section {
    #[inline(always)]
    fn at([x, y, rest]: [f64; 3], (sine, cosine): (f64, f64)) -> f64 {
        x * cosine + y * sine + rest
    }

    #[inline(always)]
    fn nearer(&self, range: f64, azimuth: (f64, f64)) -> f64 {
        let [a, b, c] = self.sides;
        let inside =
            smaller(Self::at(a, azimuth), smaller(Self::at(b, azimuth), Self::at(c, azimuth)));
        let distance = self.depth / Self::at(self.normal, azimuth);
        let own = if inside > self.margin { distance } else { IN_DOUBT };
        smaller(range, if inside < -self.margin { f64::INFINITY } else { own })
    }

    /// Whether all beams within an angle of an azimuth pass one side.
    #[inline(always)]
    fn misses_around(&self, azimuth: (f64, f64), angle: f64) -> bool {
        self.sides.iter().any(|&side| {
            Self::at(side, azimuth) + (side[0].abs() + side[1].abs()) * angle < -self.margin
        })
    }
}

pub(super) struct Raster<'a> {
    /// Of the azimuths, which are `step` radians apart. There are at least [`RUN`].
    sines: Vec<f64>,
    cosines: Vec<f64>,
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
        azimuths: &[(f64, f64)],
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
        let (sines, cosines) = azimuths.iter().copied().unzip();
        Self { sines, cosines, step, rings, first_rings, ranges, blur: 0.0, sees_undersides: true }
    }

    /// Wider vectors change no bit, since each beam has its own sums.
    pub fn draw(self, patch: &Patch<'_>, pose: &Pose, path: SimdPath) {
        match path {
            #[cfg(target_arch = "x86_64")]
            SimdPath::Avx2(simd) => fearless_simd::Simd::vectorize(
                simd,
                #[inline(always)]
                || self.draw_blocks(patch, pose),
            ),
            #[cfg(target_arch = "x86_64")]
            SimdPath::Avx512(simd) => fearless_simd::Simd::vectorize(
                simd,
                #[inline(always)]
                || self.draw_blocks(patch, pose),
            ),
            _ => self.draw_blocks(patch, pose),
        }
    }

    /// Goes from near to far, so that most of what is hidden need not be drawn.
    #[inline(always)]
    fn draw_blocks(mut self, patch: &Patch<'_>, pose: &Pose) {
        let (centre, axes) = (pose.translation(), pose.axes());
        let mut blocks = Vec::new();
        for block in patch.blocks_around(centre) {
            blocks.push((patch.extent_of(&block, centre, axes[2]), block));
        }
        // From above unbroken ground, a beam meets a top side first.
        self.sees_undersides = patch.floor.is_none_or(|floor| floor > centre.z)
            || blocks.iter().any(|(extent, _)| extent.has_holes);
        self.blur =
            4.0 * f64::EPSILON * (centre.x.abs() + centre.y.abs() + centre.z.abs() + patch.radius);

        let mut corners = Vec::new();
        for (Extent { corners: [low, high], ups, .. }, block) in &blocks {
            if low.z > high.z || self.is_unseen([*low, *high], *ups, axes) {
                continue;
            }
            let [eastward, northward] = patch.offsets_of(block, centre);
            corners.clear();
            for (row, y) in patch.rows_of(block).zip(northward) {
                for (&height, x) in row.iter().zip(eastward) {
                    let step = Vec3::new(x, y, f64::from(height) - centre.z);
                    let (point, nearness) = (turned(step, axes), step.length().recip());
                    corners.push(Corner { point, nearness, sine: point.z * nearness });
                }
            }
            let rows = corners.chunks(block.size[0]);
            for (south, north) in rows.clone().zip(rows.skip(1)) {
                for (south, north) in south.windows(2).zip(north.windows(2)) {
                    for (second, third) in [(&south[1], &north[1]), (&north[1], &north[0])] {
                        self.draw_triangle([&south[0], second, third]);
                    }
                }
            }
        }
    }

    /// Whether every beam toward a box has already met something nearer. `ups` bounds its contents along the sensor's axis.
    #[inline(always)]
    fn is_unseen(&self, [low, high]: [Vec3; 2], ups: [f64; 2], axes: [Vec3; 3]) -> bool {
        let nearest = Vec3::new(
            0f64.clamp(low.x, high.x),
            0f64.clamp(low.y, high.y),
            0f64.clamp(low.z, high.z),
        )
        .length();
        let (middle, reach) = (turned((low + high) * 0.5, axes), (high - low).length() / 2.0);
        let (sine, own) =
            (reach / (middle.x * middle.x + middle.y * middle.y).sqrt(), rough_azimuth(middle));
        if sine > 0.7 || own.is_nan() {
            return false;
        }
        let [from, to] = [
            smaller(ups[0] / nearest, ups[0] / (middle.length() + reach)),
            larger(ups[1] / nearest, ups[1] / (middle.length() + reach)),
        ];
        // The tangent is more than the angle.
        let half_width = sine / (1.0 - sine * sine).sqrt();
        let columns = self.columns_between([own - half_width, own + half_width]);
        let rings = self.rings[self.first_ring(from - ANGLE_ERROR)..]
            .iter()
            .take_while(|ring| ring.0 <= to + ANGLE_ERROR);
        let mut rows = rings.map(|&(.., ring)| &self.ranges[ring * self.sines.len()..]);
        rows.all(|row| {
            columns.iter().all(|columns| {
                row[columns.clone()].iter().fold(true, |all, &range| all & (range < nearest))
            })
        })
    }

    /// The first whose sine is no less.
    #[inline(always)]
    fn first_ring(&self, sine: f64) -> usize {
        let bin = smaller(larger((sine + 1.0) * (BINS / 2) as f64, 0.0), BINS as f64) as u32;
        let mut first = self.first_rings[bin as usize] as usize;
        while self.rings.get(first).is_some_and(|ring| ring.0 < sine) {
            first += 1;
        }
        first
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
        let first = self.first_ring(low);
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
    #[inline(always)]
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
                let sides = [on_ring(sides[0]), on_ring(sides[1]), on_ring(sides[2])];
                let (section, count) =
                    (Section { sides, normal: on_ring(normal), depth, margin }, self.sines.len());
                let ranges = &mut self.ranges[ring * count..][..count];
                // Whole runs fill the vectors, and it does no harm to try a beam that is not needed.
                let mut start = columns.start / RUN * RUN;
                while start < columns.end {
                    if start + STRIDE <= columns.end {
                        let middle =
                            (self.sines[start + STRIDE / 2], self.cosines[start + STRIDE / 2]);
                        if section.misses_around(middle, self.step * (STRIDE / 2) as f64) {
                            start += STRIDE;
                            continue;
                        }
                    }
                    for first in (start..columns.end.min(start + STRIDE))
                        .step_by(RUN)
                        .map(|first| first.min(count - RUN))
                    {
                        let run = |values: &[f64]| {
                            <[f64; RUN]>::try_from(&values[first..first + RUN]).unwrap_or_default()
                        };
                        let (sines, cosines, mut own) =
                            (run(&self.sines), run(&self.cosines), run(ranges));
                        for column in 0..RUN {
                            own[column] =
                                section.nearer(own[column], (sines[column], cosines[column]));
                        }
                        ranges[first..first + RUN].copy_from_slice(&own);
                    }
                    start += STRIDE;
                }
            }
        }
    }

    #[inline(always)]
    fn columns_of(&self, [a, b, c]: [Vec3; 3]) -> [Range<usize>; 2] {
        let own = rough_azimuth(a);
        let turn_to = |corner: Vec3| match rough_azimuth(corner) - own {
            turn if turn > PI => turn - TAU,
            turn if turn < -PI => turn + TAU,
            turn => turn,
        };
        let [b, c] = [turn_to(b), turn_to(c)];
        let [from, to] = [own + smaller(0.0, smaller(b, c)), own + larger(0.0, larger(b, c))];
        // It may surround the sensor's axis, or have a corner on it.
        if to - from >= 3.0 || (b + c).is_nan() {
            [0..self.sines.len(), 0..0]
        } else {
            self.columns_between([from, to])
        }
    }

    /// The second part is what lies past a whole turn.
    #[inline(always)]
    fn columns_between(&self, [from, to]: [f64; 2]) -> [Range<usize>; 2] {
        let turn = if from < ANGLE_ERROR { TAU } else { 0.0 };
        let [from, to] = [from + turn - ANGLE_ERROR, to + turn + ANGLE_ERROR];
        let after = |angle: f64| ((angle / self.step + 1.0) as u32 as usize).min(self.sines.len());
        [after(from)..after(to), 0..if to >= TAU { after(to - TAU) } else { 0 }]
    }
}

#[inline(always)]
fn turned(step: Vec3, axes: [Vec3; 3]) -> Vec3 {
    Vec3::new(axes[0].dot(step), axes[1].dot(step), axes[2].dot(step))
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
