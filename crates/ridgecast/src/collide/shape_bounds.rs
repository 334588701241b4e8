//! Lower bounds on the distance and the time from a shape to the boxes of a tree.

use super::traverse::Bound;
use super::underside::Underside;
use crate::convex::support::Core;
use crate::math::{Pose, Vec3, greater};
use crate::volume::{Aabb, Bounding};

/// Seen from a frame, the shape is padded by this share of its distance from the frame's origin.
const PADDING: f64 = 1e-14;

/// The boxes around a shape's core, relative to the shape's position.
#[derive(Clone, Copy)]
pub(super) struct ShapeBounds {
    /// The shape's position.
    pub origin: Vec3,
    pub underside: Underside,
    pub motion: Vec3,
    /// Along the axes of the tree's boxes.
    pub aligned: Aabb,
    /// An oriented box: the shape's rotation, and the box in its own frame. It is there only if it may be
    /// much tighter than `aligned`.
    pub own: Option<(Pose, Aabb)>,
}

impl ShapeBounds {
    #[inline(always)]
    fn relative(&self, bounds: &Aabb) -> Aabb {
        self.underside.deepened(&bounds.moved(-self.origin))
    }

    fn in_frame(&self, frame: &Pose, Shape { core, padding, is_round }: Shape<'_>) -> Self {
        let (origin, turn) =
            (frame.local_point(self.origin), Pose { translation: Vec3::ZERO, ..*frame });
        let reach = |sign: f64| Vec3::from(frame.axes.map(|axis| core.reach(axis * sign) * sign));
        let rounding = PADDING * origin.sum_of_magnitudes();
        let (own_turn, own) = self.own.unwrap_or((Pose::IDENTITY, self.aligned));
        Self {
            origin,
            underside: Underside::NONE,
            motion: frame.local_vector(self.motion),
            aligned: Aabb::from_ordered(reach(-1.0), reach(1.0)).grown(padding + rounding),
            own: (!is_round).then(|| (own_turn.seen_from(&turn), own.grown(rounding))),
        }
    }
}

/// What it takes to fit the boxes anew in another frame.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    pub core: &'a Core<'a>,
    pub padding: f64,
    /// Whether every box around it is about as good.
    pub is_round: bool,
}

/// The distance from the core.
pub(super) struct Distance<'a>(pub Shape<'a>, pub ShapeBounds);

impl Bound for Distance<'_> {
    #[inline(always)]
    fn of(&self, bounds: &Aabb) -> f64 {
        let (ShapeBounds { aligned, own, .. }, bounds) = (&self.1, self.1.relative(bounds));
        let turned = |(turn, own): &(Pose, Aabb)| own.squared_distance(&bounds.seen_from(turn));
        greater(aligned.squared_distance(&bounds), own.as_ref().map_or(0.0, turned)).sqrt()
    }

    #[inline(never)]
    fn in_frame(&self, frame: &Pose) -> Self {
        Self(self.0, self.1.in_frame(frame, self.0))
    }
}

/// The fraction of its motion at which the core comes within `reach`.
pub(super) struct Arrival<'a> {
    shape: Shape<'a>,
    bounds: ShapeBounds,
    reach: f64,
    aligned: Mover,
    own: Option<Mover>,
}

/// A box, with the reciprocals of its motion.
struct Mover(Aabb, [f64; 3]);

impl Mover {
    #[inline(always)]
    fn new(bounds: Aabb, motion: Vec3) -> Self {
        Self(bounds, motion.to_array().map(|along| 1.0 / along))
    }

    #[inline(always)]
    fn entry(&self, bounds: &Aabb) -> f64 {
        let reached = Aabb::from_ordered(bounds.min() - self.0.max(), bounds.max() - self.0.min());
        reached.entry(&(Vec3::ZERO, self.1)).unwrap_or(f64::INFINITY)
    }
}

impl<'a> Arrival<'a> {
    #[inline(always)]
    pub fn new(shape: Shape<'a>, bounds: ShapeBounds, reach: f64) -> Self {
        let own = bounds.own.as_ref();
        Self {
            shape,
            bounds,
            reach,
            aligned: Mover::new(bounds.aligned.grown(reach), bounds.motion),
            own: own
                .map(|(turn, own)| Mover::new(own.grown(reach), turn.local_vector(bounds.motion))),
        }
    }
}

impl Bound for Arrival<'_> {
    #[inline(always)]
    fn of(&self, bounds: &Aabb) -> f64 {
        let bounds = self.bounds.relative(bounds);
        match (self.aligned.entry(&bounds), &self.bounds.own, &self.own) {
            (first, Some((turn, _)), Some(own)) if first <= 1.0 => {
                greater(first, own.entry(&bounds.seen_from(turn)))
            }
            (first, ..) => first,
        }
    }

    #[inline(never)]
    fn in_frame(&self, frame: &Pose) -> Self {
        Self::new(self.shape, self.bounds.in_frame(frame, self.shape), self.reach)
    }
}
