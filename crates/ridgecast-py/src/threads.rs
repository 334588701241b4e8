//! Runs work without the GIL, on threads that belong to this process, and stops it on Ctrl-C.

use crate::failure::{Failure, Outcome};
use crate::forks::ForkGuard;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// A thread pool, with the id of the process that started it.
type OwnedPool = (u32, Arc<ThreadPool>);

/// The current pool, and the number of threads that the user asked for (0 for one per core).
static POOL: Mutex<(Option<OwnedPool>, usize)> = Mutex::new((None, 0));

/// This process's pool, started on first use. Rayon's global pool would hang in a forked child.
fn pool(_held: Python<'_>) -> Outcome<Arc<ThreadPool>> {
    let (current, threads) = &mut *POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((owner, pool)) = current
        && *owner == std::process::id()
    {
        return Ok(pool.clone());
    }
    // Dropping a parent's pool would signal threads that do not exist here.
    std::mem::forget(current.take());
    let pool = ThreadPoolBuilder::new().num_threads(*threads).build().map_err(Failure::device)?;
    Ok(current.insert((std::process::id(), Arc::new(pool))).1.clone())
}

#[pyfunction]
pub fn set_threads(count: usize) {
    let (current, threads) = &mut *POOL.lock().unwrap_or_else(PoisonError::into_inner);
    *threads = count;
    current.take_if(|(owner, _)| *owner == std::process::id());
}

#[pyfunction]
pub fn threads(py: Python<'_>) -> Outcome<usize> {
    Ok(pool(py)?.current_num_threads())
}

/// Tells running work that its caller has been interrupted.
#[derive(Default)]
pub struct Interrupt {
    is_stopped: AtomicBool,
}

impl Interrupt {
    /// Unwinds if Ctrl-C has been pressed. Unwinding also gets out of a library call, through its
    /// progress callback.
    pub fn check(&self) {
        if self.is_stopped.load(Relaxed) {
            resume_unwind(Box::new("stopped"));
        }
    }

    pub fn progress(&self) -> impl Fn(f64) + Sync {
        |_| self.check()
    }
}

/// Runs `work` on the pool, and waits for it. After Ctrl-C it waits until `work` next checks.
pub fn run<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (guard, pool, interrupt) = (ForkGuard::take(py), pool(py)?, &Interrupt::default());
    py.detach(move || {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let result = catch_unwind(AssertUnwindSafe(|| work(interrupt)));
                drop(guard);
                sender.send(result).ok();
            });
            wait(&receiver, interrupt)
        })
    })
}

/// Runs work that cannot be interrupted. After Ctrl-C this returns at once, and the work finishes
/// in the background.
pub fn run_detached<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    let (guard, (sender, receiver)) = (ForkGuard::take(py), channel());
    pool(py)?.spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(work));
        drop(guard);
        sender.send(result).ok();
    });
    py.detach(move || wait(&receiver, &Interrupt::default()))
}

/// Runs a change to a geometry. It ignores Ctrl-C, since a change must not be left half done.
pub fn run_to_completion<T: Send>(
    py: Python<'_>,
    _guard: &ForkGuard,
    work: impl FnOnce() -> Outcome<T> + Send,
) -> Outcome<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}

/// Runs work on the calling thread. It must be shorter than waking another thread, and must not use
/// the pool.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce(&Interrupt) -> T + Send) -> T {
    let guard = ForkGuard::take(py);
    py.detach(move || (work(&Interrupt::default()), guard).0)
}

fn wait<T>(
    receiver: &Receiver<std::thread::Result<Outcome<T>>>,
    interrupt: &Interrupt,
) -> Outcome<T> {
    loop {
        match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Ok(result) => return result.unwrap_or_else(|panic| resume_unwind(panic)),
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::device("a worker ended")),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                    interrupt.is_stopped.store(true, Relaxed);
                    return Err(signal.into());
                }
            }
        }
    }
}
