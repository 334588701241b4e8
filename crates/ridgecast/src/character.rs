//! A kinematic character controller (collide and slide): along walls, up slopes and steps, and down
//! onto the ground.

use crate::convex::{Convex, Placed, Sweep};
use crate::error::Error;
use crate::math::{Pose, Ray, Vec3};
use crate::query::{Crossing, Geometry, Impact, Manifold, Part, QueryOptions};
use crate::volume::check_length;

/// Each crease of the ground takes one sweep, so this bounds how many one move can climb over.
const MAX_SLIDES: usize = 24;

const MAX_PUSHES: usize = 16;

/// How a [`Character`] walks. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterOptions {
    /// Which way is up; by default z.
    pub up: Vec3,
    /// The gap kept to everything; above zero. A wider one is steadier, and shows as floating.
    pub skin: f64,
    /// The steepest ground that it stands on and climbs, in degrees below 90; by default 45.
    pub max_slope: f64,
    /// The highest ledge that it walks onto.
    pub step_height: f64,
    /// How far it drops to stay on the ground, when it walks downhill or off a step.
    pub snap_distance: f64,
}

/// Where a [`Character`] got to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// The new pose.
    pub pose: Pose,
    /// What it stands on, unless it is in the air or slipping down something too steep.
    pub ground: Option<Footing>,
    /// The normal of the last wall or steep slope that turned it aside.
    pub wall: Option<Vec3>,
    /// Whether something stopped it from rising.
    pub hit_ceiling: bool,
    /// Whether it is squeezed into a gap that is too small for it, with no way out but through a
    /// surface. It then stays where it was.
    pub is_crushed: bool,
}

/// What a [`Character`] stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footing {
    /// The place.
    pub point: Vec3,
    /// The ground's unit normal there.
    pub normal: Vec3,
    /// What it belongs to.
    pub part: Part,
}

/// A kinematic character controller: a shape that moves by collide and slide. It remembers only
/// whether it last stood on the ground.
///
/// ```
/// use ridgecast::{Character, Convex, HeightField, Pose};
///
/// let ground = HeightField::new(vec![0.0; 9], [3, 3], 10.0)?;
/// let mut walker = Character::new(Convex::capsule(0.4, 0.5)?)?;
///
/// let moved = walker.move_and_slide(&ground, Pose::at([5.0, 5.0, 1.0])?, [1.0, 0.0, -0.5])?;
/// assert!(moved.ground.is_some() && moved.pose.translation().x == 6.0);
/// # Ok::<(), ridgecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Character {
    shape: Convex,
    options: CharacterOptions,
    was_grounded: bool,
    manifolds: Vec<Manifold>,
    crossings: Vec<Crossing>,
}

impl CharacterOptions {
    /// The defaults for a shape of this size. With a height of 1.8 m, the skin is 1.8 cm, and it steps
    /// and snaps by 36 cm.
    pub fn for_shape(shape: &Convex) -> Self {
        let size = shape.size();
        Self {
            up: Vec3::Z,
            skin: 0.01 * size,
            max_slope: 45.0,
            step_height: 0.2 * size,
            snap_distance: 0.2 * size,
        }
    }
}

impl Character {
    /// A character with the [default options](CharacterOptions::for_shape).
    ///
    /// # Errors
    /// If the shape is a single point.
    pub fn new(shape: Convex) -> Result<Self, Error> {
        let options = CharacterOptions::for_shape(&shape);
        Self::with_options(shape, options)
    }

