//! The depth buffer: each pixel's ray, and the least parameter at which it has met anything.

use super::screen::{Lanes, Rectangle, Screen};
use crate::math::{Pose, Ray, Vec3};
use crate::query::batch::RUN;
use crate::simd::bundle::BUNDLE_SIZE;
use crate::simd::real::{Vectors, narrowed};
use arrayvec::ArrayVec;
use fearless_simd::{Simd, f64x8, prelude::*};

/// The parameter of a pixel that has to be traced. It is negative, so no hit can replace it.
pub(super) const NEEDS_RAY: f64 = -1.0;

/// The rays of a bundle.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Pixels {
    /// In the world, by axis.
    steps: [Lanes; 3],
    parameters: Lanes,
}

/// Memory that is reused from picture to picture.
#[derive(Default)]
pub struct DepthBuffer {
    pub(super) bundles: Vec<Pixels>,
    /// Room for what one leaf covers.
    pub(super) pairs: Vec<i32>,
    /// Row after row, without padding.
    pub(super) distances: Vec<f32>,
}

impl Pixels {
    #[inline(always)]
    pub fn steps<S: Simd>(&self, simd: S) -> Vectors<f64x8<S>> {
        loaded(simd, &self.steps)
    }

    #[inline(always)]
    pub fn lower_to<S: Simd>(&mut self, parameters: f64x8<S>) {
        self.parameters = parameters.min(self.parameters).to_array();
    }
}

impl DepthBuffer {
    /// Turns the screen's rays as [`Pose::transform_vector`] would. None has met anything yet.
    #[inline(always)]
    pub(super) fn aim<S: Simd>(&mut self, simd: S, screen: &Screen, camera: &Pose) {
        self.bundles.resize(screen.directions.len(), Pixels::default());
        let rows = camera.inverse().axes;
        for (pixels, directions) in self.bundles.iter_mut().zip(&screen.directions) {
            let [x, y, z] = loaded(simd, directions).along(&rows).0;
            pixels.steps = [x.to_array(), y.to_array(), z.to_array()];
            pixels.parameters = [screen.reach; BUNDLE_SIZE];
        }
    }

    /// Whether every ray in a rectangle has met something before this parameter.
    #[inline(always)]
    pub(super) fn hides<S: Simd>(
        &self,
        simd: S,
        screen: &Screen,
        rectangle: Rectangle,
        nearest: f32,
    ) -> bool {
        for bundle in screen.bundles_in(rectangle) {
            let parameters = f64x8::load_array_ref(simd, &self.bundles[bundle].parameters);
            if parameters.simd_ge(f64::from(nearest)).any_true() {
                return false;
            }
        }
        true
    }

    pub(super) fn leave_to_rays(&mut self, screen: &Screen, rectangle: Rectangle) {
        for bundle in screen.bundles_in(rectangle) {
            self.bundles[bundle].parameters = [NEEDS_RAY; BUNDLE_SIZE];
        }
    }

    /// Turns parameters into distances, row after row. That keeps their order, so the least parameter gives
    /// the least distance. Says whether any is negative, and so needs a ray.
    #[inline(always)]
    pub(super) fn measure<S: Simd>(&mut self, simd: S, screen: &Screen) -> bool {
        let ([columns, rows], width) = (screen.size, screen.bundles_per_row);
        // Each row's padding is overwritten by the next row.
        self.distances.resize(columns * rows + BUNDLE_SIZE, 0.0);
        let mut least = f64x8::splat(simd, 0.0);
        let rows = self.bundles.chunks(width).zip(screen.max_distances.chunks(width));
        for (row, (bundles, max_distances)) in rows.enumerate() {
            let written = self.distances[row * columns..].as_chunks_mut::<BUNDLE_SIZE>().0;
            for ((pixels, &max_distances), written) in
                bundles.iter().zip(max_distances).zip(written)
            {
                let steps = pixels.steps(simd);
                let distances =
                    steps.dot_each(&steps).sqrt() * f64x8::load_array_ref(simd, &pixels.parameters);
                let distances = distances
                    .simd_le(max_distances)
                    .select(distances, f64x8::splat(simd, f64::INFINITY));
                *written = narrowed(distances).to_array();
                least = least.min(distances);
            }
        }
        self.distances.truncate(columns * screen.size[1]);
        least.simd_lt(0.0).any_true()
    }

    /// Replaces each negative distance with that which `cast` finds for the pixel's ray.
    pub(super) fn trace_the_rest(
        &mut self,
        screen: &Screen,
        origin: Vec3,
        cast: &dyn Fn(&[Ray], &mut [f32]),
    ) {
        let (columns, mut rays) = (screen.size[0], ArrayVec::<_, RUN>::new());
        for (row, distances) in self.distances.chunks_mut(columns).enumerate() {
            if !distances.iter().fold(false, |any, &distance| any | (distance < 0.0)) {
                continue;
            }
            let ray_at = |column: usize| {
                let (bundle, lane) =
                    (row * screen.bundles_per_row + column / BUNDLE_SIZE, column % BUNDLE_SIZE);
                let step = Vec3::from(self.bundles[bundle].steps.map(|along| along[lane]));
                Ray {
                    origin,
                    step,
                    step_length: step.length(),
                    max_distance: screen.max_distances[bundle][lane],
                }
            };
            let runs = distances.chunk_by_mut(|one, next| (*one < 0.0) == (*next < 0.0));
            let mut column = 0;
            for run in runs.flat_map(|run| run.chunks_mut(RUN)) {
                if run[0] < 0.0 {
                    rays.clear();
                    rays.extend((column..column + run.len()).map(ray_at));
                    cast(&rays, run);
                }
                column += run.len();
            }
        }
    }
}

#[inline(always)]
fn loaded<S: Simd>(simd: S, [x, y, z]: &[Lanes; 3]) -> Vectors<f64x8<S>> {
    Vectors([
        f64x8::load_array_ref(simd, x),
        f64x8::load_array_ref(simd, y),
        f64x8::load_array_ref(simd, z),
    ])
}
