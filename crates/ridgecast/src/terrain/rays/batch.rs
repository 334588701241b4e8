//! Batches of rays on endless terrain: in runs of sixteen, and grouped by place if they are scattered and cold.

use super::lattice_ray::floor;
use crate::height_field::vertical_distances;
use crate::math::Ray;
use crate::query::Geometry;
use crate::query::batch::Answers;
use crate::simd::bundle::{BUNDLE_SIZE, PACKET_SIZE};
use crate::simd::dispatch_wide;
use crate::simd::lanes::set_bits;
use crate::sort::sort_by_key;
use crate::terrain::Terrain;
use crate::terrain::cache::TILE_SHIFT;
use crate::terrain::pages::{PAGE_SHIFT, PAGE_SIDE};
use crate::terrain::recent_pages::with_recent_pages;
use fearless_simd::prelude::*;

impl Terrain {
    pub(super) fn answer_in_packets(&self, rays: &[Ray], mut answers: Answers<'_>) {
        for (number, rays) in rays.chunks(PACKET_SIZE).enumerate() {
            let mut answers = answers.part(number * PACKET_SIZE, rays.len());
            let left = match (&mut answers, rays[0].is_vertical()) {
                (Answers::Distances(distances), true) => self.probe(rays, distances),
                (_, true) => None,
                (Answers::Nearest(hits), _) => self.trace_beam(rays, hits),
                (Answers::Any(blocked), _) => self.trace_beam(rays, blocked),
                (Answers::Distances(distances), _) => self.trace_beam(rays, distances),
            };
            for index in set_bits::<PACKET_SIZE>(left.unwrap_or((1 << rays.len()) - 1).into()) {
                match &mut answers {
                    Answers::Any(blocked) => blocked[index] = self.cast_ray_any(&rays[index]),
                    nearest => nearest.set(index, &self.cast_ray(&rays[index])),
                }
            }
        }
    }

    /// The distances of vertical rays. Gives those that are left to be traced alone, or `None` if that is all.
    fn probe(&self, rays: &[Ray], distances: &mut [f32]) -> Option<u32> {
        let cells = [[-self.max_index(), self.max_index() - 1]; 2];
        with_recent_pages(|recent| {
            dispatch_wide!(self.path, simd => vertical_distances(
                simd,
                (&self.lattice, cells, [self.cells_per_metre; 2]),
                (rays, distances),
                #[inline(always)]
                |[x, y]| {
                    let [x, y] = [simd.cvt_i64_f64x8(x).to_array(), simd.cvt_i64_f64x8(y).to_array()];
                    let mut rows = [[[f32::NAN; 2]; BUNDLE_SIZE]; 2];
                    for lane in 0..BUNDLE_SIZE {
                        if let Some(page) = recent.page(self, [x[lane] >> PAGE_SHIFT, y[lane] >> PAGE_SHIFT]) {
                            let last = PAGE_SIDE - 2;
                            let first = (last - (y[lane] as usize & last)) * PAGE_SIDE + (x[lane] as usize & last);
                            let samples = &page.heights[first..][..PAGE_SIDE + 2];
                            rows[0][lane] = [samples[0], samples[1]];
                            rows[1][lane] = [samples[PAGE_SIDE], samples[PAGE_SIDE + 1]];
                        }
                    }
                    rows
                },
            ))
        })
    }

    /// The order of the rays' origins along a Morton curve, if most of a sample of them start in a tile that is
    /// not baked, and far from the ray before. Neighbours then share their coarse levels while those are at hand.
    pub(super) fn morton_order_if_cold(&self, rays: &[Ray]) -> Option<Vec<usize>> {
        const SAMPLE: usize = 32;
        if self.plan.cache.limit() == 0 || self.has_fast_rays || rays.len() < 4 * SAMPLE {
            return None;
        }
        let origin = self.lattice.origin();
        let cell = |ray: &Ray| {
            let place = [ray.origin.x - origin[0], ray.origin.y - origin[1]];
            place.map(|metres| floor((metres * self.cells_per_metre).clamp(-1e15, 1e15)))
        };
        let is_far_and_cold = |pair: &&[Ray]| {
            let (one, other) = (cell(&pair[0]), cell(&pair[1]));
            (one[0] - other[0]).abs() + (one[1] - other[1]).abs() > 4 << PAGE_SHIFT
                && self.with_baked(one.map(|at| at >> TILE_SHIFT), |_| ()).is_none()
        };
        let sample = rays.windows(2).step_by(rays.len() / SAMPLE).take(SAMPLE);
        if 2 * sample.filter(is_far_and_cold).count() <= SAMPLE {
            return None;
        }
        let interleaved = |[x, y]: [i64; 2]| {
            (0..32).fold(0, |code, bit| {
                code | ((x >> bit & 1) << (2 * bit) | (y >> bit & 1) << (2 * bit + 1)) as u64
            })
        };
        let codes: Vec<u64> =
            rays.iter().map(|ray| interleaved(cell(ray).map(|at| at >> PAGE_SHIFT))).collect();
        let mut order: Vec<usize> = (0..rays.len()).collect();
        sort_by_key(&mut order, |&index| codes[index]);
        Some(order)
    }
}
