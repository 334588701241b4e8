//! All that the eye has seen so far within one wedge: its horizon, and its holes.
//!
//! The wedge looks along x. A point is seen in the direction y/x, and at the height z/x less the Earth's drop.
//! On a flat Earth an edge is then a straight segment. On a round one it is cut up until it nearly is.

use super::voids::Voids;
use crate::line::SLIVER;
use crate::sweep::{Envelope, Line, larger, smaller};
use ridgecast::Vec3;

/// The angle by which the horizon may be uncertain: 0.15 mm at 10 km.
pub(super) const SHARPNESS: f64 = 1.0 / (1u64 << 26) as f64;
/// A few roundings.
pub(super) const NOISE: f64 = 1.0 / (1u64 << 48) as f64;
const MOST_HALVINGS: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Facing {
    /// It rises in the view along every sight line.
    Front,
    Back,
    /// The Earth's bulge may put a crest within it.
    Crest,
    Hole,
}

pub(super) struct Backdrop {
    pub horizon: Envelope,
    pub voids: Voids,
    /// The directions that are kept.
    pub span: [f64; 2],
    /// The metres in a unit of x and y.
    cell: [f64; 2],
    curvature: f64,
}

impl Backdrop {
    pub fn new(span: [f64; 2], cell: [f64; 2], curvature: f64) -> Self {
        Self { horizon: Envelope::new(), voids: Voids::default(), span, cell, curvature }
    }

    #[inline(always)]
    pub fn distance_squared(&self, point: Vec3) -> f64 {
        (point.x * self.cell[0]).powi(2) + (point.y * self.cell[1]).powi(2)
    }

    #[inline(always)]
    pub fn drop(&self, point: Vec3) -> f64 {
        self.curvature * self.distance_squared(point)
    }

    /// The corners run counter-clockwise.
    #[inline(always)]
    pub fn facing(&self, [a, b, c]: [Vec3; 3]) -> Facing {
        let normal = (b - a).cross(c - a);
        // The height of the eye above the triangle's plane, times `normal.z`.
        let headroom = -normal.dot(a);
        let (mut least, mut most) = (0.0, 0.0);
        if self.curvature > 0.0 {
            // No point of it is farther from `a` than both edges together.
            let (own, reach) = (self.drop(a), 2.0 * (self.drop(b - a) + self.drop(c - a)));
            let [b, c] = [self.drop(b), self.drop(c)];
            (least, most) = (smaller(own, smaller(b, c)) - reach / 2.0, larger(own, larger(b, c)));
        }
        match headroom {
            _ if headroom > most * normal.z => Facing::Front,
            _ if headroom <= least * normal.z => Facing::Back,
            _ if headroom.is_nan() => Facing::Hole,
            _ => Facing::Crest,
        }
    }

    /// Between two triangles that face the same way, an edge is never the highest that a line crosses.
    #[inline(always)]
    pub fn add_edge_between(&mut self, one: Facing, other: Facing, ends: [Vec3; 2]) {
        if one != other || one == Facing::Crest {
            self.add_edge(ends);
        }
    }

    pub fn add_edge(&mut self, ends: [Vec3; 2]) {
        if let Some(ends) = self.clip(ends).filter(|_| !(ends[0].z + ends[1].z).is_nan()) {
            self.add_clipped_edge(ends, MOST_HALVINGS);
        }
    }

    /// Adds what a triangle has besides its edges.
    #[inline(always)]
    pub fn add_inside(&mut self, facing: Facing, corners: [Vec3; 3]) {
        match facing {
            Facing::Front | Facing::Back => {}
            Facing::Crest => self.add_crest(corners, MOST_HALVINGS),
            Facing::Hole => self.add_hole(corners),
        }
    }

    fn add_clipped_edge(&mut self, ends @ [a, b]: [Vec3; 2], halvings: u32) {
        let Some((span, line)) = self.project(ends, self.drop(b - a) / 4.0) else { return };
        if !self.horizon.is_raised_by(span, &line) {
        } else if self.is_sharp(self.drop(b - a) / 4.0, a.x.min(b.x)) || halvings == 0 {
            self.horizon.raise(span, &line);
        } else {
            let middle = (a + b) * 0.5;
            self.add_clipped_edge([a, middle], halvings - 1);
            self.add_clipped_edge([middle, b], halvings - 1);
        }
    }

