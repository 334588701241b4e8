//! One frame's collision detection: the broad phase, the narrow phase, and the events for pairs
//! that began and ended.

use super::candidates::Pair;
use super::environments::Scope;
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
use crate::revision::Revision;
use std::ops::Range;

/// Enough pairs to outweigh handing them to a thread, and few enough to balance the load.
const PAIRS_PER_TASK: usize = 1024;

/// How many pairs ahead to prefetch. Testing that many takes about as long as a cache miss.
const FETCH_AHEAD: usize = 6;

/// What [`Scene::collide`] found. Keep one from frame to frame: it remembers the last frame's pairs,
/// reuses the contacts of those that have not moved, and holds all the memory that a frame needs.
///
/// Each pair has the lower handle first, and every list is in the order of its pairs. Nothing
/// depends on the number of threads, or on how the scene came to be as it is.
#[derive(Clone, Debug, Default)]
pub struct Collisions {
    proxies: Vec<[Proxy; 2]>,
    candidates: Vec<Pair>,
    /// Tasks that this frame does not need are empty, and keep their memory.
    tasks: Vec<Task>,
    /// The tasks of the frame before.
    earlier: Vec<Task>,
    touching: Vec<[InstanceId; 2]>,
    before: Vec<[InstanceId; 2]>,
    began: Vec<[InstanceId; 2]>,
    ended: Vec<[InstanceId; 2]>,
}

#[derive(Clone, Debug, Default)]
struct Task {
    /// One for each of its candidates, in order.
    outcomes: Vec<Outcome>,
    manifolds: Vec<Manifold>,
}

/// What the narrow phase found for one candidate.
#[derive(Clone, Debug)]
struct Outcome {
    instances: [InstanceId; 2],
    /// The last change to anything that the outcome depends on. A revision belongs to one update of one
    /// scene, so the same pair with the same revision has the same outcome, even in a clone.
    revision: Revision,
    manifolds: Range<u32>,
    is_touching: bool,
}

impl Task {
    fn manifolds_of(&self, Outcome { manifolds, .. }: &Outcome) -> &[Manifold] {
        &self.manifolds[manifolds.start as usize..manifolds.end as usize]
    }

    fn collisions(&self) -> impl Iterator<Item = Collision<'_>> {
        let touching = self.outcomes.iter().filter(|outcome| outcome.is_touching);
        touching.map(|outcome| Collision {
            instances: outcome.instances,
            manifolds: self.manifolds_of(outcome),
        })
    }
}

/// Looks up the last frame's outcomes, for pairs that come in order.
struct Recall<'a> {
    tasks: &'a [Task],
    /// The first task's outcomes up to here have been passed.
    place: usize,
}

impl<'a> Recall<'a> {
    fn find(&mut self, instances: [InstanceId; 2]) -> Option<(&'a Task, &'a Outcome)> {
        let is_before = |outcome: &Outcome| {
            outcome.instances.map(InstanceId::index) < instances.map(InstanceId::index)
        };
        let is_passed = |task: &Task| task.outcomes.last().is_some_and(is_before);
        if is_passed(self.tasks.first()?) {
            (self.tasks, self.place) = (&self.tasks[self.tasks.partition_point(is_passed)..], 0);
        }
        let task = self.tasks.first()?;
        self.place += task.outcomes[self.place..].iter().position(|outcome| !is_before(outcome))?;
        Some((task, &task.outcomes[self.place]))
            .filter(|(_, outcome)| outcome.instances == instances)
    }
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
        self.tasks.iter().flat_map(Task::collisions)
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
        self.touching.extend(
            self.tasks.iter().flat_map(Task::collisions).map(|collision| collision.instances),
        );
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
        let Collisions { proxies, candidates, tasks, earlier, .. } = collisions;
        self.list_candidates(proxies, candidates);

