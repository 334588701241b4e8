//! An implicit min-max tree (a maximum mipmap that also keeps minima), with 4 × 4 children to a node.
//!
//! A node stores only the height range of each child. Horizontal bounds and links follow from indices.
//! A leaf is 4 × 4 cells of the map itself. Nodes of level 0, the *lowest nodes*, have leaves as
//! children, and the root is the only node of the last level.

pub(super) mod columns;

use super::grid::Grid;
use super::index::Index;
use crate::error::Error;
use crate::math::{greater, lesser};
use crate::memory;
use crate::parallel::for_each_chunk;
use crate::simd::{SimdPath, dispatch};
use columns::ColumnRanges;
use fearless_simd::{Simd, f32x16, prelude::*};

/// Cells along a leaf's side, and children along a node's side.
pub(crate) const BRANCHING: usize = 4;
/// Covers the longest possible side, 2^31 samples.
pub(crate) const MAX_LEVELS: usize = 16;

/// Along the side of a node of level 0.
pub(crate) const CELLS_PER_NODE: usize = BRANCHING * BRANCHING;
const NODES_PER_TASK: usize = 2048;

/// The lowest (index 0) and highest (index 1) height in each child. Lane `4 * y + x` is the child
/// `x` east and `y` north of the south-west one. A child without heights has an inverted range.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct MinMaxNode(pub [[f32; 16]; 2]);

impl MinMaxNode {
    const EMPTY: Self = Self([[f32::INFINITY; 16], [f32::NEG_INFINITY; 16]]);

    #[inline(always)]
    pub fn child_range(&self, lane: usize) -> [f32; 2] {
        [self.0[0][lane], self.0[1][lane]]
    }

    /// `x` and `y` count all nodes of the child's level.
    fn set_child(&mut self, x: usize, y: usize, range: [f32; 2]) {
        let (Self([lows, highs]), lane) = (self, y % BRANCHING * BRANCHING + x % BRANCHING);
        [lows[lane], highs[lane]] = range;
    }

    #[inline(always)]
    fn range(&self) -> [f32; 2] {
        // In one long fold, each step would wait for the last.
        let extreme = |heights: &[f32; 16], pick: fn(f32, f32) -> f32| {
            let [a, b, c, d] = std::array::from_fn(|x| {
                pick(pick(heights[x], heights[x + 4]), pick(heights[x + 8], heights[x + 12]))
            });
            pick(pick(a, b), pick(c, d))
        };
        [extreme(&self.0[0], lesser), extreme(&self.0[1], greater)]
    }
}

/// A leaf, with the range of its heights.
#[derive(Clone, Copy)]
pub(crate) struct LeafBox {
    pub leaf: Index,
    pub height_range: [f32; 2],
}

/// Where one level's nodes are stored, row by row from the south.
#[derive(Clone, Copy, Default)]
struct Level {
    first: u32,
    columns: u32,
}

#[derive(Clone)]
pub(crate) struct HeightTree {
    pub columns: ColumnRanges,
    nodes: Vec<MinMaxNode>,
    levels: [Level; MAX_LEVELS],
    pub root_level: usize,
    /// The lowest and the highest height; inverted if every sample is a hole.
    pub height_range: [f32; 2],
}

impl HeightTree {
    pub fn build(grid: &Grid, path: SimdPath) -> Result<Self, Error> {
        let mut levels = [Level::default(); MAX_LEVELS];
        let mut shape =
            grid.region.size().map(|samples| (samples - 1).div_ceil(CELLS_PER_NODE).max(1));
        let (mut node_count, mut root_level) = (0, 0);
        loop {
            levels[root_level] = Level { first: node_count as u32, columns: shape[0] as u32 };
            node_count += shape[0] * shape[1];
            if shape == [1, 1] {
                break;
            }
            shape = shape.map(|nodes| nodes.div_ceil(BRANCHING));
            root_level += 1;
        }

        let mut nodes = memory::filled(MinMaxNode::EMPTY, node_count)?;
        let lowest_count = if root_level == 0 { 1 } else { levels[1].first as usize };
        let columns = levels[0].columns as usize;
        for_each_chunk(&mut nodes[..lowest_count], NODES_PER_TASK, |first, nodes| {
            fit_lowest_nodes(path, grid, columns, first, nodes);
        });
        for pair in levels[..=root_level].windows(2) {
            fit_parents(&mut nodes, pair[0], pair[1]);
        }
        let ranges = ColumnRanges::new(
            [columns, lowest_count / columns],
            nodes.iter().map(MinMaxNode::range),
        )?;
        let height_range = nodes[node_count - 1].range();
        Ok(Self { columns: ranges, nodes, levels, root_level, height_range })
    }

