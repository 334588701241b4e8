//! The water of a continent: catchments, the surfaces of rivers, and their courses.

use super::drainage::Router;
use super::layers::Layers;
use super::source::{BLOCK, Source};
use super::valleys::Reach;
use crate::fractal::level_cache::{Content, TILE_SHIFT};
use crate::fractal::patch::{Patch, Span};

/// Catchments are counted on the finished ground up to this many cells, over this many steps upstream.
const COUNTED_CELLS: f32 = 160.0;
const COUNTED_STEPS: usize = 32;
/// The longest piece of a river that steepest descent passes by, and the longest that it takes to rejoin one.
const BYPASSED_STEPS: usize = 10;
const CARRIED_STEPS: usize = 52;
/// Tiles of water are made in squares of 2 to this power, since single ones would be mostly ring.
const BATCH_SHIFT: u32 = 2;
const LAYERS: usize = 7;

/// What a point knows of its water, in the world's metres.
#[derive(Clone, Copy)]
pub(crate) struct Wetness {
    pub catchment: f32,
    /// The surface of the river that is at or beside the point; NaN without one.
    pub surface: f32,
    /// That river's velocity, east and north.
    pub flow: [f32; 2],
    /// How far the point lies to the left of the river's middle, and how far its water reaches, in cells.
    pub across: f32,
    pub half_width: f32,
    /// A river's own points are wet, however narrow it is. Tiles keep this in the sign of the width.
    pub is_own: bool,
    /// How far the surface falls over one cell downstream.
    pub fall: f32,
}

impl Wetness {
    fn of_layers(
        [catchment, surface, east, north, across, half_width, fall]: [f32; LAYERS],
    ) -> Self {
        let (half_width, is_own) = (half_width.abs(), half_width < 0.0);
        Self { catchment, surface, flow: [east, north], across, half_width, is_own, fall }
    }

    /// The distance from the river's middle and the height of its surface, some cells east and north of the point.
    pub fn extrapolated(&self, [east, north]: [f32; 2]) -> [f32; 2] {
        let speed = (self.flow[0] * self.flow[0] + self.flow[1] * self.flow[1]).sqrt();
        let [x, y] = self.flow.map(|part| part / speed);
        [
            (self.across + x * north - y * east).abs(),
            self.surface - self.fall * (x * east + y * north),
        ]
    }
}

/// A point of a stream, in the world's metres.
#[derive(Clone, Copy)]
pub(crate) struct StreamPoint {
    pub point: [i64; 2],
    /// `None` at the mouth.
    pub receiver: Option<[i64; 2]>,
    /// In cells from the point.
    pub offset: [f32; 2],
    pub surface: f32,
    pub width: f32,
    pub catchment: f32,
}

/// A point up to this many cells outside the water still knows the river, for its banks and for positions
/// between the points.
fn margin(spacing: f32) -> f32 {
    const WIDEST_BANK: f32 = 6.0;
    1.0 + (WIDEST_BANK / spacing).min(5.0)
}

