//! What a rig needs to look height probes up in the ground's own grid.

pub use crate::course::CourseGrid;

use crate::{Aabb, Course, Instance, Pose, QueryOptions, Scene, Vec3};

#[inline]
pub fn grid_of(course: &Course) -> CourseGrid<'_> {
    course.grid()
}

pub fn only_instance_near<'a>(
    scene: &'a Scene,
    bounds: &Aabb,
    options: &QueryOptions<'_>,
) -> Option<&'a Instance> {
    scene.only_instance_near(bounds, options)
}

/// The same pose without its roll and pitch.
#[inline]
pub fn levelled(pose: &Pose) -> Pose {
    let [forward, left, _] = pose.axes;
    let heading = Vec3::new(forward.x, forward.y, 0.0);
    // What points straight up or down takes its heading from its left axis.
    let heading = if heading.length() > 1e-6 { heading } else { left.cross(Vec3::Z) }.normalize();
    Pose { axes: [heading, Vec3::Z.cross(heading), Vec3::Z], ..*pose }
}
