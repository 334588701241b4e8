//! Self-intersection of a mesh, by simultaneous traversal of bounding volume hierarchies.
//!
//! The triangles of a fan all meet at its hub, so no boxes can part them. Each large fan therefore gets a
//! tree over the edges opposite its hub, and a node stands for the pyramid between the hub and its box.

use super::triangle_intersection::neighbours_meet;
use crate::bvh::Bvh;
use crate::math::Vec3;
use crate::query::Part;
use crate::volume::{Aabb, Volume};
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

/// A vertex with this many triangles is the hub of a fan.
const LEAST_FAN: u32 = 64;
/// Pyramids are padded by this share of their coordinates, which covers the rounding of their test.
const PADDING: f64 = 1e-12;

/// One fan, or all the triangles that are in none.
struct Group {
    hub: Option<Vec3>,
    triangles: Vec<u32>,
    tree: Bvh<Aabb>,
}

struct Search<'a> {
    corners: &'a dyn Fn(usize) -> [Vec3; 3],
    pairs: &'a mut Vec<[Part; 2]>,
}

/// Adds each pair once, the lesser part first. `welded` has one index for all vertices in one place.
pub(crate) fn self_intersections(
    welded: &[[u32; 3]],
    corners: &dyn Fn(usize) -> [Vec3; 3],
    pairs: &mut Vec<[Part; 2]>,
) {
    let groups = groups(welded, corners);
    let extent = |group: &Group| {
        let bounds = group.tree.nodes[0].volume;
        [bounds.min(), bounds.max(), group.hub.unwrap_or(bounds.min())]
    };
    let mut search = Search { corners, pairs };
    groups.iter().for_each(|group| search.between([group; 2], [0; 2]));
    tree_of(&groups.iter().map(extent).collect::<Vec<_>>())
        .for_each_own_pair(|one, other| search.between([&groups[one], &groups[other]], [0; 2]));
}

fn tree_of(points: &[[Vec3; 3]]) -> Bvh<Aabb> {
    Bvh::new(points).expect("the mesh is within the limits, and there is memory for a second tree")
}

fn groups(welded: &[[u32; 3]], corners: &dyn Fn(usize) -> [Vec3; 3]) -> Vec<Group> {
    let mut valences =
        vec![0_u32; welded.as_flattened().iter().max().map_or(0, |&last| last as usize + 1)];
    welded.as_flattened().iter().for_each(|&vertex| valences[vertex as usize] += 1);
    let mut members = FxHashMap::default();
    for (triangle, vertices) in welded.iter().enumerate() {
        let (valence, mut points) =
            (|corner: &usize| valences[vertices[*corner] as usize], corners(triangle));
        let hub = (0..3).max_by_key(valence).filter(|hub| valence(hub) >= LEAST_FAN);
        let group =
            members.entry(hub.map(|hub| vertices[hub])).or_insert((None, Vec::new(), Vec::new()));
        if let Some(hub) = hub {
            (group.0, points[hub]) = (Some(points[hub]), points[(hub + 1) % 3]);
        }
        group.1.push(triangle as u32);
        group.2.push(points);
    }
    members
        .into_values()
        .map(|(hub, triangles, points)| Group { hub, triangles, tree: tree_of(&points) })
        .collect()
}

impl Search<'_> {
    /// The two may be the same node.
    fn between(&mut self, groups: [&Group; 2], indices: [usize; 2]) {
        let nodes @ [one, other] = [0, 1].map(|side| &groups[side].tree.nodes[indices[side]]);
        let is_one_group = std::ptr::eq(groups[0], groups[1]);
        let is_same = is_one_group && indices[0] == indices[1];
        let may_meet = match groups.map(|group| group.hub) {
            [None, None] => one.volume.overlaps(&other.volume),
            // Two triangles of a fan meet only where the far edge of one meets the other.
            [hub, _] if is_one_group => [[one, other], [other, one]]
                .iter()
                .any(|[edges, rest]| pyramids_meet([(None, &edges.volume), (hub, &rest.volume)])),
            [first, second] => pyramids_meet([(first, &one.volume), (second, &other.volume)]),
        };
        let children = |side: usize| [indices[side] + 1, indices[side] + nodes[side].link as usize];
        if !may_meet {
            return;
        }
        if one.is_leaf() && other.is_leaf() {
            let triangles = |side: usize| {
                let Group { triangles, tree, .. } = groups[side];
                nodes[side].primitives(&tree.order).iter().map(|&member| triangles[member as usize])
            };
            for first in triangles(0) {
                triangles(1)
                    .filter(|&second| !is_same || first < second)
                    .for_each(|second| self.test(first, second));
            }
        } else if is_same {
            let [left, right] = children(0);
            [[left, left], [left, right], [right, right]]
                .into_iter()
                .for_each(|pair| self.between(groups, pair));
        } else if one.is_leaf() || !other.is_leaf() && girth(&other.volume) > girth(&one.volume) {
            children(1).into_iter().for_each(|child| self.between(groups, [indices[0], child]));
        } else {
            children(0).into_iter().for_each(|child| self.between(groups, [child, indices[1]]));
        }
    }

    fn test(&mut self, first: u32, second: u32) {
        let [one, other] = [first, second].map(|index| (self.corners)(index as usize));
        if Aabb::of_points(one).overlaps(&Aabb::of_points(other)) && neighbours_meet(one, other) {
            self.pairs.push([first.min(second), first.max(second)].map(Part::of_mesh));
        }
    }
}

fn girth(bounds: &Aabb) -> f64 {
    bounds.size().sum_of_magnitudes()
}

/// Whether two pyramids may meet, each given by its apex and its base. Without an apex it is the box.
///
/// A pyramid is the union of the boxes that lie a share of the way from its apex to its base. Each side
/// of those limits the two shares linearly, so this clips the unit square of shares by six lines.
fn pyramids_meet(pyramids: [(Option<Vec3>, &Aabb); 2]) -> bool {
    let ends =
        pyramids.map(|(apex, base)| [apex.map_or(*base, |apex| Aabb::of_points([apex])), *base]);
    let padding = PADDING
        * ends
            .as_flattened()
            .iter()
            .map(|end| end.min().abs().greater(end.max().abs()).largest())
            .sum::<f64>();
    let mut shares =
        ArrayVec::<[f64; 2], 16>::from_iter([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]);
    for (axis, side) in (0..6).map(|limit| (limit / 2, limit % 2)) {
        let (lows, highs) = (
            ends[side].map(|end| end.min().to_array()[axis]),
            ends[1 - side].map(|end| end.max().to_array()[axis]),
        );
        let gap = |at: [f64; 2]| {
            (lows[0] + (lows[1] - lows[0]) * at[side])
                - (highs[0] + (highs[1] - highs[0]) * at[1 - side])
                - padding
        };
        let ring = shares.take();
        for (place, &from) in ring.iter().enumerate() {
            let to = ring[(place + 1) % ring.len()];
            let crossing = [0, 1].map(|share| {
                from[share] + (to[share] - from[share]) * (gap(from) / (gap(from) - gap(to)))
            });
            let kept = [
                (gap(from) <= 0.0).then_some(from),
                ((gap(from) <= 0.0) != (gap(to) <= 0.0)).then_some(crossing),
            ];
            // Rounding could give the ring more corners than fit. The pyramids then count as meeting.
            if kept.into_iter().flatten().any(|corner| shares.try_push(corner).is_err()) {
                return true;
            }
        }
    }
    !shares.is_empty()
}
