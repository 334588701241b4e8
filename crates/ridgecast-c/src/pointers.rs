//! The caller's pointers, checked before they are followed.
//!
//! Rust code cannot make a [`Const`] or a [`Mut`], so each comes from a caller who is bound by the header: unless it is
//! null, it points to as many values as its count and its `struct_size` say, and no other thread changes them during the
//! call. Every `unsafe` block below rests on that contract.

use crate::status::{
    Failure, Outcome, RIDGECAST_BAD_POINTER, RIDGECAST_BAD_STRUCT_SIZE, RIDGECAST_SHORT_BUFFER,
    guard,
};
use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};

/// A `const T *`.
#[repr(transparent)]
pub struct Const<T>(*const T);

/// A `T *`.
#[repr(transparent)]
pub struct Mut<T>(*mut T);

/// A struct to which later releases may add fields.
///
/// # Safety
/// It is `repr(C)`, starts with a `usize`, and any bits are a valid value of it.
pub unsafe trait Growable: Copy {
    /// Its size when it was first released, which is the least that any caller has.
    const FIRST_SIZE: usize;
}

/// Implements [`Growable`]. The field is the last of the struct's first release, and must not follow later additions.
macro_rules! growable {
    ($name:ty, $last:ident) => {
        const _: () = assert!(std::mem::offset_of!($name, struct_size) == 0);
        // SAFETY: `c/generate.py` admits only `repr(C)` structs of numbers, pointers and other such structs.
        unsafe impl $crate::pointers::Growable for $name {
            const FIRST_SIZE: usize = std::mem::offset_of!($name, $last)
                + $crate::pointers::size_of_field(|whole: &$name| &whole.$last);
        }
    };
}
pub(crate) use growable;

pub const fn size_of_field<S, F>(_field: fn(&S) -> &F) -> usize {
    size_of::<F>()
}

/// The start of `count` values. An empty array may be anywhere.
fn checked<T>(pointer: *const T, count: usize, name: &str) -> Outcome<NonNull<T>> {
    if count == 0 {
        return Ok(NonNull::dangling());
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure::invalid(format_args!("{name} cannot have {count} elements")));
    }
    match NonNull::new(pointer.cast_mut()) {
        Some(start) if start.is_aligned() => Ok(start),
        Some(_) => Err(Failure::new(
            RIDGECAST_BAD_POINTER,
            format_args!("{name} is not aligned to {} bytes", align_of::<T>()),
        )),
        None => Err(Failure::new(RIDGECAST_BAD_POINTER, format_args!("{name} is NULL"))),
    }
}

/// The size of the caller's version of a struct.
fn struct_size<T: Growable>(start: NonNull<T>, name: &str) -> Outcome<usize> {
    // SAFETY: every version of the struct starts with its size.
    let size = unsafe { start.cast::<usize>().read() };
    if (T::FIRST_SIZE..=size_of::<T>()).contains(&size) && size.is_multiple_of(align_of::<T>()) {
        return Ok(size);
    }
    let remedy = "set it to the struct's size, and use a library that is as new as the header";
    let message = format!("{name}->struct_size is {size}, not {}; {remedy}", size_of::<T>());
    Err(Failure::new(RIDGECAST_BAD_STRUCT_SIZE, message))
}

pub fn check_room(capacity: usize, needed: usize, name: &str) -> Outcome {
    if capacity >= needed {
        return Ok(());
    }
    let message = format!("{name} has room for {capacity} elements, and needs {needed}");
    Err(Failure::new(RIDGECAST_SHORT_BUFFER, message))
}

impl<T> Const<T> {
    /// For a pointer in a struct of the caller's.
    ///
    /// # Safety
    /// The pointer must keep this module's contract.
    pub unsafe fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn get(&self, name: &str) -> Outcome<&T> {
        Ok(&self.slice(1, name)?[0])
    }

    pub fn slice(&self, count: usize, name: &str) -> Outcome<&[T]> {
        let start = checked(self.0, count, name)?;
        // SAFETY: the module's contract, and the checks above.
        Ok(unsafe { NonNull::slice_from_raw_parts(start, count).as_ref() })
    }

    /// `count` rows of three values each.
    pub fn triples(&self, count: usize, name: &str) -> Outcome<&[[T; 3]]> {
        Ok(self.slice(count.saturating_mul(3), name)?.as_chunks().0)
    }
}

impl<T: Growable> Const<T> {
    /// Fields that the caller's version lacks keep their `defaults`.
    pub fn read(&self, mut defaults: T, name: &str) -> Outcome<T> {
        let start = checked(self.0, 1, name)?;
        let size = struct_size(start, name)?;
        // SAFETY: both structs have at least `size` bytes, and any bits are valid.
        unsafe { ptr::copy(start.as_ptr().cast::<u8>(), (&raw mut defaults).cast(), size) };
        Ok(defaults)
    }

    /// As [`read`](Self::read), where null stands for the defaults.
    pub fn read_optional(&self, defaults: T, name: &str) -> Outcome<T> {
        if self.0.is_null() { Ok(defaults) } else { self.read(defaults, name) }
    }
}

impl Const<c_char> {
    pub fn text(&self, name: &str) -> Outcome<&str> {
        let start = checked(self.0, 1, name)?;
        // SAFETY: the header asks for a zero byte at the end of text.
        let text = unsafe { CStr::from_ptr(start.as_ptr()) }.to_str();
        text.map_err(|error| Failure::invalid(format_args!("{name} is not UTF-8: {error}")))
    }
}

