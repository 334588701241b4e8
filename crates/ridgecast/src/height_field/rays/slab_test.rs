//! The slab test (Kay and Kajiya, 1986) against the sixteen children of a node at once.

use super::cull_ray::CullRay;
use super::triangle_cull::Cells;
use crate::height_field::index::Index;
use crate::height_field::tree::{BRANCHING, MAX_LEVELS, MinMaxNode};
use crate::math::{greater, lesser};
use fearless_simd::{Simd, f32x4, f32x16, i32x16, prelude::*};

/// The parameter at which a plane is met, as `position * inverse_step + offset` for each axis.
#[derive(Clone, Copy)]
pub(crate) struct PlaneTimes {
    pub inverse_step: [f32; 4],
    pub offset: [f32; 4],
}

impl PlaneTimes {
    #[inline(always)]
    pub fn new<S: Simd>(origin: f32x4<S>, inverse_step: f32x4<S>) -> Self {
        Self { inverse_step: inverse_step.to_array(), offset: (-origin * inverse_step).to_array() }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, axis: usize, position: f32x16<S>) -> f32x16<S> {
        position.mul_add(self.inverse_step[axis], self.offset[axis])
    }
}

/// One ray, or a packet whose rays have the same signs, as bounds on when they enter and leave a slab.
#[derive(Clone, Copy)]
pub(crate) struct SlabRay {
    pub enter: PlaneTimes,
    pub leave: PlaneTimes,
    pub limit: f32,
    /// As [`CullRay::signs`].
    pub signs: usize,
    pub quadrant: &'static Quadrant,
}

impl SlabRay {
    #[inline(always)]
    pub fn of<S: Simd>(ray: &CullRay<S>) -> Self {
        let forward_pad = ray.pad.copysign(ray.step);
        Self {
            enter: PlaneTimes::new(ray.origin + forward_pad, ray.inverse_step),
            leave: PlaneTimes::new(ray.origin - forward_pad, ray.inverse_step),
            limit: ray.limit,
            signs: ray.signs(),
            quadrant: Quadrant::of(ray.signs()),
        }
    }

    /// The parameters between which the ray may be within a box.
    #[inline(always)]
    pub fn clip<S: Simd>(&self, simd: S, corners: &[[f32; 4]; 2]) -> [f32; 2] {
        let [low, high] =
            [f32x4::load_array_ref(simd, &corners[0]), f32x4::load_array_ref(simd, &corners[1])];
        let backward = f32x4::load_array(simd, self.enter.inverse_step).simd_lt(0.0);
        let enter = backward.select(high, low).mul_add(self.enter.inverse_step, self.enter.offset);
        let leave = backward.select(low, high).mul_add(self.leave.inverse_step, self.leave.offset);
        [
            greater(greater(enter[0], enter[1]), greater(enter[2], 0.0)),
            lesser(lesser(leave[0], leave[1]), lesser(leave[2], self.limit)),
        ]
    }

    /// One bit for each cell of a leaf whose box the ray may enter, in the order of the lanes.
    #[inline(always)]
    pub fn cull_cells<S: Simd>(
        &self,
        Cells { x, y, corners: [a, b, c, d] }: Cells<f32x16<S>>,
    ) -> u32 {
        // A hole at one corner leaves the cell's other triangle, so the range passes over NaN.
        let (low, high) = (
            a.min_precise(b).min_precise(c.min_precise(d)),
            a.max_precise(b).max_precise(c.max_precise(d)),
        );
        let [west, south] = [(self.signs & 1) as f32, (self.signs >> 1 & 1) as f32];
        let (first_z, last_z) = if self.signs & 4 == 0 { (low, high) } else { (high, low) };
        let enter = self
            .enter
            .at(0, x + west)
            .max(0.0)
            .max(self.enter.at(1, y + south))
            .max(self.enter.at(2, first_z));
        let leave = self
            .leave
            .at(0, x + (1.0 - west))
            .min(self.limit)
            .min(self.leave.at(1, y + (1.0 - south)))
            .min(self.leave.at(2, last_z));
        enter.simd_le(leave).to_bitmask() as u32
    }

