//! A guide read as a sketch of land, sea and mountains, with open sea beyond it.

use super::layers::STEPS;
use super::stream_power::MOST_UPLIFT;
use crate::fractal::Guide;
use crate::fractal::patch::Patch;

/// The least depth of open sea where the sketch says zero, and beyond the sketch.
const SHELF: f32 = 12.0;
/// A sketch whose highest point is lower than this has no full ranges.
const LEAST_TOP: f32 = 200.0;

#[derive(Debug)]
pub(super) struct Sketch {
    guide: Guide,
    /// The guide's samples are 2 to this power of the finest cells apart.
    shift: u32,
    uplift_per_metre: f32,
    depth_per_metre: f32,
}

impl Sketch {
    pub fn new(guide: Guide, shift: u32, mountains: f32) -> Self {
        let [lowest, highest] = guide.range();
        let uplift_per_metre = 2.0 * mountains / highest.max(LEAST_TOP);
        Self { guide, shift, uplift_per_metre, depth_per_metre: 100.0 / lowest.min(-100.0) }
    }

    /// The bilinear value at a point of the level whose cells are `1 << shift` wide. A point has the same
    /// value on every level, so what is sea stays sea.
    fn at(&self, shift: u32, point: [i64; 2]) -> f32 {
        let place = point.map(|at| i128::from(at) << shift);
        let last = self.guide.size().map(|side| (side as i128 - 1) << self.shift);
        if (0..2).any(|axis| place[axis] < 0 || place[axis] > last[axis]) {
            return 0.0;
        }
        let [x, y] = place.map(|at| (at >> self.shift) as i64);
        let side = 1_i64 << self.shift;
        let [east, north] = place.map(|at| (at as i64 & (side - 1)) as f32 / side as f32);
        let row = |y: i64| self.guide.at([x, y]) * (1.0 - east) + self.guide.at([x + 1, y]) * east;
        row(y) * (1.0 - north) + row(y + 1) * north
    }

    /// `None` on land. Finer levels blend the sea floor with the land, so it is shallow beside the shore, or it
    /// would drown low coasts. Farther out it is too deep for them to raise islands from it.
    pub fn sea_floor(&self, shift: u32, spacing: f32, point @ [x, y]: [i64; 2]) -> Option<f32> {
        let (value, cell) = (self.at(shift, point), spacing.min(10_000.0));
        if value > 0.0 {
            return None;
        }
        let is_land = |[east, north]: &[i64; 2]| self.at(shift, [x + east, y + north]) > 0.0;
        Some(match STEPS.iter().any(is_land) {
            true => -0.5 - 0.003 * cell,
            false => -SHELF - 0.02 * cell - value * self.depth_per_metre,
        })
    }

    pub fn lay_uplift(&self, shift: u32, uplift: &mut Patch) {
        for point in uplift.span.points() {
            let index = uplift.index(point);
            uplift.values[index] =
                (self.at(shift, point) * self.uplift_per_metre).clamp(0.0, MOST_UPLIFT);
        }
    }
}
