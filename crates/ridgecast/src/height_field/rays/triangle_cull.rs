//! Conservative culling of a leaf's 32 triangles by edge functions (Plücker products), in `f32`.
//!
//! A line can pierce a triangle only if it passes all three edges on the same side.

use super::cull_ray::{CullPacket, CullRay};
use crate::height_field::grid::{FacetId, Grid};
use crate::height_field::index::Index;
use crate::height_field::tree::{BRANCHING, LeafBox};
use crate::simd::lanes::set_bits;
use fearless_simd::{Simd, f32x4, f32x8, f32x16, i32x8, mask32x16, prelude::*, u32x16};

/// The pad is 16 ε of some length L. A corner's offset from the line is wrong by at most 2.5 ε L, and
/// an edge function takes two such offsets. This share of the two horizontal pads is 8 ε L, which covers that.
const SHARE_OF_PAD: f32 = 0.25;

/// The line of a [`CullRay`]. Where the ray starts and ends plays no part.
#[derive(Clone, Copy, Default)]
pub(crate) struct TriangleCull {
    origin: [f32; 4],
    step: [f32; 4],
    /// The step times the origin's height.
    lift: [f32; 4],
    /// How much moving the line by its pad can change an edge function: on a level triangle, and
    /// in addition per metre of rise.
    tolerance: [f32; 2],
}

impl TriangleCull {
    #[inline(always)]
    pub fn new<S: Simd>(ray: &CullRay<S>) -> Self {
        let (pad, step) = (ray.pad.to_array(), ray.step.abs().to_array());
        let (pad_across, step_across) = ((pad[0] + pad[1]) * SHARE_OF_PAD, step[0] + step[1]);
        Self {
            origin: ray.origin.to_array(),
            step: ray.step.to_array(),
            lift: (ray.step * ray.origin[2]).to_array(),
            tolerance: [pad_across * step[2] + pad[2] * step_across, pad_across * step_across],
        }
    }

    /// One bit for each triangle that the line may pierce: the south-east ones in the low half,
    /// the north-west ones in the high half, in a node's lane order. Some may touch a hole.
    #[inline(always)]
    pub fn cull<S: Simd>(&self, leaf: &LeafCells<S>) -> u32 {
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
        let (splat, Self { origin, step, lift, .. }) =
            (|value| V::splat(cells.x.token(), value), self);
        let lines = Lines {
            origins: [splat(origin[0]), splat(origin[1])],
            steps: [splat(step[0]), splat(step[1]), splat(step[2])],
            lifts: [splat(lift[0]), splat(lift[1])],
        };
        let [south_east, north_west] = lines.may_pierce(cells, splat(tolerance));
        south_east.to_bitmask() as u32 | (north_west.to_bitmask() as u32) << 16
    }
}

/// One line per lane, with the fields of a [`TriangleCull`].
struct Lines<V> {
    origins: [V; 2],
    steps: [V; 3],
    lifts: [V; 2],
}

impl<V> Lines<V> {
    /// Whether each line may pierce the south-east and the north-west triangle of the cell in its lane.
    #[inline(always)]
    fn may_pierce<S: Simd>(&self, cells: Cells<V>, tolerance: V) -> [V::Mask; 2]
    where
        V: SimdFloat<S, Element = f32>,
    {
        let [step_x, step_y, step_z] = self.steps;
        let (x, y) = (cells.x - self.origins[0], cells.y - self.origins[1]);

        // Each corner's height, with how far it lies to the line's right as seen from above.
        let aside = (-y).mul_add(step_x, x * step_y);
        let south_west = [cells.corners[0], aside];
        let south_east = [cells.corners[1], aside + step_y];
        let north_west = [cells.corners[2], aside - step_x];
        let north_east = [cells.corners[3], south_east[1] - step_x];

        // The edge functions that a cell's south and west edges would have at height zero.
        let (eastward, southward) =
            (y.mul_add(step_z, self.lifts[1]), x.mul_add(step_z, self.lifts[0]));
        let diagonal = edge(north_east, south_west, southward - eastward);
        let south = edge(south_west, south_east, eastward);
        let east = edge(south_east, north_east, -(southward + step_z));
        let south_east = may_agree([diagonal, south, east], tolerance);
        let west = edge(south_west, north_west, -southward);
        let north = edge(north_west, north_east, eastward + step_z);
        [south_east, may_agree([diagonal, west, north], tolerance)]
    }
}

