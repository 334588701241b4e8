//! The oriented box.

use super::ROUNDING;
use super::aabb::Aabb;
use super::bounding::{Bounding, Volume};
use super::extremes::{Extremes, greatest};
use super::primitive::{Ball, Primitive, check_length};
use super::slab::Passage;
use crate::error::Error;
use crate::math::{Pose, Ray, Vec3};

type Axes = [Vec3; 3];

const WORLD_AXES: Axes = [Vec3::X, Vec3::Y, Vec3::Z];

/// A closed box, turned any way: the tightest volume around long or flat things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb {
    centre: Vec3,
    /// Orthonormal to a few ulps, and right-handed.
    axes: Axes,
    half_extents: [f64; 3],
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

    /// At a pose, and larger by what that rounds.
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
            0.0 if !self.overlaps(other) => f64::MIN_POSITIVE,
            gap => (gap - slack).max(0.0),
        }
    }

    #[inline]
    fn along_axes(&self, vector: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(vector), y.dot(vector), z.dot(vector))
    }

    #[inline]
    fn point(&self, along_axes: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        self.centre + (x * along_axes.x + y * along_axes.y + z * along_axes.z)
    }

    #[inline]
    fn girth(&self) -> f64 {
        self.half_extents.iter().sum()
    }

    /// The box with these axes around `bounds`, which counts along them from this centre.
    fn resized(&self, bounds: Aabb) -> Self {
        let centre = self.point(bounds.centre());
        let magnitude: f64 =
            [centre, bounds.min(), bounds.max()].map(Vec3::sum_of_magnitudes).iter().sum();
        let half_extents = bounds.size() * 0.5 + Vec3::splat(ROUNDING * magnitude);
        Self { centre, axes: self.axes, half_extents: half_extents.to_array() }
    }
}

fn axes_along(first: Vec3, second: Vec3) -> Option<Axes> {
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

impl Volume for Obb {
    /// The fifteen separating axes (Gottschalk, Lin and Manocha, 1996).
    fn overlaps(&self, other: &Self) -> bool {
        let offset = self.along_axes(other.centre - self.centre);
        // The slack does not shrink with the axis, so the noise that two parallel edges give as
        // their cross product cannot separate anything.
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

    #[inline]
    fn distance_to(&self, point: impl Into<Vec3>) -> f64 {
        let offset = self.along_axes(point.into() - self.centre).abs();
        let outside = (offset - self.half_extents.into()).greater(Vec3::ZERO);
        (outside.length() - ROUNDING * offset.sum_of_magnitudes()).max(0.0)
    }

    #[inline]
    fn area(&self) -> f64 {
        let [x, y, z] = self.half_extents;
        8.0 * (x * y + y * z + z * x)
    }
}

impl Bounding for Obb {
    /// The origin and the unit direction.
    type Probe = (Vec3, Vec3);
    const MERGES_TIGHTLY: bool = false;

    /// Tries the edges and faces of a large tetrahedron among the points as axes, after Larsson
    /// and Källberg's ditetrahedron method (2011). Unlike principal axes, that ignores how densely
    /// the points lie, and lays a single triangle flat.
    fn fit<I: Iterator<Item = Ball>>(balls: impl Fn() -> I) -> Self {
        let extremes = Extremes::of(balls());
        let [a, b] = extremes.widest_pair().map(|ball| ball.centre);
        let c = extremes.farthest(|point| (point - a).cross(b - a).length());
        let d = extremes.farthest(|point| (point - a).dot((b - a).cross(c - a)).abs());
        let faces = [[a, b, c], [a, b, d], [b, c, d], [c, a, d]].into_iter();
        let edges = faces.flat_map(|[a, b, c]| [[b - a, c - a], [c - b, a - b], [a - c, b - c]]);
        // The last pair serves points that lie on one line.
        let turns =
            edges.chain([[b - a, Vec3::Z]]).filter_map(|[first, second]| axes_along(first, second));
        let boxes = [WORLD_AXES].into_iter().chain(turns).map(|axes| {
            Self { centre: a, axes, half_extents: [0.0; 3] }.refit(|| extremes.balls())
        });
        greatest(boxes, |candidate| -candidate.area()).refit(balls)
    }

    fn refit<I: Iterator<Item = Ball>>(&self, balls: impl Fn() -> I) -> Self {
        let turned =
            |ball: Ball| Ball { centre: self.along_axes(ball.centre - self.centre), ..ball };
        self.resized(Aabb::fit(|| balls().map(turned)))
    }

    fn merge(&self, parts: &[&Self]) -> Self {
        let boxes = parts.iter().map(|part| {
            let centre = self.along_axes(part.centre - self.centre);
            let reach =
                self.axes.map(|axis| part.along_axes(axis).abs().dot(part.half_extents.into()));
            Aabb::from_ordered(centre - reach.into(), centre + reach.into())
        });
        self.resized(boxes.fold(Aabb::EMPTY, |whole, part| whole.union(&part)))
    }

    fn holds(&self, ball: Ball) -> bool {
        let offset = self.along_axes(ball.centre - self.centre).abs();
        (offset - self.half_extents.into()).largest() <= -ball.radius
    }

    #[inline]
    fn probe(ray: &Ray) -> Self::Probe {
        (ray.origin, ray.direction())
    }

    #[inline]
    fn entry(&self, &(origin, direction): &Self::Probe) -> Option<f64> {
        let to_centre = self.centre - origin;
        let slack = ROUNDING * (to_centre.sum_of_magnitudes() + self.girth());
        let mut passage = Passage::WHOLE_RAY;
        for (axis, half_extent) in self.axes.into_iter().zip(self.half_extents) {
            let (middle, reach) = (axis.dot(to_centre), half_extent + slack);
            passage.clip([middle - reach, middle + reach], 1.0 / axis.dot(direction));
        }
        passage.entry()
    }

    #[inline]
    fn rounded_box(&self) -> (Obb, f64) {
        (*self, 0.0)
    }

    #[inline]
    fn rough_area(&self) -> f64 {
        self.area()
    }
}
