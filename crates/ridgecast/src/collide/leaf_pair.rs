//! The leaf test of a pair query: the intersection and distance of the triangles in two leaves.

use super::tree_pair::{BoxedNode, TreePair};
use super::triangle_intersection::triangles_meet;
use crate::convex::closed_form::nearest_on_segments;
use crate::convex::gap::Gap;
use crate::convex::gjk::WarmStart;
use crate::convex::minkowski::CorePair;
use crate::convex::support::Core;
use crate::math::exact::area_vector;
use crate::math::{Vec3, greater};
use crate::query::sealed::DONE;
use crate::query::triangle_tree::{MAX_SLOTS, TreeTriangle};
use crate::query::{Part, Separation};
use crate::simd::lanes::set_bits;
use crate::volume::Aabb;
use arrayvec::ArrayVec;
use std::ops::ControlFlow::{self, Break};

/// A triangle in its own tree's frame and in the first one's.
struct LeafTriangle {
    face: TreeTriangle,
    slot: usize,
    corners: [Vec3; 3],
    /// The box around the triangle or its prism, in the first tree's frame.
    bounds: Aabb,
}

/// Two separating planes, perpendicular to the way from one leaf to the other. They touch
/// the triangles themselves, so they bound the distance much more tightly than boxes do.
struct Slab {
    /// How far each triangle of either leaf reaches toward the other.
    reaches: [[f64; MAX_SLOTS]; 2],
    farthest: [f64; 2],
    slot_count: [usize; 2],
    /// The distance between the centres, across the planes.
    length: f64,
}

impl Slab {
    #[inline(always)]
    fn width(&self) -> f64 {
        self.length - self.farthest[0] - self.farthest[1]
    }

    #[inline(always)]
    fn width_between(&self, [first, second]: [usize; 2]) -> f64 {
        self.length - self.reaches[0][first] - self.reaches[1][second]
    }

    /// One bit for each triangle of a leaf that may be within `limit` of the other leaf.
    #[inline(always)]
    fn slots_within(&self, side: usize, limit: f64) -> u64 {
        let least = self.length - self.farthest[1 - side] - limit;
        let within =
            (0..MAX_SLOTS).map(|slot| u64::from(self.reaches[side][slot] >= least) << slot);
        within.sum::<u64>() & ((1 << self.slot_count[side]) - 1)
    }
}

/// Takes two parts that meet, and a function that finds a point which they share.
type TakePair<'a> = dyn FnMut([Part; 2], &dyn Fn() -> Separation) -> ControlFlow<()> + 'a;

