//! Terraces as one closed triangle mesh, without T-junctions: tops, upright risers, sides and a bottom.
//!
//! A level terrace needs only a few triangles, but they must use every vertex that its neighbours
//! have on its edges. So the grid points that carry vertices are marked first.

use super::terraces::{Terrace, Terraces};
use rustc_hash::FxHashMap;

/// A level terrace with more vertices on its outline is halved. A fan of many long triangles would
/// have boxes that overlap, and slow rays down.
const MOST_IN_A_FAN: usize = 12;

type Point = [usize; 2];

/// The two sides have their own vertices, and agree only on the rim.
#[derive(Clone, Copy)]
enum Side {
    Top,
    Underside,
}

struct Triangulation<'a> {
    ground: &'a Terraces,
    bottom: f32,
    /// By grid point and side.
    is_marked: Vec<[bool; 2]>,
    /// By grid point and the bits of the height.
    numbers: FxHashMap<(u32, u32), u32>,
    vertices: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
}

/// The vertices, and the triangles with their fronts outward.
pub(super) fn triangulate(
    ground: &Terraces,
    terraces: &[Terrace],
    bottom: f32,
) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let mut mesh = Triangulation {
        ground,
        bottom,
        is_marked: vec![[false; 2]; ground.samples.len()],
        numbers: FxHashMap::default(),
        vertices: Vec::new(),
        triangles: Vec::new(),
    };
    let whole = Terrace { cells: ground.size.map(|cells| 0..cells), step: 0.0, is_level: true };
    let (tops, undersides) = (mesh.cut(terraces, Side::Top), mesh.cut(&[whole], Side::Underside));
    for piece in &tops {
        let outline = mesh.outline(piece, Side::Top);
        match piece.is_level {
            true => mesh.add_fan(&outline, ground.sample(outline[0]) + piece.step),
            false => mesh.add_cells(piece),
        }
        for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            mesh.add_riser([from, to], piece.step);
        }
    }
    for piece in &undersides {
        let mut outline = mesh.outline(piece, Side::Underside);
        outline.reverse();
        mesh.add_fan(&outline, bottom);
    }
    (mesh.vertices, mesh.triangles)
}

