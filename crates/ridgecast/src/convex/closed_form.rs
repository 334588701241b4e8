//! Closest points in closed form, which spare the common pairs a GJK search: a point or segment
//! against a point, segment or triangle, and a point against a box or cylinder.

use super::gap::Gap;
use super::minkowski::CorePair;
use super::support::{Core, unit_or_east};
use crate::math::{Vec3, greater, lesser};

/// Nearer than this share of the coordinates, the difference of two points is a poor normal.
const CLEAR: f64 = 1e-6;

/// `None` for other pairs, and for those that nearly touch or that cross.
pub(super) fn gap(CorePair { first, second, shift }: CorePair<'_>) -> Option<Gap> {
    let moved = |[start, end]: [Vec3; 2]| [start + shift, end + shift];
    match (first, second) {
        (&Core::Point(one), &Core::Point(other)) => between([one, other + shift], &[one]),
        (&Core::Segment(ends), &Core::Point(point)) => {
            between([nearest_on_segment(ends, point + shift), point + shift], &ends)
        }
        (&Core::Point(point), &Core::Segment(ends)) => {
            between([point, nearest_on_segment(moved(ends), point)], &moved(ends))
        }
        (&Core::Segment(one), &Core::Segment(other)) => {
            between(nearest_on_segments(one, moved(other)), &[one[0], one[1], other[1] - other[0]])
        }
        (Core::Triangle(corners), &Core::Point(point)) => triangle_to_point(corners, point + shift),
        (Core::Triangle(corners), &Core::Segment(ends)) => {
            triangle_to_segment(corners, moved(ends))
        }
        (_, &Core::Point(point)) => solid_to_point(first, point + shift),
        (&Core::Point(point), _) => {
            Some(Gap { on_first: point, ..solid_to_point(second, point - shift)?.flipped() })
        }
        _ => None,
    }
}

/// The gap between two closest points, unless they are too near to give a normal. `sources` are the
/// coordinates that they were computed from, which set the rounding error.
#[inline(always)]
fn between([on_first, on_second]: [Vec3; 2], sources: &[Vec3]) -> Option<Gap> {
    let apart = on_second - on_first;
    let distance = apart.length();
    let magnitude = sources.iter().fold(Vec3::ZERO, |sum, source| sum + source.abs());
    (distance > CLEAR * magnitude.largest() && distance > 1e-150)
        .then(|| Gap::exact(distance, apart / distance, on_first))
}

/// Clamps to 0..=1. NaN, which a segment without length gives, becomes 0.
#[inline(always)]
fn share(value: f64) -> f64 {
    lesser(greater(value, 0.0), 1.0)
}

#[inline(always)]
fn nearest_on_segment([start, end]: [Vec3; 2], point: Vec3) -> Vec3 {
    let along = end - start;
    start + along * share((point - start).dot(along) / along.dot(along))
}

#[inline(always)]
pub(crate) fn nearest_on_segments(one: [Vec3; 2], other: [Vec3; 2]) -> [Vec3; 2] {
    let (along, along_other) = (one[1] - one[0], other[1] - other[0]);
    let normal = along.cross(along_other);
    let across = (other[0] - one[0]).cross(along_other).dot(normal) / normal.dot(normal);
    let on_other = nearest_on_segment(other, one[0] + along * share(across));
    [nearest_on_segment(one, on_other), on_other]
}

/// A box and a cylinder are both bounded by sides at right angles to each other, so the distances
/// beyond those sides add up as a vector.
fn solid_to_point(solid: &Core<'_>, point: Vec3) -> Option<Gap> {
    let (Core::Cuboid(pose, _) | Core::Cylinder { pose, .. }) = solid else { return None };
    let local = pose.local_point(point);
    let side =
        |axis: Vec3, half: f64| (local.dot(axis).abs() - half, axis * local.dot(axis).signum());
    let sides: &[(f64, Vec3)] = match *solid {
        Core::Cuboid(_, half) => {
            &[side(Vec3::Z, half.z), side(Vec3::Y, half.y), side(Vec3::X, half.x)]
        }
        Core::Cylinder { radius, half_height, .. } => {
            let [x, y] = unit_or_east([local.x, local.y]);
            &[side(Vec3::Z, half_height), side(Vec3::new(x, y, 0.0), radius)]
        }
        _ => return None,
    };
    let beyond = sides
        .iter()
        .fold(Vec3::ZERO, |sum, &(height, outward)| sum + outward * greater(height, 0.0));
    let (distance, outward) = match beyond.unit() {
        Some(outward) => (beyond.length(), outward),
        None => {
            sides.iter().copied().reduce(|best, next| if next.0 > best.0 { next } else { best })?
        }
    };
    let normal = pose.transform_vector(outward);
    Some(Gap::exact(distance, normal, point - normal * distance))
}

