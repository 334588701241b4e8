/** Moves the camera, in flight or on foot. */

import type { Vec3 } from "ridgecast";
import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import { FARTHEST, type Viewpoint } from "../address.js";
import { REACH } from "../constants.js";
import type { Spot, Wishes } from "../input.js";
import type { Moment, Stride } from "../workers/physics.js";

const DEGREES_PER_PIXEL = 0.13;
const WALKING_SPEED = 5;
const HURRY = 3;
const CLEARANCE = 6;
const CEILING = 12_000;
const FAR_CORNER = new Vector3(FARTHEST, FARTHEST, CEILING);

export class Traveller {
  readonly camera = new PerspectiveCamera();
  isWalking = false;
  /** The camera glides toward this, which hides that a worker's answers come at their own pace. */
  readonly #goal = new Vector3();
  #yaw = 0;
  #pitch = 0;
  #floor = 0;
  #stride: Omit<Stride, "eye"> = { jumps: false };

  get eye(): Vec3 {
    return this.camera.position.toArray();
  }

  get viewpoint(): Viewpoint {
    return [...this.#goal.toArray(), this.#yaw, this.#pitch];
  }

  get stride(): Stride {
    return { ...this.#stride, eye: this.#goal.toArray() };
  }

  jumpTo([x, y, z, yaw, pitch]: Viewpoint): void {
    this.camera.position.copy(this.#goal.set(x, y, Math.min(z, CEILING)));
    [this.#yaw, this.#pitch, this.#floor] = [yaw, pitch, -Infinity];
  }

  /** Flies most of the way to a point, and stays above it. */
  approach(point: Vec3): void {
    const target = new Vector3(...point);
    const range = target.distanceTo(this.#goal);
    this.#goal.lerp(target, 0.7).z = Math.max(this.#goal.z, target.z + 0.08 * range);
  }

  takeOff(): void {
    this.#goal.z += 40;
  }

  /** Takes what the physics worker has found. */
  heed({ floor, eye }: Moment): void {
    this.#floor = floor;
    if (eye && this.isWalking) this.#goal.set(...eye);
  }

  direction([x, y]: Spot): Vec3 {
    const half = Math.tan(MathUtils.degToRad(this.camera.fov / 2));
    const viewed = new Vector3(x * half * this.camera.aspect, y * half, -1);
    return viewed.applyQuaternion(this.camera.quaternion).normalize().toArray();
  }

  /** Says whether the camera has moved. */
  advance(seconds: number, { move: [right, ahead, up], isHurried, drag, zoom }: Wishes): boolean {
    this.#yaw = (this.#yaw + DEGREES_PER_PIXEL * drag[0]) % 360;
    this.#pitch = MathUtils.clamp(this.#pitch + DEGREES_PER_PIXEL * drag[1], -88, 88);
    const [yaw, pitch] = [this.#yaw, this.#pitch].map(MathUtils.degToRad);
    const level = new Vector3(Math.cos(yaw), Math.sin(yaw), 0);
    const forward = level.clone().multiplyScalar(Math.cos(pitch)).setZ(Math.sin(pitch));
    const heading = new Vector3(level.y * right, -level.x * right, 0).addScaledVector(
      this.isWalking ? level : forward,
      ahead,
    );
    heading.clampLength(0, 1).multiplyScalar(isHurried ? HURRY : 1);

    const { position } = this.camera;
    const altitude = MathUtils.clamp(position.z - this.#floor, 0, 2000);
    if (this.isWalking) {
      this.#stride = {
        velocity: [WALKING_SPEED * heading.x, WALKING_SPEED * heading.y],
        jumps: up > 0,
      };
    } else {
      const speed = 40 + 0.9 * altitude;
      this.#stride = { jumps: false };
      this.#goal
        .addScaledVector(heading, speed * seconds)
        .addScaledVector(forward, 0.35 * speed * zoom);
      this.#goal.z = Math.max(this.#goal.z + 0.7 * speed * up * seconds, this.#floor + CLEARANCE);
      this.#goal.clamp(FAR_CORNER.clone().negate(), FAR_CORNER);
    }

    const gap = position.distanceTo(this.#goal);
    const eagerness = this.isWalking && gap < 5 ? 18 : 5;
    position.lerp(this.#goal, gap < 0.005 ? 1 : 1 - Math.exp(-eagerness * seconds));
    this.camera.lookAt(forward.add(position));
    // The further the near plane, the finer the depth buffer tells far ridges apart.
    const near = MathUtils.clamp(0.03 * altitude, 0.25, 8);
    Object.assign(this.camera, { near, far: 2 * REACH }).updateProjectionMatrix();
    return gap >= 0.005 || drag[0] !== 0 || drag[1] !== 0;
  }
}
