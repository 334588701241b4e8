//! Rules out the triangles of a leaf that a probe's line passes by.

use super::cull_ray::{Probe, Probes};
use super::leaf::{Cells, Leaf};
use fearless_simd::{Simd, f32x16, prelude::*};

/// A corner's offset from the line is off by at most 2.5 ε of what the pad is 16 ε of, and two such
/// errors meet in one edge function. This share of both horizontal pads together is 8 ε.
const SHARE_OF_PAD: f32 = 0.25;

/// A probe without its ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    origin: [f32; 4],
    step: [f32; 4],
    /// The step times the origin's height.
    lift: [f32; 4],
    /// How much moving the line by its pad can change an edge function: on a level triangle, and
    /// in addition per metre of rise.
    tolerance: [f32; 2],
}

impl Line {
    #[inline(always)]
    pub fn new<S: Simd>(probe: &Probe<S>) -> Self {
        let (pad, step) = (probe.pad.to_array(), probe.step.abs().to_array());
        let (pad_across, step_across) = ((pad[0] + pad[1]) * SHARE_OF_PAD, step[0] + step[1]);
        Self {
            origin: probe.origin.to_array(),
            step: probe.step.to_array(),
            lift: (probe.step * probe.origin[2]).to_array(),
            tolerance: [pad_across * step[2] + pad[2] * step_across, pad_across * step_across],
        }
    }

    /// One bit for each triangle that the line may pierce: the south-east ones in the low half,
    /// the north-west ones in the high half, in a node's lane order. Some may touch a hole.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, leaf: &Leaf<S>) -> u32 {
        let tolerance = self.tolerance[0] + self.tolerance[1] * leaf.relief;
        // In narrower registers, all sixteen cells at once would spill.
        let bits = if S::f32s::LEN == 16 {
            self.cull_cells(leaf.whole(), tolerance)
        } else {
            self.cull_cells(leaf.halves[0], tolerance)
                | self.cull_cells(leaf.halves[1], tolerance) << 8
        };
        bits & leaf.within_map
    }

    #[inline(always)]
    fn cull_cells<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        cells: Cells<V>,
        tolerance: f32,
    ) -> u32 {
        let [step_x, step_y, step_z, _] = self.step;
        let (x, y) = (cells.x - self.origin[0], cells.y - self.origin[1]);
        // Each corner's height, with how far it lies to the line's right as seen from above.
        let aside = (-y).mul_add(step_x, x * step_y);
        let south_west = [cells.corners[0], aside];
        let south_east = [cells.corners[1], aside + step_y];
        let north_west = [cells.corners[2], aside - step_x];
        let north_east = [cells.corners[3], south_east[1] - step_x];
        // The edge functions that a cell's south and west edges would have at height zero.
        let (eastward, southward) =
            (y.mul_add(step_z, self.lift[1]), x.mul_add(step_z, self.lift[0]));

        let diagonal = edge(north_east, south_west, southward - eastward);
        let south = edge(south_west, south_east, eastward);
        let east = edge(south_east, north_east, -(southward + step_z));
        let south_east = may_agree([diagonal, south, east], tolerance);
        let west = edge(south_west, north_west, -southward);
        let north = edge(north_west, north_east, eastward + step_z);
        south_east | may_agree([diagonal, west, north], tolerance) << 16
    }
}

/// The lines of sixteen probes.
pub(crate) struct Lines<S: Simd> {
    origins: [f32x16<S>; 2],
    steps: [f32x16<S>; 3],
    lifts: [f32x16<S>; 2],
    tolerances: [f32x16<S>; 2],
}

impl<S: Simd> Lines<S> {
    #[inline(always)]
    pub fn new(&Probes { origins: [x, y, z], pads, steps, .. }: &Probes<S>) -> Self {
        let (pad_across, step_across) =
            ((pads[0] + pads[1]) * SHARE_OF_PAD, steps[0].abs() + steps[1].abs());
        Self {
            origins: [x, y],
            steps,
            lifts: [steps[0] * z, steps[1] * z],
            tolerances: [
                pad_across * steps[2].abs() + pads[2] * step_across,
                pad_across * step_across,
            ],
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Line {
        let Self { origins, steps, lifts, tolerances } = self;
        Line {
            origin: [origins[0][lane], origins[1][lane], 0.0, 0.0],
            step: [steps[0][lane], steps[1][lane], steps[2][lane], 0.0],
            lift: [lifts[0][lane], lifts[1][lane], 0.0, 0.0],
            tolerance: [tolerances[0][lane], tolerances[1][lane]],
        }
    }
}

/// On which side the line passes an edge, given the same for that edge at height zero.
#[inline(always)]
fn edge<S: Simd, V: SimdFloat<S>>(from: [V; 2], to: [V; 2], at_zero: V) -> V {
    to[0].mul_add(from[1], (-from[0]).mul_add(to[1], at_zero))
}

/// Whether three edge functions could all have one sign.
#[inline(always)]
fn may_agree<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: [V; 3], tolerance: f32) -> u32 {
    (a.min(b).min(c).simd_ge(-tolerance) | a.max(b).max(c).simd_le(tolerance)).to_bitmask() as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Fallback, f32x8};
    use testkit::Random;

    /// Only AVX-512 takes the whole leaf, and not every machine has it.
    #[test]
    fn a_whole_leaf_is_culled_like_its_halves() {
        let (simd, mut random, mut seen) = (Fallback::new(), Random::new(1), 0);
        for _ in 0..200 {
            let mut vector = || f32x8::from_fn(simd, |_| random.real(-1.0..1.0) as f32);
            let halves = [(); 2].map(|()| Cells {
                x: vector(),
                y: vector(),
                corners: [(); 4].map(|()| vector()),
            });
            let (leaf, [a, b, c, ..]) =
                (Leaf { halves, relief: 0.0, within_map: u32::MAX }, vector().to_array());
            let line = Line { step: [a, b, c, 0.0], ..Line::default() };
            assert_eq!(line.cull_cells(leaf.whole(), 0.0), line.cull(&leaf));
            seen |= line.cull(&leaf);
        }
        assert_eq!(seen, u32::MAX);
    }
}
