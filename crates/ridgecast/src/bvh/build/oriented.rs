//! A top-down build for long, thin triangles, whose boxes are turned to lie along them.
//!
//! Each node is split in a frame of its own: by direction while its triangles run different ways, and
//! otherwise by the binned SAH. A weight is the area of the node's box in that frame.

use super::frame::{Sample, box_in, longest_edge};
use super::primitive_ref::PrimitiveRef;
use super::sah;
use super::top_down::{self, Split};
use super::topology::{Costs, Topology};
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::simd::SimdPath;
use crate::volume::Aabb;

/// An edge counts in the direction that is nearer to this one. It is askew, so that rounding does not
/// decide for the edges at right angles to a frame's x.
const FORWARD: Vec3 = Vec3::new(1.0, 0.31, 0.17);

type Triangles<'a> = dyn Fn(u32) -> [Vec3; 3] + Sync + 'a;

/// `triangle` gives the corners for a reference's index. The references' boxes are overwritten.
pub(super) fn build(
    references: &mut [PrimitiveRef],
    triangle: &Triangles<'_>,
    costs: Costs,
    path: SimdPath,
) -> Result<Topology, Error> {
    let split = |references: &mut [PrimitiveRef], must_halve: bool| {
        let sample = Sample::of(references.len(), &|place| triangle(references[place].index()));
        let frame = sample.tightest_frame(&Pose::IDENTITY);
        for reference in references.iter_mut() {
            let bounds = box_in(&frame, triangle(reference.index()));
            let [min, max] =
                [bounds.min(), bounds.max()].map(|at| at.to_array().map(|at| at as f32));
            *reference = PrimitiveRef::new(min, max, reference.index() as usize);
        }
        (!must_halve && references.len() > costs.max_leaf_size)
            .then(|| split_by_direction(references, triangle, &sample, &frame))
            .flatten()
            .unwrap_or_else(|| sah::split(references, must_halve, costs, path))
    };
    top_down::build(references, split, PrimitiveRef::index)
}

/// `None` if the places of the triangles widen the box more than their directions do.
fn split_by_direction(
    references: &mut [PrimitiveRef],
    triangle: &Triangles<'_>,
    sample: &Sample,
    frame: &Pose,
) -> Option<Split> {
    let half_edge = |corners: [Vec3; 3]| {
        let edge = frame.local_vector(longest_edge(corners));
        edge * 0.5_f64.copysign(edge.dot(FORWARD))
    };
    let edges = Aabb::of_points(sample.0.iter().map(|&corners| half_edge(corners)));
    let centres = Aabb::of_points(sample.0.iter().map(|&corners| box_in(frame, corners).centre()));
    let axis = if edges.size().y >= edges.size().z { 1 } else { 2 };
    // A split along the triangles parts them only where they lie farther apart than they are long.
    if edges.size().to_array()[axis] <= (centres.size() - Vec3::X * (2.0 * edges.max().x)).largest()
    {
        return None;
    }
    let (middle, mut left_count) = (edges.centre().to_array()[axis], 0);
    for place in 0..references.len() {
        if half_edge(triangle(references[place].index())).to_array()[axis] < middle {
            references.swap(place, left_count);
            left_count += 1;
        }
    }
    let weight = PrimitiveRef::around(references).area();
    (1..references.len()).contains(&left_count).then_some(Split { weight, left_count })
}