/// The lines of a packet.
pub(crate) struct TriangleCulls<S: Simd> {
    lines: Lines<f32x16<S>>,
    tolerances: [f32x16<S>; 2],
}

impl<S: Simd> TriangleCulls<S> {
    #[inline(always)]
    pub fn new(&CullPacket { origins: [x, y, z], pads, steps, .. }: &CullPacket<S>) -> Self {
        let (pad_across, step_across) =
            ((pads[0] + pads[1]) * SHARE_OF_PAD, steps[0].abs() + steps[1].abs());
        Self {
            lines: Lines { origins: [x, y], steps, lifts: [steps[0] * z, steps[1] * z] },
            tolerances: [
                pad_across * steps[2].abs() + pads[2] * step_across,
                pad_across * step_across,
            ],
        }
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> TriangleCull {
        let Self { lines: Lines { origins, steps, lifts }, tolerances } = self;
        TriangleCull {
            origin: [origins[0][lane], origins[1][lane], 0.0, 0.0],
            step: [steps[0][lane], steps[1][lane], steps[2][lane], 0.0],
            lift: [lifts[0][lane], lifts[1][lane], 0.0, 0.0],
            tolerance: [tolerances[0][lane], tolerances[1][lane]],
        }
    }

    /// The bits of [`Candidates`] for each of the `rays`, among these `cells` of a leaf. Either each ray meets
    /// all cells at once, or each cell all rays, whichever takes fewer tests.
    #[inline(always)]
    pub fn cull(&self, leaf: &LeafCells<S>, rays: u32, cells: u32) -> u32x16<S> {
        let (simd, whole) = (self.tolerances[0].simd, leaf.whole());
        let mut bits = u32x16::splat(simd, 0);
        if cells.count_ones() < rays.count_ones() {
            let tolerance = self.tolerances[1] * leaf.relief + self.tolerances[0];
            let (places, corners) = ([whole.x.to_array(), whole.y.to_array()], &whole.corners);
            for lane in set_bits::<16>(cells.into()) {
                let splat = |value| f32x16::splat(simd, value);
                let corners = [
                    splat(corners[0][lane]),
                    splat(corners[1][lane]),
                    splat(corners[2][lane]),
                    splat(corners[3][lane]),
                ];
                let cell = Cells { x: splat(places[0][lane]), y: splat(places[1][lane]), corners };
                let [south_east, north_west] = self.lines.may_pierce(cell, tolerance);
                bits = south_east.select(bits | 1 << lane, bits);
                bits = north_west.select(bits | 1 << 16 << lane, bits);
            }
            bits = mask32x16::from_bitmask(simd, rays.into()).select(bits, u32x16::splat(simd, 0));
        } else {
            for ray in set_bits::<16>(rays.into()) {
                let own = u32x16::splat(simd, self.get(ray).cull(leaf));
                bits = mask32x16::from_bitmask(simd, 1 << ray).select(own, bits);
            }
        }
        bits & (leaf.within_map & (cells | cells << 16))
    }
}

/// The edge function, whose sign says on which side the line passes the edge. Each end is a height and an
/// offset from the line, and `at_zero` is the edge function that the edge would have at height zero.
#[inline(always)]
fn edge<S: Simd, V: SimdFloat<S>>(from: [V; 2], to: [V; 2], at_zero: V) -> V {
    to[0].mul_add(from[1], (-from[0]).mul_add(to[1], at_zero))
}

/// Whether three edge functions could all have one sign.
#[inline(always)]
fn may_agree<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: [V; 3], tolerance: V) -> V::Mask {
    a.min(b).min(c).simd_ge(-tolerance) | a.max(b).max(c).simd_le(tolerance)
}

/// The triangles of one leaf that culling could not rule out.
#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    pub leaf: Index,
    /// As returned by `TriangleCull::cull`.
    pub bits: u32,
}

impl Iterator for Candidates {
    type Item = FacetId;

