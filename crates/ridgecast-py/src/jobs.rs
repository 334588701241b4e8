//! Runs work without the GIL, on threads that belong to this process, and stops it on Ctrl-C.

use crate::failure::{Failure, Outcome};
use crate::forks::Ticket;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// With the process that started it.
type OwnedPool = (u32, Arc<ThreadPool>);

/// The pool, and the threads asked for.
static POOL: Mutex<(Option<OwnedPool>, usize)> = Mutex::new((None, 0));

/// Rayon's global pool would hang in a forked child.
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

#[derive(Default)]
pub struct Job {
    is_stopped: AtomicBool,
}

impl Job {
    /// After Ctrl-C this unwinds, which also takes a job out of a library's progress callback.
    pub fn check(&self) {
        if self.is_stopped.load(Relaxed) {
            resume_unwind(Box::new("stopped"));
        }
    }

    pub fn progress(&self) -> impl Fn(f64) + Sync {
        |_| self.check()
    }
}

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&Job) -> Outcome<T> + Send) -> Outcome<T> {
    let (ticket, pool, job) = (Ticket::take(py), pool(py)?, &Job::default());
    py.detach(move || {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| {
                let result = catch_unwind(AssertUnwindSafe(|| work(job)));
                drop(ticket);
                sender.send(result).ok();
            });
            wait(&receiver, job)
        })
    })
}

/// For work that cannot be stopped. After Ctrl-C it runs to its end unattended.
pub fn run_owned<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    let (ticket, (sender, receiver)) = (Ticket::take(py), channel());
    pool(py)?.spawn(move || {
        let result = catch_unwind(AssertUnwindSafe(work));
        drop(ticket);
        sender.send(result).ok();
    });
    py.detach(move || wait(&receiver, &Job::default()))
}

/// For a change, which must not be left half done.
pub fn run_whole<T: Send>(
    py: Python<'_>,
    _ticket: &Ticket,
    work: impl FnOnce() -> Outcome<T> + Send,
) -> Outcome<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(work))
}

/// For work that is shorter than waking a thread, and that never uses the pool.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce(&Job) -> T + Send) -> T {
    let ticket = Ticket::take(py);
    py.detach(move || (work(&Job::default()), ticket).0)
}

fn wait<T>(receiver: &Receiver<std::thread::Result<Outcome<T>>>, job: &Job) -> Outcome<T> {
    loop {
        match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Ok(result) => return result.unwrap_or_else(|panic| resume_unwind(panic)),
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::device("a worker ended")),
            Err(RecvTimeoutError::Timeout) => {
                if let Some(Err(signal)) = Python::try_attach(|py| py.check_signals()) {
                    job.is_stopped.store(true, Relaxed);
                    return Err(signal.into());
                }
            }
        }
    }
}
