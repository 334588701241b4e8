//! What the writers of all tiles share during one call of `write_heights`.

use super::options::{WriteOptions, Written};
use crate::Progress;
use crate::atomic::FileSet;

/// The share of the progress that textures take, where they are written beside heights.
pub(super) const TEXTURES_SHARE: f64 = 0.9;

pub(super) struct Job<'a> {
    pub options: &'a WriteOptions,
    pub progress: Progress<'a>,
    pub files: FileSet,
    pub written: Written,
}

impl Job<'_> {
    /// Adds warnings, but not one that was just given, since many tiles raise the same ones.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.written.warnings.iter().rev().take(4).any(|said| *said == warning) {
                self.written.warnings.push(warning);
            }
        }
    }
}
