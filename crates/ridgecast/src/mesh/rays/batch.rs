//! Sorts a batch's rays into packets and streams.

use super::Tracer;
use super::collector::Question;
use crate::math::Ray;
use crate::memory::prefetch_run;
use crate::simd::bundle::PACKET_SIZE;
use crate::simd::outlined;
use fearless_simd::Simd;

/// Fewer rays do not repay setting a stream up.
const SHORTEST_STREAM: usize = 48;

impl Tracer {
    #[inline(always)]
    pub fn answer_batch<S: Simd, Q: Question>(
        &self,
        simd: S,
        rays: &[Ray],
        answers: &mut [Q::Answer],
    ) {
        let mut answered = 0;
        for (group, start) in
            rays.as_chunks::<PACKET_SIZE>().0.iter().zip((0..).step_by(PACKET_SIZE))
        {
            if !self.frame.stay_close(&group[0], &group[PACKET_SIZE - 1])
                || !self.frame.stay_close(&group[0], &group[PACKET_SIZE / 2 - 1])
            {
                continue;
            }
            prefetch_run(answers, start, PACKET_SIZE);
            let own = answers[start..].first_chunk_mut().expect("each ray has an answer");
            if self.answer_packet::<S, Q>(simd, group, own).is_some() {
                self.answer_scattered::<S, Q>(
                    simd,
                    &rays[answered..start],
                    &mut answers[answered..start],
                );
                answered = start + PACKET_SIZE;
            }
        }
        self.answer_scattered::<S, Q>(simd, &rays[answered..], &mut answers[answered..]);
    }

    #[inline(always)]
    fn answer_scattered<S: Simd, Q: Question>(
        &self,
        simd: S,
        rays: &[Ray],
        answers: &mut [Q::Answer],
    ) {
        if rays.len() >= SHORTEST_STREAM {
            return outlined(
                simd,
                #[inline(always)]
                || self.answer_stream::<S, Q>(simd, rays, answers),
            );
        }
        for (ray, answer) in rays.iter().zip(answers) {
            *answer = self.answer::<S, Q>(simd, ray);
        }
    }
}
