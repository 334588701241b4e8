//! The handle of a box.

use crate::handles::Handle;

/// Names a box of a [`DynamicTree`](crate::DynamicTree) until it is removed, and nothing after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Proxy(pub(super) Handle);

impl Proxy {
    /// A place for it in your own arrays. Indices count up from 0, and those of removed boxes are
    /// used again.
    #[inline]
    pub fn index(self) -> usize {
        self.0.index as usize
    }
}