    /// A character with other options.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn with_options(shape: Convex, mut options: CharacterOptions) -> Result<Self, Error> {
        let CharacterOptions { up, skin, max_slope, step_height, snap_distance } = options;
        for (name, length) in
            [("skin", skin), ("step height", step_height), ("snap distance", snap_distance)]
        {
            check_length(length, || format!("the character's {name}"))?;
        }
        if skin == 0.0 {
            return Err(Error::invalid("the character's skin", skin, "use more than zero"));
        } else if !(0.0..90.0).contains(&max_slope) {
            return Err(Error::invalid(
                "the character's slope limit",
                max_slope,
                "use 0 to under 90 degrees",
            ));
        }
        let bad_up =
            || Error::invalid("the character's up", up.to_array(), "use a finite direction");
        up.check(|| "the character's up".to_owned())?;
        options.up = up.unit().ok_or_else(bad_up)?;
        Ok(Self {
            shape,
            options,
            was_grounded: false,
            manifolds: Vec::new(),
            crossings: Vec::new(),
        })
    }

    /// Moves from `pose` by as much of `motion` as the world allows. Gravity is yours to add to it.
    ///
    /// The character first leaves what it overlaps. Then it walks the level part of the motion, at full
    /// length uphill too, and last it rises or falls. It does not slip on ground that it can stand on.
    ///
    /// # Errors
    /// If the motion is not finite, or leads past the limit of coordinates.
    pub fn move_and_slide(
        &mut self,
        world: &dyn Geometry,
        pose: Pose,
        motion: impl Into<Vec3>,
    ) -> Result<Movement, Error> {
        self.move_and_slide_with(world, pose, motion, &QueryOptions::default())
    }

    /// The same with options, such as a group that holds the character's own instance.
    ///
    /// # Errors
    /// As [`move_and_slide`](Self::move_and_slide).
    pub fn move_and_slide_with(
        &mut self,
        world: &dyn Geometry,
        pose: Pose,
        motion: impl Into<Vec3>,
        query: &QueryOptions<'_>,
    ) -> Result<Movement, Error> {
        let (motion, options) = (motion.into(), &self.options);
        motion.check(|| "the motion".to_owned())?;
        // The slack lets it stand on a slope of exactly the limit.
        let least_cosine = libm::cos(options.max_slope.to_radians()) - 1e-6;
        let mover = Mover { world, query, shape: &self.shape, options, pose, least_cosine };
        let rise = motion.dot(options.up);

        let Some(start) =
            mover.depenetrate(pose.translation, &mut self.manifolds, &mut self.crossings)
        else {
            let ground =
                self.manifolds.iter().find(|manifold| mover.is_walkable(manifold.normal)).map(
                    |manifold| {
                        let contact = manifold.deepest();
                        Footing {
                            point: contact.points[0],
                            normal: manifold.normal,
                            part: contact.part,
                        }
                    },
                );
            self.was_grounded = ground.is_some();
            return Ok(Movement { pose, ground, wall: None, hit_ceiling: false, is_crushed: true });
        };
        let level = motion - options.up * rise;
        let mut stride = mover.stride(start, level);
        if stride.wall.is_some() && self.was_grounded && rise <= 0.0 {
            // A long stride may run into the step after next, where a shorter one would land.
            let mut shares = [1.0, 0.5, 0.25].into_iter();
            stride = shares
                .find_map(|share| mover.step_up(start, level * share, &stride))
                .unwrap_or(stride);
        }
        let (mut position, mut ground, is_stopped) = mover.rise(stride.end, rise);
        if ground.is_none() && rise <= 0.0 {
            let reach = if self.was_grounded { options.snap_distance } else { 0.0 };
            if let Some((landing, footing)) = mover.land(position, reach + options.skin) {
                (position, ground) = (landing, Some(footing));
            }
        }
        let pose = pose.with_translation(position)?;
        self.was_grounded = ground.is_some();
        Ok(Movement {
            pose,
            ground,
            wall: stride.wall,
            hit_ceiling: is_stopped && rise > 0.0,
            is_crushed: false,
        })
    }
}

/// What all the steps of one move share.
struct Mover<'a> {
    world: &'a dyn Geometry,
    query: &'a QueryOptions<'a>,
    shape: &'a Convex,
    options: &'a CharacterOptions,
    pose: Pose,
    least_cosine: f64,
}

#[derive(Clone, Copy)]
struct Stride {
    end: Vec3,
    wall: Option<Vec3>,
}

impl Mover<'_> {
    fn placed(&self, position: Vec3) -> Placed<'_> {
        let pose = Pose { translation: position, ..self.pose };
        Placed { margin: self.options.skin, ..self.shape.at(pose) }
    }

    /// Returns where the motion ends, and what stopped it.
    fn sweep(&self, from: Vec3, motion: Vec3) -> (Vec3, Option<Impact>) {
        let impact = self.world.sweep_with(&Sweep::new(self.placed(from), motion), self.query);
        (from + motion * impact.map_or(1.0, |impact| impact.fraction), impact)
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.options.up) >= self.least_cosine
    }

    /// Pushes the shape out of what it overlaps, and out of its skin where there is room. `None` if it is
    /// crushed; `manifolds` are then those at the start.
    fn depenetrate(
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
    fn stride(&self, start: Vec3, wish: Vec3) -> Stride {
        let (up, mut stride) = (self.options.up, Stride { end: start, wall: None });
        let (mut level, mut floor, mut last_wall) = (wish, up, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let climb = (-level.dot(floor) / floor.dot(up)).max(0.0);
            let (end, impact) = self.sweep(stride.end, level + up * climb);
            stride.end = end;
            let Some(Impact { fraction, normal, .. }) = impact else { break };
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
            level = level - wall * level.dot(wall).min(0.0);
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
    fn step_up(&self, start: Vec3, wish: Vec3, blocked: &Stride) -> Option<Stride> {
        let CharacterOptions { up, skin, step_height, .. } = *self.options;
        let raised = self.sweep(start, up * step_height).0;
        let over = self.stride(raised, wish);
        let (end, footing) = self.land(over.end, (over.end - start).dot(up) + skin)?;
        let sole = blocked.end.dot(up)
            - self.shape.body(&Pose { translation: Vec3::ZERO, ..self.pose }).core.reach(-up)
            - self.shape.radius()
            - skin;
        let is_gain = (end - blocked.end).dot(wish) > 1e-3 * wish.dot(wish);
        (is_gain && footing.point.dot(up) - sole <= step_height + skin / 10.0)
            .then_some(Stride { end, ..over })
    }

    /// The vertical part of a move, which slips along what is too steep. Returns the end, the
    /// footing, and whether it was stopped.
    fn rise(&self, mut position: Vec3, rise: f64) -> (Vec3, Option<Footing>, bool) {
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

    fn land(&self, from: Vec3, drop: f64) -> Option<(Vec3, Footing)> {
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
