//! The allowance for rounding that keeps every volume conservative.

/// A fit that rounds grows its volume by this share of its coordinates, and a test that rounds allows
/// the same share of the query's. None of them loses more than 30 half-ulps, and this is four times that.
pub(super) const ROUNDING: f64 = 64.0 * f64::EPSILON;
