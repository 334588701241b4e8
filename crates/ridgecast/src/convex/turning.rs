//! Time of impact of shapes that turn as they move, by conservative advancement with a second-order
//! bound on the turn.
//!
//! Each gap gives a separating plane with the normal n. A point at the arm r of a shape that turns by ω
//! rises over that plane at the rate (n × ω) · r, and that rate changes by at most |n × ω| |ω| |r|. So a
//! parabola bounds each point's height from below, and the least of them all is concave in time: where it is
//! still positive, nothing can have touched before. Unlike Mirtich's first-order bound (1996), this converges
//! quadratically, and a turn about the plane's normal costs no steps at all.

use super::gap::Gap;
use super::placed::{Placed, Sweep};
use super::shape::{Convex, LocalCore};
use super::support::Core;
use super::time_of_impact::SKIN_SLACK;
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::volume::Aabb;

/// A hundred whole turns. The work grows with their number.
const MOST_DEGREES: f64 = 36_000.0;
/// A shape stops short by at most this share of its coordinates and travel.
const SHORT: f64 = 1e-10;
/// Only a round shape that grazes another all the way needs so many. It then stops where it is.
const MAX_STEPS: usize = 1 << 14;
/// How often a step is shortened for another lowest point, before it falls back on concavity.
const REFINEMENTS: usize = 3;

impl<'a> Sweep<'a> {
    /// The same sweep, during which the shape also turns steadily about its own origin. `degrees` is a
    /// rotation vector: it points along the axis, and its length is the angle, counter-clockwise.
    ///
    /// ```
    /// use ridgecast::{Convex, Geometry, HeightField, Pose};
    ///
    /// let floor = HeightField::new(vec![0.0; 4], [2, 2], 10.0)?;
    /// let rod = Convex::cuboid([2.0, 0.0, 0.0])?;
    /// let swing = rod.at(Pose::at([5.0, 5.0, 1.0])?).moving([0.0; 3])?.turning([0.0, 180.0, 0.0])?;
    /// let impact = floor.sweep(&swing).expect("its tip meets the floor after 30 degrees");
    /// assert!((impact.fraction - 30.0 / 180.0).abs() < 1e-9);
    /// # Ok::<(), ridgecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the angle is not finite, or is more than a hundred turns.
    pub fn turning(self, degrees: impl Into<Vec3>) -> Result<Self, Error> {
        let degrees = degrees.into();
        match degrees.length() <= MOST_DEGREES {
            true => Ok(self.with_turn(degrees * 1f64.to_radians())),
            false => Err(Error::invalid(
                "the turn",
                degrees.to_array(),
                format!("use at most {MOST_DEGREES} degrees"),
            )),
        }
    }

    /// A turn that maps the shape onto itself, such as a wheel's, is no turn.
    fn with_turn(self, turn: Vec3) -> Self {
        let changes_nothing = match self.start.shape.core {
            LocalCore::Point => true,
            LocalCore::Segment { .. } | LocalCore::Cylinder { .. } => {
                turn.cross(self.start.pose.axes[2]).length() <= 16.0 * f64::EPSILON * turn.length()
            }
            _ => false,
        };
        Self { turn: if changes_nothing { Vec3::ZERO } else { turn }, ..self }
    }

    #[inline]
    pub(crate) fn is_turning(&self) -> bool {
        self.turn != Vec3::ZERO
    }

    /// A box around the shape and its margin, however it turns. The motion carries this box along.
    #[inline]
    pub(crate) fn mover_bounds(&self) -> Aabb {
        match self.is_turning() {
            true => Placed { shape: &self.start.shape.bounding_ball(), ..self.start }.bounds(),
            false => self.start.bounds(),
        }
    }
}

impl<'a> Placed<'a> {
    /// The sweep from here to `end`: along a straight line, and turning the shorter way round.
    ///
    /// # Errors
    /// As [`moving`](Self::moving).
    pub fn moving_to(self, end: Pose) -> Result<Sweep<'a>, Error> {
        Ok(self.moving(end.translation - self.pose.translation)?.with_turn(self.pose.turn_to(&end)))
    }
}

impl Convex {
    /// An upper bound on the distance from the shape's origin to any point of its core.
    fn arm(&self) -> f64 {
        let bounds = self.core_bounds();
        (-bounds.min()).greater(bounds.max()).length()
    }

    /// A ball about the origin that holds the shape in any orientation.
    pub(crate) fn bounding_ball(&self) -> Self {
        Self { core: LocalCore::Point, radius: self.arm() + self.radius }
    }
}

/// Gives the gap between the cores of the first and the second side, the second moved by a shift.
pub(crate) type GapAt<'a> = &'a mut dyn FnMut(Option<&Core<'_>>, &Core<'_>, Vec3) -> Option<Gap>;

/// A sweep against another, or against something that stands still. Each shape's core is placed with its
/// origin at zero.
pub(crate) struct TurningCast<'a> {
    pub first: Option<&'a Sweep<'a>>,
    pub second: &'a Sweep<'a>,
    /// An upper bound on the coordinates of what stands still.
    pub magnitude: f64,
}

