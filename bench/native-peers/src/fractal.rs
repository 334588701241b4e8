//! Terrain generators.

use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// Diamond-square as textbooks give it, in place on a square of `side` = 2^n + 1 samples.
///
/// # Safety
/// `heights` points to `side * side` floats that nothing else uses during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn textbook_diamond_square(heights: *mut f32, side: usize, roughness: f32) {
    // SAFETY: the caller's contract.
    let map = unsafe { std::slice::from_raw_parts_mut(heights, side * side) };
    let mut random = SmallRng::seed_from_u64(1);
    let mut displacement = |amplitude: f32| (random.random::<f32>() * 2.0 - 1.0) * amplitude;
    let last = side - 1;
    for corner in [0, last, last * side, last * side + last] {
        map[corner] = displacement(1.0);
    }
    let (mut step, mut amplitude) = (last, 1.0);
    while step > 1 {
        let half = step / 2;
        amplitude *= roughness.sqrt();
        for y in (half..side).step_by(step) {
            let (above, below) = ((y - half) * side, (y + half) * side);
            for x in (half..side).step_by(step) {
                let sum = map[above + x - half]
                    + map[above + x + half]
                    + map[below + x - half]
                    + map[below + x + half];
                map[y * side + x] = sum * 0.25 + displacement(amplitude);
            }
        }
        amplitude *= roughness.sqrt();
        let before = |index: usize| index.abs_diff(half);
        let after = |index: usize| if index == last { last - half } else { index + half };
        for y in (0..side).step_by(half) {
            let (above, row, below) = (before(y) * side, y * side, after(y) * side);
            for x in ((y + half) % step..side).step_by(step) {
                let sum =
                    map[above + x] + map[below + x] + map[row + before(x)] + map[row + after(x)];
                map[row + x] = sum * 0.25 + displacement(amplitude);
            }
        }
        step = half;
    }
}

/// The sum of twelve-octave Perlin fBm over `count` lattice points.
///
/// # Safety
/// `points` points to `count` pairs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fbm_sum(points: *const [i64; 2], count: usize) -> f64 {
    // SAFETY: the caller's contract.
    let points = unsafe { std::slice::from_raw_parts(points, count) };
    let fbm = Fbm::<Perlin>::new(1).set_octaves(12).set_frequency(1.0 / 4096.0);
    points.iter().map(|point| fbm.get(point.map(|index| index as f64))).sum()
}
