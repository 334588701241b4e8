//! Batches of rays on a mesh. Each run of sixteen coherent rays is traced as a packet, and the rays
//! between such runs as a stream.

use super::Tracer;
use super::collector::{Any, BatchCollector, Nearest};
use super::cull_ray::CullSpace;
use crate::math::{Ray, lesser};
use crate::query::batch::Answers;
use crate::simd::bundle::{PACKET_SIZE, padded};
use crate::simd::dispatch_wide;
use crate::simd::lanes::set_bits;
use arrayvec::ArrayVec;

/// Fewer rays are faster one by one than as a packet, or than as a stream.
const SHORTEST_PACKET: usize = 5;
const SHORTEST_STREAM: usize = 48;

impl Tracer {
    pub fn answer_batch(&self, rays: &[Ray], mut answers: Answers<'_>) {
        let mut answered = 0;
        for (group, start) in rays.chunks(PACKET_SIZE).zip((0..).step_by(PACKET_SIZE)) {
            let count = group.len();
            // After a packet comes most likely another. Otherwise two rays tell whether it is worth a try.
            let follows_packet = answered == start && start > 0;
            let stay_close = || self.space.stay_close(&group[0], &group[count - 1]);
            if count < SHORTEST_PACKET || !(follows_packet || stay_close()) {
                continue;
            }
            if self.try_packet(group, answers.part(start, count))
                || (!follows_packet || stay_close())
                    && self.try_split_packet(group, answers.part(start, count))
            {
                if answered < start {
                    self.answer_scattered(
                        &rays[answered..start],
                        answers.part(answered, start - answered),
                    );
                }
                answered = start + count;
            }
        }
        if answered < rays.len() {
            self.answer_scattered(&rays[answered..], answers.part(answered, rays.len() - answered));
        }
    }

    /// Does nothing and says so if the rays make no packet.
    fn try_packet(&self, rays: &[Ray], answers: Answers<'_>) -> bool {
        let mut spare = None;
        let whole = padded(rays, &mut spare);
        dispatch_wide!(self.path, simd => self.answer_packet(simd, whole, rays.len(), answers))
            == Some(true)
    }

    /// Traces close rays that differ in heading, as a packet for each heading. A small, wide-angle camera
    /// has many such tiles.
    #[inline(never)]
    fn try_split_packet(&self, rays: &[Ray], mut answers: Answers<'_>) -> bool {
        let headings: ArrayVec<_, PACKET_SIZE> = rays.iter().map(heading).collect();
        let like = |first: usize| {
            let same = headings.iter().enumerate().filter(|&(_, &own)| own == headings[first]);
            same.fold(0, |bits, (ray, _)| bits | 1 << ray)
        };
        let mut left: u64 = (1 << rays.len()) - 1;
        if like(0) == left {
            return false;
        }
        while left != 0 {
            let chosen = like(left.trailing_zeros() as usize);
            let group: ArrayVec<_, PACKET_SIZE> =
                set_bits::<PACKET_SIZE>(chosen).map(|ray| rays[ray]).collect();
            let hits = &mut [None; PACKET_SIZE][..group.len()];
            if group.len() < SHORTEST_PACKET || !self.try_packet(&group, Answers::Nearest(hits)) {
                self.answer_each::<Nearest>(&group, hits);
            }
            set_bits::<PACKET_SIZE>(chosen).zip(hits).for_each(|(ray, hit)| answers.set(ray, hit));
            left &= !chosen;
        }
        true
    }

    #[inline(never)]
    pub(super) fn answer_scattered(&self, rays: &[Ray], answers: Answers<'_>) {
        match answers {
            Answers::Any(blocked) => self.answer_each::<Any>(rays, blocked),
            _ => {
                answers.take_from_hits(rays, &|rays, hits| self.answer_each::<Nearest>(rays, hits))
            }
        }
    }

    fn answer_each<C: BatchCollector>(&self, rays: &[Ray], answers: &mut [C::Answer]) {
        if rays.len() >= SHORTEST_STREAM
            && dispatch_wide!(self.path, simd => self.answer_stream::<_, C>(simd, rays, answers))
                .is_some()
        {
            return;
        }
        for (ray, answer) in rays.iter().zip(answers) {
            *answer = self.answer::<C>(ray);
        }
    }
}

/// A ray's main axis and its signs, which all rays of a packet must share.
#[inline(always)]
fn heading(ray: &Ray) -> u8 {
    let [x, y, z] = ray.step.to_array().map(|along| u8::from(along < 0.0));
    x | y << 1 | z << 2 | (ray.step.dominant_axis() as u8) << 3
}

impl CullSpace {
    /// At least how far a ray goes before it has ended or left the mesh.
    #[inline(always)]
    fn travel(&self, ray: &Ray) -> f64 {
        lesser((ray.origin - self.centre).sum_of_magnitudes() + self.radius, ray.max_distance)
    }

    /// Whether a packet of that width around a ray is still narrow where it may leave the mesh.
    #[inline(always)]
    pub(super) fn is_narrow(&self, ray: &Ray, [at_start, per_metre]: [f32; 2]) -> bool {
        f64::from(at_start) + f64::from(per_metre) * self.travel(ray) <= self.widest_packet
    }

    /// Whether two rays are still near each other where they may leave the mesh.
    #[inline(always)]
    fn stay_close(&self, a: &Ray, b: &Ray) -> bool {
        let turn = (a.step * b.step_length - b.step * a.step_length).sum_of_magnitudes();
        let apart = (a.origin - b.origin).sum_of_magnitudes();
        turn * self.travel(a) <= (self.widest_packet - apart) * (a.step_length * b.step_length)
    }
}
