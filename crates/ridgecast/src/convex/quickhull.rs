//! The convex hull of a point set (Barber, Dobkin and Huhdanpaa, 1996), with exact side tests, so
//! that no arrangement of points can break it.

use crate::error::Error;
use crate::limits::MAX_HULL_CORNERS;
use crate::math::Vec3;
use crate::math::exact::{area_vector, height_over};
use std::collections::{HashMap, VecDeque};

/// Corners are indices of the points.
pub(super) enum Skin {
    /// Counter-clockwise from outside, each with the neighbour across the edge after each corner.
    Solid(Vec<([usize; 3], [usize; 3])>),
    /// The corners of a polygon in order, the ends of a segment, or one point.
    Flat(Vec<usize>),
}

struct Facet {
    corners: [usize; 3],
    neighbours: [usize; 3],
    /// Points strictly above it that no other facet has claimed.
    outside: Vec<usize>,
    is_alive: bool,
}

/// There is at least one point.
pub(super) fn skin(points: &[Vec3]) -> Result<Skin, Error> {
    let order = |&one: &usize, &other: &usize| points[one].total_cmp(points[other]);
    let all = || 0..points.len();
    let (a, b) = (all().min_by(order).unwrap_or(0), all().max_by(order).unwrap_or(0));
    if points[a] == points[b] {
        return Ok(Skin::Flat(vec![a]));
    }
    let area = |c: usize| area_vector([points[a], points[b], points[c]]).sum_of_magnitudes();
    let Some(c) = greatest(all(), area) else { return Ok(Skin::Flat(vec![a, b])) };
    let height = |d: usize| height_over([a, b, c].map(|corner| points[corner]), points[d]);
    let Some(d) = greatest(all(), |d| height(d).abs()) else {
        return polygon(points, area_vector([points[a], points[b], points[c]])).map(Skin::Flat);
    };
    let [a, b] = if height(d) > 0.0 { [b, a] } else { [a, b] };
    let mut growth = Growth { points, facets: Vec::new(), alive: 0, waiting: VecDeque::new() };
    growth.add_facet([a, b, c], [1, 2, 3]);
    growth.add_facet([b, a, d], [0, 3, 2]);
    growth.add_facet([c, b, d], [0, 1, 3]);
    growth.add_facet([a, c, d], [0, 2, 1]);
    growth.share_out(all(), 0);
    while let Some(facet) = growth.waiting.pop_front() {
        growth.raise(facet);
        check_corners(growth.alive / 2 + 2)?;
    }
    Ok(growth.finish())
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
    sorted.sort_by(|&one, &other| points[one].total_cmp(points[other]));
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

struct Growth<'a> {
    points: &'a [Vec3],
    facets: Vec<Facet>,
    alive: usize,
    /// First in, first out, so that the hull grows evenly and few facets are made in vain.
    waiting: VecDeque<usize>,
}

impl Growth<'_> {
    fn add_facet(&mut self, corners: [usize; 3], neighbours: [usize; 3]) {
        self.waiting.push_back(self.facets.len());
        self.facets.push(Facet { corners, neighbours, outside: Vec::new(), is_alive: true });
        self.alive += 1;
    }

    fn height(&self, facet: usize, point: usize) -> f64 {
        height_over(
            self.facets[facet].corners.map(|corner| self.points[corner]),
            self.points[point],
        )
    }

    fn share_out(&mut self, points: impl Iterator<Item = usize>, first_facet: usize) {
        for point in points {
            let mut facets = first_facet..self.facets.len();
            if let Some(facet) = facets.find(|&facet| self.height(facet, point) > 0.0) {
                self.facets[facet].outside.push(point);
            }
        }
    }

    /// Replaces all that the facet's highest point sees with a cone up to it.
    fn raise(&mut self, facet: usize) {
        let outside = self.facets[facet].outside.iter().copied();
        let Some(apex) = greatest(outside, |point| self.height(facet, point)) else { return };
        let (mut seen, mut orphans, mut horizon) = (vec![facet], Vec::new(), Vec::new());
        self.facets[facet].is_alive = false;
        while let Some(facet) = seen.pop() {
            self.alive -= 1;
            orphans.extend(std::mem::take(&mut self.facets[facet].outside));
            let Facet { corners, neighbours, .. } = self.facets[facet];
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
        let by_corner = |end: usize| -> HashMap<usize, usize> {
            horizon.iter().zip(first..).map(|((edge, _), facet)| (edge[end], facet)).collect()
        };
        let (starting_at, ending_at) = (by_corner(0), by_corner(1));
        for (&([start, end], beyond), facet) in horizon.iter().zip(first..) {
            self.add_facet([start, end, apex], [beyond, starting_at[&end], ending_at[&start]]);
            let Facet { corners, neighbours, .. } = &mut self.facets[beyond];
            neighbours[corners.iter().position(|&corner| corner == end).unwrap_or(0)] = facet;
        }
        self.share_out(orphans.into_iter(), first);
    }

    fn finish(self) -> Skin {
        let alive = || self.facets.iter().enumerate().filter(|(_, facet)| facet.is_alive);
        let mut numbers = vec![0; self.facets.len()];
        alive().enumerate().for_each(|(number, (index, _))| numbers[index] = number);
        let renumbered =
            |facet: &Facet| (facet.corners, facet.neighbours.map(|index| numbers[index]));
        Skin::Solid(alive().map(|(_, facet)| renumbered(facet)).collect())
    }
}
