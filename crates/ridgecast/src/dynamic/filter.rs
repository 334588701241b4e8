//! Collision filters: layers, masks and groups. Nodes carry the union of those below them, so that
//! boxes which cannot collide are passed over a subtree at a time, and never become pairs.

#[derive(Clone, Copy)]
pub(crate) struct Filter {
    pub layers: u64,
    collides_with: u64,
    /// The group of all its boxes, or one of the two values below.
    group: u64,
}

const NO_COMMON_GROUP: u64 = u64::MAX;
const NO_BOXES: u64 = u64::MAX - 1;

impl Filter {
    /// That of an empty node.
    pub const NOTHING: Self = Self { layers: 0, collides_with: 0, group: NO_BOXES };
    pub const EVERYTHING: Self =
        Self { layers: u64::MAX, collides_with: u64::MAX, group: NO_COMMON_GROUP };

    #[inline]
    pub fn new(layers: u64, collides_with: u64, group: Option<u32>) -> Self {
        Self { layers, collides_with, group: group.map_or(NO_COMMON_GROUP, u64::from) }
    }

    /// Whether a box of this filter may collide with one of the other.
    #[inline(always)]
    pub fn matches(&self, other: &Self) -> bool {
        (self.layers & other.collides_with != 0)
            & (other.layers & self.collides_with != 0)
            & ((self.group != other.group) | (self.group == NO_COMMON_GROUP))
    }

    /// Whether it matches all other filters of which this is true.
    pub(super) fn is_open(&self) -> bool {
        self.layers != 0 && self.collides_with == u64::MAX && self.group == NO_COMMON_GROUP
    }

    #[inline]
    pub(super) fn include(&mut self, other: &Self) {
        self.layers |= other.layers;
        self.collides_with |= other.collides_with;
        let is_shared = self.group == NO_BOXES || self.group == other.group;
        self.group = if is_shared { other.group } else { NO_COMMON_GROUP };
    }
}
