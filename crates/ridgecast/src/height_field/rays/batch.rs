//! Batches of rays on a height field. Each run of sixteen is traced as a packet if it is coherent, and
//! otherwise ray by ray with prefetching.

use super::Tracer;
use super::cull_ray::{CullPacket, CullRay};
use super::packet::SlabRays;
use super::packet_hits::PacketHits;
use super::slab_test::SlabRay;
use super::traverse::{Method, TraversalRay};
use super::triangle_cull::{LeafCells, TriangleCull, TriangleCulls};
use crate::height_field::tree::BRANCHING;
use crate::math::Ray;
use crate::memory::{prefetch, prefetch_run};
use crate::query::batch::{Answers, BatchAnswer};
use crate::simd::bundle::{Bundle, PACKET_SIZE, padded};
use crate::simd::dispatch_wide;
use crate::simd::lanes::set_bits;
use fearless_simd::Simd;

/// Ground is fetched this many rays ahead. Fetching for all sixteen at once measures slower.
const AHEAD: usize = 2;

/// Fewer rays are faster one by one than as a packet.
const SHORTEST_PACKET: usize = 4;

impl Tracer {
    pub fn answer_batch(&self, rays: &[Ray], mut answers: Answers<'_>) {
        for (number, rays) in rays.chunks(PACKET_SIZE).enumerate() {
            let mut answers = answers.part(number * PACKET_SIZE, rays.len());
            let (all, last) = ((1 << rays.len()) - 1, &rays[rays.len() - 1]);
            let left = if rays[0].is_vertical() {
                self.answer_vertical(rays, &mut answers)
            } else if rays.len() >= SHORTEST_PACKET
                && self.space.stay_close(&rays[0], last)
                && self.space.stay_close(&rays[rays.len() / 2], last)
            {
                dispatch_wide!(self.path, simd => self.answer_packet(simd, rays, &mut answers))
            } else {
                dispatch_wide!(self.path, simd => self.answer_scattered(simd, rays, &mut answers))
                    .map(|()| 0)
            };
            for index in set_bits::<PACKET_SIZE>(left.unwrap_or(all).into()) {
                match &mut answers {
                    Answers::Any(blocked) => blocked[index] = self.any(&rays[index]),
                    Answers::Nearest(hits) => hits[index] = self.nearest(&rays[index]),
                    Answers::Distances(distances) => {
                        distances[index] = f32::of(&self.nearest(&rays[index]))
                    }
                }
            }
        }
    }

    /// Gives the rays that are left to be traced alone.
    #[inline(always)]
    fn answer_packet<S: Simd>(&self, simd: S, rays: &[Ray], answers: &mut Answers<'_>) -> u32 {
        let (mut spare, mut waiting) = (None, (1 << rays.len()) - 1);
        let rays = padded(rays, &mut spare);
        let bundles = Bundle::pair(simd, rays);
        prefetch_run(rays, 2 * PACKET_SIZE, PACKET_SIZE);
        let cull_rays = CullPacket::new(simd, &self.space, &bundles, rays);
        let (slabs, triangles) = (SlabRays::new(&cull_rays), TriangleCulls::new(&cull_rays));
        let mut hits = PacketHits::new(simd, &self.grid, &bundles, answers);
        while waiting != 0 {
            let packet = slabs.packet(&cull_rays, waiting, self.space.corners[1]);
            waiting ^= packet.members;
            packet.for_each_leaf(
                &self.tree,
                #[inline(always)]
                |leaf, entering| {
                    let cells = LeafCells::load(simd, &self.grid, leaf);
                    let near = packet.bounds.cull_cells(cells.whole());
                    if near == 0 {
                        return 0;
                    }
                    hits.offer(leaf.leaf, &cells, triangles.cull(&cells, entering, near))
                },
            );
        }
        // Together with the rays, these would be more lines than the processor can wait for.
        if let Answers::Nearest(hits) = answers {
            prefetch_run(hits, PACKET_SIZE, PACKET_SIZE);
        }
        hits.write(answers);
        hits.doubtful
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
            let mut spare = None;
            let hit = match answers {
                Answers::Any(blocked) => {
                    blocked[index] = self.any_along(simd, ray, traversal, None);
                    continue;
                }
                Answers::Nearest(hits) => &mut hits[index],
                Answers::Distances(_) => &mut spare,
            };
            *hit = None;
            self.nearest_along(simd, ray, traversal, hit);
            if let Answers::Distances(distances) = answers {
                distances[index] = f32::of(&spare);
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
