//! The ground under one sight line, triangle by triangle.

use super::eye::{Eye, SLIVER, TOUCH};
use crate::ground::{Index, Samples, Spot, apex};
use std::ops::ControlFlow;

/// A point of the ground's profile.
#[derive(Clone, Copy)]
pub(crate) struct Station {
    /// 0 at the eye, and 1 at the target.
    pub share: f64,
    /// Above the eye, in metres.
    pub rise: f64,
}

/// The profile over one triangle. Where the line only touches a corner, it has no length.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub near: Station,
    pub far: Station,
}

impl Stretch {
    pub fn at(&self, share: f64) -> Station {
        let Self { near, far } = *self;
        match share {
            _ if share <= near.share => near,
            _ if share >= far.share => far,
            _ => Station { share, rise: near.rise + self.slope() * (share - near.share) },
        }
    }

    /// Per whole length of the line.
    pub fn slope(&self) -> f64 {
        (self.far.rise - self.near.rise) / (self.far.share - self.near.share)
    }
}

/// What stands highest in the eye's view along a track.
#[derive(Clone, Copy)]
pub(crate) struct Skyline {
    /// Where a line that grazes it ends, above the eye and less the Earth's drop.
    pub reach: f64,
    pub top: Option<Station>,
    pub crosses_hole: bool,
}

pub(crate) struct Track<'a, S> {
    samples: &'a S,
    eye: &'a Eye<'a>,
    target: Spot,
    /// The target in the chart.
    pub toward: [f64; 2],
    /// In metres.
    pub length: f64,
    /// How far the Earth drops away over that length.
    pub drop: f64,
    /// The share of the line that is [`SLIVER`] cells long.
    pub sliver: f64,
}

#[derive(Clone, Copy)]
struct Corner {
    index: Index,
    /// Positive on the left of the line. A corner on the line counts as left of it.
    side: f64,
    station: Station,
}

impl<'a, S: Samples> Track<'a, S> {
    pub fn new(samples: &'a S, eye: &'a Eye<'a>, target: Spot) -> Self {
        let toward = eye.chart_of(target);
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
        TOUCH * self.length
    }

    /// Visits the ground from the target back to the eye. `None` stands for a stretch of hole.
    pub fn walk(&self, mut visit: impl FnMut(Option<Stretch>) -> ControlFlow<()>) {
        let Some([mut left, mut right]) = self.edge_beyond_target().filter(|_| self.sliver < 1.0)
        else {
            return;
        };
        let mut far = crossing(&left, &right);
        // On a chart that is folded, as across a pole, the walk might never arrive.
        let cells: f64 = (0..2).map(|axis| (self.target[axis] - self.eye.spot[axis]).abs()).sum();
        let most_steps = 64.0 * (cells + self.toward[0].abs() + self.toward[1].abs() + 2.0);
        for _ in 0..most_steps as u64 {
            let (ahead, before) = (self.corner(apex(right.index, left.index)), left);
            let is_whole = !(left.station.rise + right.station.rise + ahead.station.rise).is_nan();
            *if ahead.side >= 0.0 { &mut left } else { &mut right } = ahead;
            let near = crossing(&left, &right);
            if near.share < 1.0 {
                let whole = Stretch { near, far };
                let is_inner = near.share > self.sliver && far.share <= 1.0;
                let stretch = if is_inner { whole } else { self.clipped(whole) };
                let flow = if is_whole || self.is_on_rim(&before, &left) {
                    visit(Some(stretch))
                } else if far.share.min(1.0) - near.share.max(0.0) > self.sliver {
                    visit(None)
                } else {
                    ControlFlow::Continue(())
                };
                if flow.is_break() || near.share <= self.sliver {
                    return;
                }
            }
            far = near;
        }
        _ = visit(None);
    }

    /// Looks from the target back to the share `until`.
    pub fn skyline(&self, until: f64) -> Skyline {
        let mut skyline = Skyline { reach: f64::NEG_INFINITY, top: None, crosses_hole: false };
        self.walk(|stretch| {
            let Some(stretch @ Stretch { near, far }) = stretch else {
                skyline.crosses_hole = true;
                return ControlFlow::Continue(());
            };
            let mut take = |station: Station| {
                let seen = station.rise - self.drop * station.share * station.share;
                if station.share > self.sliver && seen > skyline.reach * station.share {
                    (skyline.reach, skyline.top) = (seen / station.share, Some(station));
                }
            };
            take(far);
            take(near);
            // The Earth's bulge can put the highest point within a triangle.
            let (width, headroom) =
                (far.share - near.share, far.rise * near.share - near.rise * far.share);
            let bulge = self.drop * width;
            if bulge * near.share * near.share <= headroom
                && headroom < bulge * far.share * far.share
            {
                take(stretch.at((headroom / bulge).sqrt().max(2.0 * self.sliver)));
            }
            match near.share <= until {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        skyline
    }

    fn clipped(&self, whole: Stretch) -> Stretch {
        let near = whole.at(0.0);
        let under_eye = Station { share: 0.0, rise: near.rise.min(0.0) };
        Stretch {
            near: if near.share <= self.sliver { under_eye } else { near },
            far: whole.at(1.0),
        }
    }

    /// Whether the line runs along an edge, or through a corner, of ground on its left.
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
        let ([east, north], [x, y]) = (self.toward, self.eye.chart(index));
        let share = (east * x + north * y) / (east * east + north * north);
        let rise = self.samples.height(index) - self.eye.height;
        Corner { index, side: east * y - north * x, station: Station { share, rise } }
    }

    /// Where the line leaves the four cells around the target: the edge's left end, and its right.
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

#[inline(always)]
fn crossing(left: &Corner, right: &Corner) -> Station {
    let (weight, from, to) = (left.side / (left.side - right.side), left.station, right.station);
    match left.side {
        0.0 => from,
        _ => Station {
            share: from.share + weight * (to.share - from.share),
            rise: from.rise + weight * (to.rise - from.rise),
        },
    }
}
