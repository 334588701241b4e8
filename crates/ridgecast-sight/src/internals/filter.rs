//! Query filters as plain data, which a front end can build without a closure.

use super::input::GeometryRef;
use ridgecast::{Part, QueryOptions};

/// Which instances of a scene a query sees.
#[derive(Clone, Debug)]
pub struct InstanceFilter {
    layers: u64,
    excluded_group: Option<u32>,
    environment: Option<u32>,
    /// Sorted.
    excluded_instances: Vec<usize>,
}

impl InstanceFilter {
    /// The mask that has every layer.
    pub const ALL_LAYERS: u64 = u64::MAX;

    /// Sees the instances on any of `layers`, except those in a group and those with these indices.
    pub fn new(
        layers: u64,
        excluded_group: Option<u32>,
        mut excluded_instances: Vec<usize>,
    ) -> Self {
        excluded_instances.sort_unstable();
        Self { layers, excluded_group, environment: None, excluded_instances }
    }

    /// The same, but blind to the instances of all other environments.
    #[must_use]
    pub fn in_environment(self, environment: Option<u32>) -> Self {
        Self { environment, ..self }
    }

    /// Whether it filters nothing out.
    pub fn sees_everything(&self) -> bool {
        self.layers == Self::ALL_LAYERS
            && self.excluded_group.is_none()
            && self.environment.is_none()
            && self.excluded_instances.is_empty()
    }

    /// Calls `query` with this filter as the engine's options.
    pub fn with<T>(&self, query: impl FnOnce(&QueryOptions<'_>) -> T) -> T {
        let is_seen = |part: Part| {
            part.instance()
                .is_none_or(|id| self.excluded_instances.binary_search(&id.index()).is_err())
        };
        let mut options = QueryOptions::default().on_layers(self.layers);
        options = self.excluded_group.map_or(options, |group| options.excluding_group(group));
        options = self.environment.map_or(options, |number| options.in_environment(number));
        // A predicate slows every query down, so there is none unless it is needed.
        query(&if self.excluded_instances.is_empty() { options } else { options.only(&is_seen) })
    }
}

/// Names the first exclusion that matches nothing in a geometry, as `group 3` or `instance 9`.
pub fn unmatched_exclusion(
    geometry: GeometryRef<'_>,
    group: Option<u32>,
    instances: &[usize],
) -> Option<String> {
    let groups: Vec<_> = match geometry {
        GeometryRef::Scene(scene) => {
            scene.instances().map(|(_, instance)| instance.group).collect()
        }
        _ => Vec::new(),
    };
    let group = group.filter(|&group| !groups.contains(&Some(group)));
    let instance = instances.iter().find(|&&index| index >= groups.len());
    group
        .map(|group| format!("group {group}"))
        .or(instance.map(|index| format!("instance {index}")))
}
