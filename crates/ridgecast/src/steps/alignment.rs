//! A road's horizontal alignment: a centripetal Catmull–Rom spline, flattened into straight legs.
//!
//! The centripetal form has no loops or cusps within a span (Yuksel, Schaefer and Keyser, 2011), and needs only
//! square roots, which round alike on every platform.

use crate::authoring::Road;
use crate::math::{Rect, greater, lesser};

type Point = [f64; 2];

/// Legs stray from the curve by at most this share of the road's width.
const FLATNESS: f64 = 0.005;
const MOST_LEGS_PER_SPAN: f64 = 256.0;

pub(super) struct Alignment {
    legs: Vec<Leg>,
    /// The first leg of each span, and then the number of legs.
    spans: Vec<usize>,
}

/// A straight piece of a road, or an edge of a polygon.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub start: Point,
    /// Of length 1, or zero if the leg has no length.
    pub direction: Point,
    pub length: f64,
    /// The metres along the road to its start.
    pub chainage: f64,
}

pub(super) fn distance([x, y]: Point, to: Point) -> f64 {
    ((to[0] - x) * (to[0] - x) + (to[1] - y) * (to[1] - y)).sqrt()
}

/// The cubic Bézier curve from one of a road's points to the next. It lies within the hull of these four.
pub(super) fn control_points(road: &Road, span: usize) -> [Point; 4] {
    let (last, at) = (road.points.len() - 1, |index: usize| road.points[index].position);
    let is_closed = at(0) == at(last);
    let before = span.checked_sub(1).or(is_closed.then_some(last - 1)).map(at);
    let after = (span + 2 <= last).then_some(span + 2).or(is_closed.then_some(1)).map(at);
    let handle = |behind: Option<Point>, own: Point, ahead: Point| {
        let forward = distance(own, ahead).sqrt();
        [0, 1].map(|axis| {
            let chord = ahead[axis] - own[axis];
            let tangent = behind.map_or(chord, |behind| {
                let back = distance(behind, own).sqrt();
                let across = (ahead[axis] - behind[axis]) / (back + forward);
                chord + ((own[axis] - behind[axis]) / back - across) * forward
            });
            own[axis] + tangent / 3.0
        })
    };
    let (from, to) = (at(span), at(span + 1));
    [from, handle(before, from, to), handle(after, to, from), to]
}

impl Alignment {
    pub fn new(road: &Road) -> Self {
        let (mut legs, mut spans, mut chainage) = (Vec::new(), vec![0], 0.0);
        for span in 0..road.points.len() - 1 {
            let points @ [a, b, c, d] = control_points(road, span);
            let bend = |[p, q, r]: [Point; 3]| {
                distance([p[0] - q[0], p[1] - q[1]], [q[0] - r[0], q[1] - r[1]])
            };
            // Wang's formula.
            let count =
                (0.75 * greater(bend([a, b, c]), bend([b, c, d])) / (FLATNESS * road.width)).sqrt();
            let (count, mut start) = (count.ceil().clamp(1.0, MOST_LEGS_PER_SPAN) as u32, a);
            for number in 1..=count {
                let end = if number == count {
                    d
                } else {
                    on_curve(points, f64::from(number) / f64::from(count))
                };
                let leg = Leg { chainage, ..Leg::between(start, end) };
                (start, chainage) = (end, chainage + leg.length);
                legs.push(leg);
            }
            spans.push(legs.len());
        }
        Self { legs, spans }
    }

    pub fn legs_of(&self, span: usize) -> &[Leg] {
        &self.legs[self.spans[span]..self.spans[span + 1]]
    }

    /// The metres along the road to one of its points.
    pub fn chainage_of(&self, point: usize) -> f64 {
        self.legs.get(self.spans[point]).map_or(self.length(), |leg| leg.chainage)
    }

    pub fn length(&self) -> f64 {
        self.legs.last().map_or(0.0, |leg| leg.chainage + leg.length)
    }

    pub fn position_at(&self, chainage: f64) -> Point {
        let leg = &self.legs[self.legs.partition_point(|leg| leg.chainage <= chainage).max(1) - 1];
        leg.point_at(chainage - leg.chainage)
    }
}

/// De Casteljau's algorithm.
fn on_curve([a, b, c, d]: [Point; 4], share: f64) -> Point {
    let mix =
        |from: Point, to: Point| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
    mix(mix(mix(a, b), mix(b, c)), mix(mix(b, c), mix(c, d)))
}

impl Leg {
    pub fn between(start: Point, end: Point) -> Self {
        let length = distance(start, end);
        let direction =
            [0, 1].map(|axis| if length > 0.0 { (end[axis] - start[axis]) / length } else { 0.0 });
        Self { start, direction, length, chainage: 0.0 }
    }

    fn point_at(&self, along: f64) -> Point {
        [0, 1].map(|axis| self.start[axis] + self.direction[axis] * along)
    }

    /// How far a point lies along the leg's line, and to the left of it.
    #[inline]
    pub fn local(&self, [x, y]: Point) -> Point {
        let ([east, north], [cosine, sine]) =
            ([x - self.start[0], y - self.start[1]], self.direction);
        match self.length > 0.0 {
            true => [east * cosine + north * sine, north * cosine - east * sine],
            false => [east, north],
        }
    }

    /// The distance to a point that is given by [`local`](Self::local).
    #[inline]
    pub fn distance_to(&self, [along, across]: Point) -> f64 {
        let beyond = along - lesser(greater(along, 0.0), self.length);
        (beyond * beyond + across * across).sqrt()
    }

    /// A distance that no point of a rectangle is nearer than, and the stretch of the leg's line that it faces.
    pub fn face(&self, rect: &Rect) -> (f64, [f64; 2]) {
        let local = Rect::around(rect.corners().map(|corner| self.local(corner)));
        let gap =
            |axis: usize, end: f64| greater(greater(local.low[axis] - end, -local.high[axis]), 0.0);
        (distance([0.0; 2], [gap(0, self.length), gap(1, 0.0)]), [local.low[0], local.high[0]])
    }
}
