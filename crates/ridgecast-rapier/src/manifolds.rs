//! Persistent contact manifolds: each contact inherits the impulses of the one that it continues, from which
//! the solver warm-starts. A shape at rest keeps its contacts, and only their distances are updated.

use crate::convert::narrow;
use crate::pair::{Gap, Pair};
use crate::pieces::for_each_piece;
use rapier3d::math::{Pose as RapierPose, Real, Vector};
use rapier3d::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, TrackedContact, TypedWorkspaceData, Unsupported,
    WorkspaceData,
};
use rapier3d::parry::shape::PackedFeatureId;
use ridgecast::{ContactId, Pose};
use smallvec::SmallVec;

/// A contact that slides onto another triangle gets another ID. It is still the same contact if its arm has
/// changed by less than this share, which is a turn of about 6°.
const SAME_ARM: Real = 0.1;
/// Contacts are kept until some point of the shape may have moved by this share of the prediction distance. By
/// default that is 1 mm, as on parry's own shapes. rapier's recycling of contacts cannot do this for us, since it
/// measures a turn at the rim of the larger shape.
const DRIFT: f64 = 0.05;

/// What a contact is known by in the next step.
#[derive(Clone, Copy)]
struct Mark {
    piece: u32,
    id: ContactId,
    normal: Vector,
    /// From the origin of the piece to the contact.
    arm: Vector,
}

impl Mark {
    fn is(&self, other: &Self) -> bool {
        self.id == other.id && self.piece == other.piece
    }

    fn resembles(&self, other: &Self) -> bool {
        let is_near = |a: Vector, b: Vector| a.distance(b) <= SAME_ARM * a.length();
        self.piece == other.piece
            && is_near(self.arm, other.arm)
            && is_near(self.normal, other.normal)
    }
}

/// What a pair's manifolds were found for.
#[derive(Clone, Copy)]
struct Search {
    revision: u64,
    prediction: Real,
    pose: Pose,
}

impl Search {
    fn still_holds(&self, pair: &Pair<'_>, prediction: Real) -> bool {
        let room = DRIFT * f64::from(prediction)
            - (pair.pose.translation() - self.pose.translation()).length();
        if room < 0.0
            || (self.revision, self.prediction) != (pair.ground.revision, prediction)
            || pair.other.as_composite_shape().is_some_and(|parts| parts.is_deformable())
        {
            return false;
        }
        // The squares of the chords that the three axes turn through add up to twice that of the longest chord.
        let chords =
            pair.pose.axes().into_iter().zip(self.pose.axes()).map(|(now, then)| now - then);
        let chord = (chords.map(|chord| chord.dot(chord)).sum::<f64>() / 2.0).sqrt();
        let ball = pair.other.compute_local_bounding_sphere();
        chord * f64::from(ball.center.length() + ball.radius) <= room
    }
}

/// rapier also takes a pair's having a workspace as the sign that its number of manifolds may change.
#[derive(Clone, Default)]
struct Workspace {
    /// One for each point of the pair's manifolds, in order.
    marks: SmallVec<[Mark; 4]>,
    search: Option<Search>,
}

impl WorkspaceData for Workspace {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Brings the pair's manifolds up to date. `pos12` is the pose that the pair was made from.
pub fn update<M: Default + Clone, C: Default + Copy>(
    pair: &Pair<'_>,
    pos12: &RapierPose,
    prediction: Real,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    workspace.take_if(|found| !found.0.is::<Workspace>());
    let own = workspace.get_or_insert_with(|| Workspace::default().into());
    let Workspace { marks, search } = own.0.downcast_mut().ok_or(Unsupported)?;
    let points = manifolds.iter().flat_map(|manifold| &manifold.points);
    // rapier can clear the manifolds and keep the workspace.
    if search.is_some_and(|search| search.still_holds(pair, prediction))
        && points.clone().count() == marks.len()
    {
        manifolds.iter_mut().for_each(|manifold| manifold.update_separations(pos12));
        return Ok(());
    }

    let mut unclaimed: SmallVec<[(Mark, C); 16]> = SmallVec::new();
    marks.iter().zip(points).for_each(|(mark, point)| unclaimed.push((*mark, point.data)));
    let outcome = find(pair, prediction, manifolds, marks);
    *search = outcome.is_ok().then_some(Search {
        revision: pair.ground.revision,
        prediction,
        pose: pair.pose,
    });

    let points = manifolds.iter_mut().flat_map(|manifold| &mut manifold.points);
    for (point, mark) in points.zip(&*marks) {
        let is_orphan = |old: &Mark| !marks.iter().any(|new| new.is(old));
        let same = unclaimed.iter().position(|(old, _)| old.is(mark));
        let similar =
            || unclaimed.iter().position(|(old, _)| old.resembles(mark) && is_orphan(old));
        if let Some(at) = same.or_else(similar) {
            point.data = unclaimed.swap_remove(at).1;
        }
    }
    outcome
}

/// Replaces the manifolds and their marks with those within `prediction`.
fn find<M: Default + Clone, C: Default + Copy>(
    pair: &Pair<'_>,
    prediction: Real,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    marks: &mut SmallVec<[Mark; 4]>,
) -> Result<(), Unsupported> {
    marks.clear();
    let mut count = 0;
    let outcome = for_each_piece(pair.other, &mut |piece| {
        let origin = piece.origin(&pair.pose);
        pair.with_manifolds(piece, prediction.into(), |found| {
            for source in found {
                if count == manifolds.len() {
                    manifolds.push(ContactManifold::new());
                }
                let manifold = &mut manifolds[count];
                count += 1;
                manifold.points.clear();
                for point in source.contacts() {
                    let (normal, arm) = (narrow(source.normal), narrow(point.points[1] - origin));
                    marks.push(Mark { piece: piece.index, id: point.id(), normal, arm });
                    let contact = pair.contact(&Gap::new(piece, source, point));
                    (manifold.local_n1, manifold.local_n2) = (contact.normal1, contact.normal2);
                    (manifold.subshape1, manifold.subshape2) =
                        (contact.subshape1, contact.subshape2);
                    let (id, distance) = (PackedFeatureId::UNKNOWN, contact.dist);
                    manifold.points.push(TrackedContact::new(
                        contact.point1,
                        contact.point2,
                        id,
                        id,
                        distance,
                    ));
                }
            }
        })
    });
    manifolds.truncate(count);
    outcome
}
