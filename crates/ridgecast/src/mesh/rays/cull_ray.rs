//! A ray rounded to f32, in the mesh's own frame.
//!
//! A probe only culls. Every test widens it by what covers its own rounding, so it never drops a
//! true hit. What it lets through may differ between instruction sets; the f64 test decides.

use crate::math::{Ray, Vec3};
use crate::mesh::bvh8::refit::Fit;
use crate::simd::bundle::{BUNDLE_SIZE, Bundle, PACKET_SIZE, narrow_pair};
use crate::volume::Aabb;
use fearless_simd::{Simd, f32x4, f32x16, f64x2, f64x8, prelude::*};

/// Inverse steps are held below this, which keeps infinity and NaN out of the slab test.
const GREATEST_INVERSE: f32 = (1u64 << 44) as f32;

/// Rounding the origin, padding it, and multiplying it and a plane by the inverse step each lose
/// half an ulp of it. This is twice as much.
const RELATIVE_PAD: f32 = 4.0 * f32::EPSILON;

/// An origin more extents away than this moves up to the mesh first, or its pads would be wide.
const NEAR_EXTENTS: f32 = 16.0;

/// Keeps the products in a tiny mesh's tolerances from underflowing.
const LEAST_EXTENT: f32 = 1e-12;

/// In lengths of a leaf's edge.
const WIDEST_PACKET: f64 = 12.0;

/// What turning rays into probes needs to know of a mesh.
#[derive(Clone)]
pub(crate) struct Frame {
    pub origin: Vec3,
    pub bounds: Option<Aabb>,
    /// The greatest magnitude of a stored coordinate.
    pub extent: f32,
    /// A sphere around the mesh.
    pub centre: Vec3,
    pub radius: f64,
    /// In metres. Wider bundles are faster traced as a stream.
    pub widest_packet: f64,
    near: f32,
    /// How far a capped inverse step can carry a ray off its line before it has left the mesh.
    drift: f32,
}

impl Frame {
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
pub(crate) struct Probe<S: Simd> {
    pub origin: f32x4<S>,
    pub step: f32x4<S>,
    pub inverse_step: f32x4<S>,
    /// How far the probe may be from the true ray, apart from rounding to f32.
    pub blur: f32,
    /// The steps by which the origin was moved up.
    pub head_start: f64,
}

impl<S: Simd> Probe<S> {
    /// `None` if the ray certainly misses.
    #[inline(always)]
    pub fn new(simd: S, frame: &Frame, ray: &Ray) -> Option<Self> {
        let (mut origin, step) = (narrow(simd, ray.origin - frame.origin), narrow(simd, ray.step));
        let (mut blur, mut head_start) = (frame.drift, 0.0);
        if origin.abs().simd_gt(frame.near).any_true() {
            std::hint::cold_path();
            let moved;
            (moved, head_start, blur) = move_up(frame, ray)?;
            origin = narrow(simd, moved);
        }
        Some(Self { origin, step, inverse_step: inverse(step), blur, head_start })
    }

    #[inline(always)]
    pub fn pad(&self) -> f32x4<S> {
        self.origin.abs().mul_add(RELATIVE_PAD, self.blur)
    }
}

/// The same for two bundles: by axis, and then one ray in each lane.
pub(crate) struct Probes<S: Simd> {
    pub origins: [f32x16<S>; 3],
    pub steps: [f32x16<S>; 3],
    pub inverse_steps: [f32x16<S>; 3],
    pub blurs: f32x16<S>,
    pub head_starts: [f64x8<S>; 2],
}

impl<S: Simd> Probes<S> {
    /// `bundles` hold the `rays`. `None` if they start far off, and one certainly misses.
    #[inline(always)]
    pub fn new(
        simd: S,
        frame: &Frame,
        bundles: &[Bundle<S>; 2],
        rays: &[Ray; PACKET_SIZE],
    ) -> Option<Self> {
        let [first, second] = bundles;
        let mut origins =
            narrow_pair(&first.origin.minus(frame.origin), &second.origin.minus(frame.origin));
        let (mut blurs, mut head_starts) =
            (f32x16::splat(simd, frame.drift), [f64x8::splat(simd, 0.0); 2]);
        if reach(origins).simd_gt(frame.near).any_true() {
            std::hint::cold_path();
            for (lane, ray) in rays.iter().enumerate() {
                let moved;
                (moved, head_starts[lane / BUNDLE_SIZE][lane % BUNDLE_SIZE], blurs[lane]) =
                    move_up(frame, ray)?;
                for (origins, coordinate) in origins.iter_mut().zip(moved.to_array()) {
                    origins[lane] = coordinate as f32;
                }
            }
        }
        let steps = narrow_pair(&first.step, &second.step);
        let inverse_steps = [inverse(steps[0]), inverse(steps[1]), inverse(steps[2])];
        Some(Self { origins, steps, inverse_steps, blurs, head_starts })
    }

    #[inline(always)]
    pub fn pad(&self, axis: usize) -> f32x16<S> {
        self.origins[axis].abs().mul_add(RELATIVE_PAD, self.blurs)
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

#[inline(never)]
fn move_up(frame: &Frame, ray: &Ray) -> Option<(Vec3, f64, f32)> {
    let steps = frame.bounds?.entry_step(ray)?;
    let origin = ray.origin - frame.origin;
    let rounding = 4.0 * f64::EPSILON * origin.sum_of_magnitudes();
    Some((origin + ray.step * steps, steps, frame.drift + rounding as f32))
}
