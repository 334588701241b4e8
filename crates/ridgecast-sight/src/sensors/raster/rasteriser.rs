//! Rasterisation in spherical coordinates, with edge functions and a depth buffer, for a LiDAR that
//! stands still.
//!
//! Each triangle is tested against the few rings and columns that it spans, which is much less work
//! than tracing each beam. Blocks of cells are drawn from near to far, with occlusion culling. A
//! beam that passes within rounding of an edge is left to an exact ray.

use super::ground_patch::{Extent, GroundPatch};
use crate::numeric::{larger, smaller};
use ridgecast::internals::support::SimdPath;
use ridgecast::{Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

/// Marks a beam whose range must be found by a ray. It is negative, so no nearer hit can replace
/// it.
pub(super) const NEEDS_RAY: f64 = -1.0;

/// Covers the error of [`fast_azimuth`], and of rounding a sine.
const ANGLE_ERROR: f64 = 3e-5;
/// This many neighbouring columns are tested together, in one SIMD vector.
pub(super) const LANES: usize = 4;
/// This many neighbouring columns can be rejected by one test of their middle.
const STRIDE: usize = 16;
/// The size of the table that finds a ring from the sine of an elevation.
const BINS: usize = 2048;

/// A sample in the sensor's frame.
#[derive(Clone, Copy)]
struct Corner {
    point: Vec3,
    /// One over its distance from the sensor.
    inverse_distance: f64,
    /// The sine of its elevation.
    sine: f64,
}

/// A triangle's edge functions and plane, along one ring. Each triple `[a, b, c]` stands for
/// a·cos(azimuth) + b·sin(azimuth) + c.
struct EdgeFunctions {
    sides: [[f64; 3]; 3],
    normal: [f64; 3],
    depth: f64,
    /// A bound on the rounding error of an edge function.
    margin: f64,
}

impl EdgeFunctions {
    #[inline(always)]
    fn at([x, y, rest]: [f64; 3], (sine, cosine): (f64, f64)) -> f64 {
        x * cosine + y * sine + rest
    }

    /// The depth test: a beam's new range, given its range so far.
    #[inline(always)]
    fn depth_test(&self, range: f64, azimuth: (f64, f64)) -> f64 {
        let [a, b, c] = self.sides;
        let inside =
            smaller(Self::at(a, azimuth), smaller(Self::at(b, azimuth), Self::at(c, azimuth)));
        let distance = self.depth / Self::at(self.normal, azimuth);
        let own = if inside > self.margin { distance } else { NEEDS_RAY };
        smaller(range, if inside < -self.margin { f64::INFINITY } else { own })
    }

    /// Whether all beams within `angle` of an azimuth surely pass outside one of the edges.
    #[inline(always)]
    fn misses_around(&self, azimuth: (f64, f64), angle: f64) -> bool {
        self.sides.iter().any(|&side| {
            Self::at(side, azimuth) + (side[0].abs() + side[1].abs()) * angle < -self.margin
        })
    }
}

pub(super) struct Rasteriser<'a> {
    /// The sine and cosine of each column's azimuth. Columns are `step` radians apart, and there
    /// are at least [`LANES`].
    sines: Vec<f64>,
    cosines: Vec<f64>,
    step: f64,
    /// The sine and cosine of each ring's elevation, and its number, sorted from the lowest up.
    rings: Vec<(f64, f64, usize)>,
    /// For each of [`BINS`] equal ranges of the sine, the first of `rings` that is not below it.
    first_rings: Vec<u32>,
    /// The depth buffer, ring after ring. It is infinite where nothing has been hit.
    ranges: &'a mut [f64],
    /// How far rounding may have moved a sample, apart from the error that grows with its distance.
    position_error: f64,
    /// Whether back faces must be drawn too.
    draws_back_faces: bool,
}

impl<'a> Rasteriser<'a> {
    pub fn new(
        azimuths: &[(f64, f64)],
        step: f64,
        elevations: &[(f64, f64)],
        ranges: &'a mut [f64],
    ) -> Self {
        debug_assert!(azimuths.len() >= LANES && ranges.len() == azimuths.len() * elevations.len());
        let mut rings: Vec<_> = elevations
            .iter()
            .enumerate()
            .map(|(ring, &(sine, cosine))| (sine, cosine, ring))
            .collect();
        rings.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let first_in = |bin: usize| {
            rings.partition_point(|ring| ring.0 < 2.0 * bin as f64 / BINS as f64 - 1.0) as u32
        };
        let first_rings = (0..=BINS).map(first_in).collect();
        let (sines, cosines) = azimuths.iter().copied().unzip();
        Self {
            sines,
            cosines,
            step,
            rings,
            first_rings,
            ranges,
            position_error: 0.0,
            draws_back_faces: true,
        }
    }

