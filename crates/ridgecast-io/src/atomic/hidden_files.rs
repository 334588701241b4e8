//! The part files and lock files that this process has on the disk, which a signal must not leave
//! behind.

use super::signals::Deferral;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

struct Registry {
    paths: BTreeSet<PathBuf>,
    deferral: Option<Deferral>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { paths: BTreeSet::new(), deferral: None });

/// While this is held, no signal takes effect.
struct Access(MutexGuard<'static, Registry>);

fn access() -> Access {
    Access(REGISTRY.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Drop for Access {
    fn drop(&mut self) {
        if self.0.paths.is_empty() {
            self.0.deferral = None;
        }
    }
}

/// Removes every file. That ends the deferral, and so the process.
fn abandon_all() {
    let mut registry = access();
    while let Some(path) = registry.0.paths.pop_first() {
        _ = fs::remove_file(path);
    }
}

/// A file that is removed when this is dropped, or when a signal ends the process.
pub(super) struct HiddenFile(PathBuf);

impl HiddenFile {
    /// Takes charge of the file that `make` creates. It returns the open file and its absolute path.
    pub fn create<T>(make: impl FnOnce() -> io::Result<(T, PathBuf)>) -> io::Result<(T, Self)> {
        let mut registry = access();
        if registry.0.deferral.is_none() {
            registry.0.deferral = Deferral::start(abandon_all);
        }
        let (file, path) = make()?;
        registry.0.paths.insert(path.clone());
        Ok((file, Self(path)))
    }

    /// Renames the files in order, with no signal in between. An error has the index of its file.
    pub fn rename_all(moves: &[(&Self, &Path)]) -> Result<(), (usize, io::Error)> {
        let mut registry = access();
        for (index, (file, target)) in moves.iter().enumerate() {
            fs::rename(&file.0, target).map_err(|error| (index, error))?;
            registry.0.paths.remove(&file.0);
        }
        Ok(())
    }
}

impl Drop for HiddenFile {
    fn drop(&mut self) {
        let mut registry = access();
        if registry.0.paths.remove(&self.0) {
            _ = fs::remove_file(&self.0);
        }
    }
}
