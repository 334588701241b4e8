//! Finds the instances that one query may reach, in all the trees that it sees.

use super::environments::{InstanceSet, Scope};
use super::store::Scene;
use crate::dynamic::{DynamicTree, Proxy};
use crate::query::QueryOptions;

/// Searches a tree up to a limit, which each visit may lower.
pub(super) type Descend<'a> = dyn Fn(&DynamicTree, f64, &mut dyn FnMut(Proxy, &mut f64)) + 'a;

/// Gets an instance's index, the options for its geometry, and the limit, which it may lower.
pub(super) type Visit<'a> = dyn FnMut(u32, &QueryOptions<'_>, &mut f64) + 'a;

impl Scene {
    /// Visits the instances that `descend` finds, and the endless terrains.
    pub(super) fn search(
        &self,
        mut limit: f64,
        options: &QueryOptions<'_>,
        descend: &Descend<'_>,
        visit: &mut Visit<'_>,
    ) {
        let (environments, scope) = (&self.environments, Scope::of(options));
        let mut reach = |index: u32, limit: &mut f64| {
            if *limit >= 0.0 && self.records[index as usize].instance.is_seen_with(options) {
                options.within(Some(self.id_at(index)), |options| visit(index, options, limit));
            }
        };
        let mut search_set = |set: &InstanceSet, limit: &mut f64| {
            for each in set.trees.iter().filter(|each| !each.tree.is_empty()) {
                descend(&each.tree, *limit, &mut |proxy, tree_limit| {
                    reach(each.owner(proxy), limit);
                    *tree_limit = *limit;
                });
            }
            // Terrains come last, since a low limit saves them the most work.
            set.endless.iter().for_each(|&index| reach(index, limit));
        };
        if let Some(index) = environments.index_for(scope) {
            descend(index, limit, &mut |proxy, index_limit| {
                search_set(environments.indexed(proxy.index()), &mut limit);
                *index_limit = limit;
            });
        }
        environments.named_by(scope).for_each(|set| search_set(set, &mut limit));
    }
}
