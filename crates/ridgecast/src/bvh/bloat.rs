//! Bloat: an estimate of how much refitting has raised a tree's SAH cost.
//!
//! The true measure compares the cost with that of a fresh build, and would need that build. This compares it
//! with the tree's own cost when it was built, after dividing out any change of scale. Scale is measured in
//! two ways, and the one that gives more bloat counts. The root's area alone would overlook a scene that
//! flies apart, and the primitives' areas alone one that draws together.

use crate::error::Error;

/// Leaves room under the promise that rays cost at most 1.5 times what they do on a fresh tree.
pub(crate) const DEFAULT_MAX_BLOAT: f64 = 1.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Areas {
    /// Of all nodes, each times the cost of a visit.
    pub weighted: f64,
    pub root: f64,
    /// Of the primitives' boxes, or of a fixed sample of them.
    pub primitives: f64,
}

impl Areas {
    pub fn bloat_since(&self, built: &Self) -> f64 {
        if built.weighted == 0.0 {
            return if self.weighted == 0.0 { 1.0 } else { f64::INFINITY };
        }
        let growths = [self.root / built.root, self.primitives / built.primitives];
        // Points have no area, and a scene may have shrunk to one.
        let scale = growths.into_iter().filter(|growth| growth.is_normal()).reduce(f64::min);
        scale.map_or(1.0, |scale| self.weighted / built.weighted / scale)
    }
}

pub(crate) fn check_max_bloat(max_bloat: f64) -> Result<(), Error> {
    match max_bloat >= 1.0 {
        true => Ok(()),
        false => Err(Error::invalid(
            "the greatest bloat",
            max_bloat,
            "use 1 or more; infinity never rebuilds",
        )),
    }
}
