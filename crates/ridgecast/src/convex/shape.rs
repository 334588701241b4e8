//! The shapes that users make.

use super::hull::Hull;
use super::scaled_hull::ScaledHull;
use super::support::{Core, RoundedCore};
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::volume::{Aabb, Ball, check_length};
use std::fmt;
use std::sync::Arc;

/// A solid, convex shape. It is cheap to clone, and [`at`](Self::at) places it for a query.
///
/// ```
/// use ridgecast::{Convex, Geometry, Pose};
///
/// let (crate_box, ball) = (Convex::cuboid([1.0, 1.0, 1.0])?, Convex::sphere(0.5)?);
/// assert!(crate_box.overlaps(&ball.at(Pose::at([1.4, 0.0, 0.0])?)));
/// assert!(!crate_box.overlaps(&ball.at(Pose::at([1.4, 1.4, 0.0])?)));
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Convex {
    pub(super) core: LocalCore,
    pub(super) radius: f64,
}

/// A core in its own frame.
#[derive(Clone, Debug)]
pub(super) enum LocalCore {
    Point,
    Segment { half_height: f64 },
    Cuboid { half_extents: Vec3 },
    Cylinder { radius: f64, half_height: f64 },
    Triangle([Vec3; 3]),
    Hull(ScaledHull),
}

impl Convex {
    /// A ball around the origin. A radius of zero makes a point.
    ///
    /// # Errors
    /// If a size is negative, NaN or past [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE).
    pub fn sphere(radius: f64) -> Result<Self, Error> {
        Ok(Self { core: LocalCore::Point, radius: size("the sphere's radius", radius)? })
    }

    /// A box around the origin.
    ///
    /// # Errors
    /// As [`sphere`](Self::sphere).
    pub fn cuboid(half_extents: impl Into<Vec3>) -> Result<Self, Error> {
        let half_extents = half_extents.into();
        for (axis, half_extent) in ["x", "y", "z"].into_iter().zip(half_extents.to_array()) {
            check_length(half_extent, || format!("the box's half extent along {axis}"))?;
        }
        Ok(Self::sharp(LocalCore::Cuboid { half_extents }))
    }

    /// The points within `radius` of the z axis between ±`half_height`. It stands
    /// 2 × (`radius` + `half_height`) tall.
    ///
    /// # Errors
    /// As [`sphere`](Self::sphere).
    pub fn capsule(radius: f64, half_height: f64) -> Result<Self, Error> {
        let radius = size("the capsule's radius", radius)?;
        let half_height = size("the capsule's half height", half_height)?;
        let core =
            if half_height > 0.0 { LocalCore::Segment { half_height } } else { LocalCore::Point };
        Ok(Self { core, radius })
    }

    /// A cylinder around the z axis between ±`half_height`.
    ///
    /// # Errors
    /// As [`sphere`](Self::sphere).
    pub fn cylinder(radius: f64, half_height: f64) -> Result<Self, Error> {
        let radius = size("the cylinder's radius", radius)?;
        let half_height = size("the cylinder's half height", half_height)?;
        Ok(Self::sharp(LocalCore::Cylinder { radius, half_height }))
    }

    /// One triangle.
    ///
    /// # Errors
    /// If a corner is not finite.
    pub fn triangle(corners: [impl Into<Vec3>; 3]) -> Result<Self, Error> {
        let corners = corners.map(Into::into);
        for (index, corner) in corners.iter().enumerate() {
            corner.check(|| format!("corner {index} of the triangle"))?;
        }
        Ok(Self::sharp(LocalCore::Triangle(corners)))
    }

    /// The convex hull of some points, by Quickhull. They may repeat, or lie in one plane or on one
    /// line.
    ///
    /// # Errors
    /// If there are no points, one is not finite, or the hull has more than
    /// [`MAX_HULL_CORNERS`](crate::limits::MAX_HULL_CORNERS).
    pub fn hull(points: &[impl Into<Vec3> + Copy]) -> Result<Self, Error> {
        let points = points.iter().map(|&point| point.into()).collect();
        let shared = Arc::new(Hull::new(points)?);
        Ok(Self::sharp(LocalCore::Hull(ScaledHull { shared, scale: None })))
    }

    pub(crate) const POINT: Self = Self::sharp(LocalCore::Point);

    /// The shape without its radius.
    pub(crate) fn core(&self) -> Self {
        Self::sharp(self.core.clone())
    }

    /// Whether it has no curved surface, so that it can be scaled by axis.
    pub(crate) fn is_polyhedron(&self) -> bool {
        matches!(self.core, LocalCore::Cuboid { .. } | LocalCore::Triangle(_) | LocalCore::Hull(_))
    }

