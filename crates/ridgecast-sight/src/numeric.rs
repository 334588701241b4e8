//! Small numeric helpers that several parts share.

/// The minimum in one instruction. Unlike `f64::min`, it returns `other` if either is NaN.
#[inline(always)]
pub(crate) fn smaller(one: f64, other: f64) -> f64 {
    if one < other { one } else { other }
}

/// The maximum in one instruction. Unlike `f64::max`, it returns `other` if either is NaN.
#[inline(always)]
pub(crate) fn larger(one: f64, other: f64) -> f64 {
    if one > other { one } else { other }
}

/// The value that would be at the index `rank` if `values` were sorted. It reorders them.
pub(crate) fn nth_smallest(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
