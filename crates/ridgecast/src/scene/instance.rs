//! One placement of a shared geometry.

use super::geometry::GeometryId;
use crate::dynamic::Filter;
use crate::math::Pose;
use crate::query::QueryOptions;

/// A geometry in a place, and what it takes part in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// What it is.
    pub geometry: GeometryId,
    /// Where it is.
    pub pose: Pose,
    /// Two instances that are both not moving never collide. Either kind can be given a new pose.
    pub is_moving: bool,
    /// The layers that it is on, a bit each; by default layer 0 alone. On none, nothing sees it.
    pub layers: u64,
    /// Two instances collide only if each is on a layer that the other has here. By default all.
    pub collides_with: u64,
    /// Instances of one group, such as the parts of a robot, never collide with each other, and a
    /// query can exclude them. By default none.
    pub group: Option<u32>,
}

impl Instance {
    /// A static instance, such as ground or a building.
    pub fn fixed(geometry: GeometryId, pose: Pose) -> Self {
        Self { geometry, pose, is_moving: false, layers: 1, collides_with: u64::MAX, group: None }
    }

    /// A moving one.
    pub fn moving(geometry: GeometryId, pose: Pose) -> Self {
        Self { is_moving: true, ..Self::fixed(geometry, pose) }
    }

    /// The same with other [`layers`](Self::layers).
    #[must_use]
    pub fn on_layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// The same with another [`collides_with`](Self::collides_with).
    #[must_use]
    pub fn colliding_with(self, layers: u64) -> Self {
        Self { collides_with: layers, ..self }
    }

    /// The same in a [`group`](Self::group).
    #[must_use]
    pub fn in_group(self, group: u32) -> Self {
        Self { group: Some(group), ..self }
    }

    #[inline]
    pub(super) fn is_seen_with(&self, options: &QueryOptions<'_>) -> bool {
        self.layers & options.layers != 0
            && (self.group.is_none() || self.group != options.excluded_group)
    }

    #[inline]
    pub(super) fn filter(&self) -> Filter {
        Filter::new(self.layers, self.collides_with, self.group)
    }
}