    #[inline(always)]
    fn next(&mut self) -> Option<FacetId> {
        if self.bits == 0 {
            return None;
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(FacetId { cell: self.leaf.child(Index::of_lane(bit)), north_west: bit >= 16 })
    }
}

const SAMPLES_PER_SIDE: usize = BRANCHING + 1;

/// One cell per lane.
#[derive(Clone, Copy)]
pub(crate) struct Cells<V> {
    /// Of the south-west corner, in cells.
    pub x: V,
    pub y: V,
    /// The heights at the south-west, south-east, north-west and north-east corners.
    pub corners: [V; 4],
}

/// The heights of one leaf, loaded into vectors.
pub(crate) struct LeafCells<S: Simd> {
    /// The southern and the northern two rows of cells.
    halves: [Cells<f32x8<S>>; 2],
    /// No edge rises more than this.
    pub relief: f32,
    /// The bits of [`Candidates`] that lie within the map.
    pub within_map: u32,
}

impl<S: Simd> LeafCells<S> {
    #[inline(always)]
    pub fn load(simd: S, grid: &Grid, at: LeafBox) -> Self {
        let (x, y) = (at.leaf.x() * BRANCHING, at.leaf.y() * BRANCHING);
        let padded;
        let (samples, stride, within_map) = match grid.square(x, y, SAMPLES_PER_SIDE) {
            Some((samples, stride)) => (samples, stride, u32::MAX),
            None => {
                padded = grid.padded_square::<SAMPLES_PER_SIDE>(x, y);
                (padded.as_flattened(), SAMPLES_PER_SIDE, triangles_within_map(grid, x, y))
            }
        };
        let mut west = [f32x4::splat(simd, 0.0); SAMPLES_PER_SIDE];
        let mut east = west;
        for y in 0..SAMPLES_PER_SIDE {
            let start = (BRANCHING - y) * stride;
            let row = &samples[start..start + SAMPLES_PER_SIDE];
            west[y] = f32x4::from_slice(simd, &row[..BRANCHING]);
            east[y] = f32x4::from_slice(simd, &row[1..]);
        }
        let x = i32x8::splat(simd, x as i32).to_float::<f32x8<S>>()
            + f32x8::load_array(simd, [0., 1., 2., 3., 0., 1., 2., 3.]);
        let y = i32x8::splat(simd, y as i32).to_float::<f32x8<S>>()
            + f32x8::load_array(simd, [0., 0., 0., 0., 1., 1., 1., 1.]);
        Self {
            halves: [
                Cells { x, y, corners: two_rows(&west, &east, 0) },
                Cells { x, y: y + 2.0, corners: two_rows(&west, &east, 2) },
            ],
            relief: at.height_range[1] - at.height_range[0],
            within_map,
        }
    }

    #[inline(always)]
    pub fn whole(&self) -> Cells<f32x16<S>> {
        let [south, north] = &self.halves;
        let ([a, b, c, d], [e, f, g, h]) = (south.corners, north.corners);
        Cells {
            x: south.x.combine(north.x),
            y: south.y.combine(north.y),
            corners: [a.combine(e), b.combine(f), c.combine(g), d.combine(h)],
        }
    }
}

#[inline(always)]
fn two_rows<S: Simd>(
    west: &[f32x4<S>; SAMPLES_PER_SIDE],
    east: &[f32x4<S>; SAMPLES_PER_SIDE],
    y: usize,
) -> [f32x8<S>; 4] {
    [
        west[y].combine(west[y + 1]),
        east[y].combine(east[y + 1]),
        west[y + 1].combine(west[y + 2]),
        east[y + 1].combine(east[y + 2]),
    ]
}

#[cold]
fn triangles_within_map(grid: &Grid, x: usize, y: usize) -> u32 {
    let is_within = |lane: &usize| grid.holds_square(x + lane % BRANCHING, y + lane / BRANCHING, 2);
    (0..16).filter(is_within).map(|lane| 0x1_0001 << lane).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::baseline;
    use testkit::Random;

    /// Only AVX-512 takes the whole leaf, and not every machine has it.
    #[test]
    fn a_whole_leaf_is_culled_like_its_halves() {
        let (simd, mut random, mut seen) = (baseline(), Random::new(1), 0);
        for _ in 0..200 {
            let mut vector = || f32x8::from_fn(simd, |_| random.real(-1.0..1.0) as f32);
            let halves = [(); 2].map(|()| Cells {
                x: vector(),
                y: vector(),
                corners: [(); 4].map(|()| vector()),
            });
            let (leaf, [a, b, c, ..]) =
                (LeafCells { halves, relief: 0.0, within_map: u32::MAX }, vector().to_array());
            let line = TriangleCull { step: [a, b, c, 0.0], ..TriangleCull::default() };
            assert_eq!(line.cull_cells(leaf.whole(), 0.0), line.cull(&leaf));
            seen |= line.cull(&leaf);
        }
        assert_eq!(seen, u32::MAX);
    }
}
