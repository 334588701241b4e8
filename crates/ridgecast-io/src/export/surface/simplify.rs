//! Terrain simplification by greedy insertion (Garland and Heckbert, "Fast polygonal approximation
//! of terrains and height fields", 1995): add the worst sample to a Delaunay triangulation until no
//! error exceeds the bound.
//!
//! The bound also holds between samples. Two piecewise linear surfaces differ most at a vertex or
//! where their edges cross, and both are checked.
//!
//! The triangulation is built in a sheared plane, in which the grid's own triangles are acute. An
//! edge of the grid is then a Delaunay edge as soon as both its ends are inserted. So an error at a
//! crossing can always be removed by inserting an end of the crossed edge, and the rim of a hole
//! needs no constrained edges.

use super::grid::{Grid, Point, STEPS, Surface};
use crate::Progress;
use crate::elevation::allocate;
use crate::error::Fault;
use crate::mesh::data::check_counts;
use spade::handles::{FaceHandle, FixedFaceHandle, InnerTag};
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation};
use std::collections::BinaryHeap;

/// Metres added to the allowed error, so that rounding does not subdivide a plane when the bound is
/// zero.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Vertex(Point);

impl HasPosition for Vertex {
    type Scalar = f64;

    /// The grid's edges become 4, √17 and 5 long, which makes its triangles acute.
    fn position(&self) -> Point2<f64> {
        let [x, y] = self.0.map(f64::from);
        Point2::new(4.0 * x - y, 4.0 * y)
    }
}

type Face<'a> = FaceHandle<'a, InnerTag, Vertex, (), (), ()>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The error as the bits of an `f32`. For positive floats, these sort in the same order as the
    /// values.
    error_bits: u32,
    point: Point,
    face: FixedFaceHandle<InnerTag>,
    /// The face's version when this was found. If the face has changed since, the candidate is
    /// stale.
    version: u32,
}

struct Refinement<'a> {
    grid: &'a Grid<'a>,
    allowed: f64,
    is_vertex: Vec<bool>,
    versions: Vec<u32>,
    candidates: BinaryHeap<Candidate>,
}

pub(super) fn within(
    grid: &Grid<'_>,
    max_error: f64,
    progress: Progress<'_>,
) -> Result<Surface, Fault> {
    let is_vertex = allocate(grid.size[0] * grid.size[1])?;
    let mut work = Refinement {
        grid,
        allowed: max_error + ROUNDING,
        is_vertex,
        versions: Vec::new(),
        candidates: BinaryHeap::new(),
    };
    let start: Vec<_> = grid.points().filter(|&point| is_fixed(grid, point)).map(Vertex).collect();
    start.iter().for_each(|vertex| work.is_vertex[grid.index(vertex.0)] = true);
    let mut mesh = DelaunayTriangulation::<Vertex>::bulk_load_stable(start)?;
    mesh.inner_faces().for_each(|face| work.examine(face));

    let mut share: f64 = 0.0;
    while let Some(Candidate { error_bits, point, face, version }) = work.candidates.pop() {
        if work.versions[face.index()] != version {
            continue;
        }
        if !std::mem::replace(&mut work.is_vertex[grid.index(point)], true) {
            let added =
                mesh.insert_with_hint(Vertex(point), mesh.face(face).vertices()[0].fix())?;
            mesh.vertex(added)
                .out_edges()
                .filter_map(|edge| edge.face().as_inner())
                .for_each(|face| work.examine(face));
            if mesh.num_vertices() % 4096 == 0 {
                check_counts(0, mesh.num_inner_faces() as u64)?;
                let left = (max_error / f64::from(f32::from_bits(error_bits))).min(1.0);
                share =
                    share.max(left).max(mesh.num_vertices() as f64 / work.is_vertex.len() as f64);
                progress(share);
            }
        }
        // The inserted point may lie in another face, if it is the end of a crossed edge. This face
        // is then unchanged, and needs a new candidate.
        if work.versions[face.index()] == version {
            work.examine(mesh.face(face));
        }
    }

    let (mut surface, mut numbers) = (Surface::default(), vec![None; mesh.num_vertices()]);
    let mut faces: Vec<_> =
        mesh.inner_faces().filter(|&face| is_ground(grid, corners(face))).collect();
    // Neighbours in space become neighbours in memory, which engines draw faster.
    faces.sort_by_cached_key(|&face| corners(face).map(|[x, y]| (y / 32, x, y)).into_iter().min());
    for face in faces {
        surface.triangles.push(face.vertices().map(|vertex| {
            *numbers[vertex.fix().index()].get_or_insert_with(|| {
                surface.points.push(vertex.data().0);
                surface.points.len() as u32 - 1
            })
        }));
    }
    Ok(surface)
}

/// Whether a sample must be a vertex from the start: a corner of the map, or on the rim of a hole.
fn is_fixed(grid: &Grid<'_>, [x, y]: Point) -> bool {
    let fan = grid.fan([x, y]);
    if !fan.contains(&true) || !fan.contains(&false) {
        return false;
    }
    let is_on_map =
        |index: usize| grid.contains([x + STEPS[index % 6][0], y + STEPS[index % 6][1]]);
    let is_corner = [0, grid.size[0] - 1].contains(&(x as usize))
        && [0, grid.size[1] - 1].contains(&(y as usize));
    is_corner || (0..6).any(|index| !fan[index] && is_on_map(index) && is_on_map(index + 1))
}

fn corners(face: Face<'_>) -> [Point; 3] {
    face.vertices().map(|vertex| vertex.data().0)
}

