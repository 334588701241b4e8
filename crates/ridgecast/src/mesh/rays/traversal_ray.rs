//! All that a walk needs of one ray.

use super::collector::Goal;
use super::cull_ray::{Frame, Probe};
use super::slab_test::{LEAST_LIMIT, Slabs};
use super::woop_cull::Shear;
use crate::math::Ray;
use crate::mesh::bvh8::layout::{Leaf, WIDTH};
use crate::query::moller_trumbore::DISTANCE_SLACK;
use fearless_simd::Simd;

#[derive(Clone, Copy, Default)]
pub(crate) struct Shot {
    pub slabs: Slabs,
    pub shear: Shear,
    /// The bits of the probe's time from which nothing matters; negative once the ray is settled.
    pub limit: i32,
    head_start: f64,
}

impl Shot {
    #[inline(always)]
    pub fn new<S: Simd>(frame: &Frame, ray: &Ray, probe: &Probe<S>) -> Self {
        Self::for_nodes(ray, probe).with_shear(frame, probe)
    }

    #[inline(always)]
    pub fn with_shear<S: Simd>(self, frame: &Frame, probe: &Probe<S>) -> Self {
        Self { shear: Shear::of(frame, probe), ..self }
    }

    /// Without the shear, which only leaves need.
    #[inline(always)]
    pub fn for_nodes<S: Simd>(ray: &Ray, probe: &Probe<S>) -> Self {
        let mut shot = Self {
            slabs: Slabs::of(probe),
            shear: Shear::default(),
            limit: f32::INFINITY.to_bits() as i32,
            head_start: probe.head_start,
        };
        if ray.max_distance < f64::INFINITY {
            shot.set_limit(ray.max_distance * DISTANCE_SLACK / ray.step_length);
        }
        shot
    }

    /// Offers `goal` the leaf's triangles in `lanes`, and says whether that shortened the ray.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        ray: &Ray,
        leaf: Leaf<'_>,
        mut lanes: u32,
        goal: &mut impl Goal,
    ) -> bool {
        let mut is_shortened = false;
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            // Keeps the compiler from working out ten row addresses ahead of a loop that runs once.
            let leaf = leaf.with_count(std::hint::black_box(leaf.count));
            if let Some(t) =
                goal.offer(ray, leaf.triangle(simd, lane, frame.origin), leaf.index(lane))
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
        let bits = ((t - self.head_start) as f32).to_bits() as i32;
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
