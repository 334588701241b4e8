//! Finds the instances that a whole sensor may meet, without its rays.

use super::instance::Instance;
use super::store::Scene;
use crate::dynamic::Measures;
use crate::query::sealed::DONE;
use crate::query::{Geometry, QueryOptions};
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

    /// Visits the endless instances, and those whose boxes have a finite measure, until a visit gives `None`.
    /// Within each tree, low measures come first.
    pub(crate) fn try_for_each_instance_by(
        &self,
        measures: &Measures<'_>,
        options: &QueryOptions<'_>,
        visit: &mut dyn FnMut(&Instance, &dyn Geometry) -> Option<()>,
    ) -> Option<()> {
        let mut outcome = Some(());
        self.search(
            f64::MAX,
            options,
            &|tree, limit, visit| tree.descend_by(measures, limit, options.layers, visit),
            &mut |index, _, limit| {
                let instance = &self.records[index as usize].instance;
                outcome = visit(instance, self.geometry_of(instance).as_geometry());
                *limit = outcome.map_or(DONE, |()| *limit);
            },
        );
        outcome
    }
}
