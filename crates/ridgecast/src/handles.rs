//! Generational handles: a slot's index, and a generation that changes whenever the slot is reused.

use crate::error::Error;
use crate::limits::MAX_PRIMITIVES;
use crate::memory::{held, prefetch, push};
use std::fmt;
use std::num::NonZeroU32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle {
    pub index: u32,
    generation: NonZeroU32,
}

impl fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, generation {}", self.index, self.generation.get().div_ceil(2))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Handles {
    /// Odd while the slot is in use.
    generations: Vec<NonZeroU32>,
    free: Vec<u32>,
    in_use: usize,
}

impl Handles {
    /// Refuses `more` handles if they would pass the limit.
    pub fn check_room(&self, more: usize, name: &str) -> Result<(), Error> {
        match self.generations.len() + more <= MAX_PRIMITIVES + self.free.len() {
            true => Ok(()),
            false => Err(Error::invalid(
                name,
                self.in_use + more,
                format!("the limit is {MAX_PRIMITIVES}"),
            )),
        }
    }

    /// A freed slot if there is one, and otherwise the next.
    pub fn take(&mut self) -> Handle {
        self.in_use += 1;
        let Some(index) = self.free.pop() else {
            self.generations.push(NonZeroU32::MIN);
            return self.at(self.generations.len() as u32 - 1);
        };
        self.advance(index);
        self.at(index)
    }

    pub fn release(&mut self, index: u32) {
        debug_assert!(self.is_in_use(index));
        self.in_use -= 1;
        // A slot whose generation is about to overflow is never reused, so no stale handle becomes
        // valid again.
        if self.advance(index) < u32::MAX - 1 {
            self.free.push(index);
        }
    }

    fn advance(&mut self, index: u32) -> u32 {
        let generation = &mut self.generations[index as usize];
        *generation = generation.saturating_add(1);
        generation.get()
    }

    #[inline(always)]
    pub fn fetch(&self, index: usize) {
        prefetch(self.generations.as_ptr().wrapping_add(index));
    }

    /// The handle of a slot in use.
    #[inline(always)]
    pub fn at(&self, index: u32) -> Handle {
        Handle { index, generation: self.generations[index as usize] }
    }

    /// The handle of any index that a caller gives, if that slot is in use.
    pub fn find(&self, index: i64) -> Option<Handle> {
        let index =
            u32::try_from(index).ok().filter(|&at| (at as usize) < self.generations.len())?;
        self.is_in_use(index).then(|| self.at(index))
    }

    #[inline(always)]
    pub fn is_in_use(&self, index: u32) -> bool {
        self.generations[index as usize].get() % 2 == 1
    }

    /// The slot of a handle, unless it is stale. `shown` is the public type that the error prints.
    #[inline(always)]
    pub fn check(&self, handle: Handle, shown: impl fmt::Debug) -> Result<usize, Error> {
        match self.generations.get(handle.index as usize) == Some(&handle.generation) {
            true => Ok(handle.index as usize),
            false => {
                Err(Error::invalid("the handle", shown, "it is stale: what it named was removed"))
            }
        }
    }

    pub fn in_use(&self) -> usize {
        self.in_use
    }

    pub fn iter(&self) -> impl Iterator<Item = Handle> {
        let indices = 0..self.generations.len() as u32;
        indices.filter(|&index| self.is_in_use(index)).map(|index| self.at(index))
    }

    pub fn bytes(&self) -> usize {
        held(&self.generations) + held(&self.free)
    }
}

/// Writes a slot's value, in a list that runs alongside the handles.
pub(crate) fn store<T>(list: &mut Vec<T>, handle: Handle, value: T) {
    match list.get_mut(handle.index as usize) {
        Some(slot) => *slot = value,
        None => push(list, value),
    }
}
