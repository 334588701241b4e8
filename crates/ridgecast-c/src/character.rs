//! The character controller

use crate::geometry::{RidgecastGeometry, shared_between_threads};
use crate::pointers::{Const, Mut, growable};
use crate::status::{RidgecastStatus, guard};
use crate::values::{Bool, RidgecastPart, RidgecastPose, RidgecastQueryOptions, RidgecastVec3};
use ridgecast::{Character, CharacterOptions, Movement};

/// A shape that moves by collide and slide. It remembers only what it last stood on.
pub struct RidgecastCharacter(Character);

const _: () = shared_between_threads::<RidgecastCharacter>();

/// How a character walks. Start from ridgecast_character_options_default().
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RidgecastCharacterOptions {
    pub struct_size: usize,
    /// Whether it moves and turns with the instance that it stands on; by default false.
    pub rides_platforms: Bool,
    pub up: RidgecastVec3,
    /// The gap that it keeps to everything; above zero.
    pub skin: f64,
    /// The steepest ground that it stands on and climbs, in degrees below 90.
    pub max_slope: f64,
    /// The highest ledge that it walks onto.
    pub step_height: f64,
    /// How far it drops to stay on the ground.
    pub snap_distance: f64,
}
growable!(RidgecastCharacterOptions, snap_distance);

impl From<CharacterOptions> for RidgecastCharacterOptions {
    fn from(options: CharacterOptions) -> Self {
        Self {
            struct_size: 0,
            rides_platforms: options.rides_platforms.into(),
            up: options.up.into(),
            skin: options.skin,
            max_slope: options.max_slope,
            step_height: options.step_height,
            snap_distance: options.snap_distance,
        }
    }
}

/// Where a character got to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastMovement {
    pub struct_size: usize,
    pub pose: RidgecastPose,
    /// Whether it stands on something, which the `ground` fields describe.
    pub has_ground: Bool,
    /// Whether a wall or a steep slope turned it aside, whose normal is `wall`.
    pub has_wall: Bool,
    /// Whether it walked into something, which the `pushed` fields describe.
    pub has_pushed: Bool,
    /// Whether something stopped it from rising.
    pub hit_ceiling: Bool,
    /// Whether it is squeezed into too small a gap. It then stays where it was.
    pub is_crushed: Bool,
    pub ground_point: RidgecastVec3,
    pub ground_normal: RidgecastVec3,
    pub ground_part: RidgecastPart,
    pub wall: RidgecastVec3,
    pub pushed_point: RidgecastVec3,
    /// The level motion that it blocked. To push it along, move it by this.
    pub pushed_motion: RidgecastVec3,
    pub pushed_part: RidgecastPart,
    /// How far its platform carried it.
    pub carried: RidgecastVec3,
    /// The degrees by which its platform turned it.
    pub turned: f64,
}
growable!(RidgecastMovement, turned);

impl From<Movement> for RidgecastMovement {
    fn from(moved: Movement) -> Self {
        let Movement { ground, wall, pushed, .. } = moved;
        Self {
            struct_size: 0,
            pose: moved.pose.into(),
            has_ground: ground.is_some().into(),
            has_wall: wall.is_some().into(),
            has_pushed: pushed.is_some().into(),
            hit_ceiling: moved.hit_ceiling.into(),
            is_crushed: moved.is_crushed.into(),
            ground_point: ground.map(|ground| ground.point).unwrap_or_default().into(),
            ground_normal: ground.map(|ground| ground.normal).unwrap_or_default().into(),
            ground_part: ground.map(|ground| ground.part).into(),
            wall: wall.unwrap_or_default().into(),
            pushed_point: pushed.map(|push| push.point).unwrap_or_default().into(),
            pushed_motion: pushed.map(|push| push.motion).unwrap_or_default().into(),
            pushed_part: pushed.map(|push| push.part).into(),
            carried: moved.carried.into(),
            turned: moved.turned,
        }
    }
}

/// Fills in the defaults for a convex shape of this size.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_character_options_default(
    shape: Const<RidgecastGeometry>,
    options: Mut<RidgecastCharacterOptions>,
) -> RidgecastStatus {
    guard(|| {
        options
            .record("options")?
            .put(CharacterOptions::for_shape(shape.get("shape")?.convex()?).into())
    })
}

/// A character with a convex shape. `options` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_character_new(
    shape: Const<RidgecastGeometry>,
    options: Const<RidgecastCharacterOptions>,
    character: Mut<*mut RidgecastCharacter>,
) -> RidgecastStatus {
    guard(|| {
        character.make("character", || {
            let shape = shape.get("shape")?.convex()?;
            let mut chosen = CharacterOptions::for_shape(shape);
            let given = options.read_optional(chosen.into(), "options")?;
            (chosen.up, chosen.rides_platforms) = (given.up.into(), given.rides_platforms.get());
            (chosen.skin, chosen.max_slope) = (given.skin, given.max_slope);
            (chosen.step_height, chosen.snap_distance) = (given.step_height, given.snap_distance);
            Ok(RidgecastCharacter(Character::with_options(shape.clone(), chosen)?))
        })
    })
}

/// Frees a character.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_character_free(character: Mut<RidgecastCharacter>) {
    character.free();
}

/// Moves from `pose` by as much of `motion` as the world allows. Gravity is yours to add. `pose` may be that of `movement`.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_character_move_and_slide(
    mut character: Mut<RidgecastCharacter>,
    world: Const<RidgecastGeometry>,
    pose: Const<RidgecastPose>,
    motion: RidgecastVec3,
    options: Const<RidgecastQueryOptions>,
    movement: Mut<RidgecastMovement>,
) -> RidgecastStatus {
    guard(|| {
        let (movement, options) = (movement.record("movement")?, options.query()?);
        let (world, pose) = (world.get("world")?.queries(), pose.get("pose")?.pose()?);
        let RidgecastCharacter(character) = character.get("character")?;
        movement.put(character.move_and_slide_with(world, pose, motion, &options)?.into())
    })
}

/// Takes another convex shape if there is room, as for crouching, and changes `pose` so that its lowest point stays.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_character_change_shape(
    mut character: Mut<RidgecastCharacter>,
    world: Const<RidgecastGeometry>,
    mut pose: Mut<RidgecastPose>,
    shape: Const<RidgecastGeometry>,
    options: Const<RidgecastQueryOptions>,
    has_changed: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let (has_changed, options) = (has_changed.slot("has_changed")?, options.query()?);
        let (world, shape) = (world.get("world")?.queries(), shape.get("shape")?.convex()?.clone());
        let (RidgecastCharacter(character), pose) =
            (character.get("character")?, pose.get("pose")?);
        let changed = character.change_shape_with(world, pose.pose()?, shape, &options)?;
        *pose = changed.map_or(*pose, Into::into);
        has_changed.put(changed.is_some().into())
    })
}
