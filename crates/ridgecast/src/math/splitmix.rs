//! SplitMix64's output function (Steele, Lea and Flood, 2014), for counter-based random numbers.

/// Scrambles a counter or a key.
#[inline(always)]
pub fn splitmix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ state >> 31
}
