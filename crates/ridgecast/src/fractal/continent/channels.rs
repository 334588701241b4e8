//! Subdivision of the drainage tree: each link to a receiver becomes a falling path on the finer level.
//!
//! Where paths meet, the lower one counts, so every point on a path has a lower neighbour on a path. On
//! levels that add streams, the links of all points with donors are drawn. Any other point drains into one of those, so no point of the finer
//! level is more than [`FARTHEST_FROM_A_PATH`] steps from a path.

use super::Stage;
use super::fields::unit;
use super::hydraulics::Hydraulics;
use super::layers::{BACK, Layers, SINK, STEPS};
use crate::fractal::patch::Patch;
use crate::math::{greater, lesser};
use std::hint::select_unpredictable;

/// One step to an old point, two to its receiver, and one to where that has moved.
pub(super) const FARTHEST_FROM_A_PATH: usize = 4;
/// How far past a span's parents the coarse level is read.
pub(super) const COARSE_RING: i64 = 3;
/// A stream passes within this many cells of its point, along each axis.
const MOST_OFFSET: f32 = 0.5;

/// For each axis, the bits of the [`STEPS`] that lead back along it, and of those that lead forth.
const SIDES: [[u32; 2]; 2] = [[0b0101_0001, 0b1010_0010], [0b0011_0100, 0b1100_1000]];

/// A coarse point as the finer level sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// In fine cells from the point.
    position: [f32; 2],
    height: f32,
    area: f32,
    /// Whether a larger stream is beside it, other than its receiver.
    is_crowded: bool,
}

pub(super) struct Channels<'a> {
    pub stage: &'a Stage,
    pub hydraulics: Hydraulics,
    pub coarse: &'a Layers,
    /// Uniform in ±1, over the coarse span.
    pub bends: &'a Patch,
    /// The heights at which the finer level has the coarse points that are no streams.
    pub hillsides: &'a Patch,
}

/// The nearest whole number to one within ±8. `f32::round` would be a call into the C library.
#[inline]
fn nearest(value: f32) -> i64 {
    i64::from((value + 8.5) as i32) - 8
}

/// Makes a point part of a path.
#[inline(always)]
fn put(fine: &mut Layers, point: [i64; 2], node: Node, step: f32) {
    if !fine.height.span.holds(point) {
        return;
    }
    let at = fine.height.index(point);
    let (height, area) = (fine.height.values[at], fine.area.values[at]);
    // A hillside's path may be lower, but it has no step.
    if (area == 0.0) | (node.height < height) {
        (fine.height.values[at], fine.step.values[at]) = (lesser(node.height, height), step);
    }
    if node.area > area {
        fine.area.values[at] = node.area;
        for (offset, position) in fine.offset.iter_mut().zip(node.position) {
            offset.values[at] = lesser(greater(position, -MOST_OFFSET), MOST_OFFSET);
        }
    }
}

