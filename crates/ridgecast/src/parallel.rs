//! Fork-join parallelism: the one place where work is spread over threads.
//!
//! Closures are passed on as `dyn`, so that rayon's generic code is compiled once and not for each caller.

/// Calls `work(first_index, chunk)` for each run of `chunk_len` items. A single chunk stays on
/// the calling thread.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    chunk_len: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    if !items.is_empty() {
        in_halves(items, 0, chunk_len, &work);
    }
}

fn in_halves<T: Send>(
    items: &mut [T],
    first: usize,
    chunk_len: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    if items.len() <= chunk_len {
        return work(first, items);
    }
    let middle = items.len().div_ceil(chunk_len) / 2 * chunk_len;
    let (left, right) = items.split_at_mut(middle);
    join(&mut || in_halves(left, first, chunk_len, work), &mut || {
        in_halves(right, first + middle, chunk_len, work)
    });
}

/// Calls `work` for each task, and lists the results in the tasks' order.
pub(crate) fn map<T: Send, R: Send>(tasks: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut slots: Vec<_> = tasks.into_iter().map(|task| (Some(task), None)).collect();
    for_each_chunk(&mut slots, 1, |_, slot| slot[0].1 = slot[0].0.take().map(&work));
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

/// Runs both, side by side if a thread is free.
#[inline(never)]
pub(crate) fn join(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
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
