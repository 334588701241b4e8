//! Straight walk through a triangulation (Devillers, Pion and Teillaud): the terrain profile under
//! one sight line.
//!
//! The walk keeps the edge that the line is crossing, with one end on each side of the line. The
//! third corner of the next triangle replaces the end on its own side. Only signs decide the way,
//! so no triangle is skipped.

use super::eye::{Eye, GRAZING_ANGLE, SLIVER};
use crate::ground::{GridPoint, Index, Samples, left_apex};
use std::ops::ControlFlow;

/// A point of the ground's profile.
#[derive(Clone, Copy)]
pub(crate) struct ProfilePoint {
    /// 0 at the eye, and 1 at the target.
    pub fraction: f64,
    /// The height above the eye, in metres.
    pub rise: f64,
}

/// The profile over one triangle. Where the line only touches a corner, it has no length.
#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub near: ProfilePoint,
    pub far: ProfilePoint,
}

impl Segment {
    pub fn at(&self, fraction: f64) -> ProfilePoint {
        let Self { near, far } = *self;
        match fraction {
            _ if fraction <= near.fraction => near,
            _ if fraction >= far.fraction => far,
            _ => ProfilePoint {
                fraction,
                rise: near.rise + self.slope() * (fraction - near.fraction),
            },
        }
    }

    /// The rise in metres per unit of `fraction`.
    pub fn slope(&self) -> f64 {
        (self.far.rise - self.near.rise) / (self.far.fraction - self.near.fraction)
    }
}

/// The point of a profile that has the greatest elevation angle.
#[derive(Clone, Copy)]
pub(crate) struct Skyline {
    /// The height, above the eye's tangent plane, at which a line that grazes `top` passes the
    /// target.
    pub reach: f64,
    pub top: Option<ProfilePoint>,
    pub crosses_hole: bool,
}

/// The ground between an eye and a target, which is walked on demand and never stored.
pub(crate) struct Profile<'a, S> {
    samples: &'a S,
    eye: &'a Eye<'a>,
    target: GridPoint,
    /// The target's position in the eye's projection.
    pub toward: [f64; 2],
    /// In metres.
    pub length: f64,
    /// How far the Earth drops away over that length.
    pub drop: f64,
    /// The fraction of the line that is [`SLIVER`] cells long.
    pub sliver: f64,
}

#[derive(Clone, Copy)]
struct Corner {
    index: Index,
    /// Positive on the left of the line. A corner on the line counts as left of it.
    side: f64,
    point: ProfilePoint,
}

impl<'a, S: Samples> Profile<'a, S> {
    pub fn new(samples: &'a S, eye: &'a Eye<'a>, target: GridPoint) -> Self {
        let toward = eye.project_point(target);
        let (square, sliver) =
            (eye.distance_squared(toward), SLIVER / toward[0].abs().max(toward[1].abs()));
        Self {
            samples,
            eye,
            target,
            toward,
            length: square.sqrt(),
            drop: eye.curvature * square,
            sliver,
        }
    }

    /// How far a line may end below the skyline and still only touch it.
    pub fn tolerance(&self) -> f64 {
        GRAZING_ANGLE * self.length
    }

    /// Visits the profile's segments from the target back to the eye. `None` stands for a part that
    /// lies over a hole.
    pub fn walk(&self, mut visit: impl FnMut(Option<Segment>) -> ControlFlow<()>) {
        let Some([mut left, mut right]) = self.edge_beyond_target().filter(|_| self.sliver < 1.0)
        else {
            return;
        };
        let mut far = crossing(&left, &right);
        // Where the projection folds over, as across a pole, the walk might never arrive. It then
        // gives up, and reports a hole.
        let cells: f64 =
            (0..2).map(|axis| (self.target[axis] - self.eye.grid_point[axis]).abs()).sum();
        let most_steps = 64.0 * (cells + self.toward[0].abs() + self.toward[1].abs() + 2.0);
        for _ in 0..most_steps as u64 {
            debug_assert!(left.side >= 0.0 && right.side < 0.0, "the line crosses this edge");
            let (ahead, before) = (self.corner(left_apex(right.index, left.index)), left);
            let is_whole = !(left.point.rise + right.point.rise + ahead.point.rise).is_nan();
            *if ahead.side >= 0.0 { &mut left } else { &mut right } = ahead;
            let near = crossing(&left, &right);
            if near.fraction < 1.0 {
                let whole = Segment { near, far };
                let is_inner = near.fraction > self.sliver && far.fraction <= 1.0;
                let segment = if is_inner { whole } else { self.clipped(whole) };
                let flow = if is_whole || self.is_on_rim(&before, &left) {
                    visit(Some(segment))
                } else if far.fraction.min(1.0) - near.fraction.max(0.0) > self.sliver {
                    visit(None)
                } else {
                    ControlFlow::Continue(())
                };
                if flow.is_break() || near.fraction <= self.sliver {
                    return;
                }
            }
            far = near;
        }
        _ = visit(None);
    }

