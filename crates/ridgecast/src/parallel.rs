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
