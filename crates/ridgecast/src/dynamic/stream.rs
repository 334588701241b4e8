//! Breadth-first ray stream traversal: scattered rays descend the tree together, a level at a time.
//!
//! No step waits for the one before or branches on its result, so the processor overlaps them and their cache
//! misses. In return, a hit cannot cut its ray short. That pays while rays meet few boxes.

use super::node::WIDTH;
use super::tree::DynamicTree;
use crate::math::{Ray, lesser};
use crate::memory::prefetch_run;
use crate::simd::dispatch_wide;
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use fearless_simd::{f64x8, mask32x8, prelude::*, u32x8};

/// The most rays in a stream.
pub(crate) const STREAM_SIZE: usize = 128;

/// Room for 32 nodes and boxes for each ray. Rays that meet more are faster nearest first.
const CAPACITY: usize = 32 * STREAM_SIZE;

/// A node is fetched this many steps ahead.
const AHEAD: usize = 8;

impl DynamicTree {
    /// Calls `take` once, with the index of the proxy and of the ray for every box that a ray enters within its
    /// limit. Gives `None` instead if there are too many, or on the scalar path.
    pub(crate) fn with_boxes_along(
        &self,
        rays: &[Ray],
        limits: &[f64],
        layers: u64,
        take: &mut dyn FnMut(&mut [u32], &[u8]),
    ) -> Option<()> {
        let (mut links, mut owners) = ([self.r_tree.root; CAPACITY + WIDTH], [0; CAPACITY + WIDTH]);
        let mut lines = ArrayVec::<_, STREAM_SIZE>::new();
        for (number, (ray, &limit)) in rays.iter().zip(limits).enumerate() {
            let Ray { origin, step, step_length, .. } = *ray;
            lines.push((
                origin,
                [step_length / step.x, step_length / step.y, step_length / step.z],
                lesser(limit, f64::MAX),
            ));
            owners[number] = number as u8;
        }
        let boxes = dispatch_wide!(self.path, simd => {
            let (mut start, mut end) = (0, lines.len());
            for _ in 0..self.depth() {
                let level = std::mem::replace(&mut start, end)..end;
                for step in level {
                    if end > CAPACITY {
                        return None;
                    }
                    prefetch_run(&self.r_tree.nodes, links[step + AHEAD] as usize, 1);
                    let (node, owner) = (self.r_tree.node(links[step]), owners[step]);
                    let (origin, paces, limit) = lines[usize::from(owner)];
                    let entries = f64x8::load_array(simd, node.entries(&Aabb::of_points([origin]), paces));
                    let entered = entries.simd_le(limit).to_bitmask() as u8 * u8::from(node.filter.layers & layers != 0);
                    let children = u32x8::load_array_ref(simd, &node.links).compress(mask32x8::from_bitmask(simd, entered.into()));
                    children.store_slice(&mut links[end..][..WIDTH]);
                    owners[end..][..WIDTH].fill(owner);
                    end += entered.count_ones() as usize;
                }
            }
            Some(start..end)
        })??;
        take(&mut links[boxes.clone()], &owners[boxes]);
        Some(())
    }
}
