//! Internal edge removal between convex solids that stand flush, such as the boxes of a floor.
//!
//! Taken alone, a box pushes a shape out through its nearest side, even if the next box covers that
//! side. Such a contact is replaced by that of the face which the two boxes continue.

use super::contacts::ON_FACE;
use super::surroundings::Surroundings;
use crate::convex::{Convex, Placed};
use crate::math::{Pose, Vec3};
use crate::query::{ConvexPair, Manifold};

/// The manifold of `piece` and `shape` as the level as a whole would give it, if any.
pub(crate) fn smoothed(
    piece: &Placed<'_>,
    shape: &Placed<'_>,
    manifold: Manifold,
    around: &Surroundings<'_>,
) -> Option<Manifold> {
    let (point, normal) = (manifold.deepest().points[0], manifold.normal);
    let eye = shape.shape.body(&shape.pose).core.centre();
    let is_covered = piece.shape.radius() == 0.0
        && (around.neighbours.any)(
            &shape.bounds().grown(2.0 * around.probe + manifold.deepest().depth.abs()),
            &mut |_| true,
        )
        && (around.covers(point, normal)
            || around.obstacle(eye, point + normal * around.probe).is_some());
    let face = is_covered.then(|| nearest_flush_face(piece, shape, [eye, point], around)).flatten();
    let Some(face) = face.filter(|face| face.dot(normal) < ON_FACE) else { return Some(manifold) };
    ConvexPair::contacts_on_face(piece, shape, face, manifold.deepest()).or_else(|| {
        let nearest = |point: &Placed<'_>| Some(ConvexPair::default().distance(piece, point));
        (!around.has_stand_in(shape, &nearest)).then_some(manifold)
    })
}

/// The normal of the face that the shape is least deep behind, of those that a neighbour continues
/// at the contact, and that the shape's centre can have come through.
fn nearest_flush_face(
    piece: &Placed<'_>,
    shape: &Placed<'_>,
    [eye, contact]: [Vec3; 2],
    around: &Surroundings<'_>,
) -> Option<Vec3> {
    let origin = piece.pose.translation;
    let [own, other] = [piece, shape].map(|placed| {
        placed
            .shape
            .body(&Pose { translation: placed.pose.translation - origin, ..placed.pose })
            .core
    });
    let is_inside = ConvexPair::default().overlaps(piece, &Convex::point_at(eye));
    let mut best = (f64::INFINITY, None);
    own.for_each_face(&mut |normal, offset| {
        let height = |point: Vec3| (point - origin).dot(normal) - offset;
        let is_flush_at = |point: Vec3| {
            let foot = point - normal * height(point);
            around.is_within(around.probe, foot) && !around.covers(foot, normal)
        };
        let depth = offset + other.reach(-normal);
        // A hollow mesh hides a face without covering it, so the face must also be in sight.
        let is_reached = || match height(eye) >= 0.0 {
            true => {
                around.obstacle(eye, contact + normal * (around.probe - height(contact))).is_none()
            }
            false => is_inside || is_flush_at(eye),
        };
        if depth < best.0 && is_flush_at(contact) && is_reached() {
            best = (depth, Some(normal));
        }
    });
    best.1
}
