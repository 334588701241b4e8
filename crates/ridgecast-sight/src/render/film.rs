//! Spreads a picture's rays over threads, and gathers their answers into pixels.

use super::camera::Camera;
use super::sampling::Sample;
use rayon::prelude::*;
use ridgecast::{Device, Error, Ray};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Few enough that a batch and its light rays stay in cache, and on one thread.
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
    /// `trace` replaces its last argument with one value per ray, and `develop` makes a pixel of
    /// the values of its rays. `Scratch` is kept from batch to batch.
    pub fn expose<Scratch: Default, Value, Pixel: Clone + Default + Send>(
        &self,
        trace: impl Fn(&[Ray], &[Sample], &mut Scratch, &mut Vec<Value>) -> Result<(), Error> + Sync,
        develop: impl Fn(&[Value], Sample) -> Pixel + Sync,
    ) -> Result<Vec<Pixel>, Error> {
        let ([width, height], per_pixel) = (self.camera.size, self.samples as usize);
        let (rays_per_batch, batches_per_task) = match *self.device == Device::CPU {
            true => (RAYS_PER_BATCH, BATCHES_PER_TASK),
            false => (RAYS_PER_GPU_BATCH, 1),
        };
        let pixels_per_batch = rays_per_batch.div_ceil(per_pixel);
        let pixels_per_task = pixels_per_batch * batches_per_task;
        let mut pixels = vec![Pixel::default(); width * height];
        // A column of pixels sees a narrow wedge of endless ground, and a row near the horizon sees more than
        // a cache holds.
        let is_by_columns = self.camera.reach.is_finite();
        let place = |index: usize| {
            if is_by_columns {
                [index / height, index % height]
            } else {
                [index % width, index / width]
            }
        };
        let done = AtomicUsize::new(0);
        // A caller may stop the picture by unwinding from `progress`.
        pixels.par_chunks_mut(pixels_per_task).enumerate().panic_fuse().try_for_each(
            |(task, pixels)| {
                let (mut rays, mut samples, mut values, mut scratch) =
                    (Vec::new(), Vec::new(), Vec::new(), Scratch::default());
                for (batch, first) in pixels
                    .chunks_mut(pixels_per_batch)
                    .zip((task * pixels_per_task..).step_by(pixels_per_batch))
                {
                    rays.clear();
                    samples.clear();
                    for [x, y] in (first..first + batch.len()).map(place) {
                        for sample in (0..self.samples).map(|number| Sample::new([x, y], number)) {
                            let [right, down] = sample.offset(self.samples);
                            rays.push(self.camera.ray([x as f64 + right, y as f64 + down])?);
                            samples.push(sample);
                        }
                    }
                    trace(&rays, &samples, &mut scratch, &mut values)?;
                    for (pixel, (values, samples)) in batch
                        .iter_mut()
                        .zip(values.chunks(per_pixel).zip(samples.chunks(per_pixel)))
                    {
                        *pixel = develop(values, samples[0]);
                    }
                }
                let done = done.fetch_add(pixels.len(), Ordering::Relaxed) + pixels.len();
                (self.progress)(done as f64 / (width * height) as f64);
                Ok(())
            },
        )?;
        if is_by_columns {
            pixels = (0..pixels.len())
                .map(|index| pixels[index % width * height + index / width].clone())
                .collect();
        }
        Ok(pixels)
    }
}
