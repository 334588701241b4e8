//! A ray rounded to `f32` and counted from the mesh's origin, for conservative culling.
//!
//! Every test widens it by a pad that covers all of that test's rounding, so a true hit is never
//! dropped. What passes may differ between instruction sets, but only the `f64` test decides what is hit.

use crate::math::{Ray, Vec3};
use crate::mesh::bvh8::frames::Frame;
use crate::mesh::bvh8::refit::Fit;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, narrow_pair};
use crate::simd::lanes::Interval;
use crate::volume::Aabb;
use fearless_simd::{Simd, f32x4, f32x16, f64x2, f64x8, mask64x8, prelude::*};
use std::cell::Cell;

/// Inverse steps are held below this, which keeps infinity and NaN out of the slab test.
const GREATEST_INVERSE: f32 = (1u64 << 44) as f32;

/// Rounding the origin, padding it, and multiplying it and a plane by the inverse step each lose
/// half an ulp of it. This is twice as much.
const RELATIVE_PAD: f32 = 4.0 * f32::EPSILON;

/// Turning a vector into a frame loses five half-ulps of its length along each axis. The origin loses that
/// once, and the step for all the way to the far side of the mesh. This is about twice their sum, as a
/// share of the origin's greatest coordinate plus the extent.
const TURNING_ERROR: f32 = 16.0 * f32::EPSILON;

/// A ray that starts more than this many extents away is first advanced to the mesh, to keep its pads small.
const NEAR_EXTENTS: f32 = 16.0;

/// Keeps the products in a tiny mesh's tolerances from underflowing.
const LEAST_EXTENT: f32 = 1e-12;

/// The most that a packet may be wide, in mean edges of a leaf's box.
const WIDEST_PACKET: f64 = 12.0;

/// A ray follows the one before it if their steps differ by less than this, and their origins by less than
/// this share of the extent.
const COHERENCE: f32 = 1.0 / 32.0;

thread_local! {
    /// The origin and the step of the ray that this thread cast last. It changes only the speed.
    static LAST_RAY: Cell<[[f32; 4]; 2]> = const { Cell::new([[0.0; 4]; 2]) };
}

/// The coordinates in which a mesh is culled, with their error bounds.
#[derive(Clone)]
pub(crate) struct CullSpace {
    pub origin: Vec3,
    pub bounds: Option<Aabb>,
    /// The greatest magnitude of a stored coordinate.
    pub extent: f32,
    /// A sphere around the mesh.
    pub centre: Vec3,
    pub radius: f64,
    /// In metres. Wider packets are faster as a stream.
    pub widest_packet: f64,
    near: f32,
    /// How far a capped inverse step can carry a ray off its line before it has left the mesh.
    drift: f32,
}

impl CullSpace {
    pub fn new(origin: Vec3, fit: &Fit) -> Self {
        let [low, high] = fit.corners.map(|[x, y, z, _]| Vec3::from([x, y, z]));
        let bounds = (low.x <= high.x).then(|| Aabb::from_ordered(origin + low, origin + high));
        let extent = ((-low).greater(high).largest() as f32).max(LEAST_EXTENT);
        let near = extent * NEAR_EXTENTS;
        let (centre, radius) = (origin + (low + high) * 0.5, (high - low).length() / 2.0);
        let widest_packet = WIDEST_PACKET * fit.leaf_size;
        Self {
            origin,
            bounds,
            extent,
            centre,
            radius,
            widest_packet,
            near,
            drift: 8.0 * near / GREATEST_INVERSE,
        }
    }
}

/// Vectors hold x, y, z and a spare lane.
#[derive(Clone, Copy)]
pub(crate) struct CullRay<S: Simd> {
    pub origin: f32x4<S>,
    pub step: f32x4<S>,
    pub inverse_step: f32x4<S>,
    /// How far this may be from the true ray, apart from rounding to f32.
    pub error: f32,
    /// The steps by which the origin was advanced.
    pub advance: f64,
}

impl<S: Simd> CullRay<S> {
    /// `None` if the ray certainly misses.
    #[inline(always)]
    pub fn new(simd: S, space: &CullSpace, ray: &Ray) -> Option<Self> {
        let (mut origin, step) = (narrow(simd, ray.origin - space.origin), narrow(simd, ray.step));
        let (mut error, mut advance) = (space.drift, 0.0);
        if origin.abs().simd_gt(space.near).any_true() {
            std::hint::cold_path();
            let moved;
            (moved, advance, error) = advance_to_mesh(space, ray)?;
            origin = narrow(simd, moved);
        }
        Some(Self { origin, step, inverse_step: inverse(step), error, advance })
    }

    #[inline(always)]
    pub fn pad(&self) -> f32x4<S> {
        pad(self.origin, self.error)
    }

    /// Whether it is much like the last ray for which this thread asked, as in a picture or a scan.
    #[inline(always)]
    pub fn follows_last(&self, space: &CullSpace) -> bool {
        let [origin, step] = LAST_RAY.replace([self.origin.to_array(), self.step.to_array()]);
        let is_near = (self.origin - f32x4::load_array(self.step.simd, origin))
            .abs()
            .simd_lt(space.extent * COHERENCE);
        (is_near & (self.step - f32x4::load_array(self.step.simd, step)).abs().simd_lt(COHERENCE))
            .all_true()
    }

