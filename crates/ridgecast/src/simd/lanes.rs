//! Moves between lanes, and what the packets of height fields and of meshes share.

use fearless_simd::{Simd, f32x4, f32x8, f32x16, mask32x4, prelude::*, u8x32, u32x8};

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

/// From sixteen vectors to their x, y and z, one vector per lane.
#[inline(always)]
pub(crate) fn by_axis<S: Simd>(simd: S, vector: impl Fn(usize) -> [f32; 4]) -> [f32x16<S>; 3] {
    let mut fours = [f32x16::splat(simd, 0.0); 4];
    for (four, first) in fours.iter_mut().zip([0, 4, 8, 12]) {
        let low = f32x4::load_array(simd, vector(first)).combine(vector(first + 1));
        *four = low.combine(f32x4::load_array(simd, vector(first + 2)).combine(vector(first + 3)));
    }
    let (first, second) = (fours[0].deinterleave(fours[1]), fours[2].deinterleave(fours[3]));
    let (x, z) = first.0.deinterleave(second.0);
    [x, first.1.unzip_low(second.1), z]
}

/// The range of some vectors.
#[derive(Clone, Copy)]
pub(crate) struct Interval<S: Simd> {
    pub low: f32x4<S>,
    pub high: f32x4<S>,
}

impl<S: Simd> Interval<S> {
    #[inline(always)]
    pub fn empty(simd: S) -> Self {
        Self { low: f32x4::splat(simd, f32::INFINITY), high: f32x4::splat(simd, f32::NEG_INFINITY) }
    }

    #[inline(always)]
    pub fn include(&mut self, low: f32x4<S>, high: f32x4<S>) {
        (self.low, self.high) = (self.low.min(low), self.high.max(high));
    }

    /// The low end and the high one, but the other way round along the axes in `backward`.
    #[inline(always)]
    pub fn ends(&self, backward: mask32x4<S>) -> [f32x4<S>; 2] {
        [backward.select(self.high, self.low), backward.select(self.low, self.high)]
    }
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
