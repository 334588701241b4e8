//! Counter-based random numbers: each displacement is a hash of seed, level and place.
//!
//! A column and a row each get a 32-bit key from their whole 64-bit index, once per window. A point's
//! random bits then cost only a short mix of the two keys.

use crate::simd::outlined;
use fearless_simd::{Simd, f32x8, f32x16, i32x8, i32x16, prelude::*, u32x8, u32x16};

/// Separates the uses of randomness within one level.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Displacement,
    GullyPhase,
    Crag,
    Land,
    Belt,
    Uplift,
    Hardness,
    East,
    North,
    Bend,
    Fall,
}

impl Purpose {
    /// Turns a row's key into this purpose's own.
    #[inline(always)]
    pub fn salt(self, row_key: u32) -> u32 {
        row_key.wrapping_add((self as u32).wrapping_mul(0x9e37_79b9))
    }
}

/// The seed of one axis on one level.
#[derive(Clone, Copy, Debug)]
pub(super) struct AxisSeed([u32; 2]);

impl AxisSeed {
    pub fn new(seed: u64, level: u32, axis: u32) -> Self {
        let bits = split_mix(split_mix(seed) ^ u64::from(level * 2 + axis));
        Self([bits as u32, (bits >> 32) as u32])
    }
}

/// The SplitMix64 step (Steele, Lea and Flood, 2014).
fn split_mix(state: u64) -> u64 {
    let bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Constants from Wellons's search for low-bias 32-bit mixers.
const MULTIPLIERS: [u32; 2] = [0x7feb_352d, 0x846c_a68b];

/// The keys of sixteen indices, given as their low and high halves. Each high half permutes the
/// low halves in its own way, so the keys have no period.
#[inline(always)]
fn keys<S: Simd>(low: u32x16<S>, high: u32x16<S>, seed: [u32x16<S>; 2]) -> u32x16<S> {
    let bits = scramble(low ^ seed[0]);
    let bits = scramble((bits ^ bits >> 16) + ((high * MULTIPLIERS[1]) ^ seed[1]));
    bits ^ bits >> 16
}

/// A bijection whose high bits depend on all of the input's.
#[inline(always)]
fn scramble<S: Simd, V: SimdInt<S, Element = u32>>(bits: V) -> V {
    let bits = bits * MULTIPLIERS[0];
    (bits ^ bits >> 15) * MULTIPLIERS[1]
}

const TO_UNIT: f32 = 1.0 / (1u32 << 31) as f32;

/// Uniform in [-`amplitude`, `amplitude`].
#[inline(always)]
pub(super) fn noise<S: Simd>(
    column_keys: u32x16<S>,
    row_keys: impl SimdInto<u32x16<S>, S>,
    amplitude: f32,
) -> f32x16<S> {
    let row_keys = row_keys.simd_into(column_keys.simd);
    let bits: i32x16<S> = scramble(column_keys ^ row_keys).bitcast();
    bits.to_float::<f32x16<S>>() * (amplitude * TO_UNIT)
}

/// [`noise`] for one register of a row's points.
#[inline(always)]
pub(super) fn native_noise<S: Simd>(column_keys: S::u32s, row_key: u32, amplitude: f32) -> S::f32s {
    let bits: S::i32s = scramble(column_keys ^ row_key).bitcast();
    bits.to_float::<S::f32s>() * (amplitude * TO_UNIT)
}

/// [`noise`] for eight points, whose column and row keys are already joined by XOR.
#[inline(always)]
pub(super) fn noise_of<S: Simd>(joined_keys: u32x8<S>, amplitude: f32) -> f32x8<S> {
    scramble(joined_keys).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (amplitude * TO_UNIT)
}

/// The keys of eight columns and of eight rows from an index on, in a world that does not wrap.
#[inline(always)]
pub(super) fn keys_from<S: Simd>(simd: S, axes: &[Axis; 2], [x, y]: [i64; 2]) -> u32x16<S> {
    let first_low = by_axis(simd, x as u32, y as u32);
    let low = first_low + u32x16::from_fn(simd, |lane| lane as u32 % 8);
    let first_high = by_axis(simd, (x >> 32) as u32, (y >> 32) as u32);
    let high = low.simd_lt(first_low).select(first_high + 1, first_high);
    let [east, north] = [axes[0].seed.0, axes[1].seed.0];
    keys(low, high, [by_axis(simd, east[0], north[0]), by_axis(simd, east[1], north[1])])
}

#[inline(always)]
fn by_axis<S: Simd>(simd: S, east: u32, north: u32) -> u32x16<S> {
    u32x8::splat(simd, east).combine(north)
}

/// One axis of one level.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub seed: AxisSeed,
    /// In this level's points.
    pub period: Option<i64>,
}

/// The indices `(first + stride * n) & mask` for n = 0, 1, 2 and so on.
#[derive(Clone, Copy)]
pub(super) struct Indices {
    pub first: i64,
    pub stride: i64,
    pub mask: i64,
}

impl Indices {
    pub fn stepping(first: i64, stride: i64) -> Self {
        Self { first, stride, mask: -1 }
    }
}

impl Axis {
    /// Replaces `out` with the keys of at least `count` indices.
    #[inline(always)]
    pub fn fill_keys<S: Simd>(&self, simd: S, count: usize, indices: Indices, out: &mut Vec<u32>) {
        out.resize(count.next_multiple_of(16), 0);
        outlined!(simd => {
            let seed = [u32x16::splat(simd, self.seed.0[0]), u32x16::splat(simd, self.seed.0[1])];
            let Indices { mut first, stride, mask } = indices;
            for chunk in out.as_chunks_mut::<16>().0 {
                let mut lanes: [i64; 16] =
                    std::array::from_fn(|lane| (first + stride * lane as i64) & mask);
                if let Some(period) = self.period {
                    wrap(&mut lanes, period);
                }
                let low = u32x16::from_fn(simd, |lane| lanes[lane] as u32);
                let high = u32x16::from_fn(simd, |lane| (lanes[lane] >> 32) as u32);
                keys(low, high, seed).store_array(chunk);
                first += 16 * stride;
            }
        });
    }
}

#[inline(never)]
fn wrap(indices: &mut [i64], period: i64) {
    indices.iter_mut().for_each(|index| *index = index.rem_euclid(period));
}
