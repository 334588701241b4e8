//! Masked packet traversal with interval arithmetic (Boulos, Wald and Shirley, 2006): up to sixteen rays
//! that run the same way share one descent through the tree.
//!
//! One test of the rays' common bounds picks a node's children, and each child keeps a mask of the rays that
//! enter it. Where the rays have spread out, they pick the children one by one, so a wide packet costs about
//! what its rays would alone.

use super::cull_ray::CullPacket;
use super::slab_test::{PlaneTimes, Quadrant, SlabRay};
use crate::height_field::index::Index;
use crate::height_field::tree::{CELLS_PER_NODE, HeightTree, LeafBox, MAX_LEVELS, MinMaxNode};
use crate::simd::bundle::PACKET_SIZE;
use crate::simd::lanes::{Interval, set_bits};
use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*};

/// Where a packet's bounds enter no more children than this, nearly all its rays do too, and are not tested.
const FEW_CHILDREN: u32 = 4;

/// The parts of a [`SlabRay`], for each axis, with one ray per lane.
pub(crate) struct SlabRays<S: Simd> {
    inverse_steps: [f32x16<S>; 3],
    enter_offsets: [f32x16<S>; 3],
    leave_offsets: [f32x16<S>; 3],
    limits: f32x16<S>,
}

/// Those of them that have the same signs.
pub(crate) struct Packet<'a, S: Simd> {
    rays: &'a SlabRays<S>,
    pub members: u32,
    /// Enters whatever any member enters.
    pub bounds: SlabRay,
    /// The lowest node over all their origins, if there is one and they do not start above all the ground.
    home: Option<Index>,
}

impl<S: Simd> SlabRays<S> {
    #[inline(always)]
    pub fn new(
        &CullPacket { origins, pads, steps, inverse_steps, limits }: &CullPacket<S>,
    ) -> Self {
        let [mut enter_offsets, mut leave_offsets] = [steps; 2];
        for axis in 0..3 {
            let forward_pads = pads[axis].copysign(steps[axis]);
            enter_offsets[axis] = -(origins[axis] + forward_pads) * inverse_steps[axis];
            leave_offsets[axis] = -(origins[axis] - forward_pads) * inverse_steps[axis];
        }
        Self { inverse_steps, enter_offsets, leave_offsets, limits }
    }

    /// The packet of those rays in `waiting` that run the way of the first.
    #[inline(always)]
    pub fn packet(&self, rays: &CullPacket<S>, waiting: u32, last_cell: [f32; 4]) -> Packet<'_, S> {
        let (simd, first, mut members, mut signs) =
            (self.limits.simd, waiting.trailing_zeros(), waiting, 0);
        for axis in 0..3 {
            let backward = self.inverse_steps[axis].simd_lt(0.0).to_bitmask() as u32;
            members &= if backward >> first & 1 == 1 { backward } else { !backward };
            signs |= (backward as usize >> first & 1) << axis;
        }
        let is_member = mask32x16::from_bitmask(simd, members.into());
        let (above, below) =
            (f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, f32::NEG_INFINITY));
        let [mut low, mut high, mut least, mut most] = [self.inverse_steps; 4];
        for axis in 0..3 {
            low[axis] = is_member.select(rays.origins[axis] - rays.pads[axis], above);
            high[axis] = is_member.select(rays.origins[axis] + rays.pads[axis], below);
            (least[axis], most[axis]) =
                (is_member.select(least[axis], above), is_member.select(most[axis], below));
        }
        let (origins, inverses) = (Interval::of_lanes(low, high), Interval::of_lanes(least, most));
        // No ray enters a slab before one from the foremost origin at the greatest speed, or
        // leaves it after one from the hindmost origin at the least speed.
        let backward = inverses.low.simd_lt(0.0);
        let ([hindmost, foremost], [fastest, slowest]) =
            (origins.ends(backward), inverses.ends(backward));
        let bounds = SlabRay {
            enter: PlaneTimes::new(foremost, fastest),
            leave: PlaneTimes::new(hindmost, slowest),
            limit: is_member.select(self.limits, below).reduce_max(),
            signs,
            quadrant: Quadrant::of(signs),
        };
        let [first, last] = [
            (origins.low * (1.0 / CELLS_PER_NODE as f32)).floor(),
            (origins.high * (1.0 / CELLS_PER_NODE as f32)).floor(),
        ];
        let is_home =
            first.simd_eq(last) & origins.low.simd_ge(0.0) & origins.high.simd_le(last_cell);
        let home = (is_home.to_bitmask() & 3 == 3 && origins.low[2] <= last_cell[2])
            .then_some(Index::new(first[0] as i32 as usize, first[1] as i32 as usize));
        Packet { rays: self, members, bounds, home }
    }
}

