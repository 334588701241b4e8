//! Range noise and dropout from a counter-based generator: a pure function of the seed, the scan and
//! the beam.

use ridgecast::internals::support::splitmix;

/// The key of the scan that starts at `time`. Stream 0 adds nothing to it.
pub(super) fn key_at_time(seed: u64, time: f64, stream: u64) -> u64 {
    let key = splitmix(splitmix(seed) ^ time.to_bits());
    if stream == 0 { key } else { splitmix(key ^ splitmix(stream)) }
}

/// The key of one of a rig's scans.
pub(super) fn key_at_step(seed: u64, sensor: usize, step: u64) -> u64 {
    splitmix(splitmix(splitmix(seed) ^ sensor as u64) ^ step)
}

/// A standard normal deviate, by Box and Muller's transform.
pub(super) fn gaussian(key: u64, beam: usize) -> f64 {
    let bits = splitmix(key ^ beam as u64);
    let [radial, angular] = [(bits >> 32) as u32, bits as u32]
        .map(|half| (f64::from(half) + 0.5) / (1u64 << 32) as f64);
    (-2.0 * libm::log(radial)).sqrt() * libm::cos(std::f64::consts::TAU * angular)
}

/// Whether a beam is among the `share` that are lost.
#[inline(always)]
pub(super) fn is_dropped(key: u64, beam: usize, share: f64) -> bool {
    f64::from(splitmix(!key ^ beam as u64) as u32) < share * (1u64 << 32) as f64
}

/// Adds Gaussian noise to the readings of the beams from `first` on, and keeps them from going negative.
///
/// This is Box and Muller's transform too, but in `f32` and without a branch, so that it is vectorised.
/// [`gaussian`] takes longer than tracing a probe, and must keep its bits.
pub(super) fn add_gaussian(readings: &mut [f32], key: u64, first: usize, deviation: f32) {
    const BLOCK: usize = 64;
    let (mut radial, mut angular) = ([0; BLOCK], [0; BLOCK]);
    for (block, readings) in readings.chunks_mut(BLOCK).enumerate() {
        for (lane, (radial, angular)) in radial.iter_mut().zip(&mut angular).enumerate() {
            let bits = splitmix(key ^ (first + block * BLOCK + lane) as u64);
            (*radial, *angular) = ((bits >> 33) as i32 | 1, bits as i32);
        }
        for (reading, (&radial, &angular)) in readings.iter_mut().zip(radial.iter().zip(&angular)) {
            const SCALE: f32 = 1.0 / (1u64 << 31) as f32;
            let radius = (-2.0 * logarithm(radial as f32 * SCALE)).sqrt();
            let noisy = *reading
                + deviation * radius * sine(angular as f32 * (SCALE * std::f32::consts::FRAC_PI_2));
            *reading = if noisy < 0.0 { 0.0 } else { noisy };
        }
    }
}

/// Of a number in (0, 1], to about 1e-7: the exponent, and the series of artanh for a mantissa around 1.
#[inline(always)]
fn logarithm(value: f32) -> f32 {
    let exponent =
        (value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent as f32 * std::f32::consts::LN_2
        + ratio * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

/// Within a quarter turn of zero, to 4e-6, by Taylor's series.
#[inline(always)]
fn sine(angle: f32) -> f32 {
    let square = angle * angle;
    angle
        * (1.0
            + square
                * (-1.0 / 6.0
                    + square
                        * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square * (1.0 / 362_880.0)))))
}
