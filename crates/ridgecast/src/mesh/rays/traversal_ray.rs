//! One ray, ready for traversal: its numbers for the box and the triangle tests, and its current limit.

use super::collector::Collector;
use super::cull_ray::{CullRay, CullSpace};
use super::slab_test::{LEAST_LIMIT, SlabRay};
use super::woop_cull::WoopRay;
use crate::math::Ray;
use crate::mesh::bvh8::layout::{Bvh8Leaf, WIDTH};
use crate::query::moller_trumbore::DISTANCE_SLACK;
use fearless_simd::Simd;

#[derive(Clone, Copy, Default)]
pub(crate) struct TraversalRay {
    pub slabs: SlabRay,
    pub shear: WoopRay,
    /// The time beyond which nothing matters, as the bits of an `f32`. It is negative once the ray is finished.
    pub limit: i32,
    advance: f64,
}

impl TraversalRay {
    #[inline(always)]
    pub fn new<S: Simd>(space: &CullSpace, ray: &Ray, cull_ray: &CullRay<S>) -> Self {
        Self::for_nodes(ray, cull_ray).with_shear(space, cull_ray)
    }

    #[inline(always)]
    pub fn with_shear<S: Simd>(self, space: &CullSpace, ray: &CullRay<S>) -> Self {
        Self { shear: WoopRay::of(space, ray), ..self }
    }

    /// Leaves out the shear, which a ray that reaches no leaf never needs.
    #[inline(always)]
    pub fn for_nodes<S: Simd>(ray: &Ray, cull_ray: &CullRay<S>) -> Self {
        let mut traversal = Self {
            slabs: SlabRay::of(cull_ray),
            shear: WoopRay::default(),
            limit: f32::INFINITY.to_bits() as i32,
            advance: cull_ray.advance,
        };
        if ray.max_distance < f64::INFINITY {
            traversal.set_limit(ray.max_distance * DISTANCE_SLACK / ray.step_length);
        }
        traversal
    }

    /// Offers the collector the leaf's triangles in `lanes`, and says whether that shortened the ray.
    #[inline(always)]
    pub fn test_triangles(
        &mut self,
        space: &CullSpace,
        ray: &Ray,
        leaf: Bvh8Leaf<'_>,
        mut lanes: u32,
        collector: &mut impl Collector,
    ) -> bool {
        let mut is_shortened = false;
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            // Keeps the compiler from working out ten row addresses ahead of a loop that runs once.
            let leaf = leaf.with_count(std::hint::black_box(leaf.count));
            if let Some(t) =
                collector.offer(ray, leaf.triangle(lane, space.origin), leaf.index(lane))
            {
                self.set_limit(t);
                is_shortened = true;
            }
        }
        is_shortened
    }

    /// Rounds up, so that a limit of zero still lets a ray into the boxes that it starts in.
    #[inline(always)]
    fn set_limit(&mut self, t: f64) {
        let bits = ((t - self.advance) as f32).to_bits() as i32;
        self.limit = if bits < 0 { bits } else { bits.max(LEAST_LIMIT) + 1 };
    }
}

/// Removes the lowest set bit, and gives its place.
#[inline(always)]
pub(crate) fn take_lane(lanes: &mut u32) -> usize {
    let lane = lanes.trailing_zeros() as usize % WIDTH;
    *lanes &= lanes.wrapping_sub(1);
    lane
}
