/** Bouncing balls. The library finds their contacts, and this moves them. */

import { Convex, type Manifold, Scene, type Terrain, type Vec3 } from "ridgecast";
import { Vector3 } from "three";
import type { Crater } from "../address.js";
import { MOST_BALLS } from "../constants.js";
import { SEA_LEVEL, stepOf, using } from "./world.js";

const BALLS_PER_DROP = 12;
const TIME_STEP = 1 / 60;
const BOUNCE = 0.45;
/** The share of its speed that a rolling ball loses in a second. */
const DRAG = 0.35;
/** Balls stop after this long without a new drop or crater, so that the page can rest. */
const SECONDS_AWAKE = 40;

interface Ball {
  geometry: number;
  instance: number;
  radius: number;
  hue: number;
  position: Vector3;
  velocity: Vector3;
}

export class Balls {
  readonly #scene = new Scene();
  readonly #ground: number;
  readonly #balls = new Map<number, Ball>();
  #dropped = 0;
  #owed = 0;
  #awake = 0;

  constructor(terrain: Terrain) {
    this.#ground = this.#scene.addGeometry(terrain);
    this.#scene.insert(this.#ground);
  }

  free(): void {
    this.#scene.free();
  }

  dig(crater: Crater): void {
    this.#scene.addStep(this.#ground, stepOf(crater));
    if (this.#balls.size > 0) this.#awake = SECONDS_AWAKE;
  }

  /** Drops a spiral of them. The oldest make room. */
  drop([x, y, z]: Vec3, radius: number): void {
    for (let count = 0; count < BALLS_PER_DROP; count++) {
      const [angle, out] = [2.4 * count, 1.3 * radius * Math.sqrt(count)];
      const position = new Vector3(
        x + out * Math.cos(angle),
        y + out * Math.sin(angle),
        z + radius * (8 + 1.2 * count),
      );
      const geometry = using(Convex.sphere(radius), (sphere) => this.#scene.addGeometry(sphere));
      const instance = this.#scene.insert(
        geometry,
        { position: position.toArray() },
        { moving: true },
      );
      const hue = (this.#dropped++ * 0.618) % 1;
      this.#balls.set(instance, {
        geometry,
        instance,
        radius,
        hue,
        position,
        velocity: new Vector3(),
      });
    }
    for (const { instance, geometry } of [...this.#balls.values()].slice(0, -MOST_BALLS)) {
      this.#scene.remove(instance);
      this.#scene.removeGeometry(geometry);
      this.#balls.delete(instance);
    }
    this.#awake = SECONDS_AWAKE;
  }

  /** Five numbers for each ball: its place, its radius and its hue. Null while they rest. */
  advance(seconds: number): Float64Array | null {
    if (this.#awake <= 0) return null;
    this.#awake -= seconds;
    for (this.#owed += seconds; this.#owed >= TIME_STEP; this.#owed -= TIME_STEP) this.#step();
    const rows = [...this.#balls.values()].map(({ position, radius, hue }) => [
      ...position,
      radius,
      hue,
    ]);
    return new Float64Array(rows.flat());
  }

  #step(): void {
    const balls = [...this.#balls.values()];
    for (const { position, velocity, radius } of balls) {
      // Under true gravity, the large balls that suit a far view would seem to hang in the air.
      const gravity = Math.max(9.81, 8 * radius);
      const sunk = Math.max(0, Math.min(1, (SEA_LEVEL - position.z + radius) / (2 * radius)));
      velocity.z += gravity * (2.5 * sunk - 1) * TIME_STEP;
      velocity.multiplyScalar(1 - 4 * sunk * TIME_STEP);
      position.addScaledVector(velocity, TIME_STEP);
    }
    const poses = balls.map(({ position }) => ({ position: position.toArray() }));
    this.#scene.setPoses([...this.#balls.keys()], poses);
    for (const { instances, manifolds } of this.#scene.collide().pairs) {
      const [first, second] = instances.map((instance) => this.#balls.get(instance));
      for (const manifold of manifolds) separate(first, second, manifold, manifolds.length);
    }
  }
}

/** Pushes two bodies apart, and bounces them. The ground is undefined, and `among` manifolds share the push. */
function separate(
  first: Ball | undefined,
  second: Ball | undefined,
  manifold: Manifold,
  among: number,
): void {
  const normal = new Vector3(...manifold.normal);
  const depth = Math.max(...manifold.contacts.map((contact) => contact.depth)) / among;
  const closing = (first?.velocity.dot(normal) ?? 0) - (second?.velocity.dot(normal) ?? 0);
  const [one, other] = [first, second].map((ball) => (ball ? ball.radius ** -3 : 0));
  for (const [ball, share] of [
    [first, -one / (one + other)],
    [second, other / (one + other)],
  ] as const) {
    ball?.position.addScaledVector(normal, share * depth);
    ball?.velocity.addScaledVector(normal, share * (1 + BOUNCE) * Math.max(closing, 0));
    ball?.velocity.multiplyScalar(1 - (DRAG * TIME_STEP) / among);
  }
}
