//! The parts of one move: leaving overlaps, striding, stepping up, rising and landing.

use super::{CharacterOptions, Footing, Push};
use crate::convex::{Convex, Placed, Sweep};
use crate::math::{Pose, Ray, Vec3};
use crate::query::{Crossing, Geometry, Impact, Manifold, QueryOptions};

/// Each crease of the ground takes one sweep, so this bounds how many one move can climb over.
const MAX_SLIDES: usize = 24;
/// A floor and two walls stop any drift.
const MAX_DRIFTS: usize = 3;
const MAX_PUSHES: usize = 16;

/// How far a turned shape reaches below its origin.
pub(super) fn to_sole(shape: &Convex, pose: &Pose, up: Vec3) -> f64 {
    shape.body(&Pose { translation: Vec3::ZERO, ..*pose }).core.reach(-up) + shape.radius()
}

/// What all the steps of one move share.
pub(super) struct Mover<'a> {
    pub world: &'a dyn Geometry,
    pub query: &'a QueryOptions<'a>,
    pub shape: &'a Convex,
    pub options: &'a CharacterOptions,
    pub pose: Pose,
    pub least_cosine: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub end: Vec3,
    pub wall: Option<Vec3>,
    pub push: Option<Push>,
}

impl<'a> Mover<'a> {
    pub fn new(
        world: &'a dyn Geometry,
        query: &'a QueryOptions<'a>,
        shape: &'a Convex,
        options: &'a CharacterOptions,
        pose: Pose,
    ) -> Self {
        // The slack lets it stand on a slope of exactly the limit.
        let least_cosine = libm::cos(options.max_slope.to_radians()) - 1e-6;
        Self { world, query, shape, options, pose, least_cosine }
    }