    #[inline(always)]
    pub fn turned(&self, space: &CullSpace, frame: &Frame) -> Self {
        let mut turned = [f32x4::splat(self.step.simd, 0.0); 2];
        for (sum, vector) in turned.iter_mut().zip([self.origin, self.step]) {
            for (axis, lanes) in frame.mesh_axes.iter().enumerate() {
                *sum = f32x4::load_array_ref(vector.simd, lanes).mul_add(vector[axis], *sum);
            }
        }
        let [origin, step] = turned;
        let error =
            (self.origin.abs().reduce_max() + space.extent) * TURNING_ERROR + 2.0 * self.error;
        Self { origin, step, inverse_step: inverse(step), error, advance: self.advance }
    }
}

/// Sixteen [`CullRay`]s, with one vector for each axis and one ray in each lane.
pub(crate) struct CullPacket<S: Simd> {
    pub origins: [f32x16<S>; 3],
    pub steps: [f32x16<S>; 3],
    /// The greatest of any ray.
    pub error: f32,
    /// The greatest magnitude of an origin's coordinate.
    pub reach: f32,
    /// Around the origins.
    pub start: Interval<S>,
    pub advances: [f64x8<S>; 2],
}

impl<S: Simd> CullPacket<S> {
    /// If it [starts far](Self::starts_far) away, it has yet to [advance](Self::advance).
    #[inline(always)]
    pub fn new(simd: S, space: &CullSpace, [first, second]: &[Bundle<S>; 2], leader: &Ray) -> Self {
        let (steps, advances) =
            (narrow_pair(&first.step, &second.step), [f64x8::splat(simd, 0.0); 2]);
        let mut is_shared = mask64x8::splat(simd, true);
        for (axis, along) in leader.origin.to_array().into_iter().enumerate() {
            is_shared &= first.origin.0[axis].simd_eq(along) & second.origin.0[axis].simd_eq(along);
        }
        // The rays of a camera or a scanner need no search for the bounds of their origins.
        if is_shared.all_true() {
            let origin = narrow(simd, leader.origin - space.origin);
            let [x, y, z, _] = origin.to_array();
            let origins = [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)];
            let (reach, start) =
                (origin.abs().reduce_max(), Interval { low: origin, high: origin });
            return Self { origins, steps, error: space.drift, reach, start, advances };
        }
        let origins =
            narrow_pair(&first.origin.minus(space.origin), &second.origin.minus(space.origin));
        Self::of(origins, steps, space.drift, advances)
    }

    #[inline(always)]
    fn of(
        origins: [f32x16<S>; 3],
        steps: [f32x16<S>; 3],
        error: f32,
        advances: [f64x8<S>; 2],
    ) -> Self {
        let start = Interval::of_lanes(origins, origins);
        Self {
            origins,
            steps,
            error,
            reach: start.high.max(-start.low).reduce_max(),
            start,
            advances,
        }
    }

    #[inline(always)]
    pub fn starts_far(&self, space: &CullSpace) -> bool {
        self.reach > space.near
    }

    /// Fails if one of the rays certainly misses.
    #[inline(always)]
    pub fn advance(&mut self, space: &CullSpace, rays: &[Ray; PACKET_SIZE]) -> bool {
        std::hint::cold_path();
        for (lane, ray) in rays.iter().enumerate() {
            let Some((moved, steps, error)) = advance_to_mesh(space, ray) else { return false };
            (self.advances[lane / BUNDLE_SIZE][lane % BUNDLE_SIZE], self.error) =
                (steps, self.error.max(error));
            for (origins, coordinate) in self.origins.iter_mut().zip(moved.to_array()) {
                origins[lane] = coordinate as f32;
            }
        }
        *self = Self::of(self.origins, self.steps, self.error, self.advances);
        true
    }

    #[inline(always)]
    pub fn turned(&self, space: &CullSpace, frame: &Frame) -> Self {
        let (mut turned, [east, north, up]) = ([self.origins, self.steps], &frame.mesh_axes);
        for vectors in &mut turned {
            let [x, y, z] = *vectors;
            for (axis, along) in vectors.iter_mut().enumerate() {
                *along = x.mul_add(east[axis], y.mul_add(north[axis], z * up[axis]));
            }
        }
        let [origins, steps] = turned;
        let error = (self.reach + space.extent) * TURNING_ERROR + 2.0 * self.error;
        Self::of(origins, steps, error, self.advances)
    }
}

/// How far the sides of a box are moved out for a ray from `origin`.
#[inline(always)]
pub(crate) fn pad<S: Simd, V: SimdFloat<S, Element = f32>>(origin: V, error: f32) -> V {
    origin.abs().mul_add(RELATIVE_PAD, error)
}

#[inline(always)]
pub(crate) fn inverse<S: Simd, V: SimdFloat<S, Element = f32>>(step: V) -> V {
    step.recip().min(GREATEST_INVERSE).max(-GREATEST_INVERSE)
}

#[inline(always)]
fn narrow<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> f32x4<S> {
    simd.narrow_f64x2(f64x2::load_array(simd, [x, y]), f64x2::load_array(simd, [z, 0.0]))
}

/// The origin where the ray enters the bounds, the steps to there, and the error of that point.
#[inline(never)]
fn advance_to_mesh(space: &CullSpace, ray: &Ray) -> Option<(Vec3, f64, f32)> {
    let steps = space.bounds?.entry_step(ray)?;
    let origin = ray.origin - space.origin;
    let rounding = 4.0 * f64::EPSILON * origin.sum_of_magnitudes();
    Some((origin + ray.step * steps, steps, space.drift + rounding as f32))
}
