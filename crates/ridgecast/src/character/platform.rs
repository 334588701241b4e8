//! Riding a platform: the character follows what the instance under it has done since the last move.

use super::Movement;
use super::mover::{Mover, to_sole};
use crate::math::{Pose, Vec3};
use crate::query::{Geometry, InstanceId, Part, QueryOptions};
use crate::scene::Scene;

#[derive(Clone, Copy, Debug)]
pub(super) struct Platform {
    id: InstanceId,
    /// The instance's pose at the end of the last move.
    pose: Pose,
    /// Where the character was then.
    position: Vec3,
}

fn scene_of(world: &dyn Geometry) -> Option<&Scene> {
    world.as_any().downcast_ref()
}

impl Platform {
    pub fn under(world: &dyn Geometry, moved: &Movement) -> Option<Self> {
        let id = moved.standing_on()?;
        Some(Self {
            id,
            pose: scene_of(world)?.instance(id).ok()?.pose,
            position: moved.pose.translation(),
        })
    }

    pub fn left_at(self, position: Vec3) -> Self {
        Self { position, ..self }
    }

    /// The pose that the platform takes the character to, and the degrees by which it turns it. `None` if the platform
    /// has not moved or is gone, or if the caller has put the character somewhere else.
    pub fn carry(&self, mover: &Mover<'_>) -> Option<(Pose, f64)> {
        let (scene, start, up) =
            (scene_of(mover.world)?, mover.pose.translation(), mover.options.up);
        let now = scene.instance(self.id).ok().filter(|now| now.pose != self.pose)?;
        ((start - self.position).length() <= mover.shape.size()).then_some(())?;
        // The character stays upright, so its sole follows the platform, and of the turn only the twist about up.
        let sole = start - up * to_sole(mover.shape, &mover.pose, up);
        let arm = self.pose.local_point(sole);
        let motion = (now.pose.translation() - self.pose.translation())
            + (now.pose.transform_vector(arm) - self.pose.transform_vector(arm));
        // A caller that carries the character itself must not see it carried twice.
        let shift = start - self.position;
        (shift.length() <= (shift - motion).length()).then_some(())?;
        let [x, y, z, w] = (now.pose * self.pose.inverse()).quaternion();
        let twist = 2.0 * libm::atan2(Vec3::new(x, y, z).dot(up) * w.signum(), w.abs());

        // The platform, and the other parts of its group, have made this motion already.
        let is_left_behind = |part: Part| {
            let group = || part.instance().and_then(|id| scene.instance(id).ok()?.group);
            part.instance() != Some(self.id)
                && (now.group.is_none() || group() != now.group)
                && mover.query.accepts(part)
        };
        let others: QueryOptions<'_> = mover.query.only(&is_left_behind);
        let end = Mover { query: &others, ..*mover }.drift(start, motion);
        // A product keeps the axes from drifting over many turns.
        let turned = mover.pose.turned_by(up * twist) * Pose::IDENTITY;
        Some((Pose { translation: end, ..turned }, twist.to_degrees()))
    }
}
