//! Continuous collision detection: the time of impact of shapes that move and turn.
//!
//! rapier asks this for every fast body, and holds the body back to that time. A body that rolls or slides is in
//! touch all along, and must not be held back by the ground that already carries it. So unless the caller wants to stop
//! at any touch, only a motion that would take a shape deeper than a small allowance counts.

use crate::casts::{ATTEMPTS, Touch, earliest, time_within_reach};
use crate::convert::{refused, wide, wide_pose};
use crate::pair::Pair;
use crate::pieces::Piece;
use rapier3d::math::Real;
use rapier3d::parry::query::{NonlinearRigidMotion, ShapeCastHit, Unsupported};
use ridgecast::{Geometry, Impact, Pose, Vec3};
use std::f64::consts::{FRAC_PI_2, TAU};

/// The allowance, as a share of half the shape's thickness. A flat shape gets a tenth of this share of its radius.
const ALLOWANCE: f64 = 0.05;
/// The chords that stand for a curved path stray from it by at most this share of the allowance.
const STRAY: f64 = 0.1;
const MOST_CHORDS: f64 = 1024.0;
const MOST_TURNS: f64 = 100.0;

/// A steady motion in `f64`, which turns about its centre.
struct Motion {
    start: Pose,
    centre: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

impl Motion {
    fn new(motion: &NonlinearRigidMotion) -> Result<Self, Unsupported> {
        let start = wide_pose(&motion.start)?;
        let centre = start.transform_point(wide(motion.local_center));
        Ok(Self { start, centre, velocity: wide(motion.linvel), spin: wide(motion.angvel) })
    }

    fn pose_at(&self, time: f64) -> Result<Pose, Unsupported> {
        let (rate, mut pose) = (self.spin.length(), self.start);
        let mut arm = pose.translation() - self.centre;
        if rate * time != 0.0 {
            let (sine, cosine) = (rate * time / 2.0).sin_cos();
            let Vec3 { x, y, z } = self.spin * (sine / rate);
            let turn = Pose::from_quaternion([x, y, z, cosine], Vec3::ZERO).map_err(refused)?;
            (pose, arm) = (turn * pose, turn.transform_vector(arm));
        }
        pose.with_translation(self.centre + self.velocity * time + arm).map_err(refused)
    }
}

/// The way of the other shape over the terrain.
struct Path<'a> {
    pair: Pair<'a>,
    ground: Motion,
    other: Motion,
    start: f64,
    duration: f64,
    allowance: f64,
}

