//! How one file names another: from its own folder, with either slash, so that both travel between systems.

use crate::error::Fault;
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
