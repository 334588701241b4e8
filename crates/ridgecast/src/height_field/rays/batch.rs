//! Batches of rays on a height field. Each run of sixteen is traced as a packet if it is coherent, and
//! otherwise ray by ray with prefetching.

use super::Tracer;
use super::cull_ray::{CullPacket, CullRay};
use super::packet::Packet;
use super::slab_test::SlabRay;
use super::traverse::{Method, TraversalRay};
use super::triangle_cull::{Candidates, LeafCells, TriangleCull};
use crate::height_field::facet::FacetBundle;
use crate::height_field::grid::FacetId;
use crate::height_field::tree::{BRANCHING, LeafBox};
use crate::math::Ray;
use crate::memory::{prefetch, prefetch_run};
use crate::query::Hit;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE};
use crate::simd::dispatch_wide;
use crate::simd::lanes::set_bits;
use fearless_simd::Simd;
use std::ops::ControlFlow::{self, Break, Continue};

/// Ground is fetched this many rays ahead. Fetching for all sixteen at once measures slower.
const AHEAD: usize = 2;

/// Where the answers of up to sixteen rays go. Both kinds share one kernel, which halves its code.
enum Answers<'a> {
    Nearest(&'a mut [Option<Hit>]),
    Any(&'a mut [bool]),
}

/// The rays of a packet that left the traversal with one candidate each, which they almost surely hit.
#[derive(Default)]
struct Deferred {
    rays: u32,
    ids: [FacetId; PACKET_SIZE],
    facets: [FacetBundle; 2],
}

impl Tracer {
    pub fn nearest_batch(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        for (rays, hits) in rays.chunks(PACKET_SIZE).zip(hits.chunks_mut(PACKET_SIZE)) {
            hits.iter_mut().for_each(|hit| *hit = None);
            self.answer(rays, Answers::Nearest(hits));
        }
    }

    pub fn any_batch(&self, rays: &[Ray], blocked: &mut [bool]) {
        for (rays, blocked) in rays.chunks(PACKET_SIZE).zip(blocked.chunks_mut(PACKET_SIZE)) {
            blocked.fill(false);
            self.answer(rays, Answers::Any(blocked));
        }
    }

    fn answer(&self, rays: &[Ray], mut answers: Answers<'_>) {
        let packet = rays.as_array().and_then(|rays| {
            dispatch_wide!(self.path, simd => self.answer_packet(simd, rays, &mut answers))
                .flatten()
        });
        if packet.is_some()
            || dispatch_wide!(self.path, simd => self.answer_scattered(simd, rays, &mut answers))
                .is_some()
        {
            return;
        }
        for (index, ray) in rays.iter().enumerate() {
            match &mut answers {
                Answers::Nearest(hits) => hits[index] = self.nearest(ray),
                Answers::Any(blocked) => blocked[index] = self.any(ray),
            }
        }
    }

    /// Does nothing and gives `None` if the rays are not coherent.
    #[inline(always)]
    fn answer_packet<S: Simd>(
        &self,
        simd: S,
        rays @ [first, .., last]: &[Ray; PACKET_SIZE],
        answers: &mut Answers<'_>,
    ) -> Option<()> {
        let travel = self.space.travel(first);
        if !self.space.stay_close(simd, first, last, travel) {
            return None;
        }
        let bundles = Bundle::pair(simd, rays);
        prefetch_run(rays, 2 * PACKET_SIZE, PACKET_SIZE);
        let cull_rays = CullPacket::new(simd, &self.space, &bundles, rays);
        let packet = Packet::new(&self.space, &cull_rays, travel)?;

        let (mut deferred, mut active) = (Deferred::default(), (1 << PACKET_SIZE) - 1);
        let _ = self.tree.for_each_lowest_node(
            simd,
            &packet.slabs,
            #[inline(always)]
            |at| {
                self.tree.for_each_leaf_of(
                    simd,
                    &packet.slabs,
                    at,
                    #[inline(always)]
                    |leaf| {
                        active ^=
                            self.visit_leaf(&packet, leaf, (rays, active), answers, &mut deferred);
                        if active == 0 { Break(()) } else { Continue(()) }
                    },
                )
            },
        );
        if let Answers::Nearest(hits) = answers {
            self.finish_deferred(simd, &deferred, &bundles, rays, hits);
        }
        Some(())
    }

    /// Tests the rays in `active` against a leaf, and gives those that leave the traversal there.
    #[inline(always)]
    fn visit_leaf<S: Simd>(
        &self,
        packet: &Packet<S>,
        leaf: LeafBox,
        (rays, active): (&[Ray; PACKET_SIZE], u32),
        answers: &mut Answers<'_>,
        deferred: &mut Deferred,
    ) -> u32 {
        let [entering, passing] = packet.rays_entering(&leaf);
        if entering & active == 0 {
            return 0;
        }
        // Culling for all rays first keeps the unpredictable branches out of the vector work.
        let cells = LeafCells::load(packet.simd(), &self.grid, leaf);
        let (mut bits, mut with_candidates, mut finished) = ([0; PACKET_SIZE], 0, 0);
        for index in set_bits::<PACKET_SIZE>((entering & active).into()) {
            bits[index] = packet.triangles.get(index).cull(&cells);
            with_candidates |= u32::from(bits[index] != 0) << index;
        }
        for index in set_bits::<PACKET_SIZE>(with_candidates.into()) {
            let candidates = Candidates { leaf: leaf.leaf, bits: bits[index] };
            let flow: ControlFlow<()> = match (&mut *answers, candidates.only()) {
                (Answers::Nearest(hits), Some(id)) if passing >> index & 1 != 0 => {
                    deferred.facets[index / BUNDLE_SIZE]
                        .set(index % BUNDLE_SIZE, &self.grid.facet(id));
                    (deferred.ids[index], deferred.rays) = (id, deferred.rays | 1 << index);
                    prefetch_run(hits, PACKET_SIZE + index, 1);
                    Break(())
                }
                (Answers::Nearest(hits), _) => {
                    self.nearest_among(&rays[index], candidates, &mut hits[index])
                }
                (Answers::Any(blocked), _) => {
                    let flow = self.any_among(&rays[index], candidates);
                    blocked[index] = flow.is_break();
                    flow
                }
            };
            finished |= u32::from(flow.is_break()) << index;
        }
        finished
    }

    /// Tests the deferred facets eight at a time. The few rays that do not hit theirs start again alone.
    #[inline(always)]
    fn finish_deferred<S: Simd>(
        &self,
        simd: S,
        deferred: &Deferred,
        bundles: &[Bundle<S>; 2],
        rays: &[Ray; PACKET_SIZE],
        hits: &mut [Option<Hit>],
    ) {
        for (half, (facets, bundle)) in deferred.facets.iter().zip(bundles).enumerate() {
            let first = half * BUNDLE_SIZE;
            let lanes = deferred.rays >> first & 0xff;
            if lanes == 0 {
                continue;
            }
            let (certain, found) = facets.intersect(simd, bundle);
            for lane in set_bits::<BUNDLE_SIZE>((lanes & certain).into()) {
                let part = self.grid.part(deferred.ids[first + lane]);
                hits[first + lane] = Some(found.get(part, |numbers| numbers[lane]));
            }
            for index in set_bits::<PACKET_SIZE>(((lanes & !certain) << first).into()) {
                hits[index] = self.nearest(&rays[index]);
            }
        }
    }

    /// Setting up all rays first lets that work overlap in the processor, and gives memory time to answer.
    #[inline(always)]
    fn answer_scattered<S: Simd>(&self, simd: S, rays: &[Ray], answers: &mut Answers<'_>) {
        debug_assert!(rays.len() <= PACKET_SIZE);
        for ray in rays.iter().take(AHEAD) {
            self.prefetch_ground_under(simd, ray);
        }
        let mut traversals = [None; PACKET_SIZE];
        for (traversal, ray) in traversals.iter_mut().zip(rays) {
            let ray = CullRay::new(simd, &self.space, ray);
            let slabs = SlabRay::of(&ray);
            *traversal =
                Some((Method::choose(&self.space, &ray, &slabs), slabs, TriangleCull::new(&ray)));
        }
        for (index, ((method, slabs, triangles), ray)) in
            traversals.iter().flatten().zip(rays).enumerate()
        {
            let traversal = (*method, TraversalRay { slabs, triangles });
            if let Some(later) = rays.get(index + AHEAD) {
                self.prefetch_ground_under(simd, later);
            }
            match answers {
                Answers::Nearest(hits) => {
                    self.nearest_along(simd, ray, traversal, &mut hits[index])
                }
                Answers::Any(blocked) => {
                    blocked[index] = self.any_along(simd, ray, traversal, None)
                }
            }
        }
    }

    /// A scattered ray that starts on the ground would miss the cache there.
    #[inline(always)]
    fn prefetch_ground_under<S: Simd>(&self, simd: S, ray: &Ray) {
        let Some(cell) = self.space.cell_among_heights(self.space.locate(simd, ray.origin)) else {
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
}
