//! Ray queries, many rays at a time.

use super::Tracer;
use super::candidates::Candidates;
use super::course::Course;
use super::cull_ray::{Probe, Probes};
use super::leaf::Leaf;
use super::packet::Packet;
use super::triangle_cull::Line;
use crate::height_field::facets::Facets;
use crate::height_field::grid::FacetId;
use crate::height_field::index::Index;
use crate::height_field::tree::BRANCHING;
use crate::math::Ray;
use crate::memory::{prefetch, prefetch_run};
use crate::query::Hit;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE};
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
            match &self.packet_of(simd, rays) {
                Some((packet, bundles)) => {
                    self.nearest_in_packet(simd, packet, bundles, rays, hits)
                }
                None => self.nearest_scattered(simd, rays, hits),
            }
        }
    }

    #[inline(always)]
    pub fn any_batch<S: Simd>(&self, simd: S, rays: &[Ray], blocked: &mut [bool]) {
        for (rays, blocked) in rays.chunks(PACKET_SIZE).zip(blocked.chunks_mut(PACKET_SIZE)) {
            blocked.fill(false);
            match &self.packet_of(simd, rays) {
                Some((packet, _)) => self.trace_packet(
                    simd,
                    packet,
                    #[inline(always)]
                    |index, candidates, _| {
                        self.note_any(&rays[index], candidates, &mut blocked[index])
                    },
                ),
                None => self.trace_scattered(
                    simd,
                    rays,
                    #[inline(always)]
                    |index, candidates| {
                        self.note_any(&rays[index], candidates, &mut blocked[index])
                    },
                ),
            }
        }
    }

    #[inline(always)]
    fn note_any(
        &self,
        ray: &Ray,
        candidates: Candidates,
        is_blocked: &mut bool,
    ) -> ControlFlow<()> {
        let flow = self.settle_any(ray, candidates);
        *is_blocked = flow.is_break();
        flow
    }

    #[inline(always)]
    fn packet_of<S: Simd>(&self, simd: S, rays: &[Ray]) -> Option<(Packet<S>, [Bundle<S>; 2])> {
        let rays @ [first, .., last] = rays.as_array::<PACKET_SIZE>()?;
        let travel = self.frame.travel(first);
        if !self.frame.stay_close(simd, first, last, travel) {
            return None;
        }
        let bundles = Bundle::pair(simd, rays);
        prefetch_run(rays, 2 * PACKET_SIZE, PACKET_SIZE);
        let probes = Probes::new(simd, &self.frame, &bundles, rays);
        Some((Packet::new(&self.frame, &probes, travel)?, bundles))
    }

    /// A ray that passes through a leaf with one candidate nearly always hits that. Such rays leave the walk, and
    /// are settled together. The few that do not hit start again on their own.
    #[inline(always)]
    fn nearest_in_packet<S: Simd>(
        &self,
        simd: S,
        packet: &Packet<S>,
        bundles: &[Bundle<S>; 2],
        rays: &[Ray],
        hits: &mut [Option<Hit>],
    ) {
        let mut ids = [FacetId { cell: Index::default(), north_west: false }; PACKET_SIZE];
        let (mut facets, mut put_off) = ([Facets::default(); 2], 0);
        self.trace_packet(
            simd,
            packet,
            #[inline(always)]
            |index, candidates, is_passing| match candidates.only() {
                Some(id) if is_passing => {
                    facets[index / BUNDLE_SIZE].set(index % BUNDLE_SIZE, &self.grid.facet(id));
                    prefetch_run(hits, PACKET_SIZE + index, 1);
                    (ids[index], put_off) = (id, put_off | 1 << index);
                    Break(())
                }
                _ => self.settle_nearest(simd, &rays[index], candidates, &mut hits[index]),
            },
        );
        for half in 0..2 {
            let first = half * BUNDLE_SIZE;
            let lanes: u32 = put_off >> first & 0xff;
            if lanes == 0 {
                continue;
            }
            let found = facets[half].hits(simd, &bundles[half]);
            for lane in set_bits::<BUNDLE_SIZE>((lanes & found.lanes).into()) {
                hits[first + lane] = Some(found.get(lane, self.grid.part(ids[first + lane])));
            }
            for index in set_bits::<PACKET_SIZE>(((lanes & !found.lanes) << first).into()) {
                self.nearest_scattered(simd, &rays[index..=index], &mut hits[index..=index]);
            }
        }
    }

    #[inline(always)]
    fn nearest_scattered<S: Simd>(&self, simd: S, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.trace_scattered(
            simd,
            rays,
            #[inline(always)]
            |index, candidates| {
                self.settle_nearest(simd, &rays[index], candidates, &mut hits[index])
            },
        );
    }

    /// Offers `settle` each ray's candidates, front to back, until it breaks for that ray.
    #[inline(always)]
    fn trace_scattered<S: Simd>(
        &self,
        simd: S,
        rays: &[Ray],
        settle: impl FnMut(usize, Candidates) -> ControlFlow<()>,
    ) {
        outlined(
            simd,
            #[inline(always)]
            || self.plot_and_follow(simd, rays, settle),
        );
    }

    /// Plotting every course first lets that work overlap, and gives memory time to answer.
    #[inline(always)]
    fn plot_and_follow<S: Simd>(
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

    /// As [`trace_scattered`](Self::trace_scattered). `settle` also learns whether the ray has no end in the leaf.
    #[inline(always)]
    fn trace_packet<S: Simd>(
        &self,
        simd: S,
        packet: &Packet<S>,
        mut settle: impl FnMut(usize, Candidates, bool) -> ControlFlow<()>,
    ) {
        let mut unsettled = (1 << PACKET_SIZE) - 1;
        let _ = self.tree.walk(
            simd,
            &packet.beam,
            #[inline(always)]
            |reached| {
                let [entering, passing] = packet.rays_entering(&reached);
                let entering = entering & unsettled;
                if entering == 0 {
                    return Continue(());
                }
                // Culling all rays first keeps the unpredictable branches out of the vector work.
                let leaf = Leaf::load(simd, &self.grid, reached);
                let (mut bits, mut in_question) = ([0; PACKET_SIZE], 0);
                for index in set_bits::<PACKET_SIZE>(entering.into()) {
                    bits[index] = packet.lines.get(index).cull(&leaf);
                    in_question |= u32::from(bits[index] != 0) << index;
                }
                for index in set_bits::<PACKET_SIZE>(in_question.into()) {
                    let candidates = Candidates { leaf: reached.leaf, bits: bits[index] };
                    let is_settled =
                        settle(index, candidates, passing >> index & 1 != 0).is_break();
                    unsettled ^= u32::from(is_settled) << index;
                }
                if unsettled == 0 { Break(()) } else { Continue(()) }
            },
        );
    }
}
