//! A height field: a table of where each level starts, the heights, and then the levels of a quadtree.
//!
//! A node is the lowest and the highest height of its 2 × 2 children. A leaf is 4 × 4 cells.

use crate::heap::Upload;
use rayon::prelude::*;
use ridgecast::internals::backend::device_error;
use ridgecast::{Error, HeightField, Region};
use std::ops::Range;

/// Beyond this, the walk's trail has no bits left, and `f32` can barely tell cells apart.
const MOST_CELLS: usize = 1 << 16;
const LEAF_SIDE: usize = 4;
const TABLE_QUADS: usize = 4;

type Node = [[f32; 4]; 2];

/// The range of a child that has no heights.
const EMPTY: [f32; 2] = [f32::MAX, f32::MIN];

#[derive(Clone)]
struct Level {
    width: usize,
    /// From the field's address, in quads.
    offset: usize,
    nodes: Vec<Node>,
}

/// The tree stays on the host too, so that an edit costs only its own area.
#[derive(Clone)]
pub(crate) struct Pyramid {
    levels: Vec<Level>,
    pub quads: usize,
}

impl Pyramid {
    /// The field has at least one cell.
    pub fn new(field: &HeightField) -> Result<Self, Error> {
        let [columns, rows] = field.region().size().map(|samples| samples - 1);
        if columns.max(rows) > MOST_CELLS {
            return Err(device_error(format!(
                "the field has {columns} by {rows} cells, and a GPU takes {MOST_CELLS} a side; use tiles in a scene, or the CPU"
            )));
        }
        let (mut levels, mut quads) = (Vec::new(), TABLE_QUADS + field.heights().len().div_ceil(4));
        while levels.last().is_none_or(|level: &Level| level.nodes.len() > 1) {
            let [width, height] =
                [columns, rows].map(|cells| cells.div_ceil((2 * LEAF_SIDE) << levels.len()));
            levels.push(Level {
                width,
                offset: quads,
                nodes: vec![Node::default(); width * height],
            });
            quads += 2 * width * height;
        }
        let mut pyramid = Self { levels, quads };
        pyramid.refit(field, field.region());
        Ok(pyramid)
    }

    pub fn top_level(&self) -> u32 {
        self.levels.len() as u32 - 1
    }

    pub fn upload(
        &self,
        field: &HeightField,
        heap: &dyn Upload,
        address: usize,
    ) -> Result<(), Error> {
        let table: Vec<_> = self.levels.iter().map(|level| level.offset as u32).collect();
        let head =
            [(address, &table[..]), (address + TABLE_QUADS, bytemuck::cast_slice(field.heights()))];
        let levels = self
            .levels
            .iter()
            .map(|level| (address + level.offset, bytemuck::cast_slice(&level.nodes)));
        let pieces = head.into_iter().chain(levels).map(|(quad, words)| (4 * quad, words));
        heap.upload(&pieces.collect::<Vec<_>>())
    }

    /// Uploads the region's heights, and the nodes above them.
    pub fn patch(
        &mut self,
        field: &HeightField,
        changed: Region,
        heap: &dyn Upload,
        address: usize,
    ) -> Result<(), Error> {
        self.refit(field, changed);
        let ([columns, rows], [width, height]) = (local(field, changed), field.region().size());
        let mut pieces = Vec::new();
        for first in rows.map(|row| (height - 1 - row) * width + columns.start) {
            let heights = &field.heights()[first..][..columns.len()];
            pieces.push((4 * (address + TABLE_QUADS) + first, bytemuck::cast_slice(heights)));
        }
        for (number, level) in self.levels.iter().enumerate() {
            let [columns, rows] = nodes_over(field, changed, number);
            for first in rows.map(|row| row * level.width + columns.start) {
                let nodes = &level.nodes[first..][..columns.len()];
                pieces
                    .push((4 * (address + level.offset + 2 * first), bytemuck::cast_slice(nodes)));
            }
        }
        heap.upload(&pieces)
    }

    fn refit(&mut self, field: &HeightField, changed: Region) {
        for number in 0..self.levels.len() {
            let (lower, upper) = self.levels.split_at_mut(number);
            let ([columns, rows], Level { width, nodes, .. }) =
                (nodes_over(field, changed, number), &mut upper[0]);
            let range_of = |child| {
                lower.last().map_or_else(|| leaf_range(field, child), |level| level.range(child))
            };
            let lines = nodes[rows.start * *width..rows.end * *width].par_chunks_mut(*width);
            lines.zip(rows).with_min_len(8).for_each(|(line, y)| {
                for x in columns.clone() {
                    let ranges =
                        [0, 1, 2, 3].map(|child| range_of([2 * x + child % 2, 2 * y + child / 2]));
                    line[x] = [0, 1].map(|side| ranges.map(|range| range[side]));
                }
            });
        }
    }
}

impl Level {
    fn range(&self, [x, y]: [usize; 2]) -> [f32; 2] {
        let node = self.nodes.get(y * self.width + x).filter(|_| x < self.width);
        node.map_or(EMPTY, |&[lows, highs]| {
            [lows.into_iter().fold(EMPTY[0], f32::min), highs.into_iter().fold(EMPTY[1], f32::max)]
        })
    }
}

fn leaf_range(field: &HeightField, leaf: [usize; 2]) -> [f32; 2] {
    let size @ [width, height] = field.region().size();
    let [columns, rows] = [0, 1]
        .map(|axis| leaf[axis] * LEAF_SIDE..((leaf[axis] + 1) * LEAF_SIDE + 1).min(size[axis]));
    if columns.len() < 2 || rows.len() < 2 {
        return EMPTY;
    }
    let heights =
        rows.flat_map(|row| &field.heights()[(height - 1 - row) * width..][columns.clone()]);
    // `min` and `max` pass over a hole's NaN.
    heights.fold(EMPTY, |[low, high], &height| [low.min(height), high.max(height)])
}

/// A region's columns and rows, from the field's south-west sample.
fn local(field: &HeightField, region: Region) -> [Range<usize>; 2] {
    [0, 1].map(|axis| {
        let first = (region.origin()[axis] - field.region().origin()[axis]) as usize;
        first..first + region.size()[axis]
    })
}

fn nodes_over(field: &HeightField, region: Region, level: usize) -> [Range<usize>; 2] {
    let (samples, side) = (local(field, region), (2 * LEAF_SIDE) << level);
    [0, 1].map(|axis| {
        let cells = samples[axis].start.saturating_sub(1)
            ..samples[axis].end.min(field.region().size()[axis] - 1);
        cells.start / side..cells.end.div_ceil(side)
    })
}
