/** All that must be answered within a frame or two: clicks, the walker and the balls. */

import { Character, Convex, type Forest, type Recipe, type Vec2, type Vec3 } from "ridgecast";
import type { Crater, Settings, Viewpoint } from "../address.js";
import { Balls } from "./balls.js";
import { handOver } from "./handover.js";
import { outlook } from "./outlook.js";
import { Inhabitant, SEA_LEVEL, stepOf } from "./world.js";

const FARTHEST_CLICK = 20_000;
/** From the middle of the walker's capsule, up to its eyes and down to its feet. */
const [EYES, FEET] = [0.8, 0.9];
const [GRAVITY, JUMP] = [14, 6];

export interface Stride {
  eye: Vec3;
  /** Metres per second, for a walker. */
  velocity?: Vec2;
  jumps: boolean;
}

export interface Moment {
  /** The height of the ground or the sea under the eye. */
  floor: number;
  /** Where a walker's eye has got to. */
  eye?: Vec3;
  balls: Float64Array | null;
}

export class Physics extends Inhabitant {
  readonly #character = new Character(Convex.capsule(0.4, 0.5), {
    maxSlope: 55,
    stepHeight: 0.6,
    snapDistance: 0.8,
  });
  #walker?: { position: Vec3; rising: number; isStanding: boolean };
  #forest?: Forest;
  #balls?: Balls;

  override load(settings: Settings): void {
    super.load(settings);

    this.#forest?.free();
    this.#balls?.free();
    this.#balls = new Balls(this.terrain);
    this.#forest = this.#walker = undefined;
  }

  override dig(crater: Crater): void {
    super.dig(crater);
    this.#forest?.addStep(stepOf(crater));
    this.#balls?.dig(crater);
  }

  recipe(): Recipe {
    return this.terrain.recipe;
  }

  outlook(): Viewpoint {
    return outlook(this.terrain);
  }

  /** Where a ray meets the ground or the sea. */
  pick(eye: Vec3, direction: Vec3): Vec3 | null {
    const toSea = direction[2] < 0 ? (SEA_LEVEL - eye[2]) / direction[2] : Infinity;
    const maxDistance = Math.max(0, Math.min(toSea, FARTHEST_CLICK));
    const hit = this.terrain.castRay(eye, direction, { maxDistance });
    if (hit || toSea > FARTHEST_CLICK) return hit?.point ?? null;
    return [eye[0] + direction[0] * toSea, eye[1] + direction[1] * toSea, SEA_LEVEL];
  }

  drop(point: Vec3, radius: number): void {
    this.#balls?.drop(point, radius);
  }

  advance(seconds: number, { eye, velocity, jumps }: Stride): Moment {
    const floor = Math.max(this.terrain.heightAt(eye), SEA_LEVEL);
    const balls = this.#balls?.advance(seconds) ?? null;
    if (!velocity) {
      this.#walker = undefined;
      return handOver({ floor, balls });
    }
    const walker = (this.#walker ??= {
      position: [eye[0], eye[1], floor + FEET + 0.3],
      rising: 0,
      isStanding: false,
    });
    walker.rising = walker.isStanding && jumps ? JUMP : walker.rising - GRAVITY * seconds;
    const motion: Vec3 = [velocity[0] * seconds, velocity[1] * seconds, walker.rising * seconds];
    this.#forest ??= this.terrain.forest();
    const moved = this.#character.moveAndSlide(this.#forest, { position: walker.position }, motion);
    const [x, y, z] = moved.pose.position;
    // At sea it swims, with its eyes above the water.
    walker.position = [x, y, Math.max(z, SEA_LEVEL)];
    walker.isStanding = walker.rising <= 0 && (moved.ground !== null || z <= SEA_LEVEL);
    if (walker.isStanding || moved.hitCeiling) walker.rising = 0;
    return handOver({ floor, balls, eye: [x, y, walker.position[2] + EYES] });
  }
}
