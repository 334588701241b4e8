//! The static instances around one piece of a scene, and the triangles of those that are ground. Through
//! these, the seam between two tiles acts as any internal edge.

use super::traverse::for_each_in_box;
use crate::math::Vec3;
use crate::query::sealed::{Member, MemberKind};
use crate::query::triangle_tree::{TreeTriangle, TriangleTree};
use crate::volume::Aabb;

/// Corners within this share of their coordinates are one, whatever two poses made of them.
const SAME_PLACE: f64 = 1e-13;

/// Says whether a test holds for any neighbour that may meet a box.
type Search<'a> = dyn Fn(&Aabb, &mut dyn FnMut(&Member<'_>) -> bool) -> bool + 'a;

/// Boxes, points and the neighbours' poses are all in the frame of the surface.
pub(crate) struct Neighbours<'a> {
    pub any: &'a Search<'a>,
    /// Where that frame is in the scene.
    pub offset: Vec3,
}

impl Neighbours<'_> {
    pub const NONE: Self = Self { any: &|_, _| false, offset: Vec3::ZERO };

    /// The rounding error of a point of something within `bounds`.
    pub(super) fn slack(&self, point: Vec3, bounds: &Aabb) -> f64 {
        SAME_PLACE * (point.abs() + self.offset.abs() + bounds.size()).sum_of_magnitudes()
    }

    /// Whether `test` holds for a height field that has the same up as the surface.
    fn any_ground(
        &self,
        near: &Aabb,
        test: &mut dyn FnMut(&Member<'_>, &dyn TriangleTree) -> bool,
    ) -> bool {
        (self.any)(near, &mut |other| {
            let MemberKind::Triangles(tree) = other.kind else { return false };
            let is_upright = (other.pose.axes[2] - Vec3::Z).sum_of_magnitudes() < SAME_PLACE;
            tree.depth_of_solid() > 0.0 && is_upright && test(other, tree)
        })
    }

    /// Visits the triangles of ground in a box, until `visit` returns false.
    pub(super) fn for_each_in_box(
        &self,
        bounds: &Aabb,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    ) {
        let mut goes_on = true;
        self.any_ground(bounds, &mut |Member { pose, instance, .. }, tree| {
            for_each_in_box(tree, &bounds.placed(&pose.inverse()), &mut |face| {
                let corners = face.corners.map(|at| pose.transform_point(at));
                goes_on = goes_on
                    && visit(&TreeTriangle { corners, part: face.part.of_instance(*instance) });
                goes_on
            });
            !goes_on
        });
    }

    /// Visits those of them that share this corner of `face`.
    pub(super) fn for_each_at_corner(
        &self,
        face: &TreeTriangle,
        corner: usize,
        visit: &mut dyn FnMut(&TreeTriangle) -> bool,
    ) {
        let tip = face.corners[corner];
        let slack = self.slack(tip, &Aabb::of_points(face.corners));
        let snapped = |at: Vec3| {
            face.corners.into_iter().find(|&own| (own - at).abs().largest() <= slack).unwrap_or(at)
        };
        self.for_each_in_box(&Aabb::of_points([tip]).grown(slack), &mut |other| {
            let corners = other.corners.map(snapped);
            !corners.contains(&tip) || visit(&TreeTriangle { corners, ..*other })
        });
    }

    /// The height of the highest ground that holds the point.
    pub(super) fn ground_height(&self, point: Vec3) -> Option<f64> {
        let mut highest = None;
        self.any_ground(&Aabb::of_points([point]), &mut |Member { pose, .. }, tree| {
            let height =
                tree.ground_height(pose.local_point(point)).map(|z| z + pose.translation.z);
            highest = if height > highest { height } else { highest };
            false
        });
        highest
    }
}
