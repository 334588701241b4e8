//! Volumes as wireframes.

use super::aabb::Aabb;
use super::bounding::{Bounding, Volume};
use super::dop::Dop;
use super::dop_area::for_each_face;
use super::obb::Obb;
use super::sphere::Sphere;
use crate::math::{Pose, Vec3};

const SEGMENTS_OF_A_CIRCLE: u32 = 24;

/// A volume that can be drawn.
pub trait Outline: Volume {
    /// Appends the edges, each by its two ends.
    fn outline(&self, lines: &mut Vec<[Vec3; 2]>);
}

#[doc(hidden)]
impl Outline for Obb {
    fn outline(&self, lines: &mut Vec<[Vec3; 2]>) {
        let arms = [0, 1, 2].map(|axis| self.axes()[axis] * self.half_extents()[axis]);
        for axis in 0..3 {
            let [along, across, up] = [0, 1, 2].map(|turn| arms[(axis + turn) % 3]);
            let middles = [across + up, across - up, up - across, -across - up];
            lines.extend(
                middles.map(|middle| [-along, along].map(|end| self.centre() + middle + end)),
            );
        }
    }
}

#[doc(hidden)]
impl Outline for Aabb {
    fn outline(&self, lines: &mut Vec<[Vec3; 2]>) {
        self.rounded_box().0.outline(lines);
    }
}

#[doc(hidden)]
impl Outline for Sphere {
    /// A great circle around each axis.
    fn outline(&self, lines: &mut Vec<[Vec3; 2]>) {
        for [across, up] in [[Vec3::X, Vec3::Y], [Vec3::Y, Vec3::Z], [Vec3::Z, Vec3::X]] {
            let at = |segment: u32| {
                let [x, y] = Pose::heading(f64::from(360 * segment / SEGMENTS_OF_A_CIRCLE));
                self.centre() + (across * x + up * y) * self.radius()
            };
            lines.extend((0..SEGMENTS_OF_A_CIRCLE).map(|segment| [at(segment), at(segment + 1)]));
        }
    }
}

#[doc(hidden)]
impl<const SLABS: usize> Outline for Dop<SLABS> {
    /// Each edge comes once for each of its faces.
    fn outline(&self, lines: &mut Vec<[Vec3; 2]>) {
        let (centre, reach) = (self.uncut().centre(), self.uncut().size().length());
        for_each_face(&self.slabs(), reach, &mut |face, _| {
            let edges = face.iter().zip(face.iter().cycle().skip(1));
            lines.extend(edges.map(|(&start, &end)| [centre + start, centre + end]));
        });
    }
}
