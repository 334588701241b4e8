//! Closes a surface with walls and a floor, so that it can be printed.

use super::grid::{Grid, STEPS, Surface};
use crate::elevation::HeightMap;
use crate::mesh::MeshData;
use std::collections::{HashMap, HashSet};

/// Removes non-manifold vertices. Where two pieces of ground touch in one sample, four walls would
/// share an edge. This turns such samples into holes, and returns how many there were.
pub(super) fn remove_pinches(map: &mut HeightMap) -> usize {
    let mut removed = 0;
    for first in Grid::of(map).points() {
        let (mut next, mut open) = (Some(first), Vec::new());
        while let Some([x, y]) = next {
            let grid = Grid::of(map);
            let fan = grid.fan([x, y]);
            if (0..6).filter(|&index| fan[index] && !fan[(index + 1) % 6]).count() > 1 {
                let index = grid.index([x, y]);
                map.heights[index] = f32::NAN;
                open.extend(STEPS.map(|[east, north]| [x + east, y + north]));
                removed += 1;
            }
            next = open.pop();
        }
    }
    removed
}

/// The boundary edges, which belong to one triangle only. Each runs in that triangle's direction.
pub(super) fn rim(grid: &Grid<'_>, surface: &Surface) -> Vec<[u32; 2]> {
    let is_outer: Vec<_> =
        surface.points.iter().map(|&point| grid.fan(point).contains(&false)).collect();
    let edges = surface.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> =
        edges.filter(|edge| edge.iter().all(|&end| is_outer[end as usize])).collect();
    let known: HashSet<_> = edges.iter().copied().collect();
    edges.retain(|&[from, to]| !known.contains(&[to, from]));
    edges
}

/// Adds walls under the `rim`, and a floor `depth` below the lowest point. The floor is a fan if
/// the outline is convex, and otherwise a flattened copy of the surface.
pub(super) fn close(mesh: &mut MeshData, rim: &[[u32; 2]], depth: f64, is_convex: bool) {
    let Some(bounds) = mesh.bounds() else { return };
    let (MeshData { vertices, triangles, .. }, floor) = (mesh, bounds.min().z - depth);
    let (top_count, centre, mut lowered) = (triangles.len(), vertices.len() as u32, HashMap::new());
    if is_convex {
        vertices.push([
            bounds.min().x.midpoint(bounds.max().x),
            bounds.min().y.midpoint(bounds.max().y),
            floor,
        ]);
    }
    let mut below = |top: u32| {
        *lowered.entry(top).or_insert_with(|| {
            let [x, y, _] = vertices[top as usize];
            vertices.push([x, y, floor]);
            vertices.len() as u32 - 1
        })
    };
    for &[from, to] in rim {
        let [under_from, under_to] = [from, to].map(&mut below);
        triangles.extend([[to, from, under_from], [to, under_from, under_to]]);
        triangles.extend(is_convex.then_some([under_to, under_from, centre]));
    }
    for index in (0..top_count).filter(|_| !is_convex) {
        let [a, b, c] = triangles[index];
        triangles.push([a, c, b].map(&mut below));
    }
}
