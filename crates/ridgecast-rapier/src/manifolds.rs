//! Persistent contact manifolds: each contact inherits the impulses of the one that it continues, from which
//! the solver warm-starts.

use crate::pair::{Gap, Pair};
use crate::pieces::for_each_piece;
use rapier3d::math::Real;
use rapier3d::parry::query::{
    ContactManifold, ContactManifoldsWorkspace, TrackedContact, TypedWorkspaceData, Unsupported,
    WorkspaceData,
};
use rapier3d::parry::shape::PackedFeatureId;
use ridgecast::{ContactId, Vec3};
use smallvec::SmallVec;

/// A contact that slides onto another triangle gets another ID. It is still the same contact if its arm has
/// changed by less than this share, which is a turn of about 6°.
const SAME_ARM: f64 = 0.1;

/// What a contact is known by in the next step.
#[derive(Clone, Copy)]
struct Mark {
    piece: u32,
    id: ContactId,
    normal: Vec3,
    /// From the origin of the piece to the contact.
    arm: Vec3,
}

impl Mark {
    fn is(&self, other: &Self) -> bool {
        self.id == other.id && self.piece == other.piece
    }

    fn resembles(&self, other: &Self) -> bool {
        let is_near = |a: Vec3, b: Vec3| (a - b).length() <= SAME_ARM * a.length();
        self.piece == other.piece
            && is_near(self.arm, other.arm)
            && is_near(self.normal, other.normal)
    }
}

/// rapier also takes a pair's having a workspace as the sign that its number of manifolds may change.
#[derive(Clone, Default)]
struct Workspace {
    /// One for each point of the pair's manifolds, in order.
    marks: Vec<Mark>,
    /// Those of the step before, until a new contact claims them.
    unclaimed: Vec<Option<Mark>>,
}

impl WorkspaceData for Workspace {
    fn as_typed_workspace_data(&self) -> TypedWorkspaceData<'_> {
        TypedWorkspaceData::Custom
    }

    fn clone_dyn(&self) -> Box<dyn WorkspaceData> {
        Box::new(self.clone())
    }
}

/// Replaces the pair's manifolds with those within `prediction`.
pub fn update<M: Default + Clone, C: Default + Copy>(
    pair: &Pair<'_>,
    prediction: Real,
    manifolds: &mut Vec<ContactManifold<M, C>>,
    workspace: &mut Option<ContactManifoldsWorkspace>,
) -> Result<(), Unsupported> {
    workspace.take_if(|found| !found.0.is::<Workspace>());
    let own = workspace.get_or_insert_with(|| Workspace::default().into());
    let Workspace { marks, unclaimed } = own.0.downcast_mut().ok_or(Unsupported)?;
    unclaimed.clear();
    unclaimed.extend(marks.drain(..).map(Some));
    let points = manifolds.iter().flat_map(|manifold| &manifold.points);
    let impulses: SmallVec<[C; 8]> = points.map(|point| point.data).collect();
    unclaimed.truncate(impulses.len());

    let mut count = 0;
    let outcome = for_each_piece(pair.other, &mut |piece| {
        let origin = piece.pose(pair.pose).translation();
        pair.with_manifolds(piece, prediction.into(), |found| {
            for source in found {
                if count == manifolds.len() {
                    manifolds.push(ContactManifold::new());
                }
                let manifold = &mut manifolds[count];
                count += 1;
                manifold.points.clear();
                for point in source.contacts() {
                    let (normal, arm) = (source.normal, point.points[1] - origin);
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

    let points = manifolds.iter_mut().flat_map(|manifold| &mut manifold.points);
    for (point, mark) in points.zip(&*marks) {
        let find = |test: &dyn Fn(&Mark) -> bool| {
            unclaimed.iter().position(|old| old.as_ref().is_some_and(test))
        };
        let is_orphan = |old: &Mark| !marks.iter().any(|new| new.is(old));
        let found = find(&|old| old.is(mark))
            .or_else(|| find(&|old| old.resembles(mark) && is_orphan(old)));
        if let Some(at) = found {
            (point.data, unclaimed[at]) = (impulses[at], None);
        }
    }
    outcome
}
