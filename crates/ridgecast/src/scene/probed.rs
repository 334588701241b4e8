//! Finds out whether height probes can meet anything but the ground.

use super::instance::Instance;
use super::store::Scene;
use crate::query::QueryOptions;
use crate::query::sealed::DONE;
use crate::volume::Aabb;

impl Scene {
    /// The instance that a query within `bounds` may meet, if there is exactly one.
    pub(crate) fn only_instance_near(
        &self,
        bounds: &Aabb,
        options: &QueryOptions<'_>,
    ) -> Option<&Instance> {
        let (mut found, mut count) = (None, 0);
        self.search(
            0.0,
            options,
            &|tree, limit, visit| tree.descend_near(bounds, limit, options.layers, visit),
            &mut |index, _, limit| {
                (found, count) = (Some(index), count + 1);
                *limit = if count > 1 { DONE } else { *limit };
            },
        );
        found.filter(|_| count == 1).map(|index| &self.records[index as usize].instance)
    }
}