    fn placed(&self, position: Vec3) -> Placed<'_> {
        let pose = Pose { translation: position, ..self.pose };
        Placed { margin: self.options.skin, ..self.shape.at(pose) }
    }

    /// Returns where the motion ends, and what stopped it.
    fn sweep(&self, from: Vec3, motion: Vec3) -> (Vec3, Option<Impact>) {
        let impact = self.world.sweep_with(&Sweep::new(self.placed(from), motion), self.query);
        (from + motion * impact.map_or(1.0, |impact| impact.fraction), impact)
    }

    /// Follows a motion that is not the character's own, and slides along whatever is in the way.
    pub fn drift(&self, mut position: Vec3, mut motion: Vec3) -> Vec3 {
        for _ in 0..MAX_DRIFTS {
            let impact;
            (position, impact) = self.sweep(position, motion);
            let Some(Impact { fraction, normal, .. }) = impact else { break };
            let rest = motion * (1.0 - fraction);
            motion = rest - normal * rest.dot(normal);
        }
        position
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.options.up) >= self.least_cosine
    }

    /// Pushes the shape out of what it overlaps, and out of its skin where there is room. `None` if it is
    /// crushed; `manifolds` are then those at the start.
    pub fn depenetrate(
        &self,
        start: Vec3,
        manifolds: &mut Vec<Manifold>,
        crossings: &mut Vec<Crossing>,
    ) -> Option<Vec3> {
        let CharacterOptions { up, skin, .. } = *self.options;
        // How far the skin is pressed in, and along which normal.
        let mut pressure = |position: Vec3| {
            self.world.contacts_with(&self.placed(position), self.query, manifolds);
            let pushes =
                manifolds.iter().map(|manifold| (manifold.deepest().depth + skin, manifold.normal));
            pushes.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or((0.0, up))
        };
        let (mut position, mut before, mut best) = (start, start, (f64::INFINITY, start));
        for _ in 0..MAX_PUSHES {
            let (depth, normal) = pressure(position);
            if depth <= skin / 10.0 {
                return Some(position);
            } else if depth < best.0 {
                best = (depth, position);
            }
            // On walkable ground the push is straight up, or the character would creep downhill.
            let push = if self.is_walkable(normal) {
                up * (depth / normal.dot(up))
            } else {
                normal * depth
            };
            if self.passes_through_a_surface(position, push, crossings) {
                break;
            }
            (before, position) = (position, position + push);
        }
        // Between two walls the pushes go back and forth, and the most room is halfway.
        let halfway = (before + position) * 0.5;
        let at_halfway = pressure(halfway).0;
        let (depth, position) = if at_halfway < best.0 { (at_halfway, halfway) } else { best };
        if depth <= 1.1 * skin {
            return Some(position);
        }
        pressure(start);
        None
    }

    /// Whether a push would carry the shape's centre through a mesh, or from the air into a solid.
    fn passes_through_a_surface(
        &self,
        position: Vec3,
        push: Vec3,
        crossings: &mut Vec<Crossing>,
    ) -> bool {
        let centre = self.shape.body(&self.placed(position).pose).core.centre();
        let Ok(ray) = Ray::between(centre, centre + push) else { return false };
        self.world.cast_ray_all_with(&ray, self.query, crossings);
        let near = self.options.skin / 100.0;
        crossings.iter().map(|crossing| crossing.hit).filter(|hit| hit.distance > near).any(|hit| {
            let is_sheet = hit.part.triangle().is_some() && hit.part.cell().is_none();
            is_sheet
                || !self.world.overlaps_with(
                    &Convex::point_at(hit.point - ray.direction() * near),
                    self.query,
                )
        })
    }

    /// The level part of a move. It climbs walkable ground without changing its heading, and slides
    /// along walls.
    pub fn stride(&self, start: Vec3, wish: Vec3) -> Stride {
        let (up, mut stride) = (self.options.up, Stride { end: start, wall: None, push: None });
        let (mut level, mut floor, mut last_wall) = (wish, up, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let climb = (-level.dot(floor) / floor.dot(up)).max(0.0);
            let (end, impact) = self.sweep(stride.end, level + up * climb);
            stride.end = end;
            let Some(Impact { fraction, normal, point, part }) = impact else { break };
            level = level * (1.0 - fraction);
            if self.is_walkable(normal) {
                floor = normal;
                continue;
            }
            stride.wall = Some(normal);
            // Where a ceiling meets rising ground, the two together act as a wall.
            let barrier = if normal.dot(up) < 0.0 && climb > 0.0 {
                normal + floor * (-normal.dot(up) / floor.dot(up))
            } else {
                normal
            };
            let Some(wall) = (barrier - up * barrier.dot(up)).unit() else { break };
            let motion = wall * level.dot(wall).min(0.0);
            if motion.length() > stride.push.map_or(0.0, |push| push.motion.length()) {
                stride.push = Some(Push { part, point, motion });
            }
            level = level - motion;
            let is_cornered =
                level.dot(last_wall) < -1e-6 * level.length() && wall.dot(last_wall) < 0.5;
            if is_cornered || level.dot(wish) <= 1e-12 * wish.dot(wish) {
                break;
            }
            last_wall = wall;
        }
        stride
    }

    /// Stair stepping: up, ahead and down again. `None` unless that gets farther than `blocked`,
    /// and lands on ground at most a step higher.
    pub fn step_up(&self, start: Vec3, wish: Vec3, blocked: &Stride) -> Option<Stride> {
        let CharacterOptions { up, skin, step_height, .. } = *self.options;
        let raised = self.sweep(start, up * step_height).0;
        let over = self.stride(raised, wish);
        let (end, footing) = self.land(over.end, (over.end - start).dot(up) + skin)?;
        let sole = blocked.end.dot(up) - to_sole(self.shape, &self.pose, up) - skin;
        let is_gain = (end - blocked.end).dot(wish) > 1e-3 * wish.dot(wish);
        (is_gain && footing.point.dot(up) - sole <= step_height + skin / 10.0)
            .then_some(Stride { end, ..over })
    }

    /// The vertical part of a move, which slips along what is too steep. Returns the end, the
    /// footing, and whether it was stopped.
    pub fn rise(&self, mut position: Vec3, rise: f64) -> (Vec3, Option<Footing>, bool) {
        let (wish, mut last) = (self.options.up * rise, None::<Vec3>);
        let mut motion = wish;
        for _ in 0..MAX_SLIDES {
            if motion.dot(wish) <= 1e-12 * wish.dot(wish) {
                break;
            }
            let impact;
            (position, impact) = self.sweep(position, motion);
            let Some(impact @ Impact { fraction, normal, .. }) = impact else { break };
            if let Some(footing) = self.footing(&impact).filter(|_| rise < 0.0) {
                return (position, Some(footing), true);
            } else if rise > 0.0 && self.is_walkable(-normal) {
                return (position, None, true);
            }
            let rest = motion * (1.0 - fraction);
            motion = rest - normal * rest.dot(normal);
            if let Some(last) = last.filter(|last| motion.dot(*last) < 0.0) {
                let crease = last.cross(normal).unit().unwrap_or_default();
                motion = crease * rest.dot(crease);
                // Wedged between two steep faces, it stands on their crease.
                let across = self.options.up - crease * crease.dot(self.options.up);
                if let Some(normal) = across
                    .unit()
                    .filter(|&up| rise < 0.0 && last.dot(normal) < 0.9 && self.is_walkable(up))
                {
                    return (
                        position,
                        Some(Footing { point: impact.point, normal, part: impact.part }),
                        true,
                    );
                }
            }
            last = Some(normal);
        }
        (position, None, false)
    }

    pub fn land(&self, from: Vec3, drop: f64) -> Option<(Vec3, Footing)> {
        let (end, impact) = self.sweep(from, self.options.up * -drop);
        Some((end, self.footing(&impact?)?))
    }

    /// The footing at an impact, if it is walkable. A round foot on the edge of a step gets a steep
    /// normal, so a ray checks the top of the step instead.
    fn footing(&self, &Impact { point, normal, part, .. }: &Impact) -> Option<Footing> {
        let CharacterOptions { up, skin, .. } = *self.options;
        if self.is_walkable(normal) {
            return Some(Footing { point, normal, part });
        }
        let inward = (up * normal.dot(up) - normal).unit().filter(|_| normal.dot(up) > 0.0)?;
        let above = point + inward * (skin / 16.0) + up * skin;
        let hit = self
            .world
            .cast_ray_with(&Ray::between(above, above - up * (2.0 * skin)).ok()?, self.query)?;
        let top = hit.normal * hit.normal.dot(up).signum();
        self.is_walkable(top).then_some(Footing { point, normal: top, part: hit.part })
    }
}
