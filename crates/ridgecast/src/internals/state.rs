//! The private state of values, so that a front end can store them and restore the same bits.

pub use crate::convex::Dimensions;
pub use crate::course::Block;

use crate::{Convex, Error, Hit, Mesh, MeshOptions, Pose, Ray, Vec3};

pub fn dimensions(shape: &Convex) -> Dimensions<'_> {
    shape.dimensions()
}

pub fn blocks(course: &crate::Course) -> Vec<Block> {
    course.blocks()
}

pub fn mesh_options(mesh: &Mesh) -> MeshOptions {
    mesh.options
}

/// A pose's own axes and translation again, which [`Pose::from_axes`] would round.
pub fn restored_pose(axes: [Vec3; 3], translation: Vec3) -> Result<Pose, Error> {
    Pose::from_axes(axes, translation)?;
    Ok(Pose { axes, translation })
}

/// What [`Hit::spawn`] needs besides the point and the normal.
pub fn foothold(hit: &Hit) -> [f32; 4] {
    hit.foothold()
}

pub fn spawn(
    [point, normal]: [Vec3; 2],
    foothold: [f32; 4],
    direction: Vec3,
) -> Result<Ray, Error> {
    Hit::on_foothold(point, normal, foothold).spawn(direction)
}
