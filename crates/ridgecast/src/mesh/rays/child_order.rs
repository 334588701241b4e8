//! Which of the children that a ray enters it visits first, and the order in which the others wait.

use super::collector::Collector;
use super::stack::Stack;
use super::traversal_ray::take_lane;
use crate::mesh::bvh8::layout::{Bvh8Node, Link, WIDTH, Words};
use fearless_simd::{Simd, i32x8, prelude::*};
use std::hint::black_box;

/// A stack entry: a child's entry time in the high half and its link in the low half, so that one
/// comparison orders two of them.
pub(super) type Waiting = u64;

#[inline(always)]
fn entry(node: Bvh8Node<'_>, times: &[i32; WIDTH], lane: usize) -> Waiting {
    Waiting::from(times[lane] as u32) << 32 | Waiting::from(node.child(lane).0)
}

/// Pops the next child, skipping those that a hit has put beyond the limit since they were pushed.
#[inline(always)]
pub(super) fn next<C: Collector>(waiting: &mut Stack<'_, Waiting>, limit: i32) -> Option<Link> {
    loop {
        let entry = waiting.pop()?;
        if !C::IS_ORDERED || ((entry >> 32) as i32) < limit {
            return Some(Link(entry as u32));
        }
    }
}

/// Gives the nearest of the children in `lanes`, and pushes the others with the nearest on top.
#[inline(always)]
pub(super) fn nearest_child<S: Simd>(
    words: Words<'_>,
    node: Bvh8Node<'_>,
    mut lanes: u32,
    times: i32x8<S>,
    waiting: &mut Stack<'_, Waiting>,
) -> Link {
    let lane = take_lane(&mut lanes);
    if lanes == 0 {
        return node.child(lane);
    }
    let times = times.to_array();
    let entry = |lane: usize| entry(node, &times, lane);
    let (first, second) = (entry(lane), entry(take_lane(&mut lanes)));
    let (mut nearest, farther) = (first.min(second), first.max(second));
    words.fetch(Link(farther as u32));
    if lanes == 0 {
        waiting.push(farther);
        return Link(nearest as u32);
    }
    let third = entry(take_lane(&mut lanes));
    let displaced = nearest.max(third);
    words.fetch(Link(displaced as u32));
    waiting.push(farther.max(displaced));
    waiting.push(farther.min(displaced));
    nearest = nearest.min(third);
    let mut pushed = 2;
    while lanes != 0 {
        let another = entry(take_lane(&mut lanes));
        words.fetch(Link(nearest.max(another) as u32));
        waiting.insert(nearest.max(another), pushed);
        (nearest, pushed) = (nearest.min(another), pushed + 1);
    }
    Link(nearest as u32)
}

/// Gives the last of the children in `lanes`, which is the largest, and pushes the others.
#[inline(always)]
fn any_child(
    words: Words<'_>,
    node: Bvh8Node<'_>,
    mut lanes: u32,
    waiting: &mut Stack<'_, Waiting>,
) -> Link {
    let mut link = node.child(take_lane(&mut lanes));
    while lanes != 0 {
        words.fetch(link);
        waiting.push(link.0.into());
        link = node.child(take_lane(&mut lanes));
    }
    link
}

/// As [`nearest_child`] or [`any_child`], for a ray that goes its own way. `None` if it enters no child.
///
/// The branches here are often mispredicted. Asking for the children first hides that in the wait for them.
#[inline(always)]
pub(super) fn prefetched_child<S: Simd, C: Collector>(
    words: Words<'_>,
    node: Bvh8Node<'_>,
    lanes: u32,
    times: i32x8<S>,
    waiting: &mut Stack<'_, Waiting>,
) -> Option<Link> {
    let first = node.child(lanes.trailing_zeros() as usize % WIDTH);
    words.fetch(first);
    words.fetch(node.child((lanes | 1).ilog2() as usize % WIDTH));
    words.fetch_beyond(first);
    match lanes {
        0 => None,
        _ if C::IS_ORDERED => Some(nearest_child(words, node, lanes, times, waiting)),
        _ => Some(any_child(words, node, lanes, waiting)),
    }
}

/// The lanes that a ray enters.
enum Fork {
    None,
    One(usize),
    /// The higher lane times [`WIDTH`], plus the lower.
    Two(usize),
    More,
}

/// One arm for each mask, each with a constant that the compiler cannot trace back to the mask.
macro_rules! fork {
    ($lanes:expr, $($one:literal)*, $($two:literal)*) => {
        match $lanes {
            0 => Fork::None,
            $($one => Fork::One(black_box(u8::ilog2($one) as usize)),)*
            $($two => Fork::Two(black_box(WIDTH * u8::ilog2($two) as usize + u8::trailing_zeros($two) as usize)),)*
            _ => Fork::More,
        }
    };
}

/// As [`nearest_child`] or [`any_child`], for a ray that is likely to go the way of the one before it.
/// `None` if it enters no child.
///
/// Those two compute the child, so the next node cannot be read until this one has been tested. Here a jump
/// chooses it. The processor predicts the jump, and goes on through the levels below in the meantime.
/// Where it cannot, that is a few percent slower.
#[inline(always)]
pub(super) fn predicted_child<S: Simd, C: Collector>(
    words: Words<'_>,
    node: Bvh8Node<'_>,
    lanes: u32,
    times: i32x8<S>,
    waiting: &mut Stack<'_, Waiting>,
) -> Option<Link> {
    let fork = fork!(
        lanes as u8,
        1 2 4 8 16 32 64 128,
        3 5 6 9 10 12 17 18 20 24 33 34 36 40 48 65 66 68 72 80 96 129 130 132 136 144 160 192
    );
    let lane = match fork {
        Fork::None => return None,
        Fork::One(lane) => lane,
        Fork::Two(both) => {
            let (low, high, times) = (both % WIDTH, both / WIDTH % WIDTH, times.to_array());
            let mut defer = |lane: usize| {
                words.fetch(node.child(lane));
                waiting.push(if C::IS_ORDERED {
                    entry(node, &times, lane)
                } else {
                    node.child(lane).0.into()
                });
            };
            if C::IS_ORDERED && times[low] <= times[high] {
                defer(high);
                black_box(low)
            } else {
                defer(low);
                black_box(high)
            }
        }
        Fork::More if C::IS_ORDERED => {
            return Some(nearest_child(words, node, lanes, times, waiting));
        }
        Fork::More => return Some(any_child(words, node, lanes, waiting)),
    };
    Some(node.child(lane % WIDTH))
}
