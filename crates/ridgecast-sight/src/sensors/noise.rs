//! Gaussian range noise from a counter-based generator: a pure function of the seed, the scan and
//! the beam.

/// A standard normal deviate.
pub(super) fn of_beam(seed: u64, time: f64, beam: usize) -> f64 {
    gaussian(mix(mix(seed) ^ time.to_bits()) ^ beam as u64)
}

/// The output function of SplitMix64.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}

/// By Box and Muller's transform.
fn gaussian(key: u64) -> f64 {
    let bits = mix(key);
    let [radial, angular] = [(bits >> 32) as u32, bits as u32]
        .map(|half| (f64::from(half) + 0.5) / (1u64 << 32) as f64);
    (-2.0 * libm::log(radial)).sqrt() * libm::cos(std::f64::consts::TAU * angular)
}
