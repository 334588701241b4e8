//! Refits the BVH8 from the leaves up: copies the vertices into the leaves, and fits every box to what is below it.

use super::Bvh8;
use super::layout::{
    FRAME_WORD, INDEX_ROW, LINE_WORDS, LINK_ROW, Link, NODE_WORDS, SIDE_ROWS, WIDTH, leaf_words,
};
use crate::bvh::bloat::Areas;
use crate::memory::prefetch;
use crate::mesh::surface::Surface;
use crate::parallel;
use crate::simd::{SimdPath, dispatch};
use fearless_simd::{Simd, f32x4, f32x8, prelude::*};

/// About 20,000 triangles.
const NODES_PER_TASK: usize = 512;

/// How far ahead leaves are prefetched. Each is read from its end first, which defeats the processor's own prefetcher.
const WORDS_AHEAD: usize = 1024;

type Corners = [[f32; 4]; 2];

pub(crate) struct Fit {
    /// The box around everything.
    pub corners: Corners,
    pub areas: Areas,
    /// The mean length of a leaf's edges.
    pub leaf_size: f64,
}

#[derive(Default)]
struct LeafTotals {
    leaves: usize,
    /// Of the boxes of each leaf's first triangle.
    sampled_area: f64,
    edge_length: f64,
}

impl Bvh8 {
    pub fn refit(&mut self, surface: &Surface, path: SimdPath) -> Fit {
        let mut rest: &mut [f32] = bytemuck::cast_slice_mut(&mut self.lines);
        let tasks = self.node_starts.chunks(NODES_PER_TASK).rev().map(|starts| {
            (starts.len(), rest.split_off_mut(starts[0] as usize..).expect("nodes are in order"))
        });
        let all_totals = parallel::map(
            tasks.collect(),
            |(node_count, words)| dispatch!(path, simd => fit_leaves(simd, node_count, words, surface)),
        );
        let words = bytemuck::cast_slice_mut(&mut self.lines);
        let (corners, below_root) =
            dispatch!(path, simd => fit_inner_nodes(simd, words, &self.node_starts));
        let extent = corners.as_flattened().iter().fold(0.0, |most, side| side.abs().max(most));
        let below_root = below_root + self.fit_oriented_nodes(surface.origin, extent);
        let total = |part: fn(&LeafTotals) -> f64| all_totals.iter().map(part).sum::<f64>();
        let root = if surface.triangles.is_empty() { 0.0 } else { area(corners) };
        Fit {
            corners,
            areas: Areas {
                weighted: root + below_root,
                root,
                primitives: total(|totals| totals.sampled_area),
            },
            leaf_size: total(|totals| totals.edge_length)
                / (3.0 * total(|totals| totals.leaves as f64)),
        }
    }
}

#[inline(always)]
fn fit_leaves<S: Simd>(
    simd: S,
    node_count: usize,
    mut words: &mut [f32],
    surface: &Surface,
) -> LeafTotals {
    let mut totals = LeafTotals::default();
    for _ in 0..node_count {
        let node = words.split_off_mut(..NODE_WORDS).expect("the node is whole");
        let own_words: usize = (0..WIDTH).map(|lane| leaf_words(child(node, lane).count())).sum();
        fetch_triangles(&words[own_words..], surface);

        for lane in 0..WIDTH {
            let count = child(node, lane).count();
            let leaf = words.split_off_mut(..leaf_words(count)).expect("the leaf is whole");
            for line in 0..leaf_words(WIDTH) / LINE_WORDS {
                prefetch(words.as_ptr().wrapping_add(WORDS_AHEAD + line * LINE_WORDS));
            }
            // With a fixed count, every store has a fixed place.
            let [first, whole] = match count {
                0 => continue,
                1 => fill_leaf::<S, 1>(simd, leaf, surface),
                2 => fill_leaf::<S, 2>(simd, leaf, surface),
                3 => fill_leaf::<S, 3>(simd, leaf, surface),
                4 => fill_leaf::<S, 4>(simd, leaf, surface),
                5 => fill_leaf::<S, 5>(simd, leaf, surface),
                6 => fill_leaf::<S, 6>(simd, leaf, surface),
                7 => fill_leaf::<S, 7>(simd, leaf, surface),
                _ => fill_leaf::<S, WIDTH>(simd, leaf, surface),
            };
            set_box(node, lane, whole);
            totals.leaves += 1;
            totals.sampled_area += area(first);
            totals.edge_length += f64::from(size(whole).iter().sum::<f32>());
        }
    }
    totals
}

