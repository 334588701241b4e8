//! A coarse map that supplies a world's starting heights.

use crate::error::Error;
use crate::limits::MAX_COORDINATE;
use crate::math::Region;
use std::fmt;
use std::sync::Arc;

/// The limit for corners and guides. It leaves room for the steepest curves.
pub(super) const MAX_STARTING_HEIGHT: f64 = MAX_COORDINATE / 1e6;

/// Heights, drawn or measured, that replace the coarsest points of a world.
///
/// Its south-west sample stands at lattice index (0, 0), and its samples are one feature size apart.
/// Outside its extent it is mirrored, so the world stays endless. Clones share the heights.
#[derive(Clone, PartialEq)]
pub struct Guide {
    heights: Arc<Vec<f32>>,
    size: [usize; 2],
    range: [f32; 2],
}

impl Guide {
    /// `heights` are metres, row-major with the north row first.
    ///
    /// # Errors
    /// If a side has fewer than two samples, the number of heights is not width × height, or a height
    /// is a hole or past ±1e9.
    pub fn new(heights: Vec<f32>, size @ [width, height]: [usize; 2]) -> Result<Self, Error> {
        if width < 2 || height < 2 {
            let size = format_args!("{width}x{height}");
            return Err(Error::invalid("the guide's size", size, "use two samples a side or more"));
        }
        Region::from(size).check_len(heights.len())?;
        if let Some(index) = heights.iter().position(|&at| !is_starting_height(at)) {
            let remedy = match heights[index].is_nan() {
                true => "a guide may have no holes, so fill them first".to_owned(),
                false => format!("keep its heights within ±{MAX_STARTING_HEIGHT:e}"),
            };
            let (row, column) = (index / width, index % width);
            let name = format!("the guide's height in row {row}, column {column}");
            return Err(Error::invalid(name, heights[index], remedy));
        }
        Ok(Self::of_valid(heights, size))
    }

    pub(super) fn of_corners(corners: impl Into<[f64; 4]>) -> Self {
        Self::of_valid(corners.into().map(|height| height as f32).to_vec(), [2, 2])
    }

    fn of_valid(heights: Vec<f32>, size: [usize; 2]) -> Self {
        let widen = |[low, high]: [f32; 2], &at: &f32| [low.min(at), high.max(at)];
        let range = heights.iter().fold([f32::INFINITY, f32::NEG_INFINITY], widen);
        Self { heights: Arc::new(heights), size, range }
    }

    /// Row-major with the north row first.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// Width and height, in samples.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub(super) fn range(&self) -> [f32; 2] {
        self.range
    }

    /// The height of any of the coarsest points.
    #[inline]
    pub(super) fn at(&self, [x, y]: [i64; 2]) -> f32 {
        let mirrored = |index: i64, samples: usize| {
            let last = samples as i64 - 1;
            let within = match index {
                _ if last == 1 => index & 1,
                _ if (0..=last).contains(&index) => index,
                _ => last - (index.rem_euclid(2 * last) - last).abs(),
            };
            within as usize
        };
        let [width, height] = self.size;
        self.heights[(height - 1 - mirrored(y, height)) * width + mirrored(x, width)]
    }

    /// The relief that continues this ground's roughness: the displacement bound that would have produced its
    /// bumps from the level before it.
    pub(super) fn relief(&self) -> f64 {
        /// A ramp has no bumps, so it gets this share of its mean step instead.
        const SHARE_OF_STEP: f64 = 0.25;
        let (mut steps, mut bulges) = ((0.0, 0.0), (0.0, 0.0));
        let [width, height] = self.size.map(|samples| samples as i64);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            for (east, north, room) in [(1, 0, width - x), (0, 1, height - y)] {
                let at = |ahead: i64| f64::from(self.at([x + east * ahead, y + north * ahead]));
                if room > 1 {
                    steps = (steps.0 + (at(1) - at(0)).abs(), steps.1 + 1.0);
                }
                if room > 2 {
                    bulges = (bulges.0 + (at(1) - (at(0) + at(2)) / 2.0).abs(), bulges.1 + 1.0);
                }
            }
        }
        let mean = |(sum, count): (f64, f64)| sum / count.max(1.0);
        // A uniform displacement averages half its bound.
        (2.0 * mean(bulges)).max(SHARE_OF_STEP * mean(steps))
    }
}

fn is_starting_height(height: f32) -> bool {
    f64::from(height.abs()) <= MAX_STARTING_HEIGHT
}

impl fmt::Debug for Guide {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Guide").field("size", &self.size).finish_non_exhaustive()
    }
}
