//! Batches of rays on a mesh. Each run of sixteen coherent rays is traced as a packet, and the rays
//! between such runs as a stream.

use super::Tracer;
use super::collector::BatchCollector;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::simd::bundle::PACKET_SIZE;
use crate::simd::dispatch_wide;

/// Fewer rays are faster one by one than as a stream.
const SHORTEST_STREAM: usize = 48;

impl Tracer {
    pub fn answer_batch<C: BatchCollector>(&self, rays: &[Ray], answers: &mut [C::Answer]) {
        let mut answered = 0;
        for (group, start) in
            rays.as_chunks::<PACKET_SIZE>().0.iter().zip((0..).step_by(PACKET_SIZE))
        {
            if !self.space.stay_close(&group[0], &group[PACKET_SIZE - 1])
                || !self.space.stay_close(&group[0], &group[PACKET_SIZE / 2 - 1])
            {
                continue;
            }
            prefetch_run(answers, start, PACKET_SIZE);
            let own = answers[start..].first_chunk_mut().expect("each ray has an answer");
            let packet =
                dispatch_wide!(self.path, simd => self.answer_packet::<_, C>(simd, group, own));
            if packet.flatten().is_some() {
                self.answer_scattered::<C>(&rays[answered..start], &mut answers[answered..start]);
                answered = start + PACKET_SIZE;
            }
        }
        self.answer_scattered::<C>(&rays[answered..], &mut answers[answered..]);
    }

    fn answer_scattered<C: BatchCollector>(&self, rays: &[Ray], answers: &mut [C::Answer]) {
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