/// Checked room for outputs. It holds no reference, so a struct that is written may be one that was read before.
pub struct Slots<T> {
    start: NonNull<T>,
    count: usize,
    /// The size of the caller's version of `T`.
    stride: usize,
    has_struct_size: bool,
}

impl<T: Copy> Slots<T> {
    pub fn set(&self, index: usize, value: T) {
        assert!(index < self.count);
        // SAFETY: the caller has `count` elements of `stride` bytes, which is aligned and no more than a `T` has.
        unsafe {
            let slot = self.start.byte_add(index * self.stride);
            ptr::copy_nonoverlapping(
                (&raw const value).cast(),
                slot.cast::<u8>().as_ptr(),
                self.stride,
            );
            if self.has_struct_size {
                slot.cast::<usize>().write(self.stride);
            }
        }
    }

    /// Sets the only element.
    pub fn put(&self, value: T) -> Outcome {
        self.set(0, value);
        Ok(())
    }

    pub fn fill(&self, values: impl IntoIterator<Item = T>) -> Outcome {
        values.into_iter().enumerate().for_each(|(index, value)| self.set(index, value));
        Ok(())
    }
}

impl<T> Mut<T> {
    /// A handle to change.
    pub fn get(&mut self, name: &str) -> Outcome<&mut T> {
        Ok(&mut self.buffer(1, 1, name)?[0])
    }

    /// The first `needed` elements, for the engine to fill.
    pub fn buffer(&mut self, capacity: usize, needed: usize, name: &str) -> Outcome<&mut [T]> {
        let start = checked(self.0, capacity, name)?;
        check_room(capacity, needed, name)?;
        // SAFETY: the module's contract, and the checks above. The header forbids overlaps.
        Ok(unsafe { NonNull::slice_from_raw_parts(start, needed).as_mut() })
    }

    /// Room for one plain value.
    pub fn slot(&self, name: &str) -> Outcome<Slots<T>> {
        self.slots(1, 1, name)
    }

    pub fn slots(&self, capacity: usize, needed: usize, name: &str) -> Outcome<Slots<T>> {
        let start = checked(self.0, capacity, name)?;
        check_room(capacity, needed, name)?;
        Ok(Slots { start, count: needed, stride: size_of::<T>(), has_struct_size: false })
    }

    /// Frees a handle.
    pub fn free(self) {
        guard(|| {
            if !self.0.is_null() {
                // SAFETY: a handle comes from `make`, and the caller frees it once.
                drop(unsafe { Box::from_raw(self.0) });
            }
            Ok(())
        });
    }
}

impl<T: Growable> Mut<T> {
    /// Room for one struct, of the caller's version.
    pub fn record(&self, name: &str) -> Outcome<Slots<T>> {
        self.records(1, 1, name)
    }

    pub fn records(&self, capacity: usize, needed: usize, name: &str) -> Outcome<Slots<T>> {
        let slots = self.slots(capacity, needed, name)?;
        if capacity == 0 {
            return Ok(slots);
        }
        Ok(Slots { stride: struct_size(slots.start, name)?, has_struct_size: true, ..slots })
    }
}

impl<T> Mut<*mut T> {
    /// Hands the caller a new handle, or null if `work` fails.
    pub fn make(&self, name: &str, work: impl FnOnce() -> Outcome<T>) -> Outcome {
        let slot = self.slot(name)?;
        slot.put(ptr::null_mut())?;
        slot.put(Box::into_raw(Box::new(work()?)))
    }
}

impl Mut<usize> {
    /// Tells the caller the length of a list, and passes it on.
    pub fn announce(&self, length: usize) -> Outcome<usize> {
        self.slot("count")?.put(length).map(|()| length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct that has gained `added` since its first release.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Grown {
        struct_size: usize,
        first: usize,
        added: usize,
    }
    growable!(Grown, first);

    const OLD_SIZE: usize = 2 * size_of::<usize>();

    #[test]
    fn an_older_caller_gets_defaults_for_new_fields() {
        let old = [OLD_SIZE, 5, 99];
        let defaults = Grown { struct_size: 0, first: 1, added: 2 };
        let read = Const(old.as_ptr().cast()).read(defaults, "options").unwrap();
        assert_eq!(read, Grown { struct_size: OLD_SIZE, first: 5, added: 2 });
    }

    #[test]
    fn an_older_callers_array_is_filled_at_its_own_stride() {
        let mut old = [OLD_SIZE, 0, 0, 0, 99];
        let slots = Mut(old.as_mut_ptr().cast()).records(2, 2, "hits").unwrap();
        slots.fill([5, 6].map(|first| Grown { struct_size: 0, first, added: 7 })).unwrap();
        assert_eq!(old, [OLD_SIZE, 5, OLD_SIZE, 6, 99]);
    }

    #[test]
    fn sizes_that_no_release_had_are_refused() {
        for size in [0, OLD_SIZE - 1, OLD_SIZE + 1, 2 * OLD_SIZE] {
            let mut given = [size, 0, 0, 0];
            let failure = Mut(given.as_mut_ptr().cast::<Grown>()).record("hit").err().unwrap();
            assert_eq!(failure.status, RIDGECAST_BAD_STRUCT_SIZE);
        }
    }
}