/// One side at one moment.
struct Side<'a> {
    core: Core<'a>,
    turn: Vec3,
    arm: f64,
}

impl TurningCast<'_> {
    /// The fraction of the motion at the first touch, and the gap then; `None` if there is none by `until`.
    /// `clearance` is the distance from the start to anything at all. A shape that starts within its skin
    /// is stopped only by what it would come nearer to than that.
    pub fn time_of_impact(
        &self,
        until: f64,
        clearance: &dyn Fn() -> f64,
        gap_at: GapAt<'_>,
    ) -> Option<(f64, Gap)> {
        let skin = self.sum(|sweep| sweep.start.margin);
        if skin == 0.0 {
            return self.advance_to(0.0, until, gap_at);
        }
        let (first, second) = self.sides(0.0);
        let own = gap_at(first.as_ref().map(|side| &side.core), &second.core, Vec3::ZERO)?;
        let kept = (own.slab - self.sum(|sweep| sweep.start.shape.radius))
            .min(clearance())
            .clamp(0.0, skin);
        // The slack decides whether it is stopped, but not where, or a shape would creep closer.
        self.advance_to(kept - SKIN_SLACK * skin, 1.0, gap_at)?;
        self.advance_to(kept, until, gap_at)
    }

    fn sum(&self, value: impl Fn(&Sweep<'_>) -> f64) -> f64 {
        value(self.second) + self.first.map_or(0.0, value)
    }

    fn sides(&self, fraction: f64) -> (Option<Side<'_>>, Side<'_>) {
        fn side<'a>(sweep: &Sweep<'a>, fraction: f64) -> Side<'a> {
            let Placed { shape, pose, .. } = sweep.start;
            let pose = Pose { translation: Vec3::ZERO, ..pose }.turned_by(sweep.turn * fraction);
            Side { core: shape.body(&pose).core, turn: sweep.turn, arm: shape.arm() }
        }
        (self.first.map(|first| side(first, fraction)), side(self.second, fraction))
    }

    /// Advances until the shapes are `level` apart.
    fn advance_to(&self, level: f64, until: f64, gap_at: GapAt<'_>) -> Option<(f64, Gap)> {
        let motion = self.second.motion - self.first.map_or(Vec3::ZERO, |first| first.motion);
        let size =
            self.magnitude + self.sum(|sweep| sweep.start.shape.extent() + sweep.start.margin);
        let reach = level + self.sum(|sweep| sweep.start.shape.radius);
        let (mut fraction, mut last_normal) = (0.0, None);
        for steps in 0.. {
            let (first, second) = self.sides(fraction);
            let mut gap =
                gap_at(first.as_ref().map(|side| &side.core), &second.core, motion * fraction)?;
            let tolerance = SHORT * (size + fraction * motion.sum_of_magnitudes())
                + self.sum(|sweep| sweep.leeway);
            let room = gap.slab - reach;
            if room <= tolerance || steps == MAX_STEPS {
                // Between cores that almost touch, the normal is mostly rounding. The last one is better.
                if gap.distance < 1e3 * tolerance {
                    gap.normal = last_normal.unwrap_or(gap.normal);
                }
                return Some((fraction, gap));
            }
            let sides =
                [first.as_ref().map(|side| (side, -gap.normal)), Some((&second, gap.normal))];
            fraction +=
                safe_step(sides, room - tolerance / 2.0, gap.normal.dot(motion), until - fraction)?;
            last_normal = Some(gap.normal);
        }
        None
    }
}

/// How long the sides surely keep `room` above zero. Each comes with the direction from the separating
/// plane toward it, and the motion parts them at the rate `parting`. `None` if that is longer than `most`.
fn safe_step(
    sides: [Option<(&Side<'_>, Vec3)>; 2],
    room: f64,
    parting: f64,
    most: f64,
) -> Option<f64> {
    // The parabola of the points that are lowest after `step`: its height, slope and downward curvature.
    let parabola = |step: f64| {
        sides.iter().flatten().fold(
            [room, parting, 0.0],
            |[height, slope, curvature], &(side, up)| {
                let tilt = up.cross(side.turn);
                let (point, _) = side.core.support(-(up + tilt * step));
                let above_the_lowest = (point.dot(up) + side.core.reach(-up)).max(0.0);
                [
                    height + above_the_lowest,
                    slope + point.dot(tilt),
                    curvature + tilt.length() * side.turn.length() * side.arm,
                ]
            },
        )
    };
    let (mut step, mut refinements) = (most, 0);
    loop {
        let [height, slope, curvature] = parabola(step);
        let left = height + step * (slope - step * curvature / 2.0);
        if left >= 0.0 {
            return (refinements > 0).then_some(step);
        } else if refinements == REFINEMENTS {
            return Some(step * room / (room - left));
        }
        let root = (slope * slope + 2.0 * curvature * height).sqrt();
        step = step.min(if slope <= 0.0 {
            2.0 * height / (root - slope)
        } else {
            (root + slope) / curvature
        });
        refinements += 1;
    }
}