    /// Updates the tree after the samples from local index `first` to `last` have changed.
    pub fn refit(&mut self, grid: &Grid, path: SimdPath, first: [usize; 2], last: [usize; 2]) {
        let last_cell = grid.region.size().map(|samples| samples.saturating_sub(2));
        let [mut west, mut south] = first.map(|at| at.saturating_sub(1) / CELLS_PER_NODE);
        let [mut east, mut north] =
            [0, 1].map(|axis| last[axis].min(last_cell[axis]) / CELLS_PER_NODE);
        let columns = self.levels[0].columns as usize;
        for y in south..=north {
            let (first, nodes) = (y * columns + west, &mut self.nodes[y * columns..][west..=east]);
            fit_lowest_nodes(path, grid, columns, first, nodes);
            (west..).zip(nodes).for_each(|(x, node)| self.columns.set([x, y], node.range()));
        }
        for level in 0..self.root_level {
            let Level { first, columns } = self.levels[level + 1];
            for (x, y) in (south..=north).flat_map(|y| (west..=east).map(move |x| (x, y))) {
                let range = self.node(level, Index::new(x, y)).range();
                let parent = first as usize + y / BRANCHING * columns as usize + x / BRANCHING;
                self.nodes[parent].set_child(x, y, range);
            }
            [west, south, east, north] = [west, south, east, north].map(|at| at / BRANCHING);
        }
        self.height_range = self.nodes[self.nodes.len() - 1].range();
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + self.columns.bytes()
    }

    #[inline(always)]
    pub fn leaf(&self, leaf: Index) -> LeafBox {
        let lane = leaf.x() % BRANCHING + leaf.y() % BRANCHING * BRANCHING;
        LeafBox { leaf, height_range: self.node(0, leaf.parent()).child_range(lane) }
    }

    #[inline(always)]
    pub fn node(&self, level: usize, at: Index) -> &MinMaxNode {
        let Level { first, columns } = self.levels[level % MAX_LEVELS];
        debug_assert!(level <= self.root_level && at.x() < columns as usize);
        // The lowest level starts at zero, and knowing that saves it a load.
        let first = if level == 0 { 0 } else { first };
        &self.nodes[first as usize + at.x() + at.y() * columns as usize]
    }
}

fn fit_parents(nodes: &mut [MinMaxNode], children: Level, parents: Level) {
    let (below, above) = nodes.split_at_mut(parents.first as usize);
    for (y, row) in below[children.first as usize..].chunks(children.columns as usize).enumerate() {
        for (x, child) in row.iter().enumerate() {
            above[y / BRANCHING * parents.columns as usize + x / BRANCHING].set_child(
                x,
                y,
                child.range(),
            );
        }
    }
}

/// Fits a run of lowest nodes, of which the first has the number `first`.
fn fit_lowest_nodes(
    path: SimdPath,
    grid: &Grid,
    columns: usize,
    first: usize,
    nodes: &mut [MinMaxNode],
) {
    const SIDE: usize = CELLS_PER_NODE + 1;
    for (index, node) in (first..).zip(nodes) {
        let (x, y) = (index % columns * CELLS_PER_NODE, index / columns * CELLS_PER_NODE);
        let padded;
        let (samples, stride) = match grid.square(x, y, SIDE) {
            Some(square) => square,
            None => {
                padded = grid.padded_square::<SIDE>(x, y);
                (padded.as_flattened(), SIDE)
            }
        };
        dispatch!(path, simd => *node = fit_node(simd, samples, stride));
    }
}

/// `samples` starts at the node's north-west corner.
#[inline(always)]
fn fit_node<S: Simd>(simd: S, samples: &[f32], stride: usize) -> MinMaxNode {
    // For each row of children, the range over each column of cells.
    let mut strips = [Ranges::empty(simd); BRANCHING];
    for (from_north, strip) in strips.iter_mut().rev().enumerate() {
        for row in 0..=BRANCHING {
            let row = &samples[(from_north * BRANCHING + row) * stride..][..=CELLS_PER_NODE];
            for corners in [&row[..CELLS_PER_NODE], &row[1..]] {
                let heights = f32x16::from_slice(simd, corners);
                *strip = strip.including(Ranges { low: heights, high: heights });
            }
        }
    }
    let children = strips[0].pairwise(strips[1]).pairwise(strips[2].pairwise(strips[3]));
    MinMaxNode([children.low.to_array(), children.high.to_array()])
}

#[derive(Clone, Copy)]
struct Ranges<S: Simd> {
    low: f32x16<S>,
    high: f32x16<S>,
}

impl<S: Simd> Ranges<S> {
    #[inline(always)]
    fn empty(simd: S) -> Self {
        Self {
            low: f32x16::splat(simd, f32::INFINITY),
            high: f32x16::splat(simd, f32::NEG_INFINITY),
        }
    }

    /// Comparing and selecting skips holes on every instruction set; `min` and `max` would not.
    #[inline(always)]
    fn including(self, other: Self) -> Self {
        Self {
            low: other.low.simd_lt(self.low).select(other.low, self.low),
            high: other.high.simd_gt(self.high).select(other.high, self.high),
        }
    }

    /// Joins neighbouring lanes: those of `self` fill the first half, those of `other` the second.
    #[inline(always)]
    fn pairwise(self, other: Self) -> Self {
        let (even_low, odd_low) = self.low.deinterleave(other.low);
        let (even_high, odd_high) = self.high.deinterleave(other.high);
        Self { low: even_low.min(odd_low), high: even_high.max(odd_high) }
    }
}
