//! One placement of a shared geometry.

use super::geometry::{GeometryId, SceneGeometry};
use crate::dynamic::Filter;
use crate::error::Error;
use crate::limits::{MAX_ENVIRONMENTS, MAX_SCALE};
use crate::math::{Pose, Vec3};
use crate::query::QueryOptions;

const UNSCALED: Vec3 = Vec3::splat(1.0);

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
    /// The factors along the geometry's own axes, applied before the pose; by default 1. A negative one
    /// mirrors, and the outside stays outside. Only meshes, hulls, boxes and triangles may have factors of
    /// different magnitudes.
    pub scale: Vec3,
    /// The environment that it belongs to, below [`MAX_ENVIRONMENTS`](crate::limits::MAX_ENVIRONMENTS).
    /// Instances of different environments never meet, even on the same spot. By default it has none, and
    /// is shared by all.
    pub environment: Option<u32>,
}

impl Instance {
    /// A static instance, such as ground or a building.
    pub fn fixed(geometry: GeometryId, pose: Pose) -> Self {
        Self {
            geometry,
            pose,
            is_moving: false,
            layers: 1,
            collides_with: u64::MAX,
            group: None,
            scale: UNSCALED,
            environment: None,
        }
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

    /// The same with one [`scale`](Self::scale) along all axes.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        self.scaled_by_axis([factor; 3])
    }

    /// The same with another [`scale`](Self::scale).
    #[must_use]
    pub fn scaled_by_axis(self, factors: impl Into<Vec3>) -> Self {
        Self { scale: factors.into(), ..self }
    }

    /// The same in an [`environment`](Self::environment).
    #[must_use]
    pub fn in_environment(self, environment: u32) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Scales a point of the geometry, and then turns and moves it.
    #[inline]
    pub fn transform_point(&self, point: impl Into<Vec3>) -> Vec3 {
        self.pose.transform_point(point.into().times(self.scale))
    }

    /// Checks the scale and the environment against the limits, and that this geometry can take the scale.
    pub(crate) fn validate(&self, geometry: &SceneGeometry) -> Result<(), Error> {
        let (size, refuse) = (self.scale.abs(), |remedy| {
            Err(Error::invalid("the instance's scale", self.scale.to_array(), remedy))
        });
        if !size.to_array().iter().all(|factor| (1.0 / MAX_SCALE..=MAX_SCALE).contains(factor)) {
            return refuse(format!("use magnitudes from {:e} to {MAX_SCALE:e}", 1.0 / MAX_SCALE));
        }
        if size != Vec3::splat(size.x) && !geometry.scales_by_axis() {
            return refuse("only meshes, hulls, boxes and triangles scale by axis; give spheres, capsules, cylinders and ground one magnitude".to_owned());
        }
        if self.is_scaled() && matches!(geometry, SceneGeometry::Forest(_)) {
            return refuse("a forest cannot be scaled; change its recipe".to_owned());
        }
        match self.environment {
            Some(number @ MAX_ENVIRONMENTS..) => Err(Error::invalid(
                "the instance's environment",
                number,
                format!("use a number below {MAX_ENVIRONMENTS}"),
            )),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn is_scaled(&self) -> bool {
        self.scale != UNSCALED
    }

    /// The pose and the scale for shape queries. Mirroring two axes is a half turn, which this moves into
    /// the pose. So only x is ever mirrored, and ground keeps its solid below it.
    #[inline]
    pub(super) fn frame(&self) -> (Pose, Vec3) {
        if self.scale.y > 0.0 && self.scale.z > 0.0 {
            return (self.pose, self.scale);
        }
        let [y, z] = [self.scale.y, self.scale.z].map(f64::signum);
        let half_turn = Vec3::new(y * z, y, z);
        (self.pose.after_scaling(half_turn), self.scale.times(half_turn))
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
