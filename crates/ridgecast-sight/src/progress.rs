//! Progress of work that many threads share.

use ridgecast_io::Progress;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Counts finished pieces of work, and reports them as a fraction of `whole`.
pub(crate) struct ProgressCounter<'a> {
    done: AtomicUsize,
    whole: usize,
    progress: Progress<'a>,
}

impl<'a> ProgressCounter<'a> {
    pub fn new(whole: usize, progress: Progress<'a>) -> Self {
        Self { done: AtomicUsize::new(0), whole, progress }
    }

    pub fn add(&self, count: usize) {
        let done = self.done.fetch_add(count, Ordering::Relaxed) + count;
        debug_assert!(done <= self.whole);
        (self.progress)(done as f64 / self.whole as f64);
    }
}
