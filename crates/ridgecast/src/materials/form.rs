//! The local form of the ground by finite differences: its gradient and its concavity.

use crate::math::{Region, Vec3};

/// How far the ground falls in one step: from the neighbours on both sides, or on one side beside
/// a hole.
#[inline]
pub(crate) fn fall(before: f32, own: f32, after: f32) -> f64 {
    let (before, own, after) = (f64::from(before), f64::from(own), f64::from(after));
    if !(before - after).is_nan() {
        return (before - after) / 2.0;
    }
    [before - own, own - after].into_iter().find(|fall| !fall.is_nan()).unwrap_or(0.0)
}

/// A window of heights, north row first, and the metres between them.
#[derive(Clone, Copy)]
pub struct Neighbourhood<'a> {
    heights: &'a [f32],
    region: Region,
    per_metre: [f64; 2],
}

/// The form of the ground around a point. Unlike a triangle's, it varies continuously.
#[derive(Clone, Copy, Debug, Default)]
pub struct Form {
    /// The metres that the ground falls for each metre east and north.
    pub fall: [f64; 2],
    /// How far the surrounding ground lies above this point, as a slope. It is positive in hollows
    /// and negative on ridges.
    pub concavity: f32,
}

impl Form {
    /// Concavity is measured over this many samples to each side.
    pub const REACH: usize = 3;
    /// The side of the square of samples on which the form within one cell depends.
    pub const SIDE: usize = 2 * Self::REACH + 2;

    /// That square, for a cell.
    #[inline]
    pub fn around(cell: [i64; 2]) -> Region {
        Region::new(cell.map(|at| at - Self::REACH as i64), [Self::SIDE; 2])
    }

    /// The upward unit normal.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        Vec3::new(self.fall[0], self.fall[1], 1.0).normalize()
    }
}

impl<'a> Neighbourhood<'a> {
    /// `spacing` is the metres between samples, east and north.
    #[inline]
    pub fn new(heights: &'a [f32], region: Region, spacing: [f64; 2]) -> Self {
        Self { heights, region, per_metre: [1.0 / spacing[0], 1.0 / spacing[1]] }
    }

    /// NaN outside the window.
    #[inline]
    pub fn height(&self, [x, y]: [i64; 2]) -> f32 {
        let ([west, south], [width, rows]) = (self.region.origin(), self.region.size());
        let (x, y) = ((x - west) as usize, (y - south) as usize);
        if x < width && y < rows { self.heights[(rows - 1 - y) * width + x] } else { f32::NAN }
    }

    /// The form at a sample. It is finite even beside a hole or the border.
    #[inline]
    pub fn form_at(&self, [x, y]: [i64; 2]) -> Form {
        let (at, reach) = (|east, north| self.height([x + east, y + north]), Form::REACH as i64);
        let own = at(0, 0);
        let depth = (at(reach, 0) + at(-reach, 0) + at(0, reach) + at(0, -reach)) / 4.0 - own;
        let per_reach = (self.per_metre[0] * (1.0 / Form::REACH as f64)) as f32;
        Form {
            fall: [
                fall(at(-1, 0), own, at(1, 0)) * self.per_metre[0],
                fall(at(0, -1), own, at(0, 1)) * self.per_metre[1],
            ],
            concavity: if depth.is_nan() { 0.0 } else { depth * per_reach },
        }
    }

    /// The form within a cell, by bilinear interpolation between its corners.
    pub fn form_within(&self, [x, y]: [i64; 2], [east, north]: [f64; 2]) -> Form {
        let mut sum = Form::default();
        for (corner, weight) in [
            ([x, y], (1.0 - east) * (1.0 - north)),
            ([x + 1, y], east * (1.0 - north)),
            ([x, y + 1], (1.0 - east) * north),
            ([x + 1, y + 1], east * north),
        ] {
            let form = self.form_at(corner);
            sum.fall = [sum.fall[0] + weight * form.fall[0], sum.fall[1] + weight * form.fall[1]];
            sum.concavity += weight as f32 * form.concavity;
        }
        sum
    }
}
