//! Queries on one instance that take its static neighbours into account.

use super::geometry::SceneGeometry;
use super::instance::Instance;
use super::store::Scene;
use crate::collide::{Neighbours, gather_contacts};
use crate::convex::Placed;
use crate::query::sealed::Member;
use crate::query::{InstanceId, Manifold, QueryOptions};
use crate::volume::Aabb;

impl Scene {
    /// Adds the contacts of a shape that is given in an instance's frame. `is_seen` says which other
    /// instances the shape can touch.
    pub(super) fn gather_on(
        &self,
        id: InstanceId,
        is_seen: &dyn Fn(&Instance) -> bool,
        shape: &Placed<'_>,
        options: &QueryOptions<'_>,
        list: &mut Vec<Manifold>,
    ) {
        let (fixed, own) = (&self.trees[0], &self.records[id.index()].instance);
        let any = |near: &Aabb, test: &mut dyn FnMut(&Member<'_>) -> bool| {
            let mut is_found = false;
            fixed.tree.for_each_on_layers(&near.placed(&own.pose), u64::MAX, &mut |proxy| {
                let other = self.id_at(fixed.owners[proxy.index()]);
                if !is_found && other != id && is_seen(&self.records[other.index()].instance) {
                    let member = self.member(other);
                    is_found = test(&Member { pose: member.pose.seen_from(&own.pose), ..member });
                }
            });
            is_found
        };
        let neighbours = Neighbours { any: &any, offset: own.pose.translation };
        match self.geometry_of(own) {
            SceneGeometry::HeightField(field) => {
                gather_contacts(&**field, shape, options, &neighbours, list)
            }
            other => other.as_geometry().gather_contacts(shape, options, list),
        }
    }
}
