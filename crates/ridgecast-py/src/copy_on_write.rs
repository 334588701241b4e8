//! Copy-on-write: a value that some threads query while others change it.

use crate::failure::Outcome;
use crate::forks::{ForkGuard, pause};
use crate::threads::run_to_completion;
use pyo3::prelude::*;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

/// A query takes a snapshot, and holds no lock while it runs. A change copies the value first, but
/// only if a snapshot of it is still in use.
pub struct CopyOnWrite<T>(Mutex<Arc<T>>);

impl<T: Clone + Send + Sync> CopyOnWrite<T> {
    pub fn new(value: T) -> Self {
        Self(Mutex::new(Arc::new(value)))
    }

    pub fn snapshot(&self, py: Python<'_>) -> Arc<T> {
        self.lock(py).clone()
    }

    pub fn change<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut T) -> Outcome<R> + Send,
    ) -> Outcome<R> {
        let guard = ForkGuard::take(py);
        let value = &mut *self.lock(py);
        run_to_completion(py, &guard, || work(Arc::make_mut(value)))
    }

    /// Polls for the lock, and releases the GIL in between. The holder needs the GIL before it can
    /// unlock, so blocking here would deadlock.
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Arc<T>> {
        loop {
            match self.0.try_lock() {
                Ok(guard) => return guard,
                Err(TryLockError::Poisoned(poisoned)) => return poisoned.into_inner(),
                Err(TryLockError::WouldBlock) => pause(py),
            }
        }
    }
}
