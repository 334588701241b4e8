//! A pinhole camera's pixels, and the rectangles of them that boxes and triangles may cover.
//!
//! Eight boxes or triangles are projected at once, in `f32`. Each rectangle is widened by a bound on the rounding,
//! so it holds every pixel whose ray meets the box or triangle.

use crate::math::{Pose, Vec3};
use crate::simd::bundle::BUNDLE_SIZE;
use fearless_simd::{Simd, f32x8, i32x8, prelude::*};
use std::ops::Range;

/// A coordinate along the camera's axes is wrong by at most six half-ulps of the point's distance. This is eight.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// A point is projected only if it is this many times its rounding in front of the eye.
const CLEAR_OF_EYE: f32 = 1024.0;

/// The most pixels along a side, and the part of a pixel that covers the rounding of so large an index.
const LONGEST_SIDE: usize = 1 << 14;
const INDEX_ROUNDING: f32 = 1.0 / 256.0;

/// These keep the numbers of bundles exact in `f32`, and edge functions finite.
const MOST_PIXELS: usize = 1 << 20;
const WIDEST_SLOPES: f64 = 1e4;

/// One number for each of a bundle's pixels.
pub(super) type Lanes = [f64; BUNDLE_SIZE];

/// A point for each lane, by axis.
pub(super) type Points<S> = [f32x8<S>; 3];

/// The pixels of a camera that looks along x, with y to the left and z up. Each row is cut into bundles of
/// eight, and padded with its last pixel.
#[derive(Clone)]
pub struct Screen {
    /// Columns, and rows.
    pub(super) size: [usize; 2],
    pub(super) bundles_per_row: usize,
    /// Unit directions, by axis.
    pub(super) directions: Vec<[Lanes; 3]>,
    pub(super) max_distances: Vec<Lanes>,
    /// A little beyond all of those.
    pub(super) reach: f64,
    /// The column and the row that look straight ahead.
    centre: [f32; 2],
    /// In pixels, along a row and a column.
    focal_lengths: [f32; 2],
    /// A step toward the first pixel, and what each column and each row adds to it.
    pub(super) steps: [Vec3; 3],
    /// Bounds the sum of the magnitudes of those terms, for any pixel.
    pub(super) longest_step: f32,
}

/// Some rows, and the same bundles of each.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    first: [u16; 2],
    last: [u16; 2],
}

/// A rectangle of pixels for each lane.
pub(super) struct Rectangles<S: Simd> {
    /// The first column and row, and the last.
    pub first: [f32x8<S>; 2],
    pub last: [f32x8<S>; 2],
    /// One bit for each that holds a pixel.
    pub seen: u32,
}

/// What the camera may see of eight boxes.
pub(super) struct SeenBoxes {
    /// One bit for each that it may see at all. The rest has no meaning for the others.
    pub seen: u32,
    /// The two ends of each [`Rectangle`], with the row in the high half.
    ends: [[i32; 8]; 2],
    /// No ray meets anything in the box at a lower parameter.
    pub nearest: [f32; 8],
    /// No point of the box is farther away.
    pub farthest: [f32; 8],
}

/// A camera's pose in the frame of some points, rounded.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The eye is the sum of these two, so that an offset from it is as exact as it is short.
    eye: [[f32; 3]; 2],
    /// Forward, right and down.
    axes: [[f32; 3]; 3],
    /// Added to a point's distance, it makes [`ROUNDING`] cover the eye's own, and underflow.
    least_distance: f32,
}

impl View {
    #[inline]
    pub fn new(&Pose { axes: [forward, left, up], translation: eye }: &Pose) -> Self {
        let narrow = |vector: Vec3| vector.to_array().map(|along| along as f32);
        Self {
            eye: [narrow(eye), narrow(eye - narrow(eye).into())],
            axes: [narrow(forward), narrow(-left), narrow(-up)],
            least_distance: (1e-6 * eye.sum_of_magnitudes() + 1e-15) as f32,
        }
    }

    #[inline(always)]
    pub fn offsets<S: Simd>(&self, [x, y, z]: Points<S>) -> Points<S> {
        let [rough, rest] = self.eye;
        [x - rough[0] - rest[0], y - rough[1] - rest[1], z - rough[2] - rest[2]]
    }

