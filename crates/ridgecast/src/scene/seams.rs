//! Queries on one instance that take the rest of the scene into account, so that floors and walls made
//! of flush pieces are smooth.

use super::geometry::SceneGeometry;
use super::instance::Instance;
use super::store::Scene;
use crate::collide::{Neighbours, Surroundings, cast_shape, gather_contacts, smoothed};
use crate::convex::{Placed, Sweep};
use crate::math::{Pose, Vec3};
use crate::query::sealed::{Member, MemberKind, ShapeQueries};
use crate::query::{ConvexPair, Impact, InstanceId, Manifold, Part, QueryOptions};
use crate::volume::Aabb;

/// One instance, and which of the others a shape can touch.
pub(super) struct Piece<'a> {
    pub scene: &'a Scene,
    pub id: InstanceId,
    pub is_seen: &'a dyn Fn(&Instance) -> bool,
    pub options: &'a QueryOptions<'a>,
}

impl Piece<'_> {
    fn instance(&self) -> &Instance {
        &self.scene.records[self.id.index()].instance
    }

    /// Calls `work` with the other static instances for which `counts` holds, as seen from `frame`.
    fn with_neighbours<T>(
        &self,
        frame: &Pose,
        counts: &dyn Fn(&Member<'_>) -> bool,
        work: impl FnOnce(&Neighbours<'_>) -> T,
    ) -> T {
        let (scene, fixed) = (self.scene, &self.scene.trees[0]);
        let any = |near: &Aabb, test: &mut dyn FnMut(&Member<'_>) -> bool| {
            let mut is_found = false;
            fixed.tree.for_each_match(&near.placed(frame), None, &mut |proxy| {
                let other = scene.id_at(fixed.owners[proxy.index()]);
                if !is_found
                    && other != self.id
                    && (self.is_seen)(&scene.records[other.index()].instance)
                {
                    let member = scene.member(other);
                    let member = Member { pose: member.pose.seen_from(frame), ..member };
                    is_found = counts(&member) && test(&member);
                }
            });
            is_found
        };
        work(&Neighbours { any: &any, offset: frame.translation })
    }

    /// Adds the contacts of a shape that is given in the instance's frame.
    pub fn gather_contacts(&self, shape: &Placed<'_>, list: &mut Vec<Manifold>) {
        let (Instance { pose: frame, is_moving, .. }, options) = (self.instance(), self.options);
        // A solid that holds the shape, such as a trigger volume, would cover every edge within it.
        let counts = |other: &Member<'_>| match other.kind {
            MemberKind::Convex(_) if *is_moving => false,
            MemberKind::Convex(solid) => !solid
                .holds(other.pose.local_point(shape.pose.translation), &QueryOptions::EVERYTHING),
            _ => true,
        };
        match self.scene.geometry_of(self.instance()) {
            SceneGeometry::HeightField(field) => self.with_neighbours(frame, &counts, |others| {
                gather_contacts(&**field, shape, options, others, list)
            }),
            SceneGeometry::Mesh(mesh) if *is_moving => mesh.gather_contacts(shape, options, list),
            SceneGeometry::Mesh(mesh) => self.with_neighbours(frame, &counts, |others| {
                gather_contacts(&**mesh, shape, options, others, list)
            }),
            SceneGeometry::Terrain(terrain) => terrain.gather_contacts(shape, options, list),
            SceneGeometry::Convex(own) if options.accepts(Part::WHOLE) => {
                let own = own.at(Pose::IDENTITY);
                let manifold = ConvexPair::default().contacts(&own, shape);
                list.extend(
                    manifold.and_then(|manifold| self.smoothed(frame, &own, shape, manifold)),
                );
            }
            SceneGeometry::Convex(_) => {}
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
        if self.instance().is_moving {
            return Some(manifold);
        }
        self.with_neighbours(frame, &|_| true, |others| {
            smoothed(own, shape, manifold, &Surroundings::new(others, self.options, shape))
        })
    }
}

impl SceneGeometry {
    /// The first touch of a sweep in this geometry's frame. `clearance` gives the distance from the
    /// sweep's start to the whole scene.
    pub(super) fn first_impact(
        &self,
        sweep: &Sweep<'_>,
        until: f64,
        options: &QueryOptions<'_>,
        clearance: &dyn Fn() -> f64,
    ) -> Option<Impact> {
        match self {
            Self::HeightField(field) => cast_shape(&**field, sweep, until, options, clearance),
            Self::Mesh(mesh) => cast_shape(&**mesh, sweep, until, options, clearance),
            Self::Terrain(terrain) => terrain.first_impact(sweep, until, options),
            Self::Convex(own) => {
                options.accepts(Part::WHOLE).then_some(())?;
                let still = Sweep::new(own.at(Pose::IDENTITY), Vec3::ZERO);
                let impact =
                    ConvexPair::default().impact_unless_passing(&still, sweep, Some(clearance));
                impact.filter(|impact| impact.fraction <= until)
            }
        }
    }
}
