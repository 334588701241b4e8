//! Ray casts against one convex shape: the chord of a line through it, or the triangles of a hull.

use super::scaled_hull::ScaledHull;
use super::shape::{Convex, LocalCore};
use crate::bvh::Visits;
use crate::math::{Pose, Ray, Vec3};
use std::hint::select_unpredictable;

/// A ray whose step across a tube is shorter runs along its axis.
pub(super) const LEAST_SQUARED_STEP: f64 = 1e-200;

/// The ray parameters at which a line enters and leaves, each with the outward normal there.
#[derive(Clone, Copy)]
pub(crate) struct Chord(pub [(f64, Vec3); 2]);

impl Chord {
    const WHOLE_LINE: Self = Self([(f64::NEG_INFINITY, Vec3::Z), (f64::INFINITY, Vec3::Z)]);

    /// Clips the chord to the back of a plane. `height` is that of the ray's origin over the plane.
    #[inline]
    fn behind(self, normal: Vec3, height: f64, step: Vec3) -> Option<Self> {
        let (Self([mut enter, mut leave]), climb) = (self, normal.dot(step));
        let t = -height / climb;
        if climb < 0.0 && t > enter.0 {
            enter = (t, normal);
        } else if climb > 0.0 && t < leave.0 {
            leave = (t, normal);
        }
        (enter.0 <= leave.0 && (climb != 0.0 || height <= 0.0)).then_some(Self([enter, leave]))
    }

    #[inline]
    fn within_slab(self, ray: &Ray, axis: Vec3, half: f64) -> Option<Self> {
        let along = ray.origin.dot(axis);
        self.behind(axis, along - half, ray.step)?.behind(-axis, -along - half, ray.step)
    }

    fn union(self, other: Self) -> Self {
        let (Self([enter, leave]), Self([other_enter, other_leave])) = (self, other);
        Self([
            if other_enter.0 < enter.0 { other_enter } else { enter },
            if other_leave.0 > leave.0 { other_leave } else { leave },
        ])
    }
}

impl Convex {
    /// Whether rays meet its triangles, and not a chord.
    #[inline]
    pub(crate) fn has_triangles(&self) -> bool {
        matches!(self.core, LocalCore::Triangle(_) | LocalCore::Hull(_))
    }

    /// `None` if the line misses, and always for a triangle or a hull. Those use
    /// [`for_each_triangle_on_ray`](Self::for_each_triangle_on_ray).
    pub(crate) fn chord(&self, ray: &Ray) -> Option<Chord> {
        let ball = |z: f64| through_ball(ray.origin - Vec3::Z * z, ray.step, self.radius);
        match self.core {
            LocalCore::Point => ball(0.0),
            LocalCore::Segment { half_height } => {
                let tube = through_tube(ray, self.radius)?;
                let shaft = tube.within_slab(ray, Vec3::Z, half_height);
                [ball(-half_height), ball(half_height), shaft]
                    .into_iter()
                    .flatten()
                    .reduce(Chord::union)
            }
            LocalCore::Cuboid { half_extents } => through_box(ray, half_extents),
            LocalCore::Cylinder { radius, half_height } => {
                through_tube(ray, radius)?.within_slab(ray, Vec3::Z, half_height)
            }
            LocalCore::Triangle(_) | LocalCore::Hull(_) => None,
        }
    }

    /// Visits the triangles of a hull or triangle that the ray may meet. The visitor's second
    /// argument says whether the shape is flat.
    pub(crate) fn for_each_triangle_on_ray(
        &self,
        ray: &Ray,
        visit: &mut dyn FnMut([Vec3; 3], bool),
    ) -> Visits {
        match &self.core {
            LocalCore::Hull(ScaledHull { shared: hull, scale }) => {
                debug_assert!(scale.is_none());
                return hull
                    .tree
                    .for_each_on_ray(ray, |index| visit(hull.triangles[index], hull.is_flat));
            }
            LocalCore::Triangle(corners) => visit(*corners, true),
            _ => {}
        }
        Visits { nodes: 0, primitives: 1 }
    }
}

/// Works from the line's closest point to the centre, since the usual discriminant cancels for a
/// distant origin.
#[inline(always)]
fn through_ball(origin: Vec3, step: Vec3, radius: f64) -> Option<Chord> {
    let squared_step = step.dot(step);
    let middle = -origin.dot(step) / squared_step;
    let aside = origin + step * middle;
    let squared_half = (radius * radius - aside.dot(aside)) / squared_step;
    (squared_half >= 0.0).then(|| {
        Chord([-1.0, 1.0].map(|side| {
            let half = side * squared_half.sqrt();
            (
                middle + half,
                (aside + step * half).unit().unwrap_or_else(|| (step * side).normalize()),
            )
        }))
    })
}

/// The slab test. It gives what clipping to the six planes would, without a branch for each.
#[inline]
fn through_box(ray: &Ray, half_extents: Vec3) -> Option<Chord> {
    let (origin, step, half) =
        (ray.origin.to_array(), ray.step.to_array(), half_extents.to_array());
    let (mut enter, mut leave, mut is_beside) = ((f64::NEG_INFINITY, 2), (f64::INFINITY, 2), false);
    for axis in 0..3 {
        let (ahead, moves) = (half[axis].copysign(step[axis]), step[axis] != 0.0);
        let [near, far] =
            [(-ahead - origin[axis]) / step[axis], (ahead - origin[axis]) / step[axis]];
        enter = select_unpredictable(moves & (near > enter.0), (near, axis), enter);
        leave = select_unpredictable(moves & (far < leave.0), (far, axis), leave);
        is_beside |= !moves & (origin[axis].abs() > half[axis]);
    }
    let forward = |axis: usize| Pose::IDENTITY.axes[axis] * step[axis].signum();
    (enter.0 <= leave.0 && !is_beside)
        .then(|| Chord([(enter.0, -forward(enter.1)), (leave.0, forward(leave.1))]))
}

/// Through the endless cylinder around the z axis.
#[inline(always)]
fn through_tube(ray: &Ray, radius: f64) -> Option<Chord> {
    let [origin, step] = [ray.origin, ray.step].map(|vector| Vec3 { z: 0.0, ..vector });
    match step.dot(step) > LEAST_SQUARED_STEP {
        true => through_ball(origin, step, radius),
        false => (origin.length() <= radius).then_some(Chord::WHOLE_LINE),
    }
}
