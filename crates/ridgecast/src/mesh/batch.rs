//! Sorts a batch's rays into packets and streams.

use super::goal::Question;
use super::layout::Line;
use super::packet::{PACKET_SIZE, Packet};
use super::shot::Shot;
use super::walk::Tracer;
use crate::math::Ray;
use crate::memory::prefetch;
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
        let (mut shots, mut questions) =
            ([Shot::default(); PACKET_SIZE], [Q::default(); PACKET_SIZE]);
        let mut answered = 0;
        for (group, start) in
            rays.as_chunks::<PACKET_SIZE>().0.iter().zip((0..).step_by(PACKET_SIZE))
        {
            if self.frame.stay_close(&group[0], &group[PACKET_SIZE - 1])
                && self.frame.stay_close(&group[0], &group[PACKET_SIZE / 2 - 1])
                && let Some(packet) = &mut Packet::new(simd, &self.frame, group, &mut shots)
            {
                prefetch_all(
                    rays.get(start + PACKET_SIZE..start + 2 * PACKET_SIZE + 1).unwrap_or_default(),
                );
                prefetch_all(&answers[start..start + PACKET_SIZE]);
                self.trace_packet(simd, packet, &mut shots, group, &mut questions);
                for (answer, question) in answers[start..].iter_mut().zip(&mut questions) {
                    *answer = question.answer(simd);
                    *question = Q::default();
                }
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

#[inline(always)]
fn prefetch_all<T>(items: &[T]) {
    for byte in (0..size_of_val(items)).step_by(size_of::<Line>()) {
        prefetch(items.as_ptr().wrapping_byte_add(byte));
    }
}
