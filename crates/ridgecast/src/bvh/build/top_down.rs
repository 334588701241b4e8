//! The recursion that all top-down builders share.

use super::topology::{Branch, Topology, must_halve};
use crate::error::Error;
use crate::memory::collected;
use crate::parallel::{join, thread_count};

/// Smaller subtrees take less time than handing them to a thread.
const LEAST_TASK: usize = 1024;
const TASKS_PER_THREAD: usize = 16;

pub(super) struct Split {
    pub weight: f32,
    /// How many items go left, or 0 for a leaf.
    pub left_count: usize,
}

/// `split(items, must_halve)` moves the left child's items to the front. They end up leaf by leaf.
pub(super) fn build<T: Send>(
    items: &mut [T],
    split: impl Fn(&mut [T], bool) -> Split + Sync,
    index_of: impl Fn(&T) -> u32,
) -> Result<Topology, Error> {
    let task_size = match thread_count() {
        1 => usize::MAX,
        threads => (items.len() / (threads * TASKS_PER_THREAD)).max(LEAST_TASK),
    };
    let mut nodes = Vec::with_capacity(items.len() / 2);
    if !items.is_empty() {
        TopDown { split, task_size }.grow(items, 0, &mut nodes);
    }
    Ok(Topology { nodes, order: collected(items.iter().map(index_of))?, ..Topology::default() })
}

struct TopDown<F> {
    split: F,
    task_size: usize,
}

impl<F: Sync> TopDown<F> {
    fn grow<T: Send>(&self, items: &mut [T], depth: usize, nodes: &mut Vec<Branch>)
    where
        F: Fn(&mut [T], bool) -> Split,
    {
        let (own, count) = (nodes.len(), items.len());
        let Split { weight, left_count } = (self.split)(items, must_halve(depth, count));
        nodes.push(Branch { weight, count: count as u32, to_right: 0 });
        if left_count == 0 {
            return;
        }
        debug_assert!(left_count < count, "both children get items");
        let (left, right) = items.split_at_mut(left_count);
        if count > self.task_size {
            let mut right_nodes = Vec::new();
            join(&mut || self.grow(left, depth + 1, nodes), &mut || {
                self.grow(right, depth + 1, &mut right_nodes)
            });
            nodes[own].to_right = (nodes.len() - own) as u32;
            nodes.append(&mut right_nodes);
        } else {
            self.grow(left, depth + 1, nodes);
            nodes[own].to_right = (nodes.len() - own) as u32;
            self.grow(right, depth + 1, nodes);
        }
    }
}
