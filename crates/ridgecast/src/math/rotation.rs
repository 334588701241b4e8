//! A pose's rotation in other forms: a quaternion, and a rotation vector.

use super::{Pose, Vec3};

impl Pose {
    /// The rotation as a unit quaternion (x, y, z, w).
    pub fn quaternion(&self) -> [f64; 4] {
        // Shepperd's method. Each row is the quaternion times four times one of its own components,
        // and the row of the largest component has the least rounding error.
        let [a, b, c] = self.axes;
        let (sums, turn) = (
            Vec3::new(b.z + c.y, c.x + a.z, a.y + b.x),
            Vec3::new(b.z - c.y, c.x - a.z, a.y - b.x),
        );
        let rows = [
            [1.0 + a.x - b.y - c.z, sums.z, sums.y, turn.x],
            [sums.z, 1.0 - a.x + b.y - c.z, sums.x, turn.y],
            [sums.y, sums.x, 1.0 - a.x - b.y + c.z, turn.z],
            [turn.x, turn.y, turn.z, 1.0 + a.x + b.y + c.z],
        ];
        let best =
            (1..4).fold(0, |best, row| if rows[row][row] > rows[best][best] { row } else { best });
        rows[best].map(|part| part / (2.0 * rows[best][best].sqrt()))
    }

    /// The rotation vector, in radians, of the shortest turn from this pose's axes to those of `end`.
    pub(crate) fn turn_to(&self, end: &Self) -> Vec3 {
        let [x, y, z, w] = end.seen_from(self).quaternion();
        let along = Vec3::new(x, y, z) * w.signum();
        let angle = 2.0 * libm::atan2(along.length(), w.abs());
        along.unit().map_or(Vec3::ZERO, |axis| self.transform_vector(axis) * angle)
    }

    /// The same position, with the axes turned by a rotation vector in radians (Rodrigues's formula).
    pub(crate) fn turned_by(&self, turn: Vec3) -> Self {
        let Some(axis) = turn.unit() else { return *self };
        let (sine, cosine) = libm::sincos(turn.length());
        let turned = |own: Vec3| {
            own * cosine + axis.cross(own) * sine + axis * (axis.dot(own) * (1.0 - cosine))
        };
        Self { axes: self.axes.map(turned), ..*self }
    }
}