    /// A scaled copy for shape queries; rays are scaled instead. For a curved shape, the factors must have
    /// one magnitude.
    pub(crate) fn scaled(&self, factors: Vec3) -> Self {
        let size = factors.abs();
        debug_assert!(self.is_polyhedron() || size == Vec3::splat(size.z));
        let core = match self.core {
            LocalCore::Point => LocalCore::Point,
            LocalCore::Segment { half_height } => {
                LocalCore::Segment { half_height: half_height * size.z }
            }
            LocalCore::Cuboid { half_extents } => {
                LocalCore::Cuboid { half_extents: half_extents.times(size) }
            }
            LocalCore::Cylinder { radius, half_height } => {
                LocalCore::Cylinder { radius: radius * size.z, half_height: half_height * size.z }
            }
            LocalCore::Triangle(corners) => {
                LocalCore::Triangle(corners.map(|corner| corner.times(factors)))
            }
            LocalCore::Hull(ref hull) => {
                let scale = hull.scale.map_or(factors, |earlier| earlier.times(factors));
                LocalCore::Hull(ScaledHull { shared: hull.shared.clone(), scale: Some(scale) })
            }
        };
        Self { core, radius: self.radius * size.z }
    }

    const fn sharp(core: LocalCore) -> Self {
        Self { core, radius: 0.0 }
    }

    #[inline]
    pub(crate) fn body(&self, pose: &Pose) -> RoundedCore<'_> {
        let core = match &self.core {
            LocalCore::Point => Core::Point(pose.translation),
            LocalCore::Segment { half_height } => {
                let half = pose.axes[2] * *half_height;
                Core::Segment([pose.translation - half, pose.translation + half])
            }
            LocalCore::Cuboid { half_extents } => Core::Cuboid(*pose, *half_extents),
            &LocalCore::Cylinder { radius, half_height } => {
                Core::Cylinder { pose: *pose, radius, half_height }
            }
            LocalCore::Triangle(corners) => {
                Core::Triangle(corners.map(|corner| pose.transform_point(corner)))
            }
            LocalCore::Hull(hull) => Core::Hull(hull.map(pose), hull),
        };
        RoundedCore { core, radius: self.radius }
    }

    /// The box around the core, in the shape's own frame.
    #[inline]
    pub(crate) fn core_bounds(&self) -> Aabb {
        let half = match self.core {
            LocalCore::Point => Vec3::ZERO,
            LocalCore::Segment { half_height } => Vec3::new(0.0, 0.0, half_height),
            LocalCore::Cuboid { half_extents } => half_extents,
            LocalCore::Cylinder { radius, half_height } => Vec3::new(radius, radius, half_height),
            LocalCore::Triangle(corners) => return Aabb::of_points(corners),
            LocalCore::Hull(ScaledHull { ref shared, scale }) => {
                return scale.map_or(shared.bounds, |scale| shared.bounds.scaled(scale));
            }
        };
        Aabb::from_ordered(-half, half)
    }

    #[inline]
    pub(crate) fn radius(&self) -> f64 {
        self.radius
    }

    /// The longest edge of the shape's bounding box.
    #[inline]
    pub(crate) fn size(&self) -> f64 {
        self.core_bounds().size().largest() + 2.0 * self.radius
    }

    /// An upper bound on the distance from the shape's origin to any of its points.
    #[inline]
    pub(crate) fn extent(&self) -> f64 {
        let bounds = self.core_bounds();
        (-bounds.min()).greater(bounds.max()).sum_of_magnitudes() + self.radius
    }

    /// A box around the placed shape. For speed it encloses the turned local box, and so is not
    /// tight.
    #[inline]
    pub(crate) fn bounds_at(&self, pose: &Pose) -> Aabb {
        match self.core {
            LocalCore::Point => {
                Aabb::of_ball(Ball { centre: pose.translation, radius: self.radius })
            }
            _ => self.core_bounds().placed(pose).grown(self.radius),
        }
    }
}

fn size(name: &str, metres: f64) -> Result<f64, Error> {
    check_length(metres, || name.to_owned()).map(|()| metres)
}

impl fmt::Debug for Convex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let radius = self.radius;
        match &self.core {
            LocalCore::Point => write!(formatter, "sphere({radius:?})"),
            LocalCore::Segment { half_height } => {
                write!(formatter, "capsule({radius:?}, {half_height:?})")
            }
            LocalCore::Cuboid { half_extents } => {
                write!(formatter, "cuboid({:?})", half_extents.to_array())
            }
            LocalCore::Cylinder { radius, half_height } => {
                write!(formatter, "cylinder({radius:?}, {half_height:?})")
            }
            LocalCore::Triangle(corners) => {
                write!(formatter, "triangle({:?})", corners.map(Vec3::to_array))
            }
            LocalCore::Hull(hull) => {
                write!(formatter, "hull({} corners)", hull.shared.corners.len())
            }
        }
    }
}
