//! Cross-sections of valleys: beds, banks and flood plains, by the distance to the nearest stream.

use super::drainage::{for_each_lane, for_each_vector};
use super::fields::unit;
use super::hydraulics::Hydraulics;
use super::layers::Layers;
use crate::fractal::patch::{LANES, Patch, load};
use crate::math::{greater, lesser};
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x8, f32x16, prelude::*};

/// Each level shapes the ground this many cells around a stream. Coarser levels have shaped the rest.
const RADIUS: usize = 2;
/// The shaping has faded out at this distance, in cells.
const FADE: f32 = 2.3;
/// The rings that shaping leaves invalid.
pub(super) const RING: usize = 2 * RADIUS;

/// The straight piece of a stream from one point to its receiver.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// In cells from the point.
    start: [f32; 2],
    pub along: [f32; 2],
    per_squared_length: f32,
    pub bed: f32,
    pub fall: f32,
}

impl Reach {
    #[inline(always)]
    pub fn new(layers: &Layers, index: usize) -> Option<Self> {
        let (step, below) = layers.receiver(index)?;
        let (start, end, bed) =
            (layers.offset_at(index), layers.offset_at(below), layers.height.values[index]);
        let along = [step[0] as f32 + end[0] - start[0], step[1] as f32 + end[1] - start[1]];
        let per_squared_length = 1.0 / (along[0] * along[0] + along[1] * along[1] + 1e-6);
        Some(Self {
            start,
            along,
            per_squared_length,
            bed,
            fall: bed - layers.height.values[below],
        })
    }

    /// The vector from the reach to a point some cells from its own, and the height of the bed where that starts.
    #[inline]
    pub fn nearest(&self, [east, north]: [i64; 2]) -> ([f32; 2], f32) {
        let ([x, y], [dx, dy]) =
            ([east as f32 - self.start[0], north as f32 - self.start[1]], self.along);
        let t = lesser(greater((x * dx + y * dy) * self.per_squared_length, 0.0), 1.0);
        ([x - dx * t, y - dy * t], self.bed - self.fall * t)
    }
}

pub(super) struct Valleys<'a> {
    pub path: SimdPath,
    pub hydraulics: Hydraulics,
    pub spacing: f32,
    /// Smaller streams are left as they are.
    pub least_area: f32,
    /// The subdivided ground.
    pub smooth: &'a Patch,
}

/// For each point, of the stream that is nearest: the squared distance in cells, the height of its bed, its
/// catchment, and how far subdivision has filled it in.
pub(super) type Nearest = [Patch; 4];

type Row = [f32; LANES];

impl Valleys<'_> {
    /// Fits `target` to the `streams` that are drawn in `layers`, and takes the uplift out of their flood plains.
    pub fn shape(
        &self,
        streams: &[usize],
        layers: &mut Layers,
        nearest: &mut Nearest,
        target: &mut Patch,
    ) {
        nearest.iter_mut().for_each(|patch| patch.reshape(target.span));
        nearest[0].all_mut().fill(FADE * FADE);
        dispatch!(self.path, simd => {
            for &index in streams {
                let area = layers.area.values[index];
                if area >= self.least_area && let Some(reach) = Reach::new(layers, index) {
                    let filled = greater(self.smooth.values[index] - reach.bed, 0.0);
                    reach.spread(simd, index, [area, filled], nearest);
                }
            }
        });
        let [squares, beds, areas, fills] =
            nearest.each_ref().map(|patch| patch.all().as_chunks().0);
        let heights = target.all_mut().as_chunks_mut().0;
        let uplifts = layers.uplift.all_mut().as_chunks_mut().0;
        dispatch!(self.path, simd => {
            for at in 0..heights.len() {
                if f32x16::load_array_ref(simd, &squares[at]).simd_lt(FADE * FADE).any_true() {
                    let nearest = [squares[at], beds[at], areas[at], fills[at]];
                    (heights[at], uplifts[at]) = self.fit(nearest, heights[at], uplifts[at]);
                }
            }
        });
    }

    #[inline(always)]
    fn fit(
        &self,
        [squares, beds, areas, fills]: [Row; 4],
        mut heights: Row,
        mut uplifts: Row,
    ) -> (Row, Row) {
        /// Flood plains rise this steeply from their river, so that they drain into it.
        const PLAIN_SLOPE: f32 = 0.006;
        let (hydraulics, spacing, per_spacing) =
            (self.hydraulics, self.spacing, 1.0 / self.spacing);
        for at in 0..LANES {
            let (height, uplift, bed, area) = (heights[at], uplifts[at], beds[at], areas[at]);
            let cells = squares[at].sqrt();
            let (distance, nearness) = (cells * spacing, 1.0 - cells * (1.0 / FADE));
            // Subdivision fills a valley's bottom in, and this digs it out again.
            let dug = height - fills[at] * nearness * nearness;

            let across = lesser(distance / (hydraulics.half_width(area) + 1e-3), 1.1);
            let floor =
                bed + hydraulics.depth(area, bed) * across * across + PLAIN_SLOPE * distance;
            let half_floor = hydraulics.half_floor(area, uplift) * per_spacing;
            let on_floor = unit(half_floor - cells + 0.3) * unit(2.0 * nearness) * unit(half_floor);
            // Ground beside a stream is not below it, or the stream would leave its bed.
            let share = if dug < floor { unit(3.0 * nearness) } else { on_floor };
            let is_near = squares[at] < FADE * FADE;
            heights[at] = if is_near { dug + (floor - dug) * share } else { height };
            uplifts[at] =
                if is_near { uplift - greater(uplift, 0.0) * on_floor * 0.5 } else { uplift };
        }
        (heights, uplifts)
    }
}

