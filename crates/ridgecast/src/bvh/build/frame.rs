//! The choice of a frame in which the boxes of long, thin triangles are tight.

use crate::math::{Pose, Vec3};
use crate::volume::{Aabb, Volume, axes_along};
use arrayvec::ArrayVec;

const SAMPLE_SIZE: usize = 12;

/// Another frame must leave less than this share of the area. Nodes then tend to keep the frame of
/// their parent, and a ray is seldom turned again.
const WORTHWHILE: f64 = 0.8;

/// A few triangles that stand for many.
pub(crate) struct Sample(pub ArrayVec<[Vec3; 3], SAMPLE_SIZE>);

impl Sample {
    /// `count` is at least 1.
    pub fn of(count: usize, triangle: &dyn Fn(usize) -> [Vec3; 3]) -> Self {
        // Even strides would take the same triangle from each of many like parts.
        const GOLDEN_SECTION: f64 = 0.618_033_988_749_895;
        let place = |turn: usize| match count <= SAMPLE_SIZE {
            true => turn,
            false => ((0.5 + turn as f64 * GOLDEN_SECTION).fract() * count as f64) as usize,
        };
        Self((0..count.min(SAMPLE_SIZE)).map(|turn| triangle(place(turn))).collect())
    }

    /// A rotation whose x runs along the triangles, or `current` if that is about as good.
    pub fn tightest_frame(&self, current: &Pose) -> Pose {
        let normal = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a);
        let mean = |vector: &dyn Fn([Vec3; 3]) -> Vec3| {
            let vectors = self.0.iter().map(|&corners| vector(corners));
            vectors.fold(Vec3::ZERO, |sum, next| sum + next * sum.dot(next).signum())
        };
        let along = mean(&longest_edge);
        // The first depends on the direction alone, so the nodes of a bundle agree on it. The second
        // lays a fan flat. The third serves where two directions are mixed, and the mean suits neither.
        let candidates = [
            [along, along.perpendicular()],
            [along, mean(&normal)],
            [longest_edge(self.0[0]), normal(self.0[0])],
        ];
        let mut best = (*current, self.area_in(current));
        for frame in candidates.into_iter().filter_map(frame_along) {
            let area = self.area_in(&frame);
            if area < WORTHWHILE * best.1 {
                best = (frame, area);
            }
        }
        best.0
    }

    fn area_in(&self, frame: &Pose) -> f64 {
        self.0.iter().map(|&corners| box_in(frame, corners).area()).sum()
    }
}

/// The box around a triangle along the axes of a frame, whose translation plays no part.
#[inline(always)]
pub(crate) fn box_in(frame: &Pose, [a, b, c]: [Vec3; 3]) -> Aabb {
    Aabb::of_points([frame.local_vector(a), frame.local_vector(b), frame.local_vector(c)])
}

#[inline]
pub(super) fn longest_edge([a, b, c]: [Vec3; 3]) -> Vec3 {
    let longer = |one: Vec3, other: Vec3| if other.dot(other) > one.dot(one) { other } else { one };
    longer(longer(b - a, c - b), a - c)
}

fn frame_along([first, second]: [Vec3; 2]) -> Option<Pose> {
    Some(Pose { axes: axes_along(first, second)?, translation: Vec3::ZERO })
}
