//! The arguments of shape queries: a shape with a pose, and a shape cast (a sweep).

use super::shape::{Convex, LocalCore};
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::volume::{Aabb, check_length};

/// Covers the rounding of a position that the caller computes, as a share of its coordinates.
const POSITION_ROUNDING: f64 = 8.0 * f64::EPSILON;
/// GJK may take a cylinder to touch what is nearer than this share of its size.
const CYLINDER_DOUBT: f64 = 1e-8;

/// A [`Convex`] with a pose and a margin. Make one with [`Convex::at`].
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    pub(crate) shape: &'a Convex,
    pub(crate) pose: Pose,
    pub(crate) margin: f64,
    /// Makes a distance query measure to surfaces, also from within a solid. The shape is then a point.
    pub(crate) sees_surfaces_only: bool,
}

/// A shape cast: a shape that moves in a straight line, and may [turn](Self::turning) as it goes. Make one
/// with [`Placed::moving`] or [`Placed::moving_to`].
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a> {
    /// Its margin is the skin.
    pub(crate) start: Placed<'a>,
    pub(crate) motion: Vec3,
    /// A rotation vector in radians.
    pub(crate) turn: Vec3,
    /// The metres by which the stop must stay clear, so that the caller finds no overlap there.
    pub(crate) leeway: f64,
}

impl Convex {
    /// This shape, placed for a query, without a margin.
    #[inline]
    pub fn at(&self, pose: Pose) -> Placed<'_> {
        Placed { shape: self, pose, margin: 0.0, sees_surfaces_only: false }
    }

    pub(crate) fn point_at(point: Vec3) -> Placed<'static> {
        static POINT: Convex = Convex::POINT;
        POINT.at(Pose { translation: point, ..Pose::IDENTITY })
    }
}

impl<'a> Placed<'a> {
    /// Sets the margin, also known as the speculative or skin distance. Whatever is within `metres`
    /// of the shape then counts as an overlap and gives a contact of negative depth, and a sweep
    /// stops that far short of it.
    ///
    /// # Errors
    /// If the margin is negative or not finite.
    #[inline]
    pub fn with_margin(self, metres: f64) -> Result<Self, Error> {
        check_length(metres, || "the margin".to_owned())?;
        Ok(Self { margin: metres, ..self })
    }

    /// The sweep from here by `motion`, which may be zero.
    ///
    /// # Errors
    /// If the motion is not finite.
    #[inline]
    pub fn moving(self, motion: impl Into<Vec3>) -> Result<Sweep<'a>, Error> {
        let motion = motion.into();
        motion.check(|| "the motion".to_owned())?;
        Ok(Sweep::new(self, motion))
    }

    /// A box around the shape and its margin.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.shape.bounds_at(&self.pose).grown(self.margin)
    }

    pub(crate) fn moved(&self, shift: Vec3) -> Self {
        Self { pose: Pose { translation: self.pose.translation + shift, ..self.pose }, ..*self }
    }

    #[inline]
    pub(crate) fn seen_from(&self, frame: &Pose) -> Self {
        Self { pose: self.pose.seen_from(frame), ..*self }
    }
}

impl<'a> Sweep<'a> {
    #[inline]
    pub(crate) fn new(start: Placed<'a>, motion: Vec3) -> Self {
        let is_cylinder = matches!(start.shape.core, LocalCore::Cylinder { .. });
        let doubt = if is_cylinder { CYLINDER_DOUBT * start.shape.extent() } else { 0.0 };
        Self {
            start,
            motion,
            turn: Vec3::ZERO,
            leeway: POSITION_ROUNDING * start.pose.translation.sum_of_magnitudes() + doubt,
        }
    }

    #[inline]
    pub(crate) fn seen_from(&self, frame: &Pose) -> Self {
        let leeway = self.leeway + POSITION_ROUNDING * frame.translation.sum_of_magnitudes();
        let (motion, turn) = (frame.local_vector(self.motion), frame.local_vector(self.turn));
        Self { start: self.start.seen_from(frame), motion, turn, leeway }
    }
}
