//! Parallel loops on rayon's current thread pool.
//!
//! Rayon's machinery is compiled anew for each closure that is given to it, and is slow to compile.
//! So the whole crate goes through one loop that takes `dyn Fn`. Its tasks must be long enough that
//! an indirect call for each does not matter.

use crate::error::Error;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// Runs `task` for each number below `count`, and returns the error of the lowest that fails. If a
/// task unwinds, as one does that is cancelled from its progress callback, no more are started.
fn try_for_each_task(
    count: usize,
    task: &(dyn Fn(usize) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    let results = (0..count).into_par_iter().with_max_len(1).panic_fuse().map(task);
    results.find_first(Result::is_err).unwrap_or(Ok(()))
}

/// Runs `task` for each number below `count`.
pub(crate) fn for_each_task(count: usize, task: &(dyn Fn(usize) + Sync)) {
    let result = try_for_each_task(count, &|number| {
        task(number);
        Ok(())
    });
    debug_assert!(result.is_ok());
}

/// How many of `count` small items to put in one task, so that each thread gets enough tasks to even
/// out their costs. It depends on the number of threads, so no result may depend on it.
pub(crate) fn task_length(count: usize) -> usize {
    const TASKS_PER_THREAD: usize = 32;
    count.div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()).max(1)
}

/// Runs `task` on ranges that together cover `0..count`.
pub(crate) fn for_each_range(count: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
    let length = task_length(count);
    for_each_task(count.div_ceil(length), &|number| {
        task(number * length..count.min((number + 1) * length))
    });
}

/// A task that is given the index of a chunk's first item, and the chunk.
type ChunkTask<'a, T, Output> = &'a (dyn Fn(usize, &mut [T]) -> Output + Sync);

/// Runs `task` on each chunk of `length` items, and returns the error of the first that fails.
pub(crate) fn try_for_each_chunk<T: Send>(
    items: &mut [T],
    length: usize,
    task: ChunkTask<'_, T, Result<(), Error>>,
) -> Result<(), Error> {
    // Each lock is taken once, by the chunk's own task.
    let chunks: Vec<_> = items.chunks_mut(length).map(Mutex::new).collect();
    try_for_each_task(chunks.len(), &|number| {
        task(number * length, &mut chunks[number].lock().unwrap_or_else(PoisonError::into_inner))
    })
}

/// Runs `task` on each chunk of `length` items.
pub(crate) fn for_each_chunk<T: Send>(items: &mut [T], length: usize, task: ChunkTask<'_, T, ()>) {
    let result = try_for_each_chunk(items, length, &|first, chunk| {
        task(first, chunk);
        Ok(())
    });
    debug_assert!(result.is_ok());
}

/// The list of `value(index)` for each index below `count`. It is first filled with `blank`, which
/// costs nothing if that is all zero bits.
pub(crate) fn tabulate<T: Clone + Send>(
    count: usize,
    blank: T,
    value: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut values = vec![blank; count];
    for_each_chunk(&mut values, task_length(count), &|first, values| {
        (first..).zip(values).for_each(|(index, slot)| *slot = value(index));
    });
    values
}
