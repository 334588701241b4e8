//! Paths that one file stores to name another. They are relative to the naming file's folder and
//! may use either slash, so the files can move together, even between systems.

use crate::error::Fault;
use std::path::{Path, PathBuf};

/// The folder that holds `path`, which is empty for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The path of the file that a file in `folder` calls `name`.
pub(crate) fn follow(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

/// The relative name, with forward slashes, that a file in `folder` stores for `path`.
pub(crate) fn name_from(folder: &Path, path: &Path) -> Result<String, Fault> {
    // Resolve symbolic links first: `..` from a linked folder leads to the parent of its target.
    // A browser has neither links nor a working folder, so there the names stay as they are.
    let real = |folder: &Path| match cfg!(target_family = "wasm") {
        true => Ok(folder.to_owned()),
        false => folder.join(".").canonicalize().or_else(|_| std::path::absolute(folder.join("."))),
    };
    let target = real(folder_of(path))?.join(path.file_name().unwrap_or_default());
    let name = pathdiff::diff_paths(&target, real(folder)?).unwrap_or(target);
    let name = name
        .to_str()
        .map(|name| name.replace(std::path::MAIN_SEPARATOR, "/"))
        .filter(|name| !name.contains('\\'));
    name.ok_or_else(|| {
        Fault::new(format!(
            "{} cannot be named in a file; rename it to plain UTF-8 without a backslash",
            path.display()
        ))
    })
}

/// Whether two paths lead to one existing file.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// The file's extension in lower case, or nothing.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The extension that turns `map.tif` into `map.tif.suffix`.
pub(crate) fn appended(path: &Path, suffix: &str) -> String {
    format!("{}.{suffix}", path.extension().unwrap_or_default().to_string_lossy())
}
