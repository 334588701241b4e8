//! Quickhull (Barber, Dobkin and Huhdanpaa, 1996): the convex hull of a point set. The side tests
//! are exact, so coplanar and repeated points cannot break it.

use crate::error::Error;
use crate::limits::MAX_HULL_CORNERS;
use crate::math::Vec3;
use crate::math::exact::{area_vector, height_over};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// Corners are indices of the points.
pub(super) enum HullSurface {
    /// Each triangle's corners, counter-clockwise from outside, and its neighbours. Neighbour i
    /// lies across the edge that starts at corner i.
    Solid(Vec<([usize; 3], [usize; 3])>),
    /// The corners of a polygon in order, the ends of a segment, or one point.
    Flat(Vec<usize>),
}

struct HullFacet {
    corners: [usize; 3],
    neighbours: [usize; 3],
    /// Points strictly above it that no other facet has claimed.
    outside: Vec<usize>,
    is_alive: bool,
}

pub(super) fn quickhull(points: &[Vec3]) -> Result<HullSurface, Error> {
    debug_assert!(!points.is_empty());
    let order = |&one: &usize, &other: &usize| points[one].total_cmp(points[other]);
    let all = || 0..points.len();
    let (a, b) = (all().min_by(order).unwrap_or(0), all().max_by(order).unwrap_or(0));
    if points[a] == points[b] {
        return Ok(HullSurface::Flat(vec![a]));
    }
    let area = |c: usize| area_vector([points[a], points[b], points[c]]).sum_of_magnitudes();
    let Some(c) = greatest(all(), area) else { return Ok(HullSurface::Flat(vec![a, b])) };
    let height = |d: usize| height_over([a, b, c].map(|corner| points[corner]), points[d]);
    let Some(d) = greatest(all(), |d| height(d).abs()) else {
        return polygon(points, area_vector([points[a], points[b], points[c]]))
            .map(HullSurface::Flat);
    };
    let [a, b] = if height(d) > 0.0 { [b, a] } else { [a, b] };
    let mut hull = Quickhull { points, facets: Vec::new(), alive: 0, waiting: VecDeque::new() };
    hull.add_facet([a, b, c], [1, 2, 3]);
    hull.add_facet([b, a, d], [0, 3, 2]);
    hull.add_facet([c, b, d], [0, 1, 3]);
    hull.add_facet([a, c, d], [0, 2, 1]);
    hull.assign_outside_points(all(), 0);
    while let Some(facet) = hull.waiting.pop_front() {
        hull.add_farthest_point(facet);
        check_corners(hull.alive / 2 + 2)?;
    }
    Ok(hull.finish())
}

fn check_corners(count: usize) -> Result<(), Error> {
    if count <= MAX_HULL_CORNERS {
        return Ok(());
    }
    let remedy = "simplify the shape, or use a mesh";
    let count = format_args!("above the limit of {MAX_HULL_CORNERS}");
    Err(Error::invalid("the number of the hull's corners", count, remedy))
}

/// The first index with the greatest measure above zero.
fn greatest(indices: impl Iterator<Item = usize>, measure: impl Fn(usize) -> f64) -> Option<usize> {
    let measured = indices.map(|index| (measure(index), Some(index)));
    measured.fold((0.0, None), |best, next| if next.0 > best.0 { next } else { best }).1
}

/// Andrew's monotone chain, for points that lie exactly in one plane.
fn polygon(points: &[Vec3], normal: Vec3) -> Result<Vec<usize>, Error> {
    let mut sorted: Vec<usize> = (0..points.len()).collect();
    crate::sort::sort_by(&mut sorted, |&one, &other| points[one].total_cmp(points[other]));
    let mut ring: Vec<usize> = Vec::new();
    for _ in 0..2 {
        let start = ring.len();
        for &next in &sorted {
            while let [.., before, last] = ring[start..]
                && area_vector([before, last, next].map(|index| points[index])).dot(normal) <= 0.0
            {
                ring.pop();
            }
            ring.push(next);
        }
        ring.pop();
        sorted.reverse();
    }
    check_corners(ring.len()).map(|()| ring)
}

struct Quickhull<'a> {
    points: &'a [Vec3],
    facets: Vec<HullFacet>,
    alive: usize,
    /// First in, first out, so that the hull grows evenly and few facets are made in vain.
    waiting: VecDeque<usize>,
}

impl Quickhull<'_> {
    fn add_facet(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        self.waiting.push_back(self.facets.len());
        self.facets.push(HullFacet { corners, neighbours, outside: Vec::new(), is_alive: true });
        self.alive += 1;
    }

    fn height(&self, facet: usize, point: usize) -> f64 {
        height_over(
            self.facets[facet].corners.map(|corner| self.points[corner]),
            self.points[point],
        )
    }

    fn assign_outside_points(&mut self, points: impl Iterator<Item = usize>, first_facet: usize) {
        for point in points {
            let mut facets = first_facet..self.facets.len();
            if let Some(facet) = facets.find(|&facet| self.height(facet, point) > 0.0) {
                self.facets[facet].outside.push(point);
            }
        }
    }

    /// Finds the facet's farthest outside point, and replaces the facets visible from it with a
    /// cone from their horizon to that point.
    fn add_farthest_point(&mut self, facet: usize) {
        let outside = self.facets[facet].outside.iter().copied();
        let Some(apex) = greatest(outside, |point| self.height(facet, point)) else { return };
        let (mut seen, mut orphans, mut horizon) = (vec![facet], Vec::new(), Vec::new());
        self.facets[facet].is_alive = false;
        while let Some(facet) = seen.pop() {
            self.alive -= 1;
            orphans.extend(std::mem::take(&mut self.facets[facet].outside));
            let HullFacet { corners, neighbours, .. } = self.facets[facet];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if !self.facets[neighbour].is_alive {
                    continue;
                } else if self.height(neighbour, apex) > 0.0 {
                    self.facets[neighbour].is_alive = false;
                    seen.push(neighbour);
                } else {
                    horizon.push(([corners[edge], corners[(edge + 1) % 3]], neighbour));
                }
            }
        }

        let first = self.facets.len();
        let by_corner = |end: usize| -> FxHashMap<usize, usize> {
            horizon.iter().zip(first..).map(|((edge, _), facet)| (edge[end], facet)).collect()
        };
        let (starting_at, ending_at) = (by_corner(0), by_corner(1));
        for (&([start, end], beyond), facet) in horizon.iter().zip(first..) {
            self.add_facet([start, end, apex], [beyond, starting_at[&end], ending_at[&start]]);
            let HullFacet { corners, neighbours, .. } = &mut self.facets[beyond];
            neighbours[corners.iter().position(|&corner| corner == end).unwrap_or(0)] = facet;
        }
        self.assign_outside_points(orphans.into_iter(), first);
    }

    fn finish(self) -> HullSurface {
        let alive = || self.facets.iter().enumerate().filter(|(_, facet)| facet.is_alive);
        let mut numbers = vec![0; self.facets.len()];
        alive().enumerate().for_each(|(number, (index, _))| numbers[index] = number);
        let renumbered =
            |facet: &HullFacet| (facet.corners, facet.neighbours.map(|index| numbers[index]));
        HullSurface::Solid(alive().map(|(_, facet)| renumbered(facet)).collect())
    }
}