/// Lists the indices of the points that drain at least `least_area`, and are not near the border.
pub(super) fn list_streams(
    path: SimdPath,
    area: &Patch,
    least_area: f32,
    streams: &mut Vec<usize>,
) {
    streams.clear();
    dispatch!(path, simd => for_each_vector!(area, RADIUS, index, [column, row] => {
        let inside = (1 << (area.span.len(0) - RADIUS - column).min(LANES)) - 1;
        let areas: f32x16<_> = load(simd, &area.values, index);
        let lanes = areas.simd_ge(least_area).to_bitmask() & inside;
        for_each_lane(lanes, |lane| streams.push(index + lane));
    }));
}

/// Raises the land beside streams until their own course is their steepest way down. Otherwise water that is
/// routed over the finished map would leave the bed.
pub(super) fn raise_levees(streams: &[usize], layers: &Layers, target: &mut Patch) {
    /// Under 1/√2, since the course may be diagonal where the way to the side is not.
    const SHARE_OF_THE_FALL: f32 = 0.6;
    let (beds, stride) = (&layers.height.values, target.stride);
    for &index in streams {
        let Some((_, below)) = layers.receiver(index) else { continue };
        let sill = beds[index] - SHARE_OF_THE_FALL * (beds[index] - beds[below]);
        for first in [index - stride - 1, index - 1, index + stride - 1] {
            for height in &mut target.values[first..first + 3] {
                *height = greater(*height, if *height > 0.0 { sill } else { f32::NEG_INFINITY });
            }
        }
    }
}

impl Reach {
    /// Claims the points around its own, at `index`, to which no stream so far is nearer.
    #[inline(always)]
    fn spread<S: Simd>(
        &self,
        simd: S,
        index: usize,
        [area, filled]: [f32; 2],
        nearest: &mut Nearest,
    ) {
        // The last three lanes are out of reach.
        let east = f32x8::load_array(simd, [-2.0, -1.0, 0.0, 1.0, 2.0, 99.0, 99.0, 99.0]);
        let (x, [dx, dy], stride) = (east - self.start[0], self.along, nearest[0].stride);
        for row in 0..2 * RADIUS + 1 {
            let (y, first) = (
                row as f32 - RADIUS as f32 - self.start[1],
                index + row * stride - RADIUS * (stride + 1),
            );
            let t = ((x * dx + y * dy) * self.per_squared_length).max(0.0).min(1.0);
            let (across, up) = (x - t * dx, t * dy - y);
            let square = across * across + up * up;
            let is_nearer = square.simd_lt(load::<S, f32x8<S>>(simd, &nearest[0].values, first));
            let own = [
                square,
                t * -self.fall + self.bed,
                f32x8::splat(simd, area),
                f32x8::splat(simd, filled),
            ];
            for (patch, own) in nearest.iter_mut().zip(own) {
                let known = &mut patch.values[first..][..8];
                is_nearer.select(own, f32x8::from_slice(simd, known)).store_slice(known);
            }
        }
    }
}
