//! Ray queries, many rays at a time.

use super::candidates::Candidates;
use super::course::Course;
use super::leaf::Leaf;
use super::line::Line;
use super::packet::{PACKET_SIZE, Packet};
use super::probe::Probe;
use super::rays::Tracer;
use super::tree::BRANCHING;
use crate::math::Ray;
use crate::memory::prefetch;
use crate::query::Hit;
use crate::simd::lanes::set_bits;
use crate::simd::outlined;
use fearless_simd::Simd;
use std::ops::ControlFlow::{self, Break, Continue};

/// Ground is fetched this many rays ahead. Fetching for a whole group at once measures slower.
const AHEAD: usize = 2;

impl Tracer {
    #[inline(always)]
    pub fn nearest_batch<S: Simd>(&self, simd: S, rays: &[Ray], hits: &mut [Option<Hit>]) {
        for (rays, hits) in rays.chunks(PACKET_SIZE).zip(hits.chunks_mut(PACKET_SIZE)) {
            hits.iter_mut().for_each(|hit| *hit = None);
            self.trace_group(
                simd,
                rays,
                #[inline(always)]
                |index, candidates| {
                    self.settle_nearest(simd, &rays[index], candidates, &mut hits[index])
                },
            );
        }
    }

    #[inline(always)]
    pub fn any_batch<S: Simd>(&self, simd: S, rays: &[Ray], blocked: &mut [bool]) {
        for (rays, blocked) in rays.chunks(PACKET_SIZE).zip(blocked.chunks_mut(PACKET_SIZE)) {
            blocked.fill(false);
            self.trace_group(
                simd,
                rays,
                #[inline(always)]
                |index, candidates| {
                    let flow = self.settle_any(&rays[index], candidates);
                    blocked[index] = flow.is_break();
                    flow
                },
            );
        }
    }

    /// Offers `settle` each ray's candidates, front to back, until it breaks for that ray.
    #[inline(always)]
    fn trace_group<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray],
        settle: impl FnMut(usize, Candidates) -> ControlFlow<()>,
    ) {
        if let Some(rays) = rays.as_array()
            && let Some(packet) = &Packet::new(simd, &self.frame, rays)
        {
            return self.trace_packet(simd, packet, settle);
        }
        outlined(
            simd,
            #[inline(always)]
            || self.trace_scattered(simd, rays, settle),
        );
    }

    /// Plotting every course first lets that work overlap, and gives memory time to answer.
    #[inline(always)]
    fn trace_scattered<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray],
        mut settle: impl FnMut(usize, Candidates) -> ControlFlow<()>,
    ) {
        rays.iter().take(AHEAD).for_each(
            #[inline(always)]
            |ray| self.fetch_ground_under(simd, ray),
        );
        let mut plotted = [None; PACKET_SIZE];
        for (plotted, ray) in plotted.iter_mut().zip(rays) {
            let probe = Probe::new(simd, &self.frame, ray);
            *plotted = Some((Course::plot(&self.frame, &probe), Line::new(&probe)));
        }
        for (index, ((course, beam), line)) in plotted.iter().flatten().enumerate() {
            if let Some(ray) = rays.get(index + AHEAD) {
                self.fetch_ground_under(simd, ray);
            }
            self.for_each_leaf_on(
                simd,
                *course,
                beam,
                line,
                #[inline(always)]
                |candidates| settle(index, candidates),
            );
        }
    }

    /// A scattered ray that starts on the ground would miss the cache there.
    #[inline(always)]
    fn fetch_ground_under<S: Simd>(&self, simd: S, ray: &Ray) {
        let Some(cell) = self.frame.cell_among_heights(self.frame.locate(simd, ray.origin)) else {
            return;
        };
        let leaf = cell.parent();
        self.tree.node(0, leaf.parent()).0.iter().for_each(|half| prefetch(half));
        let stride = self.grid.width();
        // The rows of its own leaf, and of the next one that it heads for.
        let mut south = self.grid.offset(cell.x(), leaf.y() * BRANCHING);
        south += usize::from(ray.step.y < 0.0) * BRANCHING * stride;
        for row in 0..=2 * BRANCHING {
            prefetch(self.grid.heights.as_ptr().wrapping_add(south).wrapping_sub(row * stride));
        }
    }

    #[inline(always)]
    fn trace_packet<S: Simd>(
        &self,
        simd: S,
        packet: &Packet<S>,
        mut settle: impl FnMut(usize, Candidates) -> ControlFlow<()>,
    ) {
        let mut unsettled = (1 << PACKET_SIZE) - 1;
        let _ = self.tree.walk(
            simd,
            &packet.beam,
            #[inline(always)]
            |reached| {
                let entering = packet.rays_entering(&reached) & unsettled;
                if entering == 0 {
                    return Continue(());
                }
                // Culling all rays first keeps the unpredictable branches out of the vector work.
                let leaf = Leaf::load(simd, &self.grid, reached);
                let (mut bits, mut in_question) = ([0; PACKET_SIZE], 0);
                for index in set_bits::<PACKET_SIZE>(entering.into()) {
                    bits[index] = packet.lines[index].cull(&leaf);
                    in_question |= u32::from(bits[index] != 0) << index;
                }
                for index in set_bits::<PACKET_SIZE>(in_question.into()) {
                    let is_settled =
                        settle(index, Candidates { leaf: reached.leaf, bits: bits[index] })
                            .is_break();
                    unsettled ^= u32::from(is_settled) << index;
                }
                if unsettled == 0 { Break(()) } else { Continue(()) }
            },
        );
    }
}
