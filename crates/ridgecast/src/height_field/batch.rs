//! Ray queries, many rays at a time.
//!
//! One ray's steps wait on each other, and its branches are unpredictable. Here rays are sorted
//! into queues by the step that they need next, and each queue is run through without branches,
//! so the processor overlaps the work and the cache misses of many rays. Rays need not be coherent.

use super::leaf::Candidates;
use super::rays::Tracer;
use super::walk::{Stop, Walk};
use crate::math::Ray;
use crate::query::Hit;
use fearless_simd::Simd;

/// Their walks stay in the first-level cache.
const RAYS_IN_FLIGHT: usize = 128;

impl Tracer {
    #[inline(always)]
    pub fn nearest_batch<S: Simd>(&self, simd: S, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.run(
            simd,
            rays,
            hits,
            None,
            #[inline(always)]
            |ray, candidates, hit| {
                let Some(struck) = candidates.nearest(&self.grid, ray) else { return false };
                *hit = Some(self.finish_nearest(simd, ray, struck));
                true
            },
        );
    }

    #[inline(always)]
    pub fn any_batch<S: Simd>(&self, simd: S, rays: &[Ray], blocked: &mut [bool]) {
        self.run(
            simd,
            rays,
            blocked,
            false,
            #[inline(always)]
            |ray, candidates, blocked| {
                *blocked = candidates.any_struck(&self.grid, ray);
                *blocked
            },
        );
    }

    /// `settle` may write a ray's answer from one leaf's candidates, and says whether it did.
    #[inline(always)]
    fn run<S: Simd, T: Copy>(
        &self,
        simd: S,
        rays: &[Ray],
        answers: &mut [T],
        miss: T,
        settle: impl Fn(&Ray, Candidates, &mut T) -> bool,
    ) {
        let mut walks = [Walk::default(); RAYS_IN_FLIGHT];
        let mut candidate_bits = [0; RAYS_IN_FLIGHT];
        let [mut at_node, mut at_leaf, mut to_settle] = [(); 3].map(|()| [0; RAYS_IN_FLIGHT]);
        for (rays, answers) in rays.chunks(RAYS_IN_FLIGHT).zip(answers.chunks_mut(RAYS_IN_FLIGHT)) {
            answers.fill(miss);
            let (mut nodes, mut leaves) = (Queue::new(&mut at_node), Queue::new(&mut at_leaf));
            for (walk, ray) in walks.iter_mut().zip(rays) {
                walk.start(simd, &self.tree, &self.frame, ray);
            }
            for (index, walk) in walks[..rays.len()].iter_mut().enumerate() {
                let stop = walk.advance();
                nodes.push_if(stop == Stop::Node, index);
                leaves.push_if(stop == Stop::Leaf, index);
            }

            while nodes.len + leaves.len > 0 {
                while nodes.len > 0 {
                    for position in nodes.restart() {
                        let index = nodes.get(position);
                        walks[index].open_node(simd, &self.tree);
                        let stop = walks[index].advance();
                        nodes.push_if(stop == Stop::Node, index);
                        leaves.push_if(stop == Stop::Leaf, index);
                    }
                }

                let mut unsettled = Queue::new(&mut to_settle);
                let mut passed = [0; RAYS_IN_FLIGHT];
                let mut passed = Queue::new(&mut passed);
                for position in leaves.restart() {
                    let index = leaves.get(position);
                    let bits =
                        walks[index].probe.cull_triangles(simd, &self.grid, walks[index].leaf);
                    candidate_bits[index] = bits;
                    unsettled.push_if(bits != 0, index);
                    passed.push_if(bits == 0, index);
                }
                for position in unsettled.restart() {
                    let index = unsettled.get(position);
                    let candidates =
                        Candidates { leaf: walks[index].leaf, bits: candidate_bits[index] };
                    passed.push_if(!settle(&rays[index], candidates, &mut answers[index]), index);
                }
                for position in passed.restart() {
                    let index = passed.get(position);
                    let stop = walks[index].advance();
                    nodes.push_if(stop == Stop::Node, index);
                    leaves.push_if(stop == Stop::Leaf, index);
                }
            }
        }
    }
}

/// Indices of rays in flight. It can be refilled while it is read, since it never grows faster.
struct Queue<'a> {
    indices: &'a mut [u8; RAYS_IN_FLIGHT],
    len: usize,
}

impl<'a> Queue<'a> {
    #[inline(always)]
    fn new(indices: &'a mut [u8; RAYS_IN_FLIGHT]) -> Self {
        Self { indices, len: 0 }
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, index: usize) {
        self.indices[self.len % RAYS_IN_FLIGHT] = index as u8;
        self.len += usize::from(wanted);
    }

    /// Empties the queue and returns the positions at which its old entries can still be read.
    #[inline(always)]
    fn restart(&mut self) -> std::ops::Range<usize> {
        0..std::mem::take(&mut self.len)
    }

    #[inline(always)]
    fn get(&self, position: usize) -> usize {
        usize::from(self.indices[position % RAYS_IN_FLIGHT]) % RAYS_IN_FLIGHT
    }
}