impl Source<'_> {
    pub fn wetness_at(&self, level: usize, point: [i64; 2]) -> Wetness {
        let own = point.map(|at| at << self.generator.skipped);
        let mut values = [0.0; LAYERS];
        if !self.cache.read_point(Content::Water(level), own, &mut values) {
            values = self.water_layers(level, Span::of_point(own)).map(|patch| patch.values[0]);
        }
        Wetness::of_layers(values)
    }

    /// Visits the points of a span, in no particular order.
    pub fn for_each_wetness(
        &self,
        level: usize,
        span: Span,
        visit: &mut dyn FnMut([i64; 2], Wetness),
    ) {
        if self.generator.skipped > 0 {
            return span.points().for_each(|point| visit(point, self.wetness_at(level, point)));
        }
        for block in span.blocks(BLOCK) {
            let layers = self.water_layers(level, block);
            for point in block.points() {
                let index = layers[0].index(point);
                visit(
                    point,
                    Wetness::of_layers(layers.each_ref().map(|patch| patch.values[index])),
                );
            }
        }
    }

    fn water_layers(&self, level: usize, span: Span) -> [Patch; LAYERS] {
        let mut patches: [Patch; LAYERS] = Default::default();
        patches.iter_mut().for_each(|patch| patch.reshape(span));
        let content = Content::Water(level);
        let Some(missing) = self.cache.read(content, &mut patches.each_mut()) else {
            return patches;
        };
        let tiles = missing.squares(BATCH_SHIFT).of_squares(BATCH_SHIFT);
        let (points, spacing) =
            (tiles.of_squares(TILE_SHIFT), self.generator.stages[level].spacing);
        let widest = self.radius(f32::MAX, spacing) + 2;
        let ring = widest.max((2 + BYPASSED_STEPS + CARRIED_STEPS) as i64);
        self.with_layers(level, points.grown(ring), &mut |layers| {
            let mut made: [Patch; LAYERS] = Default::default();
            made.iter_mut().for_each(|patch| patch.reshape(points));
            self.flood(layers, spacing, &mut made);
            self.count_catchments(layers, spacing, &mut made[0]);
            self.cache.keep(content, tiles, &made.each_ref());
            patches.iter_mut().zip(&made).for_each(|(patch, made)| patch.paste(made, points));
        });
        patches
    }

    /// How many cells around a river's point may be at or beside its water.
    fn radius(&self, area: f32, spacing: f32) -> i64 {
        /// On finer cells than natural rivers are ever drawn on, this keeps the work bounded.
        const MOST: f32 = 160.0;
        (self.generator.hydraulics.half_width(area) / spacing + margin(spacing)).min(MOST) as i64
            + 1
    }

    /// Follows the steepest descent of the finished ground, as any flow accumulation over the map would.
    fn count_catchments(&self, layers: &mut Layers, spacing: f32, catchment: &mut Patch) {
        let mut router = Router { path: self.path, ring: 0, spare: &mut Default::default() };
        self.generator.to_world(&mut layers.height);
        router.choose_steepest(layers);
        router.carry_catchments(layers, CARRIED_STEPS);
        router.drop_unfed(layers, BYPASSED_STEPS);
        router.accumulate(layers, spacing * spacing, COUNTED_STEPS, COUNTED_CELLS);
        catchment.paste(&layers.area, catchment.span);
        let scale = self.generator.horizontal * self.generator.horizontal;
        catchment.all_mut().iter_mut().for_each(|area| *area *= scale);
    }

    /// Gives each point the river whose water it is farthest within.
    fn flood(&self, layers: &Layers, spacing: f32, made: &mut [Patch; LAYERS]) {
        let (hydraulics, vertical) = (self.generator.hydraulics, self.generator.vertical);
        let [outside, surface, east, north, across, half_width, fall] = made;
        let span = outside.span;
        outside.all_mut().fill(margin(spacing));
        surface.all_mut().fill(f32::NAN);
        for point in layers.area.span.grown(-1).points() {
            let index = layers.area.index(point);
            let area = layers.area.values[index];
            if !hydraulics.is_river(area) {
                continue;
            }
            let Some(reach) = Reach::new(layers, index).filter(|reach| reach.bed > 0.0) else {
                continue;
            };
            let Some(near) = Span::of_point(point).grown(self.radius(area, spacing)).overlap(span)
            else {
                continue;
            };
            let length = (reach.along[0] * reach.along[0] + reach.along[1] * reach.along[1]).sqrt();
            let heading =
                if length > 0.01 { reach.along.map(|part| part / length) } else { [1.0, 0.0] };
            let (half, drop) =
                (hydraulics.half_width(area) / spacing, reach.fall / length.max(0.5));
            let speed = hydraulics.speed(hydraulics.depth(area, reach.bed), drop / spacing);
            for other in near.points() {
                let ([x, y], bed) = reach.nearest([other[0] - point[0], other[1] - point[1]]);
                let (distance, at) = ((x * x + y * y).sqrt(), outside.index(other));
                // A river's own points are always wet, however narrow it is.
                let (is_own, side) = (other == point, heading[0] * y - heading[1] * x);
                let beyond = if is_own { -half - 1.0 } else { distance - half };
                if beyond < outside.values[at] {
                    let bed = if is_own { reach.bed } else { bed };
                    outside.values[at] = beyond;
                    surface.values[at] = (bed + hydraulics.depth(area, bed)) * vertical;
                    [east.values[at], north.values[at]] = heading.map(|part| part * speed);
                    across.values[at] = if is_own { side } else { distance.copysign(side) };
                    half_width.values[at] = if is_own { -half } else { half };
                    fall.values[at] = drop * vertical;
                }
            }
        }
    }

    /// The points of a span whose streams drain at least so many of the world's square metres, row by row in
    /// blocks. A stream's last point is its first in the sea.
    pub fn stream_points(
        &self,
        level: usize,
        span: Span,
        least_catchment: f32,
    ) -> Vec<StreamPoint> {
        let (hydraulics, mut found) = (self.generator.hydraulics, Vec::new());
        let (vertical, horizontal) = (self.generator.vertical, self.generator.horizontal);
        for block in span.blocks(BLOCK).filter(|_| self.generator.skipped == 0) {
            self.with_layers(level, block.grown(1), &mut |layers| {
                for point in block.points() {
                    let index = layers.area.index(point);
                    let (area, bed) = (layers.area.values[index], layers.height.values[index]);
                    let catchment = area * horizontal * horizontal;
                    if area > 0.0 && catchment >= least_catchment {
                        let step = layers.receiver(index).filter(|_| bed > 0.0);
                        found.push(StreamPoint {
                            point,
                            receiver: step
                                .map(|(step, _)| [point[0] + step[0], point[1] + step[1]]),
                            offset: layers.offset_at(index),
                            surface: (bed + hydraulics.depth(area, bed)).max(0.0) * vertical,
                            width: 2.0 * hydraulics.half_width(area) * horizontal,
                            catchment,
                        });
                    }
                }
            });
        }
        found
    }
}
