//! Occlusion horizon (horizon buffer) of one sector: the upper envelope of all the ground that has
//! been swept, and the directions that have crossed a hole.
//!
//! The sector looks along x, with the eye at the origin. A point appears in the direction y/x, and
//! at the height z/x after the Earth's drop is taken from z. On a flat Earth an edge then appears
//! as a straight segment. On a round one it appears curved, and is halved until its pieces are
//! straight to within [`SHARPNESS`].

use super::hole_intervals::HoleIntervals;
use crate::numeric::{larger, smaller};
use crate::visibility::line::SLIVER;
use crate::visibility::sweep::{Envelope, Line};
use ridgecast::Vec3;

/// The angle by which the horizon may be uncertain: 0.15 mm at 10 km.
pub(super) const SHARPNESS: f64 = 1.0 / (1u64 << 26) as f64;
/// A bound on the relative error of a few `f64` operations.
pub(super) const ROUNDING: f64 = 1.0 / (1u64 << 48) as f64;
const MOST_HALVINGS: u32 = 12;

/// Which way a triangle faces, seen from the eye.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Facing {
    /// Toward the eye: it rises in the view along every sight line.
    Front,
    /// Away from the eye.
    Back,
    /// The Earth's curvature may turn it from front to back, so that it holds a silhouette.
    Crest,
    Hole,
}

pub(super) struct OcclusionHorizon {
    pub horizon: Envelope,
    pub holes: HoleIntervals,
    /// The range of directions outside which edges are clipped off.
    pub span: [f64; 2],
    /// The metres in a unit of x and y.
    cell: [f64; 2],
    curvature: f64,
}

impl OcclusionHorizon {
    pub fn new(span: [f64; 2], cell: [f64; 2], curvature: f64) -> Self {
        Self { horizon: Envelope::new(), holes: HoleIntervals::default(), span, cell, curvature }
    }

    /// Gives up the directions outside `span`, in which no sample is left.
    pub fn narrow(&mut self, [low, high]: [f64; 2]) {
        if low > self.span[0] || high < self.span[1] {
            self.span = [larger(low, self.span[0]), smaller(high, self.span[1])];
            debug_assert!(self.span[0] < self.span[1]);
            self.horizon.trim(self.span);
        }
    }

    #[inline(always)]
    pub fn distance_squared(&self, point: Vec3) -> f64 {
        (point.x * self.cell[0]).powi(2) + (point.y * self.cell[1]).powi(2)
    }

    /// How far the Earth has dropped below the eye's tangent plane at a point.
    #[inline(always)]
    pub fn drop(&self, point: Vec3) -> f64 {
        self.curvature * self.distance_squared(point)
    }

    /// Classifies a triangle whose corners run counter-clockwise.
    #[inline(always)]
    pub fn facing(&self, [a, b, c]: [Vec3; 3]) -> Facing {
        let normal = (b - a).cross(c - a);
        // The height of the eye above the triangle's plane, times `normal.z`.
        let headroom = -normal.dot(a);
        let (mut least, mut most) = (0.0, 0.0);
        if self.curvature > 0.0 {
            // Bound the drop over the triangle. It is convex, so it is greatest at a corner, and
            // `reach` bounds how far it sags below its least value at the corners.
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

    /// Adds an edge if it may be a silhouette. Between two triangles that face the same way, it is
    /// never the highest point that a sight line crosses.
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

    /// Adds what a triangle contributes besides its edges: a silhouette within it, or a hole.
    #[inline(always)]
    pub fn add_inside(&mut self, facing: Facing, corners: [Vec3; 3]) {
        match facing {
            Facing::Front | Facing::Back => {}
            Facing::Crest => self.add_crest(corners, MOST_HALVINGS),
            Facing::Hole => self.add_hole(corners),
        }
    }

    /// Adds an edge, halving it until its curvature no longer shows. A piece that stays below the
    /// horizon is dropped at once.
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

    /// Adds a triangle that may hold a silhouette. Once it is small enough, its edges stand for it,
    /// raised by as much as it can bulge. Until then it is split into four.
    fn add_crest(&mut self, [a, b, c]: [Vec3; 3], halvings: u32) {
        let edges = [[a, b], [b, c], [c, a]];
        let bulge =
            1.25 * edges.iter().fold(0.0, |most, &[from, to]| larger(most, self.drop(to - from)));
        let outline = edges.map(|edge| self.clip(edge).and_then(|ends| self.project(ends, bulge)));
        if !outline.iter().flatten().any(|(span, line)| self.horizon.is_raised_by(*span, line)) {
            return;
        }
        // Always split twice. Otherwise the bulge leaves every cell along a sea's horizon in doubt,
        // and each of those costs a traced line.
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

    /// Records the directions that a missing triangle covers. A sight line enters a hole through a
    /// triangle on its rim, so those with no height at any corner are skipped.
    fn add_hole(&mut self, [a, b, c]: [Vec3; 3]) {
        if [a, b, c].iter().any(|corner| !corner.z.is_nan()) {
            let ends = [[a, b], [b, c], [c, a]].map(|edge| self.clip(edge));
            let directions = ends.iter().flatten().flatten().map(|end| end.y / end.x);
            let span = directions.fold([f64::INFINITY, f64::NEG_INFINITY], |span, one| {
                [span[0].min(one), span[1].max(one)]
            });
            if span[0] <= span[1] {
                self.holes.add(span);
            }
        }
    }

    fn is_sharp(&self, bulge: f64, x: f64) -> bool {
        bulge <= SHARPNESS * x * self.cell[0]
    }

    /// The part of an edge that lies within the sector. `None` if there is none, or if the edge
    /// passes through the eye.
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

    /// An edge as it appears from the eye, raised by `bulge` metres: its range of directions and
    /// its line. `None` if it is seen end on.
    fn project(&self, ends: [Vec3; 2], bulge: f64) -> Option<([f64; 2], Line)> {
        debug_assert!(ends[0].x > 0.0 && ends[1].x > 0.0, "the edge has been clipped");
        let rounding = ROUNDING * (ends[0].z.abs() + ends[1].z.abs() + self.drop(ends[0]));
        let [mut from, mut to] =
            ends.map(|end| [end.y / end.x, (end.z - self.drop(end) + bulge + rounding) / end.x]);
        if from[0] > to[0] {
            (from, to) = (to, from);
        }
        let (slope, slack) = (
            (to[1] - from[1]) / (to[0] - from[0]),
            (bulge + 2.0 * rounding) / smaller(ends[0].x, ends[1].x),
        );
        (to[0] - from[0] > ROUNDING).then_some((
            [from[0], to[0]],
            Line { direction: from[0], value: from[1], slope, slack },
        ))
    }
}
