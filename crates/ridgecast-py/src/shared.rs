//! A value that threads query and change at once.

use crate::failure::Outcome;
use crate::forks::{Ticket, pause};
use crate::jobs::run_whole;
use pyo3::prelude::*;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

/// A query keeps the state that it started with. A change copies the value only if someone still has that.
pub struct Shared<T>(Mutex<Arc<T>>);

impl<T: Clone + Send + Sync> Shared<T> {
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
        let ticket = Ticket::take(py);
        let value = &mut *self.lock(py);
        run_whole(py, &ticket, || work(Arc::make_mut(value)))
    }

    /// The holder needs the GIL to let go, so blocking here would deadlock.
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
