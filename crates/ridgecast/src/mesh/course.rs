//! A course's mesh, which remembers its course until its vertices move. Height probes then need no tree.

use super::Mesh;
use crate::course::Course;
use crate::error::Error;
use crate::math::Ray;
use crate::query::Geometry;

/// A distance from the course's grid and one from the triangle test differ by less than this share of the
/// lengths involved.
const ROUNDING: f64 = 1e-13;

impl Course {
    /// The course as a closed mesh with upright risers, for queries and scenes.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn to_mesh(&self) -> Result<Mesh, Error> {
        let (vertices, triangles) = self.triangles();
        let mut mesh = Mesh::new(&vertices, &triangles)?;
        mesh.course = Some(self.clone());
        Ok(mesh)
    }
}

impl Mesh {
    /// The course that this mesh was made from, unless its vertices have been moved since.
    #[doc(hidden)]
    pub fn course(&self) -> Option<&Course> {
        self.course.as_ref()
    }

    /// The course, if there is one and these look like height probes.
    pub(super) fn probed_course(&self, rays: &[Ray]) -> Option<&Course> {
        self.course.as_ref().filter(|_| rays.first().is_some_and(points_down))
    }

    /// Looks each distance up in the grid. Where its rounding could change the result, a ray decides.
    pub(super) fn probe(&self, course: &Course, rays: &[Ray], distances: &mut [f32]) {
        let size = self.bounds().map_or(0.0, |bounds| bounds.size().sum_of_magnitudes());
        for (ray, distance) in rays.iter().zip(distances) {
            let height = course.height_at([ray.origin.x, ray.origin.y]);
            let drop = ray.origin.z - height.unwrap_or(f64::NAN);
            let (least, most) = (drop - ROUNDING * (drop + size), drop + ROUNDING * (drop + size));
            *distance = if points_down(ray)
                & (least > 0.0)
                & (least as f32 == most as f32)
                & (most <= ray.max_distance)
            {
                least as f32
            } else if points_down(ray) && (height.is_none() || least > ray.max_distance) {
                f32::INFINITY
            } else {
                self.cast_ray(ray).map_or(f32::INFINITY, |hit| hit.distance as f32)
            };
        }
    }
}

#[inline(always)]
fn points_down(ray: &Ray) -> bool {
    (ray.step.x == 0.0) & (ray.step.y == 0.0) & (ray.step.z < 0.0)
}
