//! A translation that frees a shape from a whole surface, found by shape casts.
//!
//! Contacts come from one triangle at a time. At a rim, on steps or in a shaft, the way out of each
//! triangle leads into the next, and none of them tells how deep the shape really is.

use super::surroundings::Surroundings;
use crate::convex::Placed;
use crate::math::Vec3;

/// How often the best direction is replaced by the normal at which the shape leaves.
const REFINEMENTS: usize = 3;

pub(super) struct WayOut {
    pub direction: Vec3,
    pub distance: f64,
    /// The last point that the shape touches on its way, and the surface's normal there.
    pub point: Vec3,
    normal: Vec3,
}

/// The shortest way out along some directions, each with the distance at which to give up. The search
/// starts from the distance `guess`, which is above zero.
pub(super) fn way_out(
    world: &Surroundings<'_>,
    shape: &Placed<'_>,
    guess: f64,
    directions: &mut dyn Iterator<Item = (Vec3, f64)>,
) -> Option<WayOut> {
    let shape = Placed { margin: 0.0, ..*shape };
    let along = |direction: Vec3, limit: f64| {
        let mut length = (2.0 * guess).min(limit);
        while world.touches(&shape.moved(direction * length)) {
            if length >= limit {
                return None;
            }
            length = (2.0 * length).min(limit);
        }
        let impact = world.first_impact(shape.moved(direction * length), direction * -length)?;
        let distance = length * (1.0 - impact.fraction);
        Some(WayOut { direction, distance, point: impact.point, normal: impact.normal })
    };
    let mut best: Option<WayOut> = None;
    for (direction, limit) in directions {
        best =
            along(direction, best.as_ref().map_or(limit, |best| limit.min(best.distance))).or(best);
    }
    let mut best = best?;
    for _ in 0..REFINEMENTS {
        let limit = best.distance.min(shape.shape.size());
        match along(best.normal, limit) {
            Some(better) => best = better,
            None => break,
        }
    }
    Some(best)
}