    /// Takes offsets from the eye to the camera's axes.
    #[inline(always)]
    pub fn turned<S: Simd>(&self, [x, y, z]: Points<S>) -> Points<S> {
        let mut turned = [x; 3];
        for (along, axis) in turned.iter_mut().zip(&self.axes) {
            *along = x.mul_add(axis[0], y.mul_add(axis[1], z * axis[2]));
        }
        turned
    }
}

impl Screen {
    /// `pixel` is a pixel's size on the plane at a distance of 1, and `centre` the column and the row that look
    /// straight ahead. `beam` gives the unit direction and the limit of a column and a row.
    ///
    /// `None` if the camera is too large or too wide to be drawn.
    pub fn new(
        size @ [columns, rows]: [usize; 2],
        pixel: [f64; 2],
        centre: [f64; 2],
        beam: &dyn Fn([usize; 2]) -> (Vec3, f64),
    ) -> Option<Self> {
        let slopes = [0, 1].map(|axis| (centre[axis].abs() + size[axis] as f64) * pixel[axis]);
        let longest_step = 1.0 + slopes[0] + slopes[1];
        (columns.max(rows) <= LONGEST_SIDE
            && columns * rows <= MOST_PIXELS
            && longest_step <= WIDEST_SLOPES)
            .then_some(())?;
        let bundles_per_row = columns.div_ceil(BUNDLE_SIZE);
        let (mut directions, mut max_distances) = (Vec::new(), Vec::new());
        for bundle in 0..rows * bundles_per_row {
            let (first, row) = (bundle % bundles_per_row * BUNDLE_SIZE, bundle / bundles_per_row);
            let beams: [_; BUNDLE_SIZE] =
                std::array::from_fn(|lane| beam([(first + lane).min(columns - 1), row]));
            directions.push([0, 1, 2].map(|axis| beams.map(|beam| beam.0.to_array()[axis])));
            max_distances.push(beams.map(|beam| beam.1));
        }
        let farthest = max_distances.as_flattened().iter().copied().fold(0.0, f64::max);
        Some(Self {
            size,
            bundles_per_row,
            directions,
            max_distances,
            reach: 1.001 * farthest + 1e-30,
            centre: centre.map(|index| index as f32),
            focal_lengths: pixel.map(|side| side.recip() as f32),
            steps: [
                Vec3::new(1.0, centre[0] * pixel[0], centre[1] * pixel[1]),
                -Vec3::Y * pixel[0],
                -Vec3::Z * pixel[1],
            ],
            longest_step: longest_step as f32,
        })
    }

    /// Projects the `used` boxes, whose corners are given as offsets from the eye.
    #[inline(always)]
    pub(super) fn project_boxes<S: Simd>(
        &self,
        view: &View,
        sides @ [low, high]: &[Points<S>; 2],
        used: u32,
    ) -> SeenBoxes {
        let zero = f32x8::splat(low[0].simd, 0.0);
        let (mut squared, mut farthest) = (zero, zero + view.least_distance);
        for axis in 0..3 {
            let gap = low[axis].max(-high[axis]).max(zero);
            (squared, farthest) =
                (gap.mul_add(gap, squared), farthest + high[axis].max(-low[axis]));
        }
        // The share also covers the error of a hit's own distance.
        let nearest = (squared.sqrt() - farthest * (8.0 * ROUNDING)).max(zero);
        let mut corners = [*low; 8];
        for (at, corner) in corners.iter_mut().enumerate() {
            *corner = view.turned([sides[at & 1][0], sides[at >> 1 & 1][1], sides[at >> 2][2]]);
        }
        let in_reach = nearest.simd_le(self.reach as f32).to_bitmask() as u32;
        let Rectangles { first, last, seen } = self.project(&corners, farthest, used & in_reach);
        SeenBoxes {
            seen,
            ends: [packed(first), packed(last)],
            nearest: nearest.to_array(),
            farthest: farthest.to_array(),
        }
    }

