//! One frame's collision detection: the broad phase, the narrow phase, and the events for pairs
//! that began and ended.

use super::geometry::SceneGeometry;
use super::instance::Instance;
use super::seams::Piece;
use super::store::Scene;
use crate::collide::members_intersect;
use crate::convex::Placed;
use crate::dynamic::Proxy;
use crate::math::Pose;
use crate::memory::prefetch_run;
use crate::parallel::for_each_chunk;
use crate::query::{ConvexPair, InstanceId, Manifold, Part, QueryOptions};
use std::ops::Range;

/// Enough pairs to outweigh handing them to a thread, and few enough to balance the load.
const PAIRS_PER_TASK: usize = 1024;

/// How many pairs ahead to prefetch. Testing that many takes about as long as a cache miss.
const FETCH_AHEAD: usize = 6;

/// What [`Scene::collide`] found. Keep one from frame to frame: it remembers the last frame's pairs,
/// and holds all the memory that a frame needs.
///
/// Each pair has the lower handle first, and every list is in the order of its pairs. Nothing
/// depends on the number of threads, or on how the scene came to be as it is.
#[derive(Clone, Debug, Default)]
pub struct Collisions {
    proxies: Vec<[Proxy; 2]>,
    /// Two instance indices in one number, which sorts fastest.
    candidates: Vec<u64>,
    /// Tasks that this frame does not need are empty, and keep their memory.
    tasks: Vec<Task>,
    touching: Vec<[InstanceId; 2]>,
    before: Vec<[InstanceId; 2]>,
    began: Vec<[InstanceId; 2]>,
    ended: Vec<[InstanceId; 2]>,
}

#[derive(Clone, Debug, Default)]
struct Task {
    pairs: Vec<([InstanceId; 2], Range<usize>)>,
    manifolds: Vec<Manifold>,
}

/// Two instances that touch, overlap or are within the scene's margin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision<'a> {
    /// The lower handle first.
    pub instances: [InstanceId; 2],
    /// Normals point from the first toward the second. Contacts need a convex side, so between two
    /// meshes or grounds this is empty.
    pub manifolds: &'a [Manifold],
}

impl Collisions {
    /// Every pair that collides now.
    pub fn iter(&self) -> impl Iterator<Item = Collision<'_>> {
        self.tasks.iter().flat_map(|task| {
            task.pairs.iter().map(|(instances, range)| Collision {
                instances: *instances,
                manifolds: &task.manifolds[range.clone()],
            })
        })
    }

    /// The number of those pairs.
    pub fn len(&self) -> usize {
        self.touching.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.touching.is_empty()
    }

    /// The pairs that collide now, and did not in the frame before.
    pub fn began(&self) -> &[[InstanceId; 2]] {
        &self.began
    }

    /// The pairs that did and no longer do. If one of the two was removed, its handle is stale.
    pub fn ended(&self) -> &[[InstanceId; 2]] {
        &self.ended
    }

    fn compare_with_last_frame(&mut self) {
        std::mem::swap(&mut self.before, &mut self.touching);
        self.touching.clear();
        self.touching
            .extend(self.tasks.iter().flat_map(|task| task.pairs.iter().map(|pair| pair.0)));
        list_missing(&self.touching, &self.before, &mut self.began);
        list_missing(&self.before, &self.touching, &mut self.ended);
    }
}

/// The pairs of one sorted list that the other lacks.
fn list_missing(
    pairs: &[[InstanceId; 2]],
    mut others: &[[InstanceId; 2]],
    missing: &mut Vec<[InstanceId; 2]>,
) {
    missing.clear();
    missing.extend(pairs.iter().filter(|&pair| {
        while let [other, rest @ ..] = others
            && other.map(InstanceId::index) < pair.map(InstanceId::index)
        {
            others = rest;
        }
        others.first() != Some(pair)
    }));
}

impl Scene {
    /// Finds all that collides now, on rayon's current thread pool. The broad phase is a
    /// [`DynamicTree`](crate::DynamicTree), and the narrow phase that of [`ConvexPair`] and
    /// [`Geometry::contacts`](crate::Geometry::contacts).
    pub fn collide(&mut self, collisions: &mut Collisions) {
        self.trees[1].tree.pairs(&mut collisions.proxies);
        self.list_candidates(&collisions.proxies, &mut collisions.candidates);
        let Collisions { candidates, tasks, .. } = collisions;
        let needed = candidates.len().div_ceil(PAIRS_PER_TASK);
        tasks.resize_with(tasks.len().max(needed), Task::default);
        for task in tasks.iter_mut() {
            task.pairs.clear();
            task.manifolds.clear();
        }
        for_each_chunk(&mut tasks[..needed], 1, |number, task| {
            let keys = &candidates[number * PAIRS_PER_TASK..];
            for (place, &key) in keys.iter().enumerate().take(PAIRS_PER_TASK) {
                // The first instance of each pair comes in order, but the second is scattered in
                // memory.
                if let Some(&later) = keys.get(place + FETCH_AHEAD) {
                    prefetch_run(&self.records, later as u32 as usize, 1);
                    self.instance_handles.fetch(later as u32 as usize);
                }
                self.collide_pair(
                    [self.id_at((key >> 32) as u32), self.id_at(key as u32)],
                    &mut task[0],
                );
            }
        });
        collisions.compare_with_last_frame();
    }

