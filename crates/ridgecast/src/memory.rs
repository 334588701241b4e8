//! Large buffers that report a lack of memory instead of aborting, and hints about their use.

use crate::error::Error;
use bytemuck::Zeroable;

/// A zeroed buffer whose pages are not touched yet.
pub(crate) fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>, Error> {
    let mut buffer = bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<T>(len))?;
    ask_for_huge_pages(&mut buffer);
    Ok(buffer)
}

/// With 4 KiB pages, faulting a large map in takes longer than generating it.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let len = size_of_val(buffer).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range is page-aligned and lies inside `buffer`, which is borrowed
        // exclusively. The advice changes no contents, and a refusal only costs speed.
        unsafe { libc::madvise(start.add(skipped).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_buffer: &mut [T]) {}

/// An empty buffer with room for `len` items.
pub(crate) fn reserved<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut buffer = Vec::new();
    buffer.try_reserve_exact(len).map_err(|_| out_of_memory::<T>(len))?;
    ask_for_huge_pages(buffer.spare_capacity_mut());
    Ok(buffer)
}

/// `len` copies of `value`.
pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>, Error> {
    let mut buffer = reserved(len)?;
    buffer.resize(len, value);
    Ok(buffer)
}

pub(crate) fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut buffer = reserved(items.len())?;
    buffer.extend(items);
    Ok(buffer)
}

/// As `Vec::push`, for a list that may grow large and is read all over.
#[inline(always)]
pub(crate) fn push<T>(list: &mut Vec<T>, value: T) {
    if list.len() == list.capacity() {
        std::hint::cold_path();
        // Pages that have been touched stay small, so the advice comes before the copy.
        let mut larger = Vec::with_capacity((2 * list.len()).max(4));
        ask_for_huge_pages(larger.spare_capacity_mut());
        larger.append(list);
        *list = larger;
    }
    list.push(value);
}

/// The bytes that a buffer has room for.
pub(crate) fn held<T>(buffer: &Vec<T>) -> usize {
    buffer.capacity() * size_of::<T>()
}

fn out_of_memory<T>(len: usize) -> Error {
    Error::OutOfMemory { bytes: (len as u64).saturating_mul(size_of::<T>() as u64) }
}

/// [`prefetch`] for every line of `count` items, which need not exist.
#[inline(always)]
pub(crate) fn prefetch_run<T>(items: &[T], first: usize, count: usize) {
    const LINE: usize = 64;
    let start = items.as_ptr().wrapping_add(first).cast::<u8>();
    let bytes = count * size_of::<T>();
    (0..bytes.div_ceil(LINE)).for_each(|line| prefetch(start.wrapping_add(line * LINE)));
    if align_of::<T>() < LINE {
        prefetch(start.wrapping_add(bytes - 1));
    }
}

/// Asks the processor to fetch the cache line at `address`, which need not be valid. Where there is
/// no such request on stable Rust, it does nothing.
#[inline(always)]
#[allow(unsafe_code, reason = "fractal.generate, *.batch.diffuse and mesh.refit wait without it")]
pub(crate) fn prefetch<T>(#[allow(unused_variables)] address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