/// Prefetches the vertex indices of the triangles in the next node, which starts `words`. They lie anywhere.
#[inline(always)]
fn fetch_triangles(words: &[f32], surface: &Surface) {
    let Some((node, mut leaves)) = words.split_at_checked(NODE_WORDS) else { return };
    for count in (0..WIDTH).map(|lane| child(node, lane).count()) {
        for index in &leaves[INDEX_ROW * count..][..count] {
            prefetch(surface.triangles.as_ptr().wrapping_add(index.to_bits() as usize));
        }
        leaves = &leaves[leaf_words(count)..];
    }
}

/// Gives the box of the first triangle, and that of all.
#[inline(always)]
fn fill_leaf<S: Simd, const COUNT: usize>(
    simd: S,
    leaf: &mut [f32],
    surface: &Surface,
) -> [Corners; 2] {
    let rows: &mut [[f32; COUNT]] = &mut leaf.as_chunks_mut().0[..=INDEX_ROW];
    let (mut low, mut high) =
        (f32x4::splat(simd, f32::INFINITY), f32x4::splat(simd, f32::NEG_INFINITY));
    let mut first = [[0.0; 4]; 2];
    for (column, index) in rows[INDEX_ROW].into_iter().enumerate() {
        let corners = surface.corners(index.to_bits() as usize);
        for (corner, &[x, y, z]) in corners.into_iter().enumerate() {
            (rows[corner][column], rows[3 + corner][column], rows[6 + corner][column]) = (x, y, z);
            let point = f32x4::load_array(simd, [x, y, z, 0.0]);
            (low, high) = (low.min(point), high.max(point));
        }
        if column == 0 {
            first = [low.to_array(), high.to_array()];
        }
    }
    [first, [low.to_array(), high.to_array()]]
}

/// Gives the root's box, and the area of all upright boxes below it. Oriented nodes get upright boxes
/// too for now, from which the nodes above them are fitted.
#[inline(always)]
fn fit_inner_nodes<S: Simd>(simd: S, words: &mut [f32], node_starts: &[u32]) -> (Corners, f64) {
    let mut total = 0.0;
    for start in node_starts.iter().rev().map(|&start| start as usize) {
        for lane in 0..WIDTH {
            let link = child(&words[start..], lane);
            if !link.is_leaf() && link != Link::NONE {
                let corners = whole_box(simd, &words[link.start()..]);
                set_box(&mut words[start..], lane, corners);
            }
        }
        if words[start + FRAME_WORD].to_bits() != 0 {
            continue;
        }
        let mut sizes = [f32x8::splat(simd, 0.0); 3];
        for (axis, size) in sizes.iter_mut().enumerate() {
            let [low, high] = sides(simd, &words[start..], axis);
            *size = size.max(high - low);
        }
        let [x, y, z] = sizes;
        total += f64::from((x * (y + z) + y * z).to_array().iter().sum::<f32>());
    }
    (whole_box(simd, words), total)
}

#[inline(always)]
fn child(node: &[f32], lane: usize) -> Link {
    Link(node[LINK_ROW + lane].to_bits()).unmarked()
}

#[inline(always)]
fn sides<S: Simd>(simd: S, node: &[f32], axis: usize) -> [f32x8<S>; 2] {
    let (low, high) = node[SIDE_ROWS + 2 * axis * WIDTH..][..2 * WIDTH].split_at(WIDTH);
    [f32x8::from_slice(simd, low), f32x8::from_slice(simd, high)]
}

#[inline(always)]
pub(super) fn set_box(node: &mut [f32], lane: usize, corners: Corners) {
    for (row, sides) in
        node[SIDE_ROWS..][..6 * WIDTH].as_chunks_mut::<WIDTH>().0.iter_mut().enumerate()
    {
        sides[lane] = corners[row % 2][row / 2];
    }
}

#[inline(always)]
fn whole_box<S: Simd>(simd: S, node: &[f32]) -> Corners {
    let [[x_low, x_high], [y_low, y_high], [z_low, z_high]] =
        [sides(simd, node, 0), sides(simd, node, 1), sides(simd, node, 2)];
    [
        [x_low.reduce_min(), y_low.reduce_min(), z_low.reduce_min(), 0.0],
        [x_high.reduce_max(), y_high.reduce_max(), z_high.reduce_max(), 0.0],
    ]
}

#[inline(always)]
fn size([low, high]: Corners) -> [f32; 3] {
    [high[0] - low[0], high[1] - low[1], high[2] - low[2]]
}

#[inline(always)]
fn area(corners: Corners) -> f64 {
    let [x, y, z] = size(corners);
    f64::from(x * (y + z) + y * z)
}