    fn list_candidates(&self, moving_pairs: &[[Proxy; 2]], candidates: &mut Vec<u64>) {
        let [fixed, moving] = &self.trees;
        let key =
            |one: u32, other: u32| u64::from(one.min(other)) << 32 | u64::from(one.max(other));
        candidates.clear();
        let owner = |proxy: Proxy| moving.owners[proxy.index()];
        let filter_of = |index: u32| self.records[index as usize].instance.filter();
        candidates.extend(moving_pairs.iter().map(|&[one, other]| key(owner(one), owner(other))));
        if !fixed.tree.is_empty() {
            for (proxy, bounds) in moving.tree.iter() {
                let filter = filter_of(owner(proxy));
                fixed.tree.for_each_match(&bounds, Some(&filter), &mut |other| {
                    candidates.push(key(owner(proxy), fixed.owners[other.index()]));
                });
            }
        }
        for &terrain in &self.endless {
            let meets_static = self.records[terrain as usize].instance.is_moving;
            for each in &self.trees[usize::from(!meets_static)..] {
                let others = each.tree.iter().map(|(proxy, _)| each.owners[proxy.index()]);
                let matching =
                    others.filter(|&other| filter_of(other).matches(&filter_of(terrain)));
                candidates.extend(matching.map(|other| key(terrain, other)));
            }
        }
        candidates.sort_unstable();
    }

    #[inline]
    fn collide_pair(&self, ids: [InstanceId; 2], Task { pairs, manifolds }: &mut Task) {
        let (one, other) =
            (&self.records[ids[0].index()].instance, &self.records[ids[1].index()].instance);
        let (first, margin) = (manifolds.len(), self.margin);
        let is_seen = [other, one]
            .map(|mover| move |piece: &Instance| piece.filter().matches(&mover.filter()));
        let options = &QueryOptions::EVERYTHING;
        let mut gather = |side: usize, shape| {
            let (surface, mover) = if side == 0 { (one, other) } else { (other, one) };
            let frame = &surface.pose;
            let shape = Placed { shape, pose: mover.pose.seen_from(frame), margin };
            Piece { scene: self, id: ids[side], is_seen: &is_seen[side], options }
                .gather_contacts(&shape, manifolds);
            for manifold in &mut manifolds[first..] {
                manifold.place(frame, ids[side]);
                if side == 1 {
                    *manifold = manifold.flipped();
                }
            }
        };
        match (self.geometry_of(one), self.geometry_of(other)) {
            (SceneGeometry::Convex(own), SceneGeometry::Convex(shape)) => {
                let (placed, part) = (
                    Placed { shape, pose: other.pose, margin },
                    Part::WHOLE.of_instance(Some(ids[0])),
                );
                ConvexPair::default().on_contacts(&own.at(one.pose), &placed, part, |manifold| {
                    if one.is_moving && other.is_moving {
                        return manifolds.push(manifold);
                    }
                    let (side, shapes) = (usize::from(one.is_moving), [own.at(one.pose), placed]);
                    let piece =
                        Piece { scene: self, id: ids[side], is_seen: &is_seen[side], options };
                    let turned =
                        |manifold: Manifold| if side == 1 { manifold.flipped() } else { manifold };
                    let (own, mover) = (
                        Placed { margin: 0.0, ..shapes[side] },
                        Placed { margin, ..shapes[1 - side] },
                    );
                    manifolds.extend(
                        piece.smoothed(&Pose::IDENTITY, &own, &mover, turned(manifold)).map(turned),
                    );
                });
            }
            (_, SceneGeometry::Convex(shape)) => gather(0, shape),
            (SceneGeometry::Convex(shape), _) => gather(1, shape),
            _ if members_intersect(&self.member(ids[0]), &self.member(ids[1])) => {
                pairs.push((ids, first..first))
            }
            _ => {}
        }
        if manifolds.len() > first {
            pairs.push((ids, first..manifolds.len()));
        }
    }
}
