//! What all geometries share in answering a batch of rays: the kinds of answer, and threads.

use super::Hit;
use crate::math::Ray;
use crate::parallel::for_each_chunk;
use arrayvec::ArrayVec;

/// Enough rays to outweigh handing them to a thread, and few enough to balance the load.
const RAYS_PER_TASK: usize = 2048;

/// The most rays whose intermediate results wait on the stack. They fit the first-level cache.
pub(crate) const RUN: usize = 128;

/// Where a batch's answers go, one for each ray. All kinds share one kernel, which keeps the code small.
pub enum Answers<'a> {
    Nearest(&'a mut [Option<Hit>]),
    Any(&'a mut [bool]),
    /// The nearest hit's distance, rounded; infinity for a miss.
    Distances(&'a mut [f32]),
}

/// Finds the nearest hit of each ray.
type Cast<'a> = dyn Fn(&[Ray], &mut [Option<Hit>]) + 'a;

/// An element of one kind of [`Answers`].
pub(crate) trait BatchAnswer: Copy + Send {
    const MISS: Self;

    fn of(hit: &Option<Hit>) -> Self;

    fn list(answers: &mut [Self]) -> Answers<'_>;
}

impl BatchAnswer for Option<Hit> {
    const MISS: Self = None;

    #[inline(always)]
    fn of(hit: &Option<Hit>) -> Self {
        *hit
    }

    fn list(answers: &mut [Self]) -> Answers<'_> {
        Answers::Nearest(answers)
    }
}

impl BatchAnswer for bool {
    const MISS: Self = false;

    #[inline(always)]
    fn of(hit: &Option<Hit>) -> Self {
        hit.is_some()
    }

    fn list(answers: &mut [Self]) -> Answers<'_> {
        Answers::Any(answers)
    }
}

impl BatchAnswer for f32 {
    const MISS: Self = f32::INFINITY;

    #[inline(always)]
    fn of(hit: &Option<Hit>) -> Self {
        hit.as_ref().map_or(Self::MISS, |hit| hit.distance as f32)
    }

    fn list(answers: &mut [Self]) -> Answers<'_> {
        Answers::Distances(answers)
    }
}

impl Answers<'_> {
    /// The answers of `count` rays from the `first` on.
    #[inline(always)]
    pub(crate) fn part(&mut self, first: usize, count: usize) -> Answers<'_> {
        match self {
            Self::Nearest(hits) => Answers::Nearest(&mut hits[first..][..count]),
            Self::Any(blocked) => Answers::Any(&mut blocked[first..][..count]),
            Self::Distances(distances) => Answers::Distances(&mut distances[first..][..count]),
        }
    }

    /// Answers one ray from its nearest hit.
    #[inline(always)]
    pub(crate) fn set(&mut self, index: usize, hit: &Option<Hit>) {
        match self {
            Self::Nearest(hits) => hits[index] = *hit,
            Self::Any(blocked) => blocked[index] = bool::of(hit),
            Self::Distances(distances) => distances[index] = f32::of(hit),
        }
    }

    /// Takes the answers from the nearest hits that `cast` finds.
    pub(crate) fn take_from_hits(mut self, rays: &[Ray], cast: &Cast<'_>) {
        if let Self::Nearest(hits) = self {
            return cast(rays, hits);
        }
        let mut hits = ArrayVec::<_, RUN>::new();
        hits.extend(rays.iter().take(RUN).map(|_| None));
        for (number, rays) in rays.chunks(RUN).enumerate() {
            let hits = &mut hits[..rays.len()];
            cast(rays, hits);
            hits.iter().enumerate().for_each(|(index, hit)| self.set(number * RUN + index, hit));
        }
    }
}

/// Gives each thread a share of the rays, and as many answers. `answer` must overwrite them all.
pub(crate) fn answer_in_tasks<T: Send>(
    rays: &[Ray],
    answers: &mut [T],
    answer: &(dyn Fn(&[Ray], &mut [T]) + Sync),
) {
    for_each_chunk(answers, RAYS_PER_TASK, |first, answers| {
        answer(&rays[first..first + answers.len()], answers);
    });
}
