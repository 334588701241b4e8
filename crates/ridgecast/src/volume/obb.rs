//! The oriented bounding box (OBB), and the separating axis test between two of them.

use super::primitive::{Primitive, check_length};
use super::rounding::ROUNDING;
use crate::error::Error;
use crate::math::{Pose, Vec3};

type Axes = [Vec3; 3];

pub(super) const WORLD_AXES: Axes = [Vec3::X, Vec3::Y, Vec3::Z];

/// A closed box, turned any way: the tightest volume around long or flat things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb {
    pub(super) centre: Vec3,
    /// Orthonormal to a few ulps, and right-handed.
    pub(super) axes: Axes,
    pub(super) half_extents: [f64; 3],
}

impl Obb {
    /// A box whose first axis runs along `axes[0]`, and whose second lies in the plane of both.
    /// They need not have length 1. The third is their cross product.
    ///
    /// # Errors
    /// If a value is not finite, a half extent is negative, or the axes are zero or parallel.
    pub fn new(
        centre: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 2],
        half_extents: [f64; 3],
    ) -> Result<Self, Error> {
        let (centre, [first, second]) = (centre.into(), axes.map(Into::into));
        centre.check(|| "the box's centre".to_owned())?;
        for (axis, half_extent) in half_extents.into_iter().enumerate() {
            check_length(half_extent, || format!("the box's half extent {axis}"))?;
        }
        let axes = axes_along(first, second).ok_or_else(|| {
            let remedy = "use two finite directions that are not parallel";
            Error::invalid("the box's pair of axes", [first, second].map(Vec3::to_array), remedy)
        })?;
        Ok(Self { centre, axes, half_extents })
    }

    /// The centre.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The unit directions of the edges, right-handed.
    pub fn axes(&self) -> [Vec3; 3] {
        self.axes
    }

    /// Half the edge length along each axis.
    pub fn half_extents(&self) -> [f64; 3] {
        self.half_extents
    }

    #[inline]
    pub(super) fn upright(centre: Vec3, half_extents: Vec3) -> Self {
        Self { centre, axes: WORLD_AXES, half_extents: half_extents.to_array() }
    }

    /// The box transformed by a pose, and grown to cover the rounding of that.
    #[inline]
    pub(crate) fn placed(&self, pose: &Pose) -> Self {
        let padding =
            ROUNDING * (self.centre.sum_of_magnitudes() + pose.translation.sum_of_magnitudes());
        Self {
            centre: pose.transform_point(self.centre),
            axes: self.axes.map(|axis| pose.transform_vector(axis)),
            half_extents: self.half_extents.map(|half| half + padding),
        }
    }

    /// The separating axis test, with its fifteen axes (Gottschalk, Lin and Manocha, 1996).
    pub(super) fn intersects(&self, other: &Self) -> bool {
        let offset = self.along_axes(other.centre - self.centre);
        // The slack does not shrink with the length of the axis. So the cross product of two
        // parallel edges, which is mere rounding, cannot separate anything.
        let slack = ROUNDING * (offset.sum_of_magnitudes() + self.girth() + other.girth());
        let turned = other.axes.map(|axis| self.along_axes(axis));
        let (own, others) = (Vec3::from(self.half_extents), other.half_extents);
        let separates = |axis: Vec3| {
            let reach: f64 = (0..3).map(|edge| others[edge] * turned[edge].dot(axis).abs()).sum();
            offset.dot(axis).abs() > own.dot(axis.abs()) + reach + slack
        };
        !(WORLD_AXES.into_iter().chain(turned).any(separates)
            || WORLD_AXES.iter().any(|axis| turned.iter().any(|&edge| separates(axis.cross(edge)))))
    }

    /// A lower bound on the distance, which is zero only if they overlap.
    #[inline]
    pub(crate) fn gap(&self, other: &Self) -> f64 {
        let along_own_axes = |own: &Self, other: &Self| {
            let reach =
                own.axes.map(|axis| other.along_axes(axis).abs().dot(other.half_extents.into()));
            let apart = own.along_axes(other.centre - own.centre).abs();
            (apart - reach.into() - own.half_extents.into()).greater(Vec3::ZERO).length()
        };
        let magnitude = self.centre.sum_of_magnitudes() + other.centre.sum_of_magnitudes();
        let slack = ROUNDING * (magnitude + self.girth() + other.girth());
        match along_own_axes(self, other).max(along_own_axes(other, self)) {
            0.0 if !self.intersects(other) => f64::MIN_POSITIVE,
            gap => (gap - slack).max(0.0),
        }
    }

    #[inline]
    pub(super) fn along_axes(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    #[inline]
    pub(super) fn point(&self, along_axes: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        self.centre + (x * along_axes.x + y * along_axes.y + z * along_axes.z)
    }

    #[inline]
    pub(super) fn girth(&self) -> f64 {
        self.half_extents.iter().sum()
    }
}

pub(crate) fn axes_along(first: Vec3, second: Vec3) -> Option<Axes> {
    let first = first.normalize();
    let normal = first.cross(second.normalize());
    // Crossing twice more restores the right angles that a thin pair loses.
    let second = normal.cross(first).normalize();
    (normal.length() > 1e-12 && (first.length() - 1.0).abs() < ROUNDING / 8.0)
        .then(|| [first, second, first.cross(second)])
}

impl Primitive for Obb {
    fn points(&self) -> impl Iterator<Item = Vec3> {
        let [x, y, z] = self.half_extents;
        (0..8).map(move |bits| {
            let [east, north, up] = [1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 });
            self.point(Vec3::new(east * x, north * y, up * z))
        })
    }

    /// Covers the rounding of the corners.
    fn radius(&self) -> f64 {
        ROUNDING * (self.centre.sum_of_magnitudes() + self.girth())
    }
}