/// A triangle that is wide enough for its normal to be accurate.
struct SoundTriangle<'a> {
    corners: &'a [Vec3; 3],
    normal: Vec3,
}

impl<'a> SoundTriangle<'a> {
    #[inline(always)]
    fn new(corners: &'a [Vec3; 3]) -> Option<Self> {
        /// The squared sine of the angle below which rounding would tilt the normal.
        const SLIVER: f64 = 1e-8;
        let (to_b, to_c) = (corners[1] - corners[0], corners[2] - corners[0]);
        let normal = to_b.cross(to_c);
        (normal.dot(normal) > SLIVER * to_b.dot(to_b) * to_c.dot(to_c))
            .then_some(Self { corners, normal })
    }

    #[inline(always)]
    fn edge(&self, index: usize) -> [Vec3; 2] {
        [self.corners[index], self.corners[[1, 2, 0][index]]]
    }

    /// One bit for each edge that the point lies beyond.
    #[inline(always)]
    fn outside(&self, point: Vec3) -> u32 {
        let is_beyond = |[start, end]: [Vec3; 2]| {
            u32::from((end - start).cross(point - start).dot(self.normal) < 0.0)
        };
        is_beyond(self.edge(0)) | is_beyond(self.edge(1)) << 1 | is_beyond(self.edge(2)) << 2
    }

    /// The point's height over the plane, times the length of the normal.
    #[inline(always)]
    fn height(&self, point: Vec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    #[inline(always)]
    fn gap_to_face(&self, point: Vec3, height: f64) -> Gap {
        let inverse = 1.0 / self.normal.length();
        let (normal, distance) = (self.normal * inverse.copysign(height), height.abs() * inverse);
        Gap::exact(distance, normal, point - normal * distance)
    }

    #[inline(always)]
    fn gap_to_point(&self, point: Vec3, outside: u32) -> Option<Gap> {
        match outside {
            0 => Some(self.gap_to_face(point, self.height(point))),
            _ => self.gap_to_edges(outside, |edge| [nearest_on_segment(edge, point), point]),
        }
    }

    /// The nearest of the pairs that `nearest` finds on the edges in `mask`.
    #[inline(always)]
    fn gap_to_edges(&self, mask: u32, nearest: impl Fn([Vec3; 2]) -> [Vec3; 2]) -> Option<Gap> {
        let mut best = (f64::INFINITY, [Vec3::ZERO; 2]);
        for edge in crate::simd::lanes::set_bits::<3>(mask.into()) {
            let [one, other] = nearest(self.edge(edge));
            let squared = (other - one).dot(other - one);
            if squared < best.0 {
                best = (squared, [one, other]);
            }
        }
        between(best.1, self.corners)
    }
}

#[inline]
fn triangle_to_point(corners: &[Vec3; 3], point: Vec3) -> Option<Gap> {
    let triangle = SoundTriangle::new(corners)?;
    triangle.gap_to_point(point, triangle.outside(point))
}

#[inline]
fn triangle_to_segment(corners: &[Vec3; 3], ends: [Vec3; 2]) -> Option<Gap> {
    let triangle = SoundTriangle::new(corners)?;
    let heights = ends.map(|end| triangle.height(end));
    let lower = usize::from(heights[1].abs() < heights[0].abs());
    let outside = triangle.outside(ends[lower]);
    if heights[0] * heights[1] > 0.0 {
        // Usually the end nearer to the plane is the closest point, and the segment leads away from
        // it.
        let gap = triangle.gap_to_point(ends[lower], outside);
        if gap.is_some_and(|gap| {
            outside == 0 || (ends[1 - lower] - ends[lower]).dot(gap.normal) >= 0.0
        }) {
            return gap;
        }
    } else {
        let crossing = share(heights[0] / (heights[0] - heights[1]));
        if triangle.outside(ends[0] + (ends[1] - ends[0]) * crossing) == 0 {
            return None;
        }
    }
    // The closest point is on an edge that at least one end of the segment lies beyond.
    let mask = outside | triangle.outside(ends[1 - lower]);
    triangle.gap_to_edges(mask, |edge| nearest_on_segments(edge, ends))
}
