//! The one place where work is spread over threads.

/// Calls `work(first_index, chunk)` for each run of `chunk_len` items. A single chunk stays on
/// the calling thread.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    chunk_len: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let work = |(number, chunk): (usize, &mut [T])| work(number * chunk_len, chunk);
    #[cfg(feature = "parallel")]
    if items.len() > chunk_len {
        use rayon::prelude::*;
        return items.par_chunks_mut(chunk_len).enumerate().for_each(work);
    }
    items.chunks_mut(chunk_len).enumerate().for_each(work);
}

/// Calls `work` for each task, and lists the results in the tasks' order.
pub(crate) fn map<T: Send, R: Send>(tasks: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if tasks.len() > 1 {
        use rayon::prelude::*;
        return tasks.into_par_iter().map(&work).collect();
    }
    tasks.into_iter().map(work).collect()
}

/// Runs both, side by side if a thread is free.
pub(crate) fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    #[cfg(feature = "parallel")]
    rayon::join(first, second);
    #[cfg(not(feature = "parallel"))]
    {
        first();
        second();
    }
}

pub(crate) fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}
