//! The time of impact of a turning shape with a tree of triangles. The midphase sweeps a ball around the
//! shape, and each triangle that this reaches gets its own conservative advancement.

use super::midphase::{Midphase, Surface};
use crate::convex::turning::TurningCast;
use crate::convex::{Placed, Sweep};
use crate::math::Vec3;
use crate::query::{Impact, QueryOptions};

#[inline(never)]
pub(super) fn cast_turning_shape(
    tree: &dyn Surface,
    sweep: &Sweep<'_>,
    until: f64,
    options: &QueryOptions<'_>,
    clearance: &dyn Fn() -> f64,
) -> Option<Impact> {
    let ball = sweep.start.shape.bounding_ball();
    let midphase =
        Midphase::new(tree, &Placed { shape: &ball, ..sweep.start }, sweep.motion, options);
    // Of the triangles that touch at the same time, the nearest gives the normal.
    let (mut first, mut rank) = (None, (f64::INFINITY, 0.0));
    midphase.for_each_swept(until, &mut |triangle, until| {
        let [a, b, c] = triangle.top;
        let magnitude = (b - a).sum_of_magnitudes() + (c - a).sum_of_magnitudes();
        let cast = TurningCast { first: None, second: sweep, magnitude };
        let touch = cast.time_of_impact(*until, clearance, &mut |_, core, shift| {
            triangle.gap(core, shift, f64::INFINITY)
        });
        if let Some((fraction, gap)) = touch
            && (fraction, gap.distance) < rank
        {
            let is_sunk = fraction == 0.0 && gap.distance < -midphase.padding;
            let normal =
                if is_sunk { triangle.plane_gap(&midphase.body.core).0 } else { gap.normal }
                    + Vec3::ZERO;
            let point = midphase.origin + gap.on_first;
            first = Some(Impact { fraction, point, normal, part: triangle.source.part });
            (rank, *until) = ((fraction, gap.distance), fraction);
        }
    });
    first
}