    /// Its edges, raised by as much as it can bulge, stand for a triangle that is small enough.
    fn add_crest(&mut self, [a, b, c]: [Vec3; 3], halvings: u32) {
        let edges = [[a, b], [b, c], [c, a]];
        let bulge =
            1.25 * edges.iter().fold(0.0, |most, &[from, to]| larger(most, self.drop(to - from)));
        let outline = edges.map(|edge| self.clip(edge).and_then(|ends| self.project(ends, bulge)));
        if !outline.iter().flatten().any(|(span, line)| self.horizon.is_raised_by(*span, line)) {
            return;
        }
        // All the cells along a sea's horizon are in doubt by this much, so it pays to halve it twice.
        if halvings == 0
            || halvings + 2 <= MOST_HALVINGS && self.is_sharp(bulge, a.x.min(b.x).min(c.x))
        {
            return outline
                .iter()
                .flatten()
                .for_each(|(span, line)| self.horizon.raise(*span, line));
        }
        let [ab, bc, ca] = edges.map(|[from, to]| (from + to) * 0.5);
        for part in [[a, ab, ca], [ab, b, bc], [ca, bc, c], [bc, ca, ab]] {
            if self.facing(part) == Facing::Crest {
                self.add_crest(part, halvings - 1);
            }
        }
    }

    /// Sight enters a void by a triangle on its rim, so the others need not be added.
    fn add_hole(&mut self, [a, b, c]: [Vec3; 3]) {
        if [a, b, c].iter().any(|corner| !corner.z.is_nan()) {
            let ends = [[a, b], [b, c], [c, a]].map(|edge| self.clip(edge));
            let directions = ends.iter().flatten().flatten().map(|end| end.y / end.x);
            let span = directions.fold([f64::INFINITY, f64::NEG_INFINITY], |span, one| {
                [span[0].min(one), span[1].max(one)]
            });
            if span[0] <= span[1] {
                self.voids.add(span);
            }
        }
    }

    fn is_sharp(&self, bulge: f64, x: f64) -> bool {
        bulge <= SHARPNESS * x * self.cell[0]
    }

    /// The part within the wedge, unless the edge passes through the eye.
    fn clip(&self, [mut a, mut b]: [Vec3; 2]) -> Option<[Vec3; 2]> {
        let length = (b.x - a.x).abs() + (b.y - a.y).abs();
        if smaller(a.x, b.x) < 0.5 && (a.x * b.y - a.y * b.x).abs() <= SLIVER * length {
            return None;
        }
        for (border, sign) in self.span.into_iter().zip([1.0, -1.0]) {
            let [inside_a, inside_b] = [a, b].map(|end| sign * (end.y - border * end.x));
            match (inside_a < 0.0, inside_b < 0.0) {
                (true, true) => return None,
                (true, false) => a = b + (a - b) * (inside_b / (inside_b - inside_a)),
                (false, true) => b = a + (b - a) * (inside_a / (inside_a - inside_b)),
                (false, false) => {}
            }
        }
        (a.x > 0.0 && b.x > 0.0).then_some([a, b])
    }

    /// An edge in the view, raised by `bulge` metres. `None` if it is seen end on.
    fn project(&self, ends: [Vec3; 2], bulge: f64) -> Option<([f64; 2], Line)> {
        let noise = NOISE * (ends[0].z.abs() + ends[1].z.abs() + self.drop(ends[0]));
        let [mut from, mut to] =
            ends.map(|end| [end.y / end.x, (end.z - self.drop(end) + bulge + noise) / end.x]);
        if from[0] > to[0] {
            (from, to) = (to, from);
        }
        let (slope, slack) = (
            (to[1] - from[1]) / (to[0] - from[0]),
            (bulge + 2.0 * noise) / smaller(ends[0].x, ends[1].x),
        );
        (to[0] - from[0] > NOISE).then_some((
            [from[0], to[0]],
            Line { direction: from[0], value: from[1], slope, slack },
        ))
    }
}
