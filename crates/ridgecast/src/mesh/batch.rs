//! Ray queries, many rays at a time.

use super::rays::Tracer;
use crate::math::Ray;
use crate::query::Hit;
use fearless_simd::Simd;

impl Tracer {
    #[inline(always)]
    pub fn nearest_batch<S: Simd>(&self, simd: S, rays: &[Ray], hits: &mut [Option<Hit>]) {
        for (ray, hit) in rays.iter().zip(hits) {
            *hit = None;
            self.nearest(simd, ray, hit);
        }
    }

    #[inline(always)]
    pub fn any_batch<S: Simd>(&self, simd: S, rays: &[Ray], blocked: &mut [bool]) {
        for (ray, blocked) in rays.iter().zip(blocked) {
            *blocked = self.any(simd, ray);
        }
    }
}
