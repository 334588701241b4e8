//! The numbers that make a shape, for copies of it outside the engine.

use super::scaled_hull::ScaledHull;
use super::shape::{Convex, LocalCore};
use crate::math::Vec3;
use crate::revision::Revision;

/// A sphere is a capsule without height.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug)]
pub enum Dimensions<'a> {
    Capsule { radius: f64, half_height: f64 },
    Cylinder { radius: f64, half_height: f64 },
    Cuboid { half_extents: Vec3 },
    Triangle([Vec3; 3]),
    Hull { corners: &'a [Vec3], triangles: &'a [[Vec3; 3]], revision: Revision },
}

impl Convex {
    pub(crate) fn dimensions(&self) -> Dimensions<'_> {
        let radius = self.radius;
        match self.core {
            LocalCore::Point => Dimensions::Capsule { radius, half_height: 0.0 },
            LocalCore::Segment { half_height } => Dimensions::Capsule { radius, half_height },
            LocalCore::Cylinder { radius, half_height } => {
                Dimensions::Cylinder { radius, half_height }
            }
            LocalCore::Cuboid { half_extents } => Dimensions::Cuboid { half_extents },
            LocalCore::Triangle(corners) => Dimensions::Triangle(corners),
            LocalCore::Hull(ScaledHull { shared: ref hull, .. }) => Dimensions::Hull {
                corners: &hull.corners,
                triangles: &hull.triangles,
                revision: hull.revision,
            },
        }
    }
}
