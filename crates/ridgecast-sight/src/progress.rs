//! Progress of work that many threads share.

use ridgecast_io::Progress;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) struct Tally<'a> {
    done: AtomicUsize,
    whole: usize,
    progress: Progress<'a>,
}

impl<'a> Tally<'a> {
    pub fn new(whole: usize, progress: Progress<'a>) -> Self {
        Self { done: AtomicUsize::new(0), whole, progress }
    }

    pub fn add(&self, count: usize) {
        (self.progress)(
            (self.done.fetch_add(count, Ordering::Relaxed) + count) as f64 / self.whole as f64,
        );
    }
}
