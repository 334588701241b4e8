//! 8 × 8 points of one level of a smooth, unshaped world, a row to a vector.
//!
//! They determine every point of the next level over their inner 5 × 5 cells, so a ray can take one
//! stencil down all levels. The sums are those of `subdivide.rs`, in the same order.

use super::hash::{keys_from, noise_of};
use super::plan::Plan;
use super::recipe::Style;
use crate::simd::lanes::permuted;
use fearless_simd::{Simd, f32x8, prelude::*, u32x8};

pub(crate) const SIDE: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Stencil<S: Simd> {
    /// The index of the south-west point on its level.
    pub first: [i64; 2],
    /// From the south.
    pub rows: [f32x8<S>; SIDE],
}

/// Along one axis, how eight fine points are averaged from eight coarse ones.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Rule {
    /// The coarse point before each fine one, after it, and the one that it is or follows.
    sources: [[u32; SIDE]; 3],
    own_weight: [f32; SIDE],
    scale: [f32; SIDE],
}

/// By how many fine points the fine stencil starts after the coarse one: 1 to 6.
static RULES: [Rule; SIDE] = {
    let between = Rule { sources: [[0; SIDE]; 3], own_weight: [0.0; SIDE], scale: [0.5; SIDE] };
    let (mut rules, mut entry) = ([between; SIDE], SIDE);
    while entry < 7 * SIDE {
        let (rule, lane) = (&mut rules[entry / SIDE], entry % SIDE);
        let (fine, [before, after, at]) = ((entry / SIDE + lane) as u32, &mut rule.sources);
        (before[lane], after[lane], at[lane]) = ((fine - 1) / 2, fine / 2 + 1, fine / 2);
        if fine % 2 == 0 {
            (rule.own_weight[lane], rule.scale[lane]) = (6.0, 0.125);
        }
        entry += 1;
    }
    rules
};

/// Whether stencils can make this plan's heights.
pub(crate) fn serves(plan: &Plan) -> bool {
    plan.style == Style::Smooth && plan.curve.is_none() && super::point::serves(plan)
}

impl<S: Simd> Stencil<S> {
    #[inline(always)]
    pub fn coarsest(simd: S, plan: &Plan, first: [i64; 2]) -> Self {
        let mut rows = displacements(simd, plan, 0, first);
        if let Some(guide) = &plan.guide {
            for (row, y) in rows.iter_mut().zip(first[1]..) {
                *row = f32x8::from_fn(simd, |lane| guide.at([first[0] + lane as i64, y]));
            }
        }
        Self { first, rows }
    }

    /// The nearest place to `first` at which a stencil of the next level can start.
    #[inline(always)]
    pub fn nearest_child(&self, axis: usize, first: i64) -> i64 {
        first.max(2 * self.first[axis] + 1).min(2 * self.first[axis] + 6)
    }

    /// A stencil of the next level, which is `level`.
    #[inline(always)]
    pub fn child(&self, simd: S, plan: &Plan, level: usize, first: [i64; 2]) -> Self {
        let rule = |axis: usize| &RULES[(first[axis] - 2 * self.first[axis]) as usize % SIDE];
        let (eastward, northward) = (rule(0), rule(1));
        let (own_weight, scale) =
            (f32x8::load_array(simd, eastward.own_weight), f32x8::load_array(simd, eastward.scale));
        let mut rows = displacements(simd, plan, level, first);
        for (y, row) in rows.iter_mut().enumerate() {
            let source = |which: usize| self.rows[northward.sources[which][y] as usize % SIDE];
            let blended = ((source(0) + source(1)) + source(2) * northward.own_weight[y % 2])
                * northward.scale[y % 2];
            let [before, after, at] = &eastward.sources;
            let neighbours = permuted(blended, before) + permuted(blended, after);
            *row += (neighbours + permuted(blended, at) * own_weight) * scale;
        }
        Self { first, rows }
    }
}

#[inline(always)]
fn displacements<S: Simd>(simd: S, plan: &Plan, level: usize, first: [i64; 2]) -> [f32x8<S>; SIDE] {
    let level = &plan.levels[level];
    let (column_keys, row_keys) = keys_from(simd, &level.axes, first).split();
    let mut rows = [f32x8::splat(simd, 0.0); SIDE];
    for (row, row_key) in rows.iter_mut().zip(row_keys.to_array()) {
        *row = noise_of(column_keys ^ u32x8::splat(simd, row_key), level.amplitude);
    }
    rows
}