/// Whether a face is ground and not part of a hole. No face crosses a hole's rim, so testing its
/// centroid is enough.
fn is_ground(grid: &Grid<'_>, corners: [Point; 3]) -> bool {
    let [x, y] =
        [0, 1].map(|axis| corners.iter().map(|corner| i64::from(corner[axis])).sum::<i64>());
    let under = Grid::triangles_of([x, y].map(|sum| (sum / 3) as i32))[usize::from(y % 3 > x % 3)];
    under.into_iter().all(|corner| grid.is_ground(corner))
}

impl Refinement<'_> {
    /// Queues the point that a new or changed face needs most, if its error exceeds the bound.
    fn examine(&mut self, face: Face<'_>) {
        let (index, corners) = (face.fix().index(), corners(face));
        self.versions.resize(self.versions.len().max(index + 1), 0);
        self.versions[index] += 1;
        if !is_ground(self.grid, corners) {
            return;
        }
        let [a, b, c] = corners;
        let crossing =
            || [[a, b], [b, c], [c, a]].into_iter().find_map(|edge| self.bad_crossing(edge));
        if let Some((error, point)) = self.worst_sample(corners).or_else(crossing) {
            let error_bits = (error as f32).to_bits();
            self.candidates.push(Candidate {
                error_bits,
                point,
                face: face.fix(),
                version: self.versions[index],
            });
        }
    }

    /// Scan-converts a triangle, and returns the sample with the largest error above the bound.
    fn worst_sample(&self, corners: [Point; 3]) -> Option<(f64, Point)> {
        let [a, b, c] = corners.map(|corner| corner.map(i64::from));
        let [base, rise_b, rise_c] = corners.map(|corner| self.grid.height(corner));
        let ([bx, by], [cx, cy]) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        let (area, rise_b, rise_c) = ((bx * cy - by * cx) as f64, rise_b - base, rise_c - base);
        debug_assert!(area > 0.0, "faces are counter-clockwise");
        let slope = [
            (rise_b * cy as f64 - rise_c * by as f64) / area,
            (rise_c * bx as f64 - rise_b * cx as f64) / area,
        ];

        let (mut threshold, mut worst) = (self.allowed, None);
        for y in a[1].min(b[1]).min(c[1])..=a[1].max(b[1]).max(c[1]) {
            let (mut first, mut last) = (0, self.grid.size[0] as i64 - 1);
            for [from, to] in [[a, b], [b, c], [c, a]] {
                let (run, rise) = ((to[0] - from[0]) * (y - from[1]), to[1] - from[1]);
                match rise {
                    1.. => last = last.min(from[0] + run.div_euclid(rise)),
                    ..0 => first = first.max(from[0] - run.div_euclid(-rise)),
                    0 => {}
                }
            }
            let (row, at_row) = (self.grid.row(y as i32), base + slope[1] * (y - a[1]) as f64);
            for x in first..=last {
                let error =
                    (f64::from(row[x as usize]) - at_row - slope[0] * (x - a[0]) as f64).abs();
                let point = [x as i32, y as i32];
                if error > threshold && !self.is_vertex[self.grid.index(point)] {
                    // Break ties at random. Always taking the first of equal errors would cut
                    // slivers off a cliff, which takes quadratic time.
                    let weighed = error * (1.0 + scatter(point) / 1024.0);
                    if worst.is_none_or(|(most, _)| weighed > most) {
                        (worst, threshold) =
                            (Some((weighed, point)), threshold.max(weighed / (1.0 + 1.0 / 1024.0)));
                    }
                }
            }
        }
        worst
    }

    /// Finds the grid edge that `edge` crosses with the largest error above the bound. Returns that
    /// error, and an end of the grid edge that is not a vertex yet.
    fn bad_crossing(&self, edge: [Point; 2]) -> Option<(f64, Point)> {
        let [from, to] = edge.map(|end| end.map(i64::from));
        let [start, end] = edge.map(|end| self.grid.height(end));
        let mut worst = None;
        for [east, north] in [[0, 1], [1, 0], [1, 1]] {
            // The lines in this direction are numbered by `line`, and `along` counts their samples.
            let line = |[x, y]: [i64; 2]| if north == 0 { y } else { x - east * y };
            let along = |point: [i64; 2]| point[north as usize];
            let sample = |line: i64, along: i64| {
                if north == 0 { [along, line] } else { [line + east * along, along] }
            };
            let lines = (line(to) - line(from)).abs();
            for crossed in 1..lines {
                let number = line(from) + crossed * (line(to) - line(from)).signum();
                let scaled = along(from) * lines + crossed * (along(to) - along(from));
                let (before, share) = (scaled / lines, (scaled % lines) as f64 / lines as f64);
                if share == 0.0 {
                    continue;
                }
                let ends = [before, before + 1]
                    .map(|along| sample(number, along).map(|index| index as i32));
                let ground =
                    self.grid.height(ends[0]) * (1.0 - share) + self.grid.height(ends[1]) * share;
                let error = (start + (end - start) * crossed as f64 / lines as f64 - ground).abs();
                if error > worst.map_or(self.allowed, |(most, _)| most) {
                    let nearer_first = if share < 0.5 { ends } else { [ends[1], ends[0]] };
                    let missing =
                        nearer_first.into_iter().find(|&end| !self.is_vertex[self.grid.index(end)]);
                    worst = missing.map(|point| (error, point)).or(worst);
                }
            }
        }
        worst
    }
}

/// Hashes a point to a number from 0 to 1.
fn scatter([x, y]: Point) -> f64 {
    let mixed = (x as u32).wrapping_mul(0x9e37_79b9) ^ (y as u32).wrapping_mul(0x85eb_ca6b);
    f64::from(mixed.wrapping_mul(0xc2b2_ae35) >> 8) / f64::from(1 << 24)
}
