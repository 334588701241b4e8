//! The wide tree, and how it is built.

use super::collapse::collapse;
use super::node::{Node, WIDTH};
use super::options::Quality;
use super::surface::Surface;
use crate::bvh::build::{Costs, Record, morton, sah};
use crate::error::Error;
use crate::math::{greater, lesser};
use crate::memory::collected;
use crate::simd::SimdPath;
use std::array::from_fn;

/// A binary node costs a part of a wide one, and that about as much as a leaf.
const COSTS: Costs = Costs { traversal: 0.4, block_bits: WIDTH.ilog2(), max_leaf_size: WIDTH };

#[derive(Clone)]
pub(super) struct WideTree {
    /// There is always a root.
    pub nodes: Vec<Node>,
    pub leaves: Vec<f32>,
}

impl WideTree {
    /// Chooses the shape. A refit fills in the coordinates and boxes.
    pub fn plan(surface: &Surface, quality: Quality, path: SimdPath) -> Result<Self, Error> {
        let boxes = (0..surface.triangles.len()).map(|index| {
            let [a, b, c] = surface.corners(index);
            let min = from_fn(|axis| lesser(lesser(a[axis], b[axis]), c[axis]));
            let max = from_fn(|axis| greater(greater(a[axis], b[axis]), c[axis]));
            Record::new(min, max, index)
        });
        let topology = match quality {
            Quality::High => sah::build(collected(boxes)?, COSTS, path)?,
            Quality::Fast => {
                morton::build(&collected(boxes.map(|record| record.positions()))?, WIDTH)?
            }
        };
        let (nodes, leaves) = collapse(&topology)?;
        Ok(Self { nodes, leaves })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.leaves)
    }
}
