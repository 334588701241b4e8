//! How one file names another: from its own folder, with either slash, so that both travel between systems.

use crate::error::Fault;
use crate::text::decode;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) fn follow(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

/// What a file in `folder` calls `path`.
pub(crate) fn name_from(folder: &Path, path: &Path) -> Result<String, Fault> {
    // Through a linked folder, `..` leads elsewhere than it seems to.
    let real = |folder: &Path| {
        folder.join(".").canonicalize().or_else(|_| std::path::absolute(folder.join(".")))
    };
    let target =
        real(path.parent().unwrap_or(Path::new("")))?.join(path.file_name().unwrap_or_default());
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

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The extension that turns `map.tif` into `map.tif.suffix`.
pub(crate) fn appended(path: &Path, suffix: &str) -> String {
    format!("{}.{suffix}", path.extension().unwrap_or_default().to_string_lossy())
}

/// The file that differs from `path` only in its extension, in either letter case.
pub(crate) fn beside(path: &Path, extension: &str) -> Option<PathBuf> {
    let spellings = [extension.to_owned(), extension.to_ascii_uppercase()];
    spellings
        .into_iter()
        .map(|extension| path.with_extension(extension))
        .find(|path| path.is_file())
}

/// The text of a small file [`beside`] `path`.
pub(crate) fn read_beside(
    path: &Path,
    extension: &str,
) -> Result<Option<(PathBuf, String)>, Fault> {
    const LONGEST: u64 = 1 << 24;
    let Some(path) = beside(path, extension) else { return Ok(None) };
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(&path)?.take(LONGEST).read_to_end(&mut bytes)?;
        decode(bytes)
    };
    let text = read().map_err(|fault| fault.within(path.display()))?;
    Ok(Some((path, text)))
}