        std::mem::swap(tasks, earlier);
        let needed = candidates.len().div_ceil(PAIRS_PER_TASK);
        tasks.resize_with(tasks.len().max(needed), Task::default);
        for task in tasks.iter_mut() {
            task.outcomes.clear();
            task.manifolds.clear();
        }
        for_each_chunk(&mut tasks[..needed], 1, |number, task| {
            let (pairs, mut recall) =
                (&candidates[number * PAIRS_PER_TASK..], Recall { tasks: earlier, place: 0 });
            for (place, &pair) in pairs.iter().enumerate().take(PAIRS_PER_TASK) {
                // The first instance of each pair comes in order, but the second is scattered in
                // memory.
                if let Some([_, later]) = pairs.get(place + FETCH_AHEAD).map(|pair| pair.indices())
                {
                    prefetch_run(&self.records, later as usize, 1);
                    self.instance_handles.fetch(later as usize);
                }
                self.settle(pair, &mut recall, &mut task[0]);
            }
        });
        collisions.compare_with_last_frame();
    }

    /// Adds a candidate's outcome to the task: the last frame's if nothing has changed, or else a new one.
    #[inline]
    fn settle(&self, pair: Pair, recall: &mut Recall<'_>, task: &mut Task) {
        let indices = pair.indices();
        let ([one, other], instances) = (
            indices.map(|index| &self.records[index as usize]),
            indices.map(|index| self.id_at(index)),
        );
        let scope = one
            .instance
            .environment
            .or(other.instance.environment)
            .map_or(Scope::Shared, Scope::Environment);
        // All but two moving convex shapes may have their contacts smoothed over the static pieces around them.
        let stands_alone = |instance: &Instance| {
            instance.is_moving && matches!(self.geometry_of(instance), SceneGeometry::Convex(_))
        };
        let mut revision = one.revision.max(other.revision);
        if !(stands_alone(&one.instance) && stands_alone(&other.instance)) {
            revision = self
                .environments
                .named_by(scope)
                .fold(revision, |last, set| last.max(set.fixed_revision));
        }
        let first = task.manifolds.len() as u32;
        let is_touching =
            match recall.find(instances).filter(|(_, known)| known.revision == revision) {
                Some((earlier, known)) => {
                    task.manifolds.extend_from_slice(earlier.manifolds_of(known));
                    known.is_touching
                }
                None => self.collide_pair(indices, scope, &mut task.manifolds),
            };
        let manifolds = first..task.manifolds.len() as u32;
        task.outcomes.push(Outcome { instances, revision, manifolds, is_touching });
    }

    /// The narrow phase. Adds the pair's manifolds, and says whether it collides.
    #[inline]
    fn collide_pair(&self, indices: [u32; 2], scope: Scope, manifolds: &mut Vec<Manifold>) -> bool {
        let (bodies, [one, other]) = (
            [self.body(indices[0]), self.body(indices[1])],
            indices.map(|index| &self.records[index as usize].instance),
        );
        let (first, margin) = (manifolds.len(), self.margin);
        let is_seen = [other, one]
            .map(|mover| move |piece: &Instance| piece.filter().matches(&mover.filter()));
        let options = &QueryOptions::EVERYTHING;
        let piece = |side: usize| Piece {
            scene: self,
            body: &bodies[side],
            scope,
            is_seen: &is_seen[side],
            options,
        };
        let turned =
            |side: usize, manifold: Manifold| if side == 1 { manifold.flipped() } else { manifold };
        let mut gather = |side: usize, shape: &crate::convex::Convex| {
            let frame = &bodies[side].frame;
            let shape = Placed { margin, ..shape.at(bodies[1 - side].frame.seen_from(frame)) };
            piece(side).gather_contacts(&shape, manifolds);
            for manifold in &mut manifolds[first..] {
                manifold.place(frame, bodies[side].id);
                *manifold = turned(side, *manifold);
            }
        };
        match (bodies[0].convex(), bodies[1].convex()) {
            (Some(own), Some(shape)) => {
                let shapes =
                    [own.at(bodies[0].frame), Placed { margin, ..shape.at(bodies[1].frame) }];
                let part = Part::WHOLE.of_instance(Some(bodies[0].id));
                ConvexPair::default().on_contacts(&shapes[0], &shapes[1], part, |manifold| {
                    if one.is_moving && other.is_moving {
                        return manifolds.push(manifold);
                    }
                    let side = usize::from(one.is_moving);
                    let (own, mover) = (
                        Placed { margin: 0.0, ..shapes[side] },
                        Placed { margin, ..shapes[1 - side] },
                    );
                    let smoothed =
                        piece(side).smoothed(&Pose::IDENTITY, &own, &mover, turned(side, manifold));
                    manifolds.extend(smoothed.map(|manifold| turned(side, manifold)));
                });
            }
            (None, Some(shape)) => gather(0, shape),
            (Some(shape), None) => gather(1, shape),
            (None, None) => return members_intersect(&bodies[0].member(), &bodies[1].member()),
        }
        manifolds.len() > first
    }
}
