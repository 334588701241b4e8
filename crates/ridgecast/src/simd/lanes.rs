//! Moves between lanes, and what the packets of height fields and of meshes share.

use fearless_simd::{
    Simd, f32x4, f32x8, f32x16, mask32x4, prelude::*, u8x32, u8x64, u32x8, u32x16,
};

/// Fills each lane from the one that `sources` names.
#[inline(always)]
pub(crate) fn permuted<S: Simd>(vector: f32x8<S>, sources: &[u32; 8]) -> f32x8<S> {
    // One instruction, where shuffling bytes takes six.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = vector.simd.level().as_avx2() {
        use fearless_simd::Avx2;
        fearless_simd::kernel!(
            #[inline(always)]
            fn permute(avx2: Avx2, vector: f32x8<Avx2>, sources: u32x8<Avx2>) -> f32x8<Avx2> {
                std::arch::x86_64::_mm256_permutevar8x32_ps(vector.into(), sources.into())
                    .simd_into(avx2)
            }
        );
        let lanes = permute(avx2, vector.to_array().simd_into(avx2), (*sources).simd_into(avx2));
        return lanes.to_array().simd_into(vector.simd);
    }
    let bytes = u32x8::load_array_ref(vector.simd, sources) * 0x0404_0404 + 0x0302_0100;
    vector.swizzle_dyn(bytes.bitcast::<u8x32<S>>())
}

/// The same for sixteen lanes.
#[inline(always)]
pub(crate) fn permuted_widely<S: Simd>(vector: f32x16<S>, sources: u32x16<S>) -> f32x16<S> {
    if S::f32s::LEN == 16 {
        return vector.swizzle_dyn((sources * 0x0404_0404 + 0x0302_0100).bitcast::<u8x64<S>>());
    }
    let ((low, high), (first, second)) = (vector.split(), (sources & 7).split());
    let (first, second) = (first.to_array(), second.to_array());
    let from_low = permuted(low, &first).combine(permuted(low, &second));
    sources.simd_lt(8).select(from_low, permuted(high, &first).combine(permuted(high, &second)))
}

/// The range of some vectors.
#[derive(Clone, Copy)]
pub(crate) struct Interval<S: Simd> {
    pub low: f32x4<S>,
    pub high: f32x4<S>,
}

impl<S: Simd> Interval<S> {
    /// From the least lane of each of `lows` to the greatest of `highs`, which go by axis.
    #[inline(always)]
    pub fn of_lanes(lows: [f32x16<S>; 3], highs: [f32x16<S>; 3]) -> Self {
        Self { low: least_lanes(lows), high: -least_lanes([-highs[0], -highs[1], -highs[2]]) }
    }

    /// The low end and the high one, but the other way round along the axes in `backward`.
    #[inline(always)]
    pub fn ends(&self, backward: mask32x4<S>) -> [f32x4<S>; 2] {
        [backward.select(self.high, self.low), backward.select(self.low, self.high)]
    }
}

/// The least lane of each vector, with that of the last one twice.
#[inline(always)]
fn least_lanes<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> f32x4<S> {
    let (xy, zz) = (x.deinterleave(y), z.deinterleave(z));
    let quarters = xy.0.min(xy.1).deinterleave(zz.0.min(zz.1));
    let halves = quarters.0.min(quarters.1).split();
    let pairs = halves.0.deinterleave(halves.1);
    let pairs = pairs.0.min(pairs.1).split();
    let last = pairs.0.deinterleave(pairs.1);
    last.0.min(last.1)
}

/// The places of the set bits among the lowest `BITS`.
#[inline(always)]
pub(crate) fn set_bits<const BITS: usize>(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize % BITS);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