impl Channels<'_> {
    /// Sets the heights, areas, steps and offsets along all paths, where `fine` is not lower already.
    pub fn draw(&self, nodes: &mut Vec<Node>, fine: &mut Layers) {
        fine.area.all_mut().fill(0.0);
        let Layers { area, step, .. } = self.coarse;
        nodes.resize(area.all().len(), Node::default());
        // The points are listed without a branch, since it would be mispredicted half the time.
        let (span, mut count) = (area.span, 0);
        let mut drawn = vec![[0_u16; 2]; span.len(0) * span.len(1)];
        for row in 1..span.len(1) - 1 {
            let [areas, steps] =
                [area, step].map(|patch| &patch.values[row * patch.stride..][..span.len(0) - 1]);
            for column in 1..areas.len() {
                drawn[count] = [column as u16, row as u16];
                count += usize::from(self.is_drawn(areas[column], steps[column]));
            }
        }
        let drawn = drawn[..count].iter().map(|&[column, row]| {
            let point = [span.first[0] + i64::from(column), span.first[1] + i64::from(row)];
            (point, area.index(point))
        });
        drawn.clone().for_each(|(_, index)| nodes[index] = self.node(index));
        for (point, index) in drawn.filter(|&(point, _)| span.grown(-2).holds(point)) {
            self.draw_link(point.map(|at| 2 * at), index, nodes, fine);
        }
    }

    #[inline]
    fn is_drawn(&self, area: f32, step: f32) -> bool {
        (area >= self.stage.least_channel) | (step == SINK)
    }

    #[inline]
    fn node(&self, index: usize) -> Node {
        let Layers { height, area, step, .. } = self.coarse;
        let height = height.values[index];
        let is_sea = self.stage.is_sketched && height <= 0.0;
        let Some((down, below)) = self.coarse.receiver(index).filter(|_| !is_sea) else {
            return Node { position: [0.0; 2], height, area: 0.0, is_crowded: false };
        };
        // A source has no donor, and carries straight on upstream.
        let (mut main, mut most) = (BACK[step.values[index] as usize] as usize, 0.0);
        let (mut larger, own_area) = (0_u32, area.values[index]);
        for (way, &to) in STEPS.iter().enumerate() {
            let other = step.beside(index, to);
            larger |= u32::from((area.values[other] > own_area) & (other != below)) << way;
            let inflow =
                select_unpredictable(step.values[other] == BACK[way], area.values[other], 0.0);
            (main, most) = (select_unpredictable(inflow > most, way, main), greater(inflow, most));
        }
        // The B-spline's rule for old points rounds the stream's corners.
        let [own, from, to] =
            [index, step.beside(index, STEPS[main]), below].map(|at| self.coarse.offset_at(at));
        let position = [0, 1].map(|axis| {
            let ends = (STEPS[main][axis] + down[axis]) as f32 + (from[axis] + to[axis]);
            let rounded = 2.0 * own[axis] + self.stage.rounding * (ends - 2.0 * own[axis]);
            // Moving toward a larger stream, this one might run into its bed and divert it.
            let [back, forth] = SIDES[axis].map(|side| if larger & side == 0 { 1.3 } else { 0.45 });
            lesser(greater(rounded, -back), forth)
        });
        Node { position, height, area: own_area, is_crowded: larger != 0 }
    }

    /// All positions count from `origin`, so that rounding does not depend on the window.
    #[inline]
    fn draw_link(&self, origin: [i64; 2], index: usize, nodes: &[Node], fine: &mut Layers) {
        let from = nodes[index];
        let is_sea = self.stage.is_sketched && from.height <= 0.0;
        let Some((down, below)) = self.coarse.receiver(index).filter(|_| !is_sea) else {
            return put(fine, origin, from, SINK);
        };
        let to = match self.is_drawn(self.coarse.area.values[below], self.coarse.step.values[below])
        {
            true => nodes[below],
            false => Node { height: self.hillsides.values[below], ..Node::default() },
        };
        let end = [0, 1].map(|axis| (2 * down[axis]) as f32 + to.position[axis]);
        let last = [0, 1].map(|axis| 2 * down[axis] + nearest(to.position[axis]));
        let (mut cell, mut position) = (from.position.map(nearest), from.position);
        let count = (last[0] - cell[0]).abs().max((last[1] - cell[1]).abs());
        let along = [end[0] - position[0], end[1] - position[1]];
        // On a sketch's land, a river stays above the sea until it reaches it.
        let bottom = if self.stage.is_sketched { greater(to.height, 0.0) } else { to.height };
        let [bend, flat] = self.course(index, from, to);

        let mut height = from.height;
        for done in 1..count + 1 {
            let (t, left) = (done as f32 / count as f32, count - done);
            let aside = bend * 4.0 * t * (1.0 - t);
            let next_position = [
                from.position[0] + along[0] * t - along[1] * aside,
                from.position[1] + along[1] * t + along[0] * aside,
            ];
            let next = [0, 1].map(|axis| {
                let reachable =
                    nearest(next_position[axis]).max(last[axis] - left).min(last[axis] + left);
                reachable.max(cell[axis] - 1).min(cell[axis] + 1).clamp(-3, 3)
            });
            /// The steps by 3 × north + east, counted from the south-west.
            const WAYS: [f32; 9] = [4.0, 2.0, 5.0, 0.0, SINK, 1.0, 6.0, 3.0, 7.0];
            let step = WAYS[(3 * (next[1] - cell[1]) + next[0] - cell[0] + 4) as usize];
            if step != SINK {
                let offset = [position[0] - cell[0] as f32, position[1] - cell[1] as f32];
                put(
                    fine,
                    [origin[0] + cell[0], origin[1] + cell[1]],
                    Node { position: offset, height, ..from },
                    step,
                );
            }
            let share = greater(0.25 * (1.0 - t), 1.0 - t / (1.0 - flat));
            (cell, position, height) =
                (next, next_position, bottom + (from.height - bottom) * share);
        }
    }

    /// How far a link bows to its left, and how much of it crosses a larger river's flood plain. Both are
    /// shares of its length.
    #[inline]
    fn course(&self, index: usize, from: Node, to: Node) -> [f32; 2] {
        let (length, uplift) = (2.0 * self.stage.spacing, self.coarse.uplift.values[index]);
        // Meanders are some ten widths long. Over shorter links than that, a river runs smooth.
        let widths = length / (2.0 * self.hydraulics.half_width(from.area) + 3.0);
        let (noise, freedom) = (self.bends.values[index], 1.0 - unit(1.5 * uplift));
        let meander = (0.3 * noise + 0.25 * freedom * noise.signum()) * unit(0.5 * (widths - 2.0));
        let bend = if widths < 20.0 { meander } else { 0.28 * noise };
        let floor = if to.area > 16.0 * from.area {
            self.hydraulics.half_floor(to.area, uplift)
        } else {
            0.0
        };
        [if from.is_crowded { 0.0 } else { bend }, lesser(floor / length, 0.7)]
    }
}
