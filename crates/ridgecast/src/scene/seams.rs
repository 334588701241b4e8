//! Queries on one instance that take the rest of the scene into account, so that floors and walls made
//! of flush pieces are smooth.

use super::body::Body;
use super::environments::{InstanceSet, Scope};
use super::instance::Instance;
use super::store::Scene;
use crate::collide::{Neighbours, Surroundings, gather_contacts, smoothed};
use crate::convex::Placed;
use crate::math::Pose;
use crate::query::sealed::{Member, MemberKind, ShapeQueries};
use crate::query::{Manifold, QueryOptions};
use crate::volume::Aabb;

/// One instance, and which of the others a shape can touch.
pub(super) struct Piece<'a> {
    pub scene: &'a Scene,
    pub body: &'a Body<'a>,
    pub scope: Scope,
    pub is_seen: &'a dyn Fn(&Instance) -> bool,
    pub options: &'a QueryOptions<'a>,
}

impl Piece<'_> {
    fn is_moving(&self) -> bool {
        self.scene.records[self.body.id.index()].instance.is_moving
    }

    /// Calls `work` with the other static instances for which `counts` holds, as seen from `frame`.
    fn with_neighbours<T>(
        &self,
        frame: &Pose,
        counts: &dyn Fn(&Member<'_>) -> bool,
        work: impl FnOnce(&Neighbours<'_>) -> T,
    ) -> T {
        let (scene, environments) = (self.scene, &self.scene.environments);
        let any = |near: &Aabb, test: &mut dyn FnMut(&Member<'_>) -> bool| {
            let (near, mut is_found) = (near.placed(frame), false);
            let mut search = |set: &InstanceSet| {
                for fixed in set.fixed().iter().filter(|each| !each.tree.is_empty()) {
                    fixed.tree.for_each_match(&near, None, &mut |proxy| {
                        let other = fixed.owner(proxy);
                        if !is_found
                            && other != self.body.id.0.index
                            && (self.is_seen)(&scene.records[other as usize].instance)
                        {
                            let body = scene.body(other);
                            let member =
                                Member { pose: body.frame.seen_from(frame), ..body.member() };
                            is_found = counts(&member) && test(&member);
                        }
                    });
                }
            };
            environments.named_by(self.scope).for_each(&mut search);
            if let Some(index) = environments.index_for(self.scope) {
                index.for_each_match(&near, None, &mut |proxy| {
                    search(environments.indexed(proxy.index()))
                });
            }
            is_found
        };
        work(&Neighbours { any: &any, offset: frame.translation })
    }

    /// Adds the contacts of a shape that is given in the instance's frame.
    pub fn gather_contacts(&self, shape: &Placed<'_>, list: &mut Vec<Manifold>) {
        let (frame, is_moving, options) = (&self.body.frame, self.is_moving(), self.options);
        // A solid that holds the shape, such as a trigger volume, would cover every edge within it.
        let counts = |other: &Member<'_>| match other.kind {
            MemberKind::Convex(_) if is_moving => false,
            MemberKind::Convex(solid) => !solid
                .holds(other.pose.local_point(shape.pose.translation), &QueryOptions::EVERYTHING),
            _ => true,
        };
        // Tiles of ground join even as they move. A moving mesh stands alone.
        if let Some(tree) =
            self.body.surface().filter(|tree| !is_moving || tree.depth_of_solid() > 0.0)
        {
            return self.with_neighbours(frame, &counts, |others| {
                gather_contacts(tree, shape, options, others, list)
            });
        }
        let first = list.len();
        self.body.queries().gather_contacts(shape, options, list);
        if let Some(own) = self.body.convex()
            && let Some(&manifold) = list.get(first)
        {
            list.truncate(first);
            list.extend(self.smoothed(frame, &own.at(Pose::IDENTITY), shape, manifold));
        }
    }

    /// The manifold of a convex instance, `own`, as the level gives it. All are given in `frame`.
    pub fn smoothed(
        &self,
        frame: &Pose,
        own: &Placed<'_>,
        shape: &Placed<'_>,
        manifold: Manifold,
    ) -> Option<Manifold> {
        if self.is_moving() {
            return Some(manifold);
        }
        self.with_neighbours(frame, &|_| true, |others| {
            smoothed(own, shape, manifold, &Surroundings::new(others, self.options, shape))
        })
    }
}
