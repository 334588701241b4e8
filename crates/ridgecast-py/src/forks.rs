//! Lets the process fork only while no native call is running. A child would inherit such a call's
//! locks, but not the threads that release them.

use pyo3::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static FORKING: AtomicUsize = AtomicUsize::new(0);

/// Holds off forks while it lives.
pub struct ForkGuard(());

impl ForkGuard {
    pub fn take(py: Python<'_>) -> Self {
        loop {
            RUNNING.fetch_add(1, SeqCst);
            let guard = Self(());
            if FORKING.load(SeqCst) == 0 {
                return guard;
            }
            drop(guard);
            pause(py);
        }
    }
}

impl Drop for ForkGuard {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Lets other threads run for a moment.
pub fn pause(py: Python<'_>) {
    py.detach(|| std::thread::sleep(Duration::from_micros(200)));
}

#[pyfunction]
pub fn before_fork(py: Python<'_>) {
    FORKING.fetch_add(1, SeqCst);
    while RUNNING.load(SeqCst) > 0 {
        pause(py);
    }
}

#[pyfunction]
pub fn after_fork_in_parent() {
    FORKING.fetch_sub(1, SeqCst);
}

#[pyfunction]
pub fn after_fork_in_child() {
    FORKING.store(0, SeqCst);
}
