//! Side files, whose names the user did not choose: which older file of that name may be replaced.

use super::file_set::FileSet;
use crate::error::{Fault, FileError};
use crate::geo::Crs;
use crate::links;
use crate::source::check_output;
use crate::text::decode;
use std::collections::HashSet;
use std::io::Write;
use std::path::Path;

impl FileSet {
    /// Adds a side file. It replaces only an older one of our own, or a `.prj`, which goes with the
    /// map of its name.
    pub fn add_text(&mut self, path: &Path, text: &str) -> Result<(), FileError> {
        if path.is_file() {
            let older = std::fs::read(path).map_err(Fault::from).and_then(decode).ok();
            let older = older.as_deref();
            let is_ours = match links::extension(path).as_str() {
                // The input's own `.prj` must stay, and serves the output too if it says the same.
                "prj" if check_output(path).is_err() && is_same_system(older, text) => {
                    return Ok(());
                }
                "prj" => true,
                "json" => older.is_some_and(is_notes),
                _ => older.is_some_and(|older| is_from_template_of(older, text)),
            };
            if !is_ours {
                return Err(Fault::not_ours().in_file(path));
            }
        }
        self.add(path, |out| out.write_all(text.as_bytes()))
    }
}

fn is_same_system(older: Option<&str>, new: &str) -> bool {
    let system = |text: &str| text.parse().ok().map(|crs: Crs| (crs.height_unit(), crs));
    older.and_then(system).is_some_and(|older| Some(older) == system(new))
}

fn is_notes(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|json: serde_json::Value| json["ridgecast"].is_u64())
}

/// Whether an engine's model has the same lines as `new`, apart from their numbers and the suffixes
/// of tiles. One to which its user has added anything has not.
fn is_from_template_of(older: &str, new: &str) -> bool {
    let lines = |text: &str| -> HashSet<String> {
        let is_filled_in = |each: char| each.is_ascii_digit() || " .-_xy".contains(each);
        text.lines().map(|line| line.replace(is_filled_in, "")).collect()
    };
    lines(older) == lines(new)
}