    /// Projects the convex hull of each `used` lane's corners, which lie along the camera's axes, and no farther
    /// away than `farthest`.
    #[inline(always)]
    pub(super) fn project<S: Simd, const CORNERS: usize>(
        &self,
        corners: &[Points<S>; CORNERS],
        farthest: f32x8<S>,
        used: u32,
    ) -> Rectangles<S> {
        let (simd, error) = (farthest.simd, farthest * ROUNDING);
        let (least_depth, endless) = (error * CLEAR_OF_EYE, f32x8::splat(simd, f32::INFINITY));
        let (mut low, mut high, mut depths) = ([endless; 2], [-endless; 2], [endless, -endless]);
        for &[depth, right, down] in corners {
            let inverse = depth.max(least_depth).recip();
            for (axis, slope) in [right * inverse, down * inverse].into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(slope), high[axis].max(slope));
            }
            depths = [depths[0].min(depth), depths[1].max(depth)];
        }
        let share = (error + error) / depths[0].max(least_depth);
        let mut rectangles = Rectangles { first: low, last: high, seen: used };
        let reaches_behind = used & depths[0].simd_lt(least_depth).to_bitmask() as u32 != 0;
        for axis in 0..2 {
            let mut low = low[axis] - low[axis].abs().mul_add(share, share);
            let mut high = high[axis] + high[axis].abs().mul_add(share, share);
            // A corner behind the eye has no place on the screen. A side of the rectangle still holds if that corner
            // is inside the plane through it and the eye (Blinn, "Calculating screen coverage", 1996).
            if reaches_behind {
                let (mut inside_low, mut inside_high) = (endless, endless);
                for corner in corners {
                    let (depth, aside) = (corner[0], corner[1 + axis]);
                    let is_behind = depth.simd_lt(least_depth);
                    inside_low = is_behind.select(inside_low.min(aside - low * depth), inside_low);
                    inside_high =
                        is_behind.select(inside_high.min(high * depth - aside), inside_high);
                }
                low = inside_low.simd_gt((low.abs() + 1.0) * error).select(low, -endless);
                high = inside_high.simd_gt((high.abs() + 1.0) * error).select(high, endless);
                rectangles.seen &= depths[1].simd_ge(-error).to_bitmask() as u32;
            }
            let (focal_length, centre) = (self.focal_lengths[axis], self.centre[axis]);
            let first = low.mul_add(focal_length, centre - INDEX_ROUNDING).ceil().max(0.0);
            let last = high.mul_add(focal_length, centre + INDEX_ROUNDING).floor();
            let last = last.min((self.size[axis] - 1) as f32);
            rectangles.seen &= first.simd_le(last).to_bitmask() as u32;
            (rectangles.first[axis], rectangles.last[axis]) = (first, last);
        }
        rectangles
    }

    /// The numbers of a rectangle's bundles. One loop has fewer ends for the processor to guess than two.
    #[inline(always)]
    pub(super) fn bundles_in(&self, rectangle: Rectangle) -> impl Iterator<Item = usize> + use<> {
        let ([columns, rows], stride) =
            ([0, 1].map(|axis| rectangle.span(axis)), self.bundles_per_row);
        let (mut row_start, mut column) = (rows.start * stride, columns.start);
        (0..rectangle.area()).map(move |_| {
            let (bundle, is_last) = (row_start + column, column + 1 == columns.end);
            column = std::hint::select_unpredictable(is_last, columns.start, column + 1);
            row_start += std::hint::select_unpredictable(is_last, stride, 0);
            bundle
        })
    }
}

/// The bundle and the row of each lane's pixel, in one word.
#[inline(always)]
fn packed<S: Simd>([columns, rows]: [f32x8<S>; 2]) -> [i32; 8] {
    (columns.to_int::<i32x8<S>>() >> BUNDLE_SIZE.ilog2() | rows.to_int::<i32x8<S>>() << 16)
        .to_array()
}

impl SeenBoxes {
    #[inline(always)]
    pub fn rectangle(&self, lane: usize) -> Rectangle {
        debug_assert!(self.seen >> lane & 1 == 1);
        let [first, last] = [self.ends[0][lane], self.ends[1][lane]];
        Rectangle {
            first: [first as u16, (first >> 16) as u16],
            last: [last as u16, (last >> 16) as u16],
        }
    }
}

impl Rectangle {
    #[inline(always)]
    fn span(&self, axis: usize) -> Range<usize> {
        self.first[axis].into()..usize::from(self.last[axis]) + 1
    }

    /// In bundles.
    #[inline(always)]
    pub fn area(&self) -> usize {
        self.span(0).len() * self.span(1).len()
    }
}