    /// One bit for each child whose box the ray may enter, in visiting order.
    #[inline(always)]
    pub fn cull_children<S: Simd>(
        &self,
        simd: S,
        node: &MinMaxNode,
        level: usize,
        at: Index,
    ) -> u32 {
        let planes = self.quadrant.planes(level);
        let x: f32x16<S> = i32x16::splat(simd, at.x() as i32).to_float();
        let y: f32x16<S> = i32x16::splat(simd, at.y() as i32).to_float();
        let (first_x, last_x) =
            (f32x4::load_array_ref(simd, &planes.x[0]), f32x4::load_array_ref(simd, &planes.x[1]));
        let (first_y, last_y) = (
            f32x16::load_array_ref(simd, &planes.y[0]),
            f32x16::load_array_ref(simd, &planes.y[1]),
        );
        let enter_x = self.enter.at(0, x.mul_add(planes.node_side, f32x16::block_splat(first_x)));
        let leave_x = self.leave.at(0, x.mul_add(planes.node_side, f32x16::block_splat(last_x)));
        let enter_y = self.enter.at(1, y.mul_add(planes.node_side, first_y));
        let leave_y = self.leave.at(1, y.mul_add(planes.node_side, last_y));
        let downward = self.signs >> 2 & 1;
        let enter_z = self.enter.at(2, f32x16::load_array_ref(simd, &node.0[downward]));
        let leave_z = self.leave.at(2, f32x16::load_array_ref(simd, &node.0[1 - downward]));
        let enter = enter_x.max(0.0).max(enter_y).max(enter_z);
        let leave = leave_x.min(self.limit).min(leave_y).min(leave_z);
        self.quadrant.in_visiting_order(enter.simd_le(leave).to_bitmask() as usize)
    }
}

/// Where a ray enters (index 0) and leaves (index 1) each child of a node, in cells from the
/// node's corner.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct ChildPlanes {
    pub y: [[f32; 16]; 2],
    /// The same for every row of children.
    pub x: [[f32; BRANCHING]; 2],
    pub node_side: f32,
    pub child_side: f32,
}

/// Tables for all rays whose x and y have the same signs. A child's *turn* is its place in the order in
/// which those rays meet the children, and its *lane* is its place in the node.
#[derive(Clone, Copy)]
pub(crate) struct Quadrant {
    planes: [ChildPlanes; MAX_LEVELS],
    /// Turns the low and the high byte of a mask of lanes into a mask of turns.
    turns_of_lanes: [[u16; 256]; 2],
    child_of_turn: [Index; 16],
    /// XOR with this converts between turns and lanes.
    flip: usize,
}

static QUADRANTS: [Quadrant; 4] =
    [Quadrant::new(0), Quadrant::new(1), Quadrant::new(2), Quadrant::new(3)];

impl Quadrant {
    /// Bits 0 and 1 of `signs` say that the ray runs west and south.
    #[inline(always)]
    pub fn of(signs: usize) -> &'static Self {
        &QUADRANTS[signs % 4]
    }

    const fn new(signs: usize) -> Self {
        let (west, south) = (signs & 1, signs >> 1);
        let mut quadrant = Self {
            planes: [ChildPlanes {
                y: [[0.0; 16]; 2],
                x: [[0.0; 4]; 2],
                node_side: 0.0,
                child_side: 0.0,
            }; MAX_LEVELS],
            turns_of_lanes: [[0; 256]; 2],
            child_of_turn: [Index::new(0, 0); 16],
            flip: west * 0b0011 + south * 0b1100,
        };
        let mut lane = 0;
        while lane < 16 {
            let turn = lane ^ quadrant.flip;
            quadrant.child_of_turn[turn] = Index::of_lane(lane as u32);
            let mut byte = 0;
            while byte < 256 {
                quadrant.turns_of_lanes[lane / 8][byte] |=
                    ((byte >> (lane % 8) & 1) << turn) as u16;
                byte += 1;
            }
            let (column, row, mut level) = (lane % BRANCHING, lane / BRANCHING, 0);
            while level < MAX_LEVELS {
                let (planes, side) = (&mut quadrant.planes[level], (4_u64 << (2 * level)) as f32);
                (planes.child_side, planes.node_side) = (side, side * BRANCHING as f32);
                planes.x[west][column] = column as f32 * side;
                planes.x[1 - west][column] = (column + 1) as f32 * side;
                planes.y[south][lane] = row as f32 * side;
                planes.y[1 - south][lane] = (row + 1) as f32 * side;
                level += 1;
            }
            lane += 1;
        }
        quadrant
    }

    #[inline(always)]
    fn planes(&self, level: usize) -> &ChildPlanes {
        &self.planes[level % MAX_LEVELS]
    }

    #[inline(always)]
    fn in_visiting_order(&self, lanes: usize) -> u32 {
        let [low, high] = &self.turns_of_lanes;
        u32::from(low[lanes & 0xff] | high[lanes >> 8 & 0xff])
    }

    /// In cells, for a node of that level.
    #[inline(always)]
    pub fn child_side(&self, level: usize) -> f32 {
        self.planes(level).child_side
    }

    /// The bit of a node in its parent's mask of turns.
    #[inline(always)]
    pub fn turn_of(&self, at: Index) -> u32 {
        1 << ((at.y() % BRANCHING * BRANCHING + at.x() % BRANCHING) ^ self.flip)
    }

    /// The first child in a mask of turns, and its lane.
    #[inline(always)]
    pub fn first(&self, turns: u32) -> (Index, usize) {
        let turn = turns.trailing_zeros() as usize % 16;
        (self.child_of_turn[turn], (turn ^ self.flip) % 16)
    }
}