impl TreePair<'_> {
    /// Calls `take` for each pair of triangles or prisms that meet, until it breaks.
    pub fn for_each_meeting(&self, take: &mut TakePair<'_>) {
        let is_solid = self.has_solid();
        self.for_each_near(0.0, &mut |leaves, limit| {
            self.for_each_candidate(leaves, limit, |pair, limit| {
                let meet = triangles_meet(pair[0].corners, pair[1].corners)
                    || is_solid
                        && self.measure(pair, 0.0).is_some_and(|(gap, _)| gap.distance == 0.0);
                let locate = || {
                    let (gap, origin) = self.measure(pair, f64::INFINITY).unwrap_or_else(|| {
                        (Gap::exact(0.0, Vec3::Z, Vec3::ZERO), pair[0].corners[0])
                    });
                    separation(pair, &Gap { distance: 0.0, ..gap }, origin)
                };
                if meet && take(pair.map(|loaded| loaded.face.part), &locate).is_break() {
                    *limit = DONE;
                }
            });
        });
    }

    /// The least distance, if it is at most `limit`. Its points are in the first tree's frame.
    pub fn separation(&self, limit: f64) -> Option<Separation> {
        // An intersection test prunes far more than a distance search, so it goes first.
        let mut best = None;
        self.for_each_meeting(&mut |_, locate| {
            best = Some(locate());
            Break(())
        });
        if best.is_some() {
            return best;
        }
        self.for_each_near(limit, &mut |leaves, limit| {
            self.for_each_candidate(leaves, limit, |pair, limit| {
                if slab_between(pair) <= *limit + self.padding || self.has_solid() {
                    let found = self
                        .measure(pair, *limit)
                        .filter(|(gap, _)| best.is_none() || gap.distance < *limit);
                    if let Some((gap, origin)) = found {
                        // Parallel faces would otherwise tie in every pair of their triangles.
                        best = Some(separation(pair, &gap, origin));
                        *limit = gap.distance - self.tie;
                    }
                }
            });
        });
        best
    }

    /// The slab between two leaves, or `None` if it is wider than `limit`. If a side is solid, the
    /// slab has no width and rules nothing out.
    #[inline(always)]
    fn slab(&self, leaves: [&BoxedNode<'_>; 2], limit: f64) -> Option<Slab> {
        let slot_count = [0, 1].map(|side| self.sides[side].tree.slot_count(leaves[side].node));
        let mut slab =
            Slab { reaches: [[0.0; MAX_SLOTS]; 2], farthest: [0.0; 2], slot_count, length: 0.0 };
        let centres = leaves.map(BoxedNode::centre);
        let apart = self.in_first_frame(1, centres[1]) - centres[0];
        let across = match leaves.iter().any(|leaf| leaf.long_axis().is_some()) {
            true => self.between_spines(leaves),
            false => apart,
        };
        if let Some(toward) = across.unit().filter(|_| !self.has_solid()) {
            let directions = [toward, self.sides[0].other_pose.local_vector(-toward)];
            // Until its triangles are loaded, the second leaf's box stands in for them.
            (slab.length, slab.farthest[1]) =
                (apart.dot(toward) - self.padding, leaves[1].reach(directions[1]));
            for side in 0..2 {
                let (node, centre) = (leaves[side].node, centres[side]);
                slab.reaches[side] = self.sides[side].tree.reaches(node, centre, directions[side]);
                slab.farthest[side] =
                    slab.reaches[side][..slot_count[side]].iter().copied().fold(f64::MIN, greater);
                if slab.width() > limit {
                    return None;
                }
            }
        }
        (slab.width() <= limit).then_some(slab)
    }

    /// The shortest way from the middle line of one leaf to that of the other.
    #[inline(never)]
    fn between_spines(&self, [first, second]: [&BoxedNode<'_>; 2]) -> Vec3 {
        let other = second.spine().map(|end| self.in_first_frame(1, end));
        let [from, to] = nearest_on_segments(first.spine(), other);
        to - from
    }

    fn has_solid(&self) -> bool {
        self.sides.iter().any(|side| side.underside.is_solid())
    }

    /// Visits the pairs whose boxes are within the limit.
    #[inline(always)]
    fn for_each_candidate(
        &self,
        leaves: [&BoxedNode<'_>; 2],
        limit: &mut f64,
        mut visit: impl FnMut([&LeafTriangle; 2], &mut f64),
    ) {
        let is_near = |one: &Aabb, other: &Aabb, limit: f64| {
            limit >= 0.0 && one.squared_distance(other) <= (limit + self.padding).powi(2)
        };
        let Some(slab) = self.slab(leaves, *limit) else { return };
        let (mut seconds, mut around) = (ArrayVec::<_, MAX_SLOTS>::new(), Aabb::EMPTY);
        let first_bounds = leaves[0].bounds();
        self.for_each_loaded(1, leaves[1], slab.slots_within(1, *limit), |second| {
            if is_near(&second.bounds, &first_bounds, *limit) {
                around = around.union(&second.bounds);
                seconds.push(second);
            }
        });
        if seconds.is_empty() {
            return;
        }
        self.for_each_loaded(0, leaves[0], slab.slots_within(0, *limit), |first| {
            if is_near(&first.bounds, &around, *limit) {
                for second in &seconds {
                    if slab.width_between([first.slot, second.slot]) <= *limit
                        && is_near(&first.bounds, &second.bounds, *limit)
                    {
                        visit([&first, second], limit);
                    }
                }
            }
        });
    }

    #[inline(always)]
    fn for_each_loaded(
        &self,
        side: usize,
        leaf: &BoxedNode<'_>,
        slots: u64,
        mut visit: impl FnMut(LeafTriangle),
    ) {
        let (tree, underside) = (self.sides[side].tree, self.sides[side].underside);
        for slot in set_bits::<MAX_SLOTS>(slots) {
            let Some(face) = tree.triangle(leaf.node, slot) else { continue };
            let [a, b, c] = face.corners;
            let corners = [
                self.in_first_frame(side, a),
                self.in_first_frame(side, b),
                self.in_first_frame(side, c),
            ];
            let bounds = match underside.is_solid() {
                true => Aabb::of_points(
                    underside.prism(face.corners).map(|at| self.in_first_frame(side, at)),
                ),
                false => Aabb::of_points(corners),
            };
            visit(LeafTriangle { face, slot, corners, bounds });
        }
    }

    #[inline(always)]
    fn in_first_frame(&self, side: usize, point: Vec3) -> Vec3 {
        if side == 0 { point } else { self.sides[0].other_pose.transform_point(point) }
    }

    /// The gap, and the origin that its point is relative to.
    fn measure(&self, pair: [&LeafTriangle; 2], limit: f64) -> Option<(Gap, Vec3)> {
        let origin = pair[0].corners[0];
        let [first, second] = [0, 1].map(|side| match self.sides[side].underside {
            underside if underside.is_solid() => {
                let prism = underside.prism(pair[side].face.corners);
                Core::Prism(prism.map(|at| self.in_first_frame(side, at) - origin))
            }
            _ => Core::Triangle(pair[side].corners.map(|at| at - origin)),
        });
        let cores = CorePair { first: &first, second: &second, shift: Vec3::ZERO };
        let gap = cores.distance(limit, &mut WarmStart::default())?;
        pair.iter()
            .all(|loaded| area_vector(loaded.face.corners) != Vec3::ZERO)
            .then_some((gap, origin))
    }
}

fn separation(pair: [&LeafTriangle; 2], gap: &Gap, origin: Vec3) -> Separation {
    Separation::new(gap, [0.0; 2], origin, pair.map(|loaded| loaded.face.part))
}

/// A lower bound on the distance of two triangles: their separation along the line between the
/// centres of their boxes.
#[inline(always)]
fn slab_between([first, second]: [&LeafTriangle; 2]) -> f64 {
    let apart = second.bounds.centre() - first.bounds.centre();
    let along = |corners: &[Vec3; 3]| corners.map(|at| (at - first.corners[0]).dot(apart));
    let ([a, b, c], [d, e, f]) = (along(&first.corners), along(&second.corners));
    (d.min(e).min(f) - a.max(b).max(c)) / (apart.length() + f64::MIN_POSITIVE)
}
