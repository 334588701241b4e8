//! Batches of rays in a scene.
//!
//! A run of rays first goes whole to the backdrop, usually the ground, whose hits shorten the rays. Each
//! packet of sixteen then descends the instance trees once, and hands each instance its live rays together.
//! Scattered rays descend as a stream instead.

use super::environments::{InstanceSet, Scope};
use super::placement::{Placement, is_nearer};
use super::store::Scene;
use crate::dynamic::{Limits, RayPacket, STREAM_SIZE};
use crate::math::{Ray, lesser};
use crate::memory::prefetch_run;
use crate::query::batch::{BatchAnswer, RUN};
use crate::query::sealed::DONE;
use crate::query::{Hit, QueryOptions, answer_with};
use crate::simd::bundle::PACKET_SIZE;
use crate::simd::lanes::set_bits;
use arrayvec::ArrayVec;

/// An answer that is put together from those of several instances.
pub(super) trait Partial: BatchAnswer {
    /// The distance beyond which no hit can change it.
    fn limit(&self, ray: &Ray) -> f64;

    /// Takes it out of the frame of an instance that has no scale.
    fn place(&mut self, _placement: &Placement<'_>) {}

    fn merge(&mut self, other: &Self);
}

impl Partial for Option<Hit> {
    #[inline(always)]
    fn limit(&self, ray: &Ray) -> f64 {
        self.as_ref().map_or(ray.max_distance, |hit| hit.distance)
    }

    #[inline(always)]
    fn place(&mut self, placement: &Placement<'_>) {
        if let Some(hit) = self {
            placement.place_unscaled(hit);
        }
    }

    #[inline(always)]
    fn merge(&mut self, other: &Self) {
        if other.as_ref().is_some_and(|hit| is_nearer(hit, self)) {
            *self = *other;
        }
    }
}

impl Partial for bool {
    #[inline(always)]
    fn limit(&self, ray: &Ray) -> f64 {
        if *self { DONE } else { ray.max_distance }
    }

    #[inline(always)]
    fn merge(&mut self, other: &Self) {
        *self |= *other;
    }
}

/// Rounding is monotone, so the least rounded distance is the rounded distance of the nearest hit.
impl Partial for f32 {
    #[inline(always)]
    fn limit(&self, ray: &Ray) -> f64 {
        lesser(f64::from(*self), ray.max_distance)
    }

    #[inline(always)]
    fn merge(&mut self, other: &Self) {
        *self = lesser(*other, *self);
    }
}

/// At most [`RUN`] rays, with their answers so far.
struct Run<'a, A> {
    scene: &'a Scene,
    options: &'a QueryOptions<'a>,
    rays: &'a [Ray],
    answers: &'a mut [A],
}

impl Scene {
    pub(super) fn answer_runs<A: Partial>(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        answers: &mut [A],
    ) {
        let (environments, scope) = (&self.environments, Scope::of(options));
        let (sets, index) = (environments.named_by(scope), environments.index_for(scope));
        let is_seen =
            |instance: &u32| self.records[*instance as usize].instance.is_seen_with(options);
        let needs_packets =
            index.is_some() || sets.clone().any(|set| set.has_others.contains(&true));
        // Once a stream has overflowed, the scene is too dense for another.
        let mut may_stream = index.is_none();
        for (rays, answers) in rays.chunks(RUN).zip(answers.chunks_mut(RUN)) {
            let mut run = Run { scene: self, options, rays, answers };
            let backdrop = sets.clone().flat_map(|set| &set.backdrop);
            let mut whole =
                backdrop.chain(sets.clone().flat_map(|set| &set.endless)).copied().filter(is_seen);
            match whole.next() {
                Some(instance) => run.start_with(instance),
                None => run.answers.fill(A::MISS),
            }
            whole.for_each(|instance| run.cast::<RUN>(instance, &mut (0..rays.len())));
            if !needs_packets {
                continue;
            } else if may_stream && are_scattered(rays) {
                may_stream = sets.clone().try_for_each(|set| run.stream(set)).is_some();
                if may_stream {
                    continue;
                }
            }
            for first in (0..rays.len()).step_by(PACKET_SIZE) {
                let end = rays.len().min(first + PACKET_SIZE);
                Run { rays: &rays[first..end], answers: &mut run.answers[first..end], ..run }
                    .descend(scope);
            }
        }
    }
}

/// Whether the first and the last ray of most packets are more than about 40° apart.
fn are_scattered(rays: &[Ray]) -> bool {
    let packets = rays.as_chunks::<PACKET_SIZE>().0;
    let is_wide = |[first, .., last]: &&[Ray; PACKET_SIZE]| {
        first.step.dot(last.step) < 0.75 * first.step_length * last.step_length
    };
    2 * packets.iter().filter(is_wide).count() > packets.len()
}

