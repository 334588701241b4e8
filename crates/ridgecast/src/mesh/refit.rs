//! Copies the vertices into the leaves, and fits every box to what is below it.

use super::node::{INDEX_ROW, Link, Node, ROWS, WIDTH};
use super::surface::Surface;
use super::tree::WideTree;
use crate::bvh::bloat::Areas;
use crate::parallel;
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x4, f32x8, prelude::*};

/// About 20,000 triangles.
const NODES_PER_TASK: usize = 512;

pub(super) struct Fit {
    /// The box around everything.
    pub corners: [[f32; 4]; 2],
    pub areas: Areas,
}

impl WideTree {
    pub fn refit(&mut self, surface: &Surface, path: SimdPath) -> Fit {
        let (mut rest, mut first) = (&mut self.leaves[..], 0);
        let tasks = self.nodes.chunks_mut(NODES_PER_TASK).map(|nodes| {
            let last = nodes.iter().flat_map(|node| node.children).rfind(|link| link.is_leaf());
            let count = last.map_or(0, |link| link.first() + link.count() - first);
            first += count;
            (nodes, rest.split_off_mut(..count * ROWS).expect("the leaves are in order"))
        });
        let sampled_areas = parallel::map(
            tasks.collect(),
            |(nodes, leaves)| dispatch!(path, simd => fit_leaves(simd, nodes, leaves, surface)),
        );
        let mut fit = dispatch!(path, simd => fit_inner_nodes(simd, &mut self.nodes));
        fit.areas.primitives = sampled_areas.iter().sum();
        fit
    }
}

/// Gives the total area of the boxes of each leaf's first triangle.
#[inline(always)]
fn fit_leaves<S: Simd>(
    simd: S,
    nodes: &mut [Node],
    mut leaves: &mut [f32],
    surface: &Surface,
) -> f64 {
    let mut sampled_area = 0.0;
    for node in nodes {
        for (lane, link) in node.children.into_iter().enumerate() {
            if !link.is_leaf() {
                continue;
            }
            let count = link.count();
            let words = leaves.split_off_mut(..count * ROWS).expect("the leaves are in order");
            let (mut low, mut high) =
                (f32x4::splat(simd, f32::INFINITY), f32x4::splat(simd, f32::NEG_INFINITY));
            for column in 0..count {
                let corners = surface.corners(words[INDEX_ROW * count + column].to_bits() as usize);
                for (corner, &[x, y, z]) in corners.into_iter().enumerate() {
                    for (axis, value) in [x, y, z].into_iter().enumerate() {
                        words[(axis * 3 + corner) * count + column] = value;
                    }
                    let point = f32x4::load_array(simd, [x, y, z, 0.0]);
                    (low, high) = (low.min(point), high.max(point));
                }
                if column == 0 {
                    sampled_area += area(low.to_array(), high.to_array());
                }
            }
            node.set_box(lane, low.to_array(), high.to_array());
        }
    }
    sampled_area
}

#[inline(always)]
fn fit_inner_nodes<S: Simd>(simd: S, nodes: &mut [Node]) -> Fit {
    let mut weighted = 0.0;
    for index in (0..nodes.len()).rev() {
        for (lane, link) in nodes[index].children.into_iter().enumerate() {
            if !link.is_leaf() && link != Link::NONE {
                let [low, high] = whole_box(simd, &nodes[link.0 as usize]);
                nodes[index].set_box(lane, low, high);
            }
        }
        weighted += f64::from(children_area(simd, &nodes[index]));
    }
    let corners = whole_box(simd, &nodes[0]);
    let root = if nodes[0].children[0] == Link::NONE { 0.0 } else { area(corners[0], corners[1]) };
    Fit { corners, areas: Areas { weighted: weighted + root, root, primitives: 0.0 } }
}

#[inline(always)]
fn whole_box<S: Simd>(simd: S, node: &Node) -> [[f32; 4]; 2] {
    let mut corners = [[0.0; 4]; 2];
    for (axis, [low, high]) in node.sides.iter().enumerate() {
        corners[0][axis] = f32x8::load_array_ref(simd, low).reduce_min();
        corners[1][axis] = f32x8::load_array_ref(simd, high).reduce_max();
    }
    corners
}

#[inline(always)]
fn children_area<S: Simd>(simd: S, node: &Node) -> f32 {
    let mut sizes = [f32x8::splat(simd, 0.0); 3];
    for (size, [low, high]) in sizes.iter_mut().zip(&node.sides) {
        *size = size.max(f32x8::load_array_ref(simd, high) - f32x8::load_array_ref(simd, low));
    }
    let [x, y, z] = sizes;
    let areas: [f32; WIDTH] = (x * (y + z) + y * z).to_array();
    areas.iter().sum()
}

#[inline(always)]
fn area(low: [f32; 4], high: [f32; 4]) -> f64 {
    let [x, y, z] = [high[0] - low[0], high[1] - low[1], high[2] - low[2]];
    f64::from(x * (y + z) + y * z)
}
