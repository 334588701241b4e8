//! The path profile between two points as numbers, for programs that model radio propagation.

use super::options::SightOptions;
use super::sight_line::with_profile;
use super::triangle_walk::ProfilePoint;
use crate::error::Error;
use crate::ground::{Ground, with_samples};
use ridgecast::Vec3;
use std::ops::ControlFlow;

/// A point of the surface under a line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// From the observer, in metres.
    pub distance: f64,
    /// In the map's own coordinates, without the Earth's curvature. In the middle of a hole, z is NaN.
    pub point: Vec3,
}

/// The surface under a line of sight, from the observer on. It has a point wherever the line crosses an edge,
/// and is straight between them.
///
/// # Errors
/// As [`sight_line`](crate::sight_line).
pub fn path_profile(
    ground: &Ground<'_>,
    from: [f64; 2],
    to: [f64; 2],
    options: &SightOptions,
) -> Result<Vec<PathPoint>, Error> {
    with_samples!(ground, samples => with_profile(ground, samples, [from, to], options, |eye, profile, _| {
        let (mut points, mut reached) = (Vec::new(), 1.0);
        profile.walk(|segment| {
            if let Some(segment) = segment.filter(|it| it.far.fraction - it.near.fraction > profile.sliver) {
                let is_past_hole = reached - segment.far.fraction > 1e3 * profile.sliver;
                if is_past_hole {
                    points.push(ProfilePoint { fraction: segment.far.fraction.midpoint(reached), rise: f64::NAN });
                }
                if is_past_hole || points.is_empty() {
                    points.push(segment.far);
                }
                points.push(segment.near);
                reached = segment.near.fraction;
            }
            ControlFlow::Continue(())
        });
        let placed = |at: ProfilePoint| PathPoint {
            distance: at.fraction * profile.length,
            point: ground.to_map_coordinates(eye.unproject(profile.toward.map(|whole| whole * at.fraction)), eye.height + at.rise),
        };
        points.into_iter().rev().map(placed).collect()
    }))
}
