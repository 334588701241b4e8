//! Numbers that tell a device whether its copy of a geometry is still current.

use crate::math::Region;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names one state of one geometry. Clones share it until one of them changes. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn next() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self(COUNT.fetch_add(1, Ordering::Relaxed))
    }
}

/// A field's revision, and the regions by which it differs from its last ones.
#[derive(Clone)]
pub(crate) struct History {
    pub current: Revision,
    edits: VecDeque<(Revision, Region)>,
}

impl History {
    /// A copy that is further behind is made anew.
    const KEPT: usize = 1024;

    pub fn new() -> Self {
        Self { current: Revision::next(), edits: VecDeque::new() }
    }

    pub fn record(&mut self, changed: Region) {
        if self.edits.len() == Self::KEPT {
            self.edits.pop_front();
        }
        self.edits.push_back((self.current, changed));
        self.current = Revision::next();
    }

    pub fn since(&self, older: Revision) -> Option<Vec<Region>> {
        let first = self.edits.iter().position(|&(before, _)| before == older)?;
        Some(self.edits.range(first..).map(|&(_, region)| region).collect())
    }
}