    /// Draws the patch with the given instruction set. Each beam has its own arithmetic, so the
    /// width of the vectors changes no bit.
    pub fn draw(self, patch: &GroundPatch<'_>, pose: &Pose, path: SimdPath) {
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

    /// Draws the blocks from near to far, so that most hidden ones are culled.
    #[inline(always)]
    fn draw_blocks(mut self, patch: &GroundPatch<'_>, pose: &Pose) {
        let (centre, axes) = (pose.translation(), pose.axes());
        let mut blocks = Vec::new();
        for block in patch.blocks_around(centre) {
            blocks.push((patch.extent_of(&block, centre, axes[2]), block));
        }
        // From above ground without holes, a beam always meets a front face first.
        self.draws_back_faces = patch.floor.is_none_or(|floor| floor > centre.z)
            || blocks.iter().any(|(extent, _)| extent.has_holes);
        self.position_error =
            4.0 * f64::EPSILON * (centre.x.abs() + centre.y.abs() + centre.z.abs() + patch.radius);

        let mut corners = Vec::new();
        for (Extent { corners: [low, high], ups, .. }, block) in &blocks {
            if low.z > high.z || self.is_occluded([*low, *high], *ups, axes) {
                continue;
            }
            let [eastward, northward] = patch.offsets_of(block, centre);
            corners.clear();
            for (row, y) in patch.rows_of(block).zip(northward) {
                for (&height, x) in row.iter().zip(eastward) {
                    let step = Vec3::new(x, y, f64::from(height) - centre.z);
                    let (point, inverse_distance) =
                        (to_sensor_axes(step, axes), step.length().recip());
                    corners.push(Corner {
                        point,
                        inverse_distance,
                        sine: point.z * inverse_distance,
                    });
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

    /// Occlusion culling: whether every beam toward a box has already hit something nearer. `ups`
    /// bounds the box's contents along the sensor's up axis.
    #[inline(always)]
    fn is_occluded(&self, [low, high]: [Vec3; 2], ups: [f64; 2], axes: [Vec3; 3]) -> bool {
        let nearest = Vec3::new(
            0f64.clamp(low.x, high.x),
            0f64.clamp(low.y, high.y),
            0f64.clamp(low.z, high.z),
        )
        .length();
        let (middle, reach) =
            (to_sensor_axes((low + high) * 0.5, axes), (high - low).length() / 2.0);
        let (sine, own) =
            (reach / (middle.x * middle.x + middle.y * middle.y).sqrt(), fast_azimuth(middle));
        if sine > 0.7 || own.is_nan() {
            return false;
        }
        let [from, to] = [
            smaller(ups[0] / nearest, ups[0] / (middle.length() + reach)),
            larger(ups[1] / nearest, ups[1] / (middle.length() + reach)),
        ];
        // The tangent bounds the angle from above.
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

    /// The index in `rings` of the first ring whose sine is at least `sine`.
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
        // Bound the sine of the triangle's elevation. Between its corners it comes nearer to the
        // sensor, so it can stand steeper than they do, by up to one over the cosine of the angle
        // that it spans.
        let inverse_distance =
            larger(a.inverse_distance, larger(b.inverse_distance, c.inverse_distance));
        let narrowing =
            (along.dot(along) + across.dot(across)) * inverse_distance * inverse_distance;
        let bulge = if narrowing < 0.5 { 2.0 * narrowing } else { 1e9 };
        let [low, high] =
            [smaller(a.sine, smaller(b.sine, c.sine)), larger(a.sine, larger(b.sine, c.sine))];
        let low = low + bulge * smaller(low, 0.0) - ANGLE_ERROR;
        let high = high + bulge * larger(high, 0.0) + ANGLE_ERROR;
        let first = self.first_ring(low);
        if self.rings.get(first).is_some_and(|ring| ring.0 <= high) && !narrowing.is_nan() {
            let normal = along.cross(across);
            let farthest =
                smaller(a.inverse_distance, smaller(b.inverse_distance, c.inverse_distance))
                    .recip();
            let margin = 4.0 * farthest * (self.position_error + 1e-13 * farthest);
            if self.draws_back_faces || normal.dot(a.point) <= margin * farthest {
                self.fill(corners.map(|corner| corner.point), normal, margin, first, high);
            }
        }
    }

    /// Tests a triangle against the rings from the index `first` up to the sine `high`.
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
        // The normals of the planes through the sensor and each edge. A beam hits the triangle if
        // it is on the inner side of all three.
        let sides = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side * depth.signum());
        for columns in self.columns_of(corners).into_iter().filter(|columns| !columns.is_empty()) {
            for &(up, along, ring) in self.rings[first..].iter().take_while(|ring| ring.0 <= high) {
                let on_ring = |vector: Vec3| [vector.x * along, vector.y * along, vector.z * up];
                let sides = [on_ring(sides[0]), on_ring(sides[1]), on_ring(sides[2])];
                let (edges, count) = (
                    EdgeFunctions { sides, normal: on_ring(normal), depth, margin },
                    self.sines.len(),
                );
                let ranges = &mut self.ranges[ring * count..][..count];
                // Round out to whole vectors. It does no harm to test a beam that misses.
                let mut start = columns.start / LANES * LANES;
                while start < columns.end {
                    if start + STRIDE <= columns.end {
                        let middle =
                            (self.sines[start + STRIDE / 2], self.cosines[start + STRIDE / 2]);
                        if edges.misses_around(middle, self.step * (STRIDE / 2) as f64) {
                            start += STRIDE;
                            continue;
                        }
                    }
                    for first in (start..columns.end.min(start + STRIDE))
                        .step_by(LANES)
                        .map(|first| first.min(count - LANES))
                    {
                        let run = |values: &[f64]| {
                            <[f64; LANES]>::try_from(&values[first..first + LANES])
                                .unwrap_or_default()
                        };
                        let (sines, cosines, mut own) =
                            (run(&self.sines), run(&self.cosines), run(ranges));
                        for column in 0..LANES {
                            own[column] =
                                edges.depth_test(own[column], (sines[column], cosines[column]));
                        }
                        ranges[first..first + LANES].copy_from_slice(&own);
                    }
                    start += STRIDE;
                }
            }
        }
    }

    /// The columns whose azimuths a triangle spans.
    #[inline(always)]
    fn columns_of(&self, [a, b, c]: [Vec3; 3]) -> [Range<usize>; 2] {
        let own = fast_azimuth(a);
        let turn_to = |corner: Vec3| match fast_azimuth(corner) - own {
            turn if turn > PI => turn - TAU,
            turn if turn < -PI => turn + TAU,
            turn => turn,
        };
        let [b, c] = [turn_to(b), turn_to(c)];
        let [from, to] = [own + smaller(0.0, smaller(b, c)), own + larger(0.0, larger(b, c))];
        // The triangle may surround the sensor's up axis, or have a corner on it. It then spans all
        // columns.
        if to - from >= 3.0 || (b + c).is_nan() {
            [0..self.sines.len(), 0..0]
        } else {
            self.columns_between([from, to])
        }
    }

    /// The columns between two azimuths. The second range holds those that wrap past a whole turn.
    #[inline(always)]
    fn columns_between(&self, [from, to]: [f64; 2]) -> [Range<usize>; 2] {
        let turn = if from < ANGLE_ERROR { TAU } else { 0.0 };
        let [from, to] = [from + turn - ANGLE_ERROR, to + turn + ANGLE_ERROR];
        let after = |angle: f64| ((angle / self.step + 1.0) as u32 as usize).min(self.sines.len());
        [after(from)..after(to), 0..if to >= TAU { after(to - TAU) } else { 0 }]
    }
}

/// From the world's axes to the sensor's.
#[inline(always)]
fn to_sensor_axes(step: Vec3, axes: [Vec3; 3]) -> Vec3 {
    Vec3::new(axes[0].dot(step), axes[1].dot(step), axes[2].dot(step))
}

/// A fast `atan2(y, x)`, from −π to π and to within 1.2e-5 (Abramowitz and Stegun, 4.4.47). It is
/// NaN near the z axis, where the azimuth is ill-conditioned.
#[inline(always)]
fn fast_azimuth(Vec3 { x, y, z }: Vec3) -> f64 {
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
