//! Progress reports.

/// A callback that is told how much of a long job is done, from 0 to 1. Any thread may call it.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);