impl Triangulation<'_> {
    fn index(&self, [x, y]: Point) -> usize {
        y * (self.ground.size[0] + 1) + x
    }

    /// Halves terraces until they are fit to fill, and marks the vertices of the pieces.
    fn cut(&mut self, terraces: &[Terrace], side: Side) -> Vec<Terrace> {
        let mut pieces = Vec::new();
        terraces.iter().for_each(|terrace| self.mark(terrace, side));
        terraces.iter().for_each(|terrace| self.halve(terrace.clone(), side, &mut pieces));
        pieces.iter().for_each(|piece| self.mark(piece, side));
        pieces
    }

    fn mark(&mut self, terrace: &Terrace, side: Side) {
        let corners = terrace.corners();
        for point in perimeter(terrace).filter(|point| !terrace.is_level || corners.contains(point))
        {
            let index = self.index(point);
            self.is_marked[index][side as usize] = true;
            if point.iter().zip(self.ground.size).any(|(&at, cells)| at == 0 || at == cells) {
                self.is_marked[index] = [true; 2];
            }
        }
    }

    /// The marked points around a terrace, counter-clockwise.
    fn outline(&self, terrace: &Terrace, side: Side) -> Vec<Point> {
        perimeter(terrace)
            .filter(|&point| self.is_marked[self.index(point)][side as usize])
            .collect()
    }

    fn halve(&self, terrace: Terrace, side: Side, pieces: &mut Vec<Terrace>) {
        if !terrace.is_level || self.outline(&terrace, side).len() <= MOST_IN_A_FAN {
            return pieces.push(terrace);
        }
        let axis = usize::from(terrace.cells[1].len() > terrace.cells[0].len());
        let middle = terrace.cells[axis].start.midpoint(terrace.cells[axis].end);
        let (mut first, mut second) = (terrace.clone(), terrace);
        (first.cells[axis].end, second.cells[axis].start) = (middle, middle);
        self.halve(first, side, pieces);
        self.halve(second, side, pieces);
    }

    fn position(&self, [x, y]: Point, height: f32) -> [f64; 3] {
        [self.ground.lines[0][x], self.ground.lines[1][y], height.into()]
    }

    fn vertex(&mut self, point: Point, height: f32) -> u32 {
        let (key, position) =
            ((self.index(point) as u32, (height + 0.0).to_bits()), self.position(point, height));
        *self.numbers.entry(key).or_insert_with(|| {
            self.vertices.push(position);
            self.vertices.len() as u32 - 1
        })
    }

    /// Fills a level rectangle's outline.
    fn add_fan(&mut self, outline: &[Point], height: f32) {
        let ring: Vec<_> = outline.iter().map(|&point| self.vertex(point, height)).collect();
        if let [a, b, c, d] = ring[..] {
            return self.triangles.extend([[a, b, c], [a, c, d]]);
        }
        let [low, high] = [usize::min, usize::max].map(|pick| {
            let corner = [0, 1]
                .map(|axis| outline.iter().map(|point| point[axis]).fold(outline[0][axis], pick));
            self.position(corner, height)
        });
        let centre = self.vertices.len() as u32;
        self.vertices.push([0, 1, 2].map(|axis| f64::from(low[axis].midpoint(high[axis]) as f32)));
        self.triangles
            .extend(ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [centre, a, b]));
    }

    fn add_cells(&mut self, Terrace { cells: [columns, rows], step, .. }: &Terrace) {
        let mut south = Vec::new();
        for y in rows.start..=rows.end {
            let points = (columns.start..=columns.end).map(|x| [x, y]);
            let north: Vec<_> =
                points.map(|point| self.vertex(point, self.ground.sample(point) + step)).collect();
            for (south, north) in south.windows(2).zip(north.windows(2)) {
                let (south, north): (&[u32], &[u32]) = (south, north);
                self.triangles
                    .extend([[south[0], south[1], north[1]], [south[0], north[1], north[0]]]);
            }
            south = north;
        }
    }

    /// The wall under one edge of a terrace's outline, if the ground to its right is lower.
    fn add_riser(&mut self, ends @ [from @ [x, y], to]: [Point; 2], step: f32) {
        let (west, south) = (x.wrapping_sub(1), y.wrapping_sub(1));
        let right = match (to[0] > x, to[1] > y, to[0] < x) {
            (true, ..) => [x, south],
            (_, true, _) => from,
            (.., true) => [west, y],
            _ => [west, south],
        };
        let lower = self.ground.step(right);
        if lower.is_some_and(|lower| lower >= step) {
            return;
        }
        let [first, second] = ends.map(|point| self.upright_edge(point, lower, step));
        self.triangles.extend(second.windows(2).map(|pair| [first[0], pair[0], pair[1]]));
        self.triangles
            .extend(first.windows(2).map(|pair| [pair[0], second[second.len() - 1], pair[1]]));
    }

    /// The vertices at a point from one step up to another. Any of the four cells there may add one.
    fn upright_edge(&mut self, point @ [x, y]: Point, lower: Option<f32>, upper: f32) -> Vec<u32> {
        let sample = self.ground.sample(point);
        let span = lower.map_or(self.bottom, |step| sample + step)..=sample + upper;
        let (west, south) = (x.wrapping_sub(1), y.wrapping_sub(1));
        let mut heights = vec![*span.start()];
        for step in [point, [west, y], [x, south], [west, south]].map(|cell| self.ground.step(cell))
        {
            if let Some(height) = step
                .map(|step| sample + step)
                .filter(|own| span.contains(own) && !heights.contains(own))
            {
                heights.insert(heights.partition_point(|&other| other < height), height);
            }
        }
        heights.into_iter().map(|height| self.vertex(point, height)).collect()
    }
}

/// Every grid point around a terrace, counter-clockwise from the south-west.
fn perimeter(Terrace { cells: [x, y], .. }: &Terrace) -> impl Iterator<Item = Point> {
    let (south, east) = (x.clone().map(|at| [at, y.start]), y.clone().map(|at| [x.end, at]));
    let (north, west) =
        (x.clone().rev().map(|at| [at + 1, y.end]), y.clone().rev().map(|at| [x.start, at + 1]));
    south.chain(east).chain(north).chain(west)
}
