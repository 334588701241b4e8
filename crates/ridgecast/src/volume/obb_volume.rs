//! The OBB as a bounding volume: the ditetrahedron (DiTO) fit, merging, and tests against rays and points.

use super::aabb::Aabb;
use super::bounding::{Bounding, Volume};
use super::extremes::{Extremes, greatest};
use super::obb::{Obb, WORLD_AXES, axes_along};
use super::primitive::Ball;
use super::rounding::ROUNDING;
use super::slab_test::RayInterval;
use crate::math::{Ray, Vec3};

impl Obb {
    /// The box with the same axes around `bounds`, which is given in this box's frame.
    fn resized(&self, bounds: Aabb) -> Self {
        let centre = self.point(bounds.centre());
        let magnitude: f64 =
            [centre, bounds.min(), bounds.max()].map(Vec3::sum_of_magnitudes).iter().sum();
        let half_extents = bounds.size() * 0.5 + Vec3::splat(ROUNDING * magnitude);
        Self { centre, axes: self.axes, half_extents: half_extents.to_array() }
    }
}

impl Volume for Obb {
    fn overlaps(&self, other: &Self) -> bool {
        self.intersects(other)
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
        let mut interval = RayInterval::WHOLE_RAY;
        for (axis, half_extent) in self.axes.into_iter().zip(self.half_extents) {
            let (middle, reach) = (axis.dot(to_centre), half_extent + slack);
            interval.clip([middle - reach, middle + reach], 1.0 / axis.dot(direction));
        }
        interval.entry()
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
