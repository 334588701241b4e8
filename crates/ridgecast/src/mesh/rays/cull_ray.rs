//! A ray rounded to `f32` and counted from the mesh's origin, for conservative culling.
//!
//! Every test widens it by a pad that covers all of that test's rounding, so a true hit is never
//! dropped. What passes may differ between instruction sets, but only the `f64` test decides what is hit.

use crate::math::{Ray, Vec3};
use crate::mesh::bvh8::frames::Frame;
use crate::mesh::bvh8::refit::Fit;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, narrow_pair};
use crate::volume::Aabb;
use fearless_simd::{Simd, f32x4, f32x16, f64x2, f64x8, prelude::*};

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
        self.origin.abs().mul_add(RELATIVE_PAD, self.error)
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
    pub inverse_steps: [f32x16<S>; 3],
    pub errors: f32x16<S>,
    pub advances: [f64x8<S>; 2],
}

impl<S: Simd> CullPacket<S> {
    /// `bundles` are the same `rays`, transposed. `None` if they start far away and one of them certainly misses.
    #[inline(always)]
    pub fn new(
        simd: S,
        space: &CullSpace,
        bundles: &[Bundle<S>; 2],
        rays: &[Ray; PACKET_SIZE],
    ) -> Option<Self> {
        let [first, second] = bundles;
        let mut origins =
            narrow_pair(&first.origin.minus(space.origin), &second.origin.minus(space.origin));
        let (mut errors, mut advances) =
            (f32x16::splat(simd, space.drift), [f64x8::splat(simd, 0.0); 2]);
        if reach(origins).simd_gt(space.near).any_true() {
            std::hint::cold_path();
            for (lane, ray) in rays.iter().enumerate() {
                let moved;
                (moved, advances[lane / BUNDLE_SIZE][lane % BUNDLE_SIZE], errors[lane]) =
                    advance_to_mesh(space, ray)?;
                for (origins, coordinate) in origins.iter_mut().zip(moved.to_array()) {
                    origins[lane] = coordinate as f32;
                }
            }
        }
        let steps = narrow_pair(&first.step, &second.step);
        let inverse_steps = [inverse(steps[0]), inverse(steps[1]), inverse(steps[2])];
        Some(Self { origins, steps, inverse_steps, errors, advances })
    }

    #[inline(always)]
    pub fn pad(&self, axis: usize) -> f32x16<S> {
        self.origins[axis].abs().mul_add(RELATIVE_PAD, self.errors)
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
        let inverse_steps = [inverse(steps[0]), inverse(steps[1]), inverse(steps[2])];
        let errors = (reach(self.origins) + space.extent) * TURNING_ERROR + self.errors * 2.0;
        Self { origins, steps, inverse_steps, errors, advances: self.advances }
    }
}

/// The greatest magnitude of a coordinate.
#[inline(always)]
pub(crate) fn reach<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> f32x16<S> {
    x.abs().max(y.abs()).max(z.abs())
}

#[inline(always)]
fn inverse<S: Simd, V: SimdFloat<S, Element = f32>>(step: V) -> V {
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
