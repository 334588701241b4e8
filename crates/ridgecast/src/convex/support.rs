//! Support mapping: the farthest point of a placed core along a direction. GJK and EPA know a shape
//! by this alone.

use super::feature::{CornerId, NO_CORNER};
use super::scaled_hull::ScaledHull;
use crate::math::{Pose, Vec3, greater};
use crate::volume::Aabb;

/// A core, grown by a radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundedCore<'a> {
    pub core: Core<'a>,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Core<'a> {
    Point(Vec3),
    Segment([Vec3; 2]),
    Triangle([Vec3; 3]),
    /// A triangle of ground, followed by the three corners at the bottom of the solid below it.
    Prism([Vec3; 6]),
    /// A box, with its half extents.
    Cuboid(Pose, Vec3),
    Cylinder {
        pose: Pose,
        radius: f64,
        half_height: f64,
    },
    /// With its [map](ScaledHull::map).
    Hull(Pose, &'a ScaledHull),
}

impl<'a> From<Core<'a>> for RoundedCore<'a> {
    #[inline]
    fn from(core: Core<'a>) -> Self {
        Self { core, radius: 0.0 }
    }
}

impl Core<'_> {
    /// A farthest point along `direction`, which need not have length 1.
    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> (Vec3, CornerId) {
        match self {
            Self::Point(point) => (*point, 0),
            Self::Segment(ends) => farthest(ends, direction),
            Self::Triangle(corners) => farthest(corners, direction),
            Self::Prism(corners) => farthest(corners, direction),
            Self::Cuboid(pose, half) => {
                let Vec3 { x, y, z } = pose.local_vector(direction);
                let corner = Vec3::new(half.x.copysign(x), half.y.copysign(y), half.z.copysign(z));
                let [x, y, z] = [x, y, z].map(|along| CornerId::from(along.is_sign_positive()));
                (pose.transform_point(corner), x | y << 1 | z << 2)
            }
            Self::Cylinder { pose, radius, half_height } => {
                let Vec3 { x, y, z } = pose.local_vector(direction);
                let [x, y] = unit_or_east([x, y]).map(|along| along * radius);
                (pose.transform_point([x, y, half_height.copysign(z)]), NO_CORNER)
            }
            Self::Hull(pose, hull) => {
                let corner = hull.shared.farthest(pose.local_vector(direction));
                (pose.transform_point(hull.shared.corners[corner]), corner as CornerId)
            }
        }
    }

    /// The greatest dot product of any point of the core with `direction`.
    #[inline(always)]
    pub fn reach(&self, direction: Vec3) -> f64 {
        match self {
            Self::Point(point) => point.dot(direction),
            Self::Segment([start, end]) => greater(end.dot(direction), start.dot(direction)),
            _ => self.reach_by_support(direction),
        }
    }

    #[inline]
    fn reach_by_support(&self, direction: Vec3) -> f64 {
        self.support(direction).0.dot(direction)
    }

    /// The corner with this ID, if the core has one.
    pub fn corner(&self, id: CornerId) -> Option<Vec3> {
        let index = usize::from(id);
        match self {
            Self::Point(point) => Some(*point),
            Self::Segment(ends) => ends.get(index).copied(),
            Self::Triangle(corners) => corners.get(index).copied(),
            Self::Prism(corners) => corners.get(index).copied(),
            Self::Cuboid(pose, half) => Some(pose.transform_point(cuboid_corner(*half, id))),
            Self::Cylinder { .. } => None,
            Self::Hull(pose, hull) => Some(pose.transform_point(*hull.shared.corners.get(index)?)),
        }
    }

    /// Visits the flat faces of a solid: each one's outward normal, and its offset along that.
    pub fn for_each_face(&self, visit: &mut dyn FnMut(Vec3, f64)) {
        let axes = match self {
            Self::Cuboid(pose, _) => &pose.axes[..],
            Self::Cylinder { pose, .. } => &pose.axes[2..],
            Self::Hull(pose, hull) => {
                return hull.shared.faces.iter().for_each(|face| {
                    let (normal, corner) =
                        (hull.normal(pose, face), hull.shared.corners[usize::from(face.ring[0])]);
                    visit(normal, pose.transform_point(corner).dot(normal));
                });
            }
            _ => &[],
        };
        axes.iter()
            .flat_map(|&axis| [axis, -axis])
            .for_each(|normal| visit(normal, self.reach(normal)));
    }

    /// A point well inside the core.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        match self {
            Self::Point(point) => *point,
            Self::Segment(ends) => Vec3::mean(ends),
            Self::Triangle(corners) => Vec3::mean(corners),
            Self::Prism(corners) => Vec3::mean(corners),
            Self::Cuboid(pose, _) | Self::Cylinder { pose, .. } => pose.translation,
            Self::Hull(pose, hull) => pose.transform_point(hull.shared.centre),
        }
    }

    /// The axis-aligned box around the core, tight but for rounding.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        match *self {
            Self::Point(point) => Aabb::of_points([point]),
            Self::Segment(ends) => Aabb::of_points(ends),
            _ => {
                let reach = |sign: f64| Pose::IDENTITY.axes.map(|axis| self.reach(axis * sign));
                Aabb::from_ordered(-Vec3::from(reach(-1.0)), reach(1.0).into())
            }
        }
    }
}

/// Bits 0, 1 and 2 of the id choose the high side along x, y and z.
#[inline]
pub(super) fn cuboid_corner(half: Vec3, id: CornerId) -> Vec3 {
    let side = |bit: CornerId, extent: f64| if id & bit == 0 { -extent } else { extent };
    Vec3::new(side(1, half.x), side(2, half.y), side(4, half.z))
}

#[inline]
pub(super) fn unit_or_east([x, y]: [f64; 2]) -> [f64; 2] {
    let squared = x * x + y * y;
    if squared < f64::MIN_POSITIVE {
        return [1.0, 0.0];
    }
    let length = squared.sqrt();
    [x / length, y / length]
}

#[inline(always)]
fn farthest<const N: usize>(points: &[Vec3; N], direction: Vec3) -> (Vec3, CornerId) {
    let mut best = (points[0].dot(direction), 0);
    for (index, point) in points.iter().enumerate().skip(1) {
        let reach = point.dot(direction);
        best = std::hint::select_unpredictable(reach > best.0, (reach, index), best);
    }
    (points[best.1], best.1 as CornerId)
}
