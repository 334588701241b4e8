//! The film: generates camera rays in batches on all threads, and resolves their values into
//! pixels.

use super::camera::Camera;
use super::sampling::Sample;
use crate::error::Error;
use crate::parallel::try_for_each_chunk;
use crate::progress::ProgressCounter;
use ridgecast::{Device, Ray};
use std::ops::Range;

/// Few enough that a batch and its shadow and sky rays stay in the cache, and that the engine
/// traces them on the calling thread.
const RAYS_PER_BATCH: usize = 512;
const BATCHES_PER_TASK: usize = 16;
/// Enough to outweigh the trip to a GPU and back.
const RAYS_PER_GPU_BATCH: usize = 1 << 15;

pub(super) struct Film<'a> {
    pub camera: Camera,
    pub samples: u32,
    pub device: &'a Device,
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Film<'_> {
    /// Makes all pixels, top row first. `trace` replaces its last argument with one value per ray,
    /// and `resolve` makes a pixel from the values of its rays. `Scratch` is reused between batches.
    pub fn trace_pixels<Scratch: Default, Value, Pixel: Clone + Default + Send>(
        &self,
        trace: impl Fn(&[Ray], &[Sample], &mut Scratch, &mut Vec<Value>) -> Result<(), ridgecast::Error>
        + Sync,
        resolve: impl Fn(&[Value], Sample) -> Pixel + Sync,
    ) -> Result<Vec<Pixel>, Error> {
        let ([width, height], per_pixel) = (self.camera.size, self.samples as usize);
        let (rays_per_batch, batches_per_task) = match *self.device == Device::CPU {
            true => (RAYS_PER_BATCH, BATCHES_PER_TASK),
            false => (RAYS_PER_GPU_BATCH, 1),
        };
        let pixels_per_batch = rays_per_batch.div_ceil(per_pixel);
        let mut pixels = vec![Pixel::default(); width * height];
        let counter = ProgressCounter::new(pixels.len(), self.progress);
        try_for_each_chunk(
            &mut pixels,
            pixels_per_batch * batches_per_task,
            &|mut first, pixels| {
                let (mut rays, mut samples, mut values, mut scratch) =
                    (Vec::new(), Vec::new(), Vec::new(), Scratch::default());
                for batch in pixels.chunks_mut(pixels_per_batch) {
                    self.camera_rays(first..first + batch.len(), &mut rays, &mut samples)?;
                    trace(&rays, &samples, &mut scratch, &mut values)?;
                    debug_assert_eq!(values.len(), rays.len());
                    for (pixel, (values, samples)) in batch
                        .iter_mut()
                        .zip(values.chunks(per_pixel).zip(samples.chunks(per_pixel)))
                    {
                        *pixel = resolve(values, samples[0]);
                    }
                    first += batch.len();
                }
                counter.add(pixels.len());
                Ok(())
            },
        )?;
        if self.is_by_columns() {
            pixels = (0..pixels.len())
                .map(|index| pixels[index % width * height + index / width].clone())
                .collect();
        }
        Ok(pixels)
    }

    /// Endless ground is drawn column by column. A column of pixels sees a narrow sector of it,
    /// whereas a row near the horizon sees more than the terrain's cache holds.
    fn is_by_columns(&self) -> bool {
        self.camera.reach.is_finite()
    }

    /// Replaces `rays` and `samples` with those of a range of pixels, in the order of drawing.
    fn camera_rays(
        &self,
        pixels: Range<usize>,
        rays: &mut Vec<Ray>,
        samples: &mut Vec<Sample>,
    ) -> Result<(), ridgecast::Error> {
        let [width, height] = self.camera.size;
        rays.clear();
        samples.clear();
        for index in pixels {
            let [x, y] = match self.is_by_columns() {
                true => [index / height, index % height],
                false => [index % width, index / width],
            };
            for sample in (0..self.samples).map(|number| Sample::new([x, y], number)) {
                let [right, down] = sample.offset(self.samples);
                rays.push(self.camera.ray([x as f64 + right, y as f64 + down])?);
                samples.push(sample);
            }
        }
        Ok(())
    }
}