impl<'a> Path<'a> {
    fn pair_at(&self, time: f64) -> Result<Pair<'a>, Unsupported> {
        let in_collider = self.ground.pose_at(time)?.inverse() * self.other.pose_at(time)?;
        Ok(Pair { pose: self.pair.ground.to_terrain * in_collider, ..self.pair })
    }

    /// A sweep turns a piece about its own origin, which goes straight. If that is not the centre of the turn, its
    /// arc is followed in chords. An arc of the angle a and the radius r lies within r a² / 8 of its chord.
    fn chords(&self, piece: &Piece) -> usize {
        let origin = piece.origin(&self.other.start);
        let [own, ground] = [&self.other, &self.ground].map(|it| it.spin.length() * self.duration);
        let travel = (self.other.velocity - self.ground.velocity).length() * self.duration;
        let bend = (origin - self.other.centre).length() * (own + ground).powi(2)
            + (origin - self.ground.centre).length() * ground.powi(2)
            + 2.0 * travel * ground;
        let for_arcs = (bend / (8.0 * STRAY * self.allowance)).sqrt();
        for_arcs.max((own + ground) / FRAC_PI_2).ceil().clamp(1.0, MOST_CHORDS) as usize
    }

    /// The time of the first impact on a path that is shifted on the terrain.
    fn sweep(&self, piece: &Piece, shift: Vec3) -> Result<Option<(f64, Impact)>, Unsupported> {
        let chords = self.chords(piece);
        let (step, mut from) = (self.duration / chords as f64, self.pair.shifted(shift)?.pose);
        for chord in 0..chords {
            let time = self.start + chord as f64 * step;
            let to = self.pair_at(time + step)?.shifted(shift)?.pose;
            let sweep = piece.at(from, 0.0)?.moving_to(piece.pose(to)).map_err(refused)?;
            if let Some(impact) = self.pair.ground.terrain().sweep(&sweep) {
                return Ok(Some((time + impact.fraction * step, impact)));
            }
            from = to;
        }
        Ok(None)
    }

    fn touch(
        &self,
        piece: &Piece,
        (time, impact): (f64, Impact),
    ) -> Result<Touch<'a>, Unsupported> {
        Ok(Touch::new(time, self.pair_at(time)?, piece, &impact, 0.0))
    }

    fn first_touch(&self, piece: &Piece) -> Result<Option<Touch<'a>>, Unsupported> {
        if let Some(gap) = self.pair.deepest(piece, 0.0)? {
            return Ok(Some(Touch { time: self.start, pair: self.pair, gap }));
        }
        self.sweep(piece, Vec3::ZERO)?.map(|found| self.touch(piece, found)).transpose()
    }

    /// Sweeps the path lifted by the allowance, which most bodies pass at once. `speed` bounds that of any point.
    fn first_blow(&self, piece: &Piece, speed: f64) -> Result<Option<Touch<'a>>, Unsupported> {
        let is_under_way = |time: f64| (time - self.start) * speed > self.allowance / 4.0;
        // Ground with an underside can be met from below, where up is no way out.
        let has_underside = self.pair.ground.terrain().thickness().is_finite();
        let mut shift = if has_underside { Vec3::ZERO } else { Vec3::Z * self.allowance };
        for attempt in 0..ATTEMPTS {
            let Some(found) = self.sweep(piece, shift)? else { return Ok(None) };
            if is_under_way(found.0) {
                // A shape that starts clear of the ground stops where it truly touches.
                let exact = self.sweep(piece, Vec3::ZERO)?.filter(|exact| is_under_way(exact.0));
                return self.touch(piece, exact.unwrap_or(found)).map(Some);
            }
            // The shape starts this deep. To stop it here would pin it, and the solver has that contact.
            // A sweep that starts in an overlap does not tell the way out, but a contact does.
            let start = self.pair.shifted(shift)?;
            let way_out =
                start.deepest(piece, self.allowance)?.map_or(found.1.normal, |gap| gap.normal);
            shift = shift + way_out * (self.allowance * f64::from(1 << attempt));
        }
        Ok(None)
    }
}

/// `motions` are in the caller's order, and `times` are the start and the end.
pub fn cast(
    pair: &Pair<'_>,
    motions: [&NonlinearRigidMotion; 2],
    times: [Real; 2],
    stop_at_penetration: bool,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    let ground = Motion::new(motions[usize::from(pair.is_flipped)])?;
    let other = Motion::new(motions[usize::from(!pair.is_flipped)])?;
    let [start, end] = times.map(f64::from);
    let (ball, thickness) =
        (pair.other.compute_local_bounding_sphere(), pair.other.ccd_thickness());
    let (middle, radius) = (other.start.transform_point(wide(ball.center)), f64::from(ball.radius));
    let at_rim = |it: &Motion| it.spin.length() * ((middle - it.centre).length() + radius);
    let speed = (other.velocity - ground.velocity).length() + at_rim(&other) + at_rim(&ground);
    let duration = (end - start)
        .min(time_within_reach(pair, speed))
        .min(MOST_TURNS * TAU / (other.spin.length() + ground.spin.length()));
    if duration < 0.0 {
        return Ok(None);
    }
    let allowance = ALLOWANCE * f64::from(thickness).max(radius / 10.0);
    let mut path = Path { pair: *pair, ground, other, start, duration, allowance };
    path.pair = path.pair_at(start)?;
    earliest(&path.pair, 0.0, |piece| match stop_at_penetration {
        true => path.first_touch(piece),
        false => path.first_blow(piece, speed),
    })
}
