//! The answer to a ray query.

use super::part::{InstanceId, Part};
use super::triangle::PLANE_ROUNDING;
use crate::error::Error;
use crate::math::{Pose, Ray, Scale, Vec3};

/// Where a ray met a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Metres from the ray's origin.
    pub distance: f64,
    /// The point on the surface.
    pub point: Vec3,
    /// The unit normal of the triangle's front, whichever side was hit. On ground it points up,
    /// and on a convex shape outward.
    pub normal: Vec3,
    /// What was hit.
    pub part: Part,
    /// The shares of the second and third corner in `point`.
    weights: [f64; 2],
    /// From `point` to the middle of the triangle.
    inward: [f32; 3],
    /// Sets how far from the plane a spawned ray starts.
    size: f32,
}

impl Hit {
    /// `point` must lie in the triangle's plane, but for the rounding of interpolating its corners.
    /// `size` bounds the length of its edges.
    #[inline(always)]
    pub(crate) fn new(
        distance: f64,
        point: Vec3,
        normal: Vec3,
        part: Part,
        weights: [f64; 2],
        inward: Vec3,
        size: f64,
    ) -> Self {
        Self {
            distance,
            point,
            normal,
            part,
            weights,
            inward: [inward.x as f32, inward.y as f32, inward.z as f32],
            size: size as f32,
        }
    }

    #[inline]
    pub(crate) fn foothold(&self) -> [f32; 4] {
        let [x, y, z] = self.inward;
        [x, y, z, self.size]
    }

    /// A hit that is good only for spawning.
    pub(crate) fn on_foothold(point: Vec3, normal: Vec3, [x, y, z, size]: [f32; 4]) -> Self {
        Self::new(0.0, point, normal, Part::WHOLE, [0.0; 2], [x, y, z].into(), size.into())
    }

    /// Nearest first. The triangles of a hull share one part, so there the normal settles a tie.
    pub(crate) fn order(&self, other: &Self) -> std::cmp::Ordering {
        let by_place = self.distance.total_cmp(&other.distance).then(self.part.cmp(&other.part));
        by_place.then_with(|| {
            self.normal.total_cmp(other.normal).then(self.weights[0].total_cmp(&other.weights[0]))
        })
    }

    /// Scales the hit's geometry. `stretch` is the factor by which that lengthens the ray.
    #[inline(always)]
    pub(crate) fn scale(
        &mut self,
        &Scale { factors, reciprocals, signs }: &Scale,
        stretch: f64,
        translation: Vec3,
    ) {
        self.distance *= stretch;
        self.point = self.point.times(factors);
        self.normal = match signs {
            Some(signs) => self.normal.times(signs),
            None => self.normal.times(reciprocals).normalize(),
        } + Vec3::ZERO;
        let Vec3 { x, y, z } = Vec3::from(self.inward).times(factors);
        self.inward = [x as f32, y as f32, z as f32];
        // On the way back into the frame, rounding grows most along the axis that has shrunk most.
        let travel = self.point.sum_of_magnitudes() + translation.sum_of_magnitudes();
        self.size = ((f64::from(self.size) + travel * reciprocals.abs().largest())
            * factors.abs().largest()) as f32;
    }

    /// From the frame that `pose` places, and from the geometry to its instance.
    #[inline(always)]
    pub(crate) fn place(
        &mut self,
        pose: &Pose,
        is_turned: bool,
        instance: impl Into<Option<InstanceId>>,
    ) {
        // A spawned ray must also clear the rounding of the way out of the frame and back in.
        let travel = self.point.sum_of_magnitudes() + pose.translation.sum_of_magnitudes();
        self.size = (f64::from(self.size) + travel) as f32;
        if is_turned {
            self.point = pose.transform_vector(self.point);
            self.normal = pose.transform_vector(self.normal);
            let Vec3 { x, y, z } = pose.transform_vector(self.inward);
            self.inward = [x as f32, y as f32, z as f32];
        }
        self.point = self.point + pose.translation;
        self.part = self.part.of_instance(instance.into());
    }

    /// The shares of the triangle's three corners in [`point`](Self::point), for blending normals,
    /// colours or texture coordinates. They sum to 1 but for rounding.
    ///
    /// On a mesh the corners come in the triangle's own order. On ground they run counter-clockwise
    /// from the cell's south-west sample. On a convex shape other than a triangle they mean nothing.
    #[inline]
    pub fn barycentric(&self) -> [f64; 3] {
        let [second, third] = self.weights.map(|weight| weight.max(0.0));
        [(1.0 - second - third).max(0.0), second, third]
    }

    /// A ray that leaves the hit point in `direction` and cannot strike the triangle it starts
    /// on, for shadows, bounces and bullets that pass through.
    ///
    /// It starts just outside the hit's rounding error, so it works at any scale and place.
    ///
    /// # Errors
    /// If the direction is zero, NaN or infinite.
    #[inline]
    pub fn spawn(&self, direction: impl Into<Vec3>) -> Result<Ray, Error> {
        /// From the floor of a narrow crease, a step along the normal would end behind the
        /// opposite wall. Going inward this many times as far first clears creases down to 2°.
        const INWARD_STEPS: f64 = 256.0;
        let direction = direction.into();
        // The first term covers rounding the point, once in the hit and again here. The second
        // clears the band in which the triangle test doubts the side that an origin lies on.
        let uncertainty = 2.0 * f64::EPSILON * self.point.sum_of_magnitudes()
            + 8.0 * PLANE_ROUNDING * f64::from(self.size);
        let inward = Vec3::from(self.inward);
        let share = (INWARD_STEPS * uncertainty / inward.sum_of_magnitudes()).min(1.0);
        let lift = if self.normal.dot(direction) >= 0.0 { uncertainty } else { -uncertainty };
        Ray::new(self.point + (inward * share + self.normal * lift), direction)
    }
}
