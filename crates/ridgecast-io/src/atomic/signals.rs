//! Defers the signals that end a process, so that it can first remove its hidden files.
//!
//! A handler is installed only while such files exist, and only for a signal whose action is the
//! default. So `nohup` and a program's own handlers keep working, and a child that is forked later
//! inherits nothing. The crates for signals can neither ask for an action nor restore it.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

static IS_WANTED: AtomicBool = AtomicBool::new(false);
static IS_DEFERRING: AtomicBool = AtomicBool::new(false);
/// The number of the signal that is waiting, or 0.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// From now on, SIGINT, SIGTERM and SIGHUP remove unfinished outputs before they end the process.
pub fn clean_up_on_signals() {
    IS_WANTED.store(cfg!(unix), SeqCst);
}

/// Defers signals while it lives. Dropping it delivers one that is waiting.
pub(super) struct Deferral {
    /// The thread that watches for a signal ends when this is dropped.
    _watcher: Sender<()>,
}

impl Deferral {
    /// Another thread calls `on_signal` soon after a signal, since a handler itself may not take locks.
    pub fn start(on_signal: fn()) -> Option<Self> {
        const INTERVAL: Duration = Duration::from_millis(20);
        if !IS_WANTED.load(SeqCst) {
            return None;
        }
        let (sender, receiver) = channel();
        let watch = move || {
            while receiver.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if CAUGHT.load(SeqCst) != 0 {
                    on_signal();
                }
            }
        };
        std::thread::Builder::new().spawn(watch).ok()?;
        IS_DEFERRING.store(true, SeqCst);
        #[cfg(unix)]
        unix::install();
        Some(Self { _watcher: sender })
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        IS_DEFERRING.store(false, SeqCst);
        #[cfg(unix)]
        unix::restore();
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "the C library's interface to signals")]
mod unix {
    use super::{CAUGHT, IS_DEFERRING, SeqCst};
    use libc::{SIG_DFL, SIGHUP, SIGINT, SIGTERM, c_int, sighandler_t};

    pub fn install() {
        replace_action(SIG_DFL, catch as *const () as sighandler_t);
    }

    pub fn restore() {
        replace_action(catch as *const () as sighandler_t, SIG_DFL);
        match CAUGHT.load(SeqCst) {
            0 => {}
            signal => end_by(signal),
        }
    }

    extern "C" fn catch(signal: c_int) {
        CAUGHT.store(signal, SeqCst);
        // `restore` may have looked for a signal just before this one was stored.
        if !IS_DEFERRING.load(SeqCst) {
            end_by(signal);
        }
    }

    fn replace_action(old: sighandler_t, new: sighandler_t) {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            // SAFETY: All zeros are a valid `sigaction`, and a null action only asks for the current
            // one. `new` is the default or `catch`, which does only what is safe in a handler.
            unsafe {
                let mut current: libc::sigaction = std::mem::zeroed();
                if libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
                    && current.sa_sigaction == old
                {
                    libc::signal(signal, new);
                }
            }
        }
    }

    /// Ends the process as the signal would have. Where raising it has no effect, as in a
    /// container's first process, the status is the one that shells give for it.
    fn end_by(signal: c_int) -> ! {
        // SAFETY: These take no pointers, and are safe in a handler.
        unsafe {
            libc::signal(signal, SIG_DFL);
            libc::raise(signal);
            libc::_exit(128 + signal)
        }
    }
}
