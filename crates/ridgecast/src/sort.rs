//! Sorting for lists that are short, or off the hot paths.
//!
//! Each use of the standard sorts takes half a second to compile, for each element type and comparison.

use std::cmp::Ordering;

/// Up to this length, insertion sort is the fastest.
const SHORT: usize = 20;

/// A stable sort whose only generic code moves items by index. It allocates unless the list is short.
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() <= SHORT {
        for end in 1..items.len() {
            let mut at = end;
            while at > 0 && compare(&items[at], &items[at - 1]).is_lt() {
                items.swap(at, at - 1);
                at -= 1;
            }
        }
        return;
    }
    let mut sources = sorted_indices(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Each cycle of the permutation is followed once, and its places are marked as done.
    for start in 0..items.len() {
        let mut at = start;
        while sources[at] != start {
            let source = std::mem::replace(&mut sources[at], at);
            items.swap(at, source);
            at = source;
        }
        sources[at] = at;
    }
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..len).collect();
    indices.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    indices
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_stable_sort() {
        let mut random = testkit::Random::new(1);
        for len in 0..70 {
            let mut items: Vec<_> = (0..len).map(|at| (random.integer(0..=9), at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::sort_by_key(&mut items, |item| item.0);
            assert_eq!(items, expected);
        }
    }
}
