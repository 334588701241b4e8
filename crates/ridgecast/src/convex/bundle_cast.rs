//! Eight rays from one point against a sphere, capsule, box or cylinder. Each lane has the arithmetic of the
//! single ray in [`ray_cast`](super::ray_cast), and so its bits, but finds no normal.

use super::ray_cast::LEAST_SQUARED_STEP;
use super::shape::{Convex, LocalCore};
use crate::math::Vec3;
use crate::simd::real::Vectors;
use fearless_simd::{Simd, f64x8, mask64x8, prelude::*};

/// Where each line enters and leaves. One that misses enters at infinity, and leaves at minus infinity.
#[derive(Clone, Copy)]
struct Chords<S: Simd>([f64x8<S>; 2]);

impl<S: Simd> Chords<S> {
    #[inline(always)]
    fn new(enter: f64x8<S>, leave: f64x8<S>, is_met: mask64x8<S>) -> Self {
        let never = f64x8::splat(enter.simd, f64::INFINITY);
        Self([is_met.select(enter, never), is_met.select(leave, -never)])
    }

    #[inline(always)]
    fn through_ball(origin: Vec3, steps: &Vectors<f64x8<S>>, radius: f64) -> Self {
        let squared_step = steps.dot_each(steps);
        let middle = -steps.dot(origin) / squared_step;
        let aside = steps.times(middle).minus(-origin);
        let room = -aside.dot_each(&aside) + radius * radius;
        // Most rays of a rectangle miss. So little room that its quotient is -0 still counts as a touch.
        if room.simd_lt(-1e-300).all_true() {
            return Self::new(middle, middle, mask64x8::splat(middle.simd, false));
        }
        let squared_half = room / squared_step;
        let half = squared_half.sqrt();
        Self::new(middle - half, middle + half, squared_half.simd_ge(0.0))
    }

    /// Between two planes across an axis, given the origin's and the steps' coordinates along it.
    #[inline(always)]
    fn within_slab(self, origin: f64, steps: f64x8<S>, half: f64) -> Self {
        let ahead = f64x8::splat(steps.simd, half).copysign(steps);
        let enter = self.0[0].max((-ahead - origin) / steps);
        let leave = self.0[1].min((ahead - origin) / steps);
        Self::new(enter, leave, enter.simd_le(leave))
    }

    #[inline(always)]
    fn union(self, Self([enter, leave]): Self) -> Self {
        Self([self.0[0].min(enter), self.0[1].max(leave)])
    }
}

impl Convex {
    /// The parameter of each ray's first hit, or infinity. A ray that runs along a slab or the axis gets `doubtful`,
    /// and so do all rays at a shape with triangles.
    #[inline(always)]
    pub(crate) fn first_parameters<S: Simd>(
        &self,
        origin: Vec3,
        steps @ &Vectors([x, y, z]): &Vectors<f64x8<S>>,
        doubtful: f64,
    ) -> f64x8<S> {
        let (never, doubtful) =
            (f64x8::splat(x.simd, f64::INFINITY), f64x8::splat(x.simd, doubtful));
        let (Chords([enter, leave]), is_doubtful) = match self.core {
            LocalCore::Point => {
                (Chords::through_ball(origin, steps, self.radius), mask64x8::splat(x.simd, false))
            }
            LocalCore::Cuboid { half_extents: half } => {
                let slab = Chords([-never, never]).within_slab(origin.x, x, half.x);
                let chords = slab.within_slab(origin.y, y, half.y).within_slab(origin.z, z, half.z);
                (chords, x.simd_eq(0.0) | y.simd_eq(0.0) | z.simd_eq(0.0))
            }
            LocalCore::Segment { half_height } | LocalCore::Cylinder { half_height, .. } => {
                let (radius, has_caps) = match self.core {
                    LocalCore::Cylinder { radius, .. } => (radius, false),
                    _ => (self.radius, true),
                };
                let level = Vectors([x, y, f64x8::splat(x.simd, 0.0)]);
                let tube = Chords::through_ball(Vec3 { z: 0.0, ..origin }, &level, radius);
                let (meets_tube, mut chords) = (tube.0[0].simd_le(tube.0[1]), tube);
                if meets_tube.any_true() {
                    chords = tube.within_slab(origin.z, z, half_height);
                    for end in &[-half_height, half_height][..2 * usize::from(has_caps)] {
                        chords = chords.union(Chords::through_ball(
                            origin - Vec3::Z * *end,
                            steps,
                            radius,
                        ));
                    }
                }
                let is_doubtful =
                    z.simd_eq(0.0) | level.dot_each(&level).simd_le(LEAST_SQUARED_STEP);
                (Chords::new(chords.0[0], chords.0[1], meets_tube), is_doubtful)
            }
            LocalCore::Triangle(_) | LocalCore::Hull(_) => return doubtful,
        };
        let first = enter.simd_lt(0.0).select(leave, enter);
        // Adding zero turns -0 into 0.
        is_doubtful.select(doubtful, first.simd_ge(0.0).select(first + 0.0, never))
    }
}