impl<S: Simd> Packet<'_, S> {
    #[inline(always)]
    fn ray(&self, lane: usize) -> SlabRay {
        let SlabRays { inverse_steps, enter_offsets, leave_offsets, limits } = self.rays;
        let of_lane = |[x, y, z]: &[f32x16<S>; 3]| [x[lane], y[lane], z[lane], 0.0];
        let inverse_step = of_lane(inverse_steps);
        SlabRay {
            enter: PlaneTimes { inverse_step, offset: of_lane(enter_offsets) },
            leave: PlaneTimes { inverse_step, offset: of_lane(leave_offsets) },
            limit: limits[lane],
            ..self.bounds
        }
    }

    /// One bit for each child that one of the `live` rays may enter, in visiting order.
    #[inline(always)]
    fn cull_children(&self, node: &MinMaxNode, level: usize, at: Index, live: u32) -> u32 {
        let simd = self.rays.limits.simd;
        let turns = self.bounds.cull_children(simd, node, level, at);
        if turns.count_ones() <= live.count_ones() + 1 {
            return turns;
        }
        let mut turns = 0;
        for lane in set_bits::<PACKET_SIZE>(live.into()) {
            turns |= self.ray(lane).cull_children(simd, node, level, at);
        }
        turns
    }

    /// A mask of the rays that may enter the child at `at`, which is in that lane of a node of that level.
    #[inline(always)]
    fn rays_entering(
        &self,
        (node, level): (&MinMaxNode, usize),
        (at, lane): (Index, usize),
    ) -> u32 {
        let (rays, simd) = (self.rays, self.rays.limits.simd);
        let side = f32x16::splat(simd, self.bounds.quadrant.child_side(level));
        let (mut enter, mut leave) = (f32x16::splat(simd, 0.0), rays.limits);
        for axis in 0..3 {
            let backward = self.bounds.signs >> axis & 1;
            let [first, last] = if axis < 2 {
                let index: f32x16<S> =
                    i32x16::splat(simd, [at.x(), at.y()][axis] as i32).to_float();
                [(index + backward as f32) * side, (index + (1 - backward) as f32) * side]
            } else {
                [
                    f32x16::splat(simd, node.0[backward][lane]),
                    f32x16::splat(simd, node.0[1 - backward][lane]),
                ]
            };
            enter = enter.max(rays.inverse_steps[axis].mul_add(first, rays.enter_offsets[axis]));
            leave = leave.min(rays.inverse_steps[axis].mul_add(last, rays.leave_offsets[axis]));
        }
        enter.simd_le(leave).to_bitmask() as u32
    }

    /// Calls `visit` with each leaf and the rays that may enter it, front to back. It gives the rays that are
    /// finished there.
    ///
    /// A sensor on the ground hits most within a few cells. So the walk starts at the packet's home, and opens each
    /// ancestor only once rays are left over from below.
    #[inline(always)]
    pub fn for_each_leaf(&self, tree: &HeightTree, mut visit: impl FnMut(LeafBox, u32) -> u32) {
        // For each level, the children that are still to be visited, and the rays that entered their parent.
        let mut waiting = [(0u16, 0u16); MAX_LEVELS];
        let (mut level, mut at) =
            self.home.map_or((tree.root_level, Index::default()), |home| (0, home));
        let (mut highest, mut active, mut live, mut visited) =
            (level, self.members, self.members, 0);
        'open: loop {
            let mut node = tree.node(level, at);
            let mut turns =
                self.cull_children(node, level, at, live) & !std::mem::take(&mut visited);
            let mut is_narrow = level > 0 && turns.count_ones() <= FEW_CHILDREN;
            loop {
                while turns == 0 || live & active == 0 {
                    if level == tree.root_level || active == 0 {
                        return;
                    } else if level == highest {
                        (visited, live) = (self.bounds.quadrant.turn_of(at), active);
                        (level, highest, at) = (level + 1, level + 1, at.parent());
                        continue 'open;
                    }
                    (level, at) = (level + 1, at.parent());
                    let (later, entered) = waiting[level % MAX_LEVELS];
                    (node, turns, live) = (tree.node(level, at), later.into(), entered.into());
                    is_narrow = false;
                }
                let (within, lane) = self.bounds.quadrant.first(turns);
                turns &= turns - 1;
                let (child, mut entering) = (at.child(within), live & active);
                if !is_narrow {
                    entering &= self.rays_entering((node, level), (child, lane));
                }
                if entering != 0 && level == 0 {
                    active &= !visit(
                        LeafBox { leaf: child, height_range: node.child_range(lane) },
                        entering,
                    );
                } else if entering != 0 {
                    waiting[level % MAX_LEVELS] = (turns as u16, live as u16);
                    (level, at, live) = (level - 1, child, entering);
                    continue 'open;
                }
            }
        }
    }
}
