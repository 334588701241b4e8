//! Sun and sky on every sample of a field. The shader makes the rays, so only the sums come back.

use crate::context::Context;
use crate::lane::{Job, Lane};
use crate::resident::Resident;
use crate::shader::Question;
use ridgecast::Error;
use ridgecast::internals::backend::{Light, Lighting, Masks, device_error};

const SAMPLES_PER_DISPATCH: usize = 1 << 18;

/// They find the squared sine of a horizon to within 2^-10.
const HALVINGS: i32 = 10;

pub(crate) fn illuminate(
    context: &Context,
    resident: &Resident,
    samples: usize,
    lighting: Lighting,
    lights: &[Light],
    progress: &(dyn Fn(f64) + Sync),
) -> Result<Vec<f32>, Error> {
    if resident.frame().is_none() {
        return Ok(vec![0.0; samples]);
    }
    let (lane, mut sums) =
        (Lane::new(context, SAMPLES_PER_DISPATCH / 4)?, Vec::with_capacity(samples));
    for first in (0..samples).step_by(SAMPLES_PER_DISPATCH) {
        let mut band = vec![[0.0f32; 2]; SAMPLES_PER_DISPATCH.min(samples - first)];
        let mut job = Job::new(resident, band.len(), Masks::NONE);
        job.first = first as u32;
        context.guarded(|| context.wait(lane.clear_answers(context)))?;
        let mut in_flight = None;
        for (number, light) in lights.iter().enumerate() {
            job.light = light.direction.to_array().map(|component| component as f32);
            context.guarded(|| {
                for halving in if lighting == Lighting::Sky { 1..=HALVINGS } else { 0..=0 } {
                    job.stride = if halving == 0 { 0.0 } else { 0.5f32.powi(halving) };
                    job.weight = if halving % HALVINGS == 0 { light.weight } else { 0.0 };
                    // One dispatch waits behind the running one, so the device never idles.
                    let earlier = in_flight.replace(lane.dispatch(
                        context,
                        resident,
                        Question::Lighting,
                        &job,
                    ));
                    earlier.map_or(Ok(()), |earlier| context.wait(earlier))?;
                }
                Ok(())
            })?;
            progress(
                (first as f64 + (band.len() * number) as f64 / lights.len() as f64)
                    / samples as f64,
            );
        }
        context.guarded(|| lane.receive(context, &mut band))?;
        sums.extend(band.iter().map(|[sum, _]| sum));
    }
    match sums.iter().all(|&sum| sum >= 0.0) {
        true => Ok(sums),
        false => Err(device_error(format!(
            "the driver of {} cut long rays short; use the CPU",
            context.name
        ))),
    }
}
