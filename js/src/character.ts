/** The character controller. */

import type { Convex, Geometry } from "./geometry.js";
import { handleOf, native, ownedBy, Resource } from "./module.js";
import type { Part, Pose, QueryOptions, Vec3 } from "./values.js";

/** The lengths follow the shape's size unless they are given. */
export interface CharacterOptions {
  up?: Vec3;
  /** The gap that it keeps from all surfaces. */
  skin?: number;
  /** The steepest ground that it stands on, in degrees. */
  maxSlope?: number;
  stepHeight?: number;
  /** How far it follows ground that falls away. */
  snapDistance?: number;
  /** Whether the instance that it stands on carries it along. */
  ridesPlatforms?: boolean;
}

export interface Movement {
  pose: Required<Pick<Pose, "position" | "quaternion">>;
  /** What it stands on, unless it is in the air or slipping. */
  ground: { point: Vec3; normal: Vec3; part: Part } | null;
  standingOn: number | null;
  /** The normal of the last wall that turned it aside. */
  wall: Vec3 | null;
  hitCeiling: boolean;
  /** Whether it is squeezed into a gap with no way out. It then stays where it was. */
  isCrushed: boolean;
  /** What it walked into hardest. */
  pushed: { point: Vec3; motion: Vec3; part: Part } | null;
  /** How far its platform carried it, and by how many degrees that turned it. */
  carried: Vec3;
  turned: number;
}

/** Collides and slides. Gravity is part of the motion that you give it. */
export class Character extends Resource {
  constructor(shape: Convex, options?: CharacterOptions) {
    super(new (native().Character)(handleOf(shape), options));
  }

  moveAndSlide(world: Geometry, pose: Pose, motion: Vec3, options?: QueryOptions): Movement {
    const own = ownedBy(this, native().Character);
    return own.move_and_slide(handleOf(world), pose, motion, options) as Movement;
  }

  /** Crouches or stands up, with its feet where they are. Gives the new pose, or null if there is no room. */
  changeShape(
    world: Geometry,
    pose: Pose,
    shape: Convex,
    options?: QueryOptions,
  ): Movement["pose"] | null {
    const own = ownedBy(this, native().Character);
    return own.change_shape(handleOf(world), pose, handleOf(shape), options) as
      Movement["pose"] | null;
  }
}
