//! A kinematic character controller (collide and slide): along walls, up slopes and steps, and down
//! onto the ground, which may move.

mod mover;
mod platform;

use crate::convex::Convex;
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::query::{Crossing, Geometry, InstanceId, Manifold, Part, QueryOptions};
use crate::volume::check_length;
use mover::{Mover, to_sole};
use platform::Platform;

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
    /// Whether it moves and turns with the instance of a [`Scene`](crate::Scene) that it stands on; by default false.
    /// With it, do not add the platform's speed to the motion.
    pub rides_platforms: bool,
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
    /// What it walked into hardest. Nothing is moved for you.
    pub pushed: Option<Push>,
    /// How far its platform carried it, before its own motion. Keep this up in a jump, to keep the platform's speed.
    pub carried: Vec3,
    /// The degrees by which its platform turned it, counter-clockwise about its up. They are part of the new pose.
    pub turned: f64,
}

impl Movement {
    /// In a scene, the instance that it stands on.
    pub fn standing_on(&self) -> Option<InstanceId> {
        self.ground?.part.instance()
    }
}

/// What a [`Character`] walked into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Push {
    /// What it belongs to, with the instance in a scene.
    pub part: Part,
    /// Where it was touched.
    pub point: Vec3,
    /// The level motion that it blocked. To push it along, move it by this.
    pub motion: Vec3,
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
/// what it last stood on.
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
    platform: Option<Platform>,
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
            rides_platforms: false,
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
        let CharacterOptions { up, skin, max_slope, step_height, snap_distance, .. } = options;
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
            platform: None,
            manifolds: Vec::new(),
            crossings: Vec::new(),
        })
    }

    /// Its shape now.
    pub fn shape(&self) -> &Convex {
        &self.shape
    }

    /// Takes another shape, as for crouching, and gives the pose at which its lowest point stays where it was. If there is
    /// no room there, as for standing up under a ledge, it keeps its shape and gives `None`. Its options stay as they are.
    ///
    /// # Errors
    /// If the new pose is past the limit of coordinates.
    pub fn change_shape(
        &mut self,
        world: &dyn Geometry,
        pose: Pose,
        shape: Convex,
    ) -> Result<Option<Pose>, Error> {
        self.change_shape_with(world, pose, shape, &QueryOptions::default())
    }

    /// The same with options, such as a group that holds the character's own instance.
    ///
    /// # Errors
    /// As [`change_shape`](Self::change_shape).
    pub fn change_shape_with(
        &mut self,
        world: &dyn Geometry,
        pose: Pose,
        shape: Convex,
        query: &QueryOptions<'_>,
    ) -> Result<Option<Pose>, Error> {
        let CharacterOptions { up, skin, .. } = self.options;
        let lift = to_sole(&shape, &pose, up) - to_sole(&self.shape, &pose, up);
        let pose = pose.with_translation(pose.translation() + up * lift)?;
        // A shape with a wider foot may dip into a slope, from which the next move lifts it. Only what leaves no room counts.
        let mover = Mover::new(world, query, &shape, &self.options, pose);
        let freed = mover.depenetrate(pose.translation(), &mut self.manifolds, &mut self.crossings);
        let leeway = self.options.step_height + 2.0 * skin;
        let Some(position) =
            freed.filter(|&position| (position - pose.translation()).length() <= leeway)
        else {
            return Ok(None);
        };
        let pose = pose.with_translation(position)?;
        self.shape = shape;
        self.platform = self.platform.map(|platform| platform.left_at(position));
        Ok(Some(pose))
    }

    /// Moves from `pose` by as much of `motion` as the world allows. Gravity is yours to add to it.
    ///
    /// A character that [rides platforms](CharacterOptions::rides_platforms) first follows what its platform has done
    /// since the last call. Then it leaves what it overlaps, walks the level part of the motion, at full length uphill
    /// too, and last rises or falls. It does not slip on ground that it can stand on.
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
        let motion = motion.into();
        motion.check(|| "the motion".to_owned())?;
        let mover = Mover::new(world, query, &self.shape, &self.options, pose);
        let (ridden, turned) =
            self.platform.and_then(|platform| platform.carry(&mover)).unwrap_or((pose, 0.0));
        let ridden = ridden.with_translation(ridden.translation())?;
        let moved = self.slide(world, ridden, motion, query)?;
        self.platform = Platform::under(world, &moved).filter(|_| self.options.rides_platforms);
        Ok(Movement { carried: ridden.translation() - pose.translation(), turned, ..moved })
    }

    fn slide(
        &mut self,
        world: &dyn Geometry,
        pose: Pose,
        motion: Vec3,
        query: &QueryOptions<'_>,
    ) -> Result<Movement, Error> {
        let (options, mover) =
            (&self.options, Mover::new(world, query, &self.shape, &self.options, pose));
        let still = Movement {
            pose,
            ground: None,
            wall: None,
            hit_ceiling: false,
            is_crushed: false,
            pushed: None,
            carried: Vec3::ZERO,
            turned: 0.0,
        };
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
            return Ok(Movement { ground, is_crushed: true, ..still });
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
            pushed: stride.push,
            ..still
        })
    }
}
