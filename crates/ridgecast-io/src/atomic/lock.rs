//! Advisory file locks, behind which the changes to one file queue.
//!
//! An output is replaced by renaming, so a lock on the file itself would be lost with it. The lock
//! is on `.NAME.lock` beside it, which its holder removes. The system unlocks it if the holder is
//! killed, and the next one then takes the file over.

use super::file_set::{cannot_write, real_target};
use super::hidden_files::HiddenFile;
use crate::error::FileError;
use same_file::Handle;
use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

/// Waits for the lock of `path`, and runs `work` while holding it. Where two locks are needed, the
/// recipe's is taken before that of its edits.
///
/// `work` gets threads of its own. Those of the caller's pool may all be waiting for this lock, and
/// the holder could itself be handed such a task while it waits for one of its own.
pub(crate) fn locked<T: Send>(
    path: &Path,
    work: impl FnOnce() -> Result<T, FileError> + Send,
) -> Result<T, FileError> {
    let _lock = Lock::take(path).map_err(|error| cannot_write(path, &error))?;
    let (mut work, mut result) = (Some(work), None);
    run_apart(&mut || result = work.take().map(|work| work()))
        .map_err(|error| cannot_write(path, &error))?;
    result.expect("the work has run")
}

fn run_apart(work: &mut (dyn FnMut() + Send)) -> io::Result<()> {
    let threads = rayon::current_num_threads();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(io::Error::other)?;
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, || pool.install(work))?;
        thread.join().map_err(|panic| std::panic::resume_unwind(panic))
    })
}

/// The fields are dropped in this order: the file is removed before it is unlocked.
struct Lock {
    _name: HiddenFile,
    _file: Handle,
}

impl Lock {
    /// `None` for a pipe or device, which keeps nothing that could be lost.
    fn take(path: &Path) -> io::Result<Option<Self>> {
        let Some(target) = real_target(path)? else { return Ok(None) };
        let name = [".".as_ref(), target.file_name().unwrap_or_default(), ".lock".as_ref()];
        let path = target.with_file_name(OsString::from_iter(name));
        loop {
            let mut busy = None;
            let attempt = HiddenFile::create(|| {
                // Another user's lock file can only be read, which is enough to wait for it.
                let file = File::options().create(true).truncate(false).write(true).open(&path);
                let file = file.or_else(|error| File::open(&path).map_err(|_| error))?;
                let file = Handle::from_file(file)?;
                let is_locked = match file.as_file().try_lock() {
                    Err(TryLockError::WouldBlock) => false,
                    // A file system without locks must still take edits, one at a time.
                    Err(TryLockError::Error(error)) if error.kind() != ErrorKind::Unsupported => {
                        return Err(error);
                    }
                    _ => true,
                };
                // The last holder may have removed the file since it was opened here.
                if is_locked && Handle::from_path(&path).is_ok_and(|now| now == file) {
                    return Ok((file, path.clone()));
                }
                busy = Some(file);
                Err(ErrorKind::WouldBlock.into())
            });
            let Some(busy) = busy else {
                return attempt.map(|(file, name)| Some(Self { _name: name, _file: file }));
            };
            // This only waits. It ends early if a signal's handler runs, which does no harm.
            _ = busy.as_file().lock();
        }
    }
}
