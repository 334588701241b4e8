//! The traversal stack: the children that a ray has yet to visit.

use crate::limits::MAX_TREE_DEPTH;
use crate::mesh::bvh8::layout::WIDTH;
use std::mem::MaybeUninit;

/// Every level leaves all but one child waiting.
const CAPACITY: usize = (WIDTH - 1) * MAX_TREE_DEPTH + 1;

/// The memory of a [`Stack`]. It is a value of its own so that the stack's length can stay in a register.
/// It is left uninitialised, since clearing it for every ray would nearly halve `mesh.rays.primary`.
pub(crate) struct StackStorage<T>([MaybeUninit<T>; CAPACITY]);

impl<T: Copy> StackStorage<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; CAPACITY])
    }

    #[inline(always)]
    pub fn stack(&mut self) -> Stack<'_, T> {
        Stack { items: &mut self.0, len: 0 }
    }
}

/// The first `len` items are initialised.
pub(crate) struct Stack<'a, T> {
    items: &'a mut [MaybeUninit<T>; CAPACITY],
    len: usize,
}

#[allow(unsafe_code, reason = "see StackStorage")]
impl<T: Copy> Stack<'_, T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.items[self.len].write(item);
        self.len += 1;
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        // SAFETY: only `push` raises the length, after writing this item within bounds.
        Some(unsafe { self.items.get_unchecked(self.len).assume_init() })
    }

    /// Inserts `item` among the top `sorted` items, which are in order with the least on top.
    #[inline(always)]
    pub fn insert(&mut self, item: T, sorted: usize)
    where
        T: Ord,
    {
        self.push(item);
        let mut carried = item;
        for slot in &mut self.items[self.len - 1 - sorted..self.len - 1] {
            // SAFETY: the slot is below the length.
            let held = unsafe { slot.assume_init() };
            slot.write(held.max(carried));
            carried = held.min(carried);
        }
        self.items[self.len - 1].write(carried);
    }
}