impl<A: Partial> Run<'_, A> {
    /// Overwrites all answers with those of one instance. Ground that stands where it was made needs no
    /// copy of the rays or of the answers.
    fn start_with(&mut self, instance: u32) {
        let placement = self.scene.placement(instance);
        if !placement.is_identity() {
            self.answers.fill(A::MISS);
            return self.cast::<RUN>(instance, &mut (0..self.rays.len()));
        }
        self.options.within(Some(placement.id), |options| {
            answer_with(placement.geometry, self.rays, options, A::list(self.answers))
        });
        for answer in self.answers.iter_mut() {
            answer.place(&placement);
        }
    }

    /// Casts the chosen rays at one instance, and merges what they hit.
    #[inline(always)]
    fn cast<const MOST: usize>(&mut self, instance: u32, chosen: &mut impl Iterator<Item = usize>) {
        let (placement, mut rays, mut sources) = (
            self.scene.placement(instance),
            ArrayVec::<_, MOST>::new(),
            ArrayVec::<_, MOST>::new(),
        );
        for index in chosen {
            let limit = self.answers[index].limit(&self.rays[index]);
            if limit >= 0.0 {
                let (ray, stretch) = placement.local_ray(&self.rays[index], limit);
                rays.push(ray);
                sources.push((index, stretch));
            }
        }
        if placement.is_scaled() {
            self.for_each_answer::<_, MOST>(
                &placement,
                &rays,
                |answers, place, found: &mut Option<Hit>| {
                    let (index, stretch) = sources[place];
                    if found.as_mut().is_some_and(|hit| placement.place(hit, stretch)) {
                        answers[index].merge(&A::of(found));
                    }
                },
            );
        } else {
            self.for_each_answer::<_, MOST>(&placement, &rays, |answers, place, found: &mut A| {
                found.place(&placement);
                answers[sources[place].0].merge(found);
            });
        }
    }

    /// Casts rays that are in an instance's frame, and calls `take` with the place and answer of each.
    #[inline(always)]
    fn for_each_answer<B: BatchAnswer, const MOST: usize>(
        &mut self,
        placement: &Placement<'_>,
        rays: &[Ray],
        mut take: impl FnMut(&mut [A], usize, &mut B),
    ) {
        let mut found = ArrayVec::<B, MOST>::new();
        found.extend(rays.iter().map(|_| B::MISS));
        self.options.within(Some(placement.id), |options| {
            answer_with(placement.geometry, rays, options, B::list(&mut found))
        });
        found.iter_mut().enumerate().for_each(|(place, found)| take(self.answers, place, found));
    }

    /// Sends the whole run down a set's trees. `None` if that has to be done in packets.
    fn stream(&mut self, set: &InstanceSet) -> Option<()> {
        const { assert!(RUN <= STREAM_SIZE) };
        let (scene, rays, layers) = (self.scene, self.rays, self.options.layers);
        for (each, _) in set.trees.iter().zip(set.has_others).filter(|&(_, has_others)| has_others)
        {
            let limits: ArrayVec<_, RUN> =
                rays.iter().zip(&*self.answers).map(|(ray, answer)| answer.limit(ray)).collect();
            each.tree.with_boxes_along(rays, &limits, layers, &mut |boxes, owners| {
                for link in boxes.iter_mut() {
                    *link = each.owner_at(*link as usize);
                    prefetch_run(&scene.records, *link as usize, 1);
                    scene.instance_handles.fetch(*link as usize);
                }
                for (&instance, &ray) in boxes.iter().zip(owners) {
                    if !set.backdrop.contains(&instance)
                        && scene.records[instance as usize].instance.is_seen_with(self.options)
                    {
                        self.cast::<1>(instance, &mut [usize::from(ray)].into_iter());
                    }
                }
            })?;
        }
        Some(())
    }

    /// Sends one packet down all trees in the scope.
    fn descend(&mut self, scope: Scope) {
        let (environments, mut limits) = (&self.scene.environments, [DONE; PACKET_SIZE]);
        for ((limit, answer), ray) in limits.iter_mut().zip(&*self.answers).zip(self.rays) {
            *limit = answer.limit(ray);
        }
        let (packet, all) =
            (&environments.index.tree.packet_of(self.rays), (1 << self.rays.len()) - 1);
        for set in environments.named_by(scope) {
            self.descend_set(set, &set.backdrop, (packet, all), &mut limits);
        }
        if let Some(index) = environments.index_for(scope) {
            index.descend_packet(
                packet,
                all,
                self.options.layers,
                &mut limits,
                &mut |proxy, live, limits| {
                    let set = environments.indexed(proxy);
                    self.descend_set(set, &[], (packet, live), limits);
                    set.endless.iter().for_each(|&instance| self.reach(instance, live, limits));
                },
            );
        }
    }

    /// Passes over the instances in `done`.
    fn descend_set(
        &mut self,
        set: &InstanceSet,
        done: &[u32],
        (packet, live): (&RayPacket, u32),
        limits: &mut Limits,
    ) {
        for (each, has_others) in set.trees.iter().zip(set.has_others) {
            if has_others || done.is_empty() && !each.tree.is_empty() {
                each.tree.descend_packet(
                    packet,
                    live,
                    self.options.layers,
                    limits,
                    &mut |proxy, live, limits| {
                        if !done.contains(&each.owner_at(proxy)) {
                            self.reach(each.owner_at(proxy), live, limits);
                        }
                    },
                );
            }
        }
    }

    fn reach(&mut self, instance: u32, live: u32, limits: &mut Limits) {
        if self.scene.records[instance as usize].instance.is_seen_with(self.options) {
            self.cast::<PACKET_SIZE>(instance, &mut set_bits::<PACKET_SIZE>(live.into()));
            for index in set_bits::<PACKET_SIZE>(live.into()) {
                limits[index] = self.answers[index].limit(&self.rays[index]);
            }
        }
    }
}