    /// Finds the skyline of the part of the profile from the target back to the fraction `until`.
    pub fn skyline(&self, until: f64) -> Skyline {
        let mut skyline = Skyline { reach: f64::NEG_INFINITY, top: None, crosses_hole: false };
        self.walk(|segment| {
            let Some(segment @ Segment { near, far }) = segment else {
                skyline.crosses_hole = true;
                return ControlFlow::Continue(());
            };
            let mut take = |point: ProfilePoint| {
                let seen = point.rise - self.drop * point.fraction * point.fraction;
                if point.fraction > self.sliver && seen > skyline.reach * point.fraction {
                    (skyline.reach, skyline.top) = (seen / point.fraction, Some(point));
                }
            };
            take(far);
            take(near);
            // The Earth's bulge can put the highest point within a triangle.
            let (width, headroom) =
                (far.fraction - near.fraction, far.rise * near.fraction - near.rise * far.fraction);
            let bulge = self.drop * width;
            if bulge * near.fraction * near.fraction <= headroom
                && headroom < bulge * far.fraction * far.fraction
            {
                take(segment.at((headroom / bulge).sqrt().max(2.0 * self.sliver)));
            }
            match near.fraction <= until {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        skyline
    }

    /// Cuts a segment off at the eye and at the target. Rounding must not put the ground above the
    /// eye.
    fn clipped(&self, whole: Segment) -> Segment {
        let near = whole.at(0.0);
        let under_eye = ProfilePoint { fraction: 0.0, rise: near.rise.min(0.0) };
        Segment {
            near: if near.fraction <= self.sliver { under_eye } else { near },
            far: whole.at(1.0),
        }
    }

    /// Whether the line runs exactly along an edge, or through a corner, of ground on its left. It
    /// is then over ground, although the triangle on its right is missing.
    #[cold]
    fn is_on_rim(&self, far: &Corner, near: &Corner) -> bool {
        far.side == 0.0
            && near.side == 0.0
            && match far.index == near.index {
                true => self.samples.has_corner(near.index),
                false => self.samples.has_edge(far.index, near.index),
            }
    }

    #[inline(always)]
    fn corner(&self, index: Index) -> Corner {
        let ([east, north], [x, y]) = (self.toward, self.eye.project(index));
        let fraction = (east * x + north * y) / (east * east + north * north);
        let rise = self.samples.height(index) - self.eye.height;
        Corner { index, side: east * y - north * x, point: ProfilePoint { fraction, rise } }
    }

    /// The edge to start from, as its left and its right end: the one by which the line, prolonged,
    /// leaves the four cells around the target.
    fn edge_beyond_target(&self) -> Option<[Corner; 2]> {
        const RING: [Index; 9] =
            [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0]];
        let [x, y] = self.target.map(|at| at.round() as i64);
        let ring = RING.map(|[east, north]| self.corner([x + east, y + north]));
        ring.windows(2)
            .find(|pair| pair[0].side < 0.0 && pair[1].side >= 0.0)
            .map(|pair| [pair[1], pair[0]])
    }
}

/// Where the line crosses the edge between two corners.
#[inline(always)]
fn crossing(left: &Corner, right: &Corner) -> ProfilePoint {
    let (weight, from, to) = (left.side / (left.side - right.side), left.point, right.point);
    match left.side {
        0.0 => from,
        _ => ProfilePoint {
            fraction: from.fraction + weight * (to.fraction - from.fraction),
            rise: from.rise + weight * (to.rise - from.rise),
        },
    }
}
