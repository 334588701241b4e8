//! Extremal points along seven directions. These fourteen stand in for the whole set when a sphere
//! or an OBB is fitted.

use super::primitive::Ball;
use crate::math::Vec3;

const DIRECTIONS: usize = 7;

pub(super) struct Extremes([[Ball; 2]; DIRECTIONS]);

impl Extremes {
    pub fn of(balls: impl Iterator<Item = Ball>) -> Self {
        let mut found = [[Ball { centre: Vec3::ZERO, radius: 0.0 }; 2]; DIRECTIONS];
        let mut reaches = [[f64::NEG_INFINITY; 2]; DIRECTIONS];
        balls.for_each(|ball| {
            let Vec3 { x, y, z } = ball.centre;
            let projections = [x, y, z, x + y + z, x + y - z, x - y + z, x - y - z];
            for (direction, along) in projections.into_iter().enumerate() {
                for (end, reach) in
                    [ball.radius - along, ball.radius + along].into_iter().enumerate()
                {
                    if reach > reaches[direction][end] {
                        (reaches[direction][end], found[direction][end]) = (reach, ball);
                    }
                }
            }
        });
        Self(found)
    }

    pub fn balls(&self) -> impl Iterator<Item = Ball> {
        self.0.as_flattened().iter().copied()
    }

    /// The two opposite ones that are farthest apart.
    pub fn widest_pair(&self) -> [Ball; 2] {
        greatest(self.0.into_iter(), |[a, b]| (a.centre - b.centre).length() + a.radius + b.radius)
    }

    pub fn farthest(&self, measure: impl Fn(Vec3) -> f64) -> Vec3 {
        greatest(self.balls().map(|ball| ball.centre), measure)
    }
}

/// The first of the items with the greatest measure. There must be some.
pub(super) fn greatest<T: Copy>(items: impl Iterator<Item = T>, measure: impl Fn(T) -> f64) -> T {
    let measured = items.map(|item| (measure(item), item));
    measured.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("some items").1
}
