//! The answers to queries about distances and sweeps.

use super::part::{InstanceId, Part};
use crate::convex::gap::Gap;
use crate::math::{Pose, Vec3, lesser};

/// The point of a geometry that is nearest to another point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosestPoint {
    /// Metres between the two; 0 within a solid.
    pub distance: f64,
    /// On the geometry. Within a solid, it is the point that was asked about.
    pub point: Vec3,
    /// What it belongs to.
    pub part: Part,
}

/// Where two things are nearest to each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// Metres between them; 0 if they touch or overlap.
    pub distance: f64,
    /// On the first and on the second. At distance 0, both are one point that they share.
    pub points: [Vec3; 2],
    /// What those points belong to.
    pub parts: [Part; 2],
}

/// The result of a shape cast: its time of impact, and where the shape first touches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The time of impact, as a share of the motion from 0 to 1.
    pub fraction: f64,
    /// On what was touched.
    pub point: Vec3,
    /// From there toward the moving shape, of length 1.
    pub normal: Vec3,
    /// What was touched.
    pub part: Part,
}

impl Separation {
    /// Grows the cores of a gap by their radii. Its points are relative to `origin`.
    #[inline]
    pub(crate) fn new(gap: &Gap, radii: [f64; 2], origin: Vec3, parts: [Part; 2]) -> Self {
        let radius = radii[0] + radii[1];
        let distance = if gap.is_within(radius) { 0.0 } else { gap.distance - radius };
        let first = gap.on_first + gap.normal * lesser(radii[0], gap.distance);
        Self { distance, points: [origin + first, origin + (first + gap.normal * distance)], parts }
    }

    pub(crate) fn flipped(mut self) -> Self {
        self.points.reverse();
        self.parts.reverse();
        self
    }

    /// Transforms the points by `pose`, and names the instances in the parts.
    pub(crate) fn placed(self, pose: &Pose, instances: [Option<InstanceId>; 2]) -> Self {
        let parts = [0, 1].map(|side| self.parts[side].of_instance(instances[side]));
        Self { points: self.points.map(|point| pose.transform_point(point)), parts, ..self }
    }
}

impl Impact {
    pub(crate) fn placed(self, pose: &Pose, instance: impl Into<Option<InstanceId>>) -> Self {
        Self {
            fraction: self.fraction,
            point: pose.transform_point(self.point),
            normal: pose.transform_vector(self.normal),
            part: self.part.of_instance(instance.into()),
        }
    }
}
