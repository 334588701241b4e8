//! How much refitting has cost a tree.
//!
//! The true measure, the cost against that of a fresh build, would need that build. What stands in
//! for it is the cost against the cost when built, with the scale taken out in two ways: by the
//! root's area, which misses a scene that flies apart, and by the primitives' own areas, which
//! misses one that draws together. The worse of the two counts.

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
