/** The trees and rocks around a viewer, as lists of instances. */

import type { Objects, Terrain, Vec2, Vec3 } from "ridgecast";
import { TREE_REACH } from "../constants.js";

/** The side of the squares whose objects are kept, in metres. */
const TILE = 320;
/** Within this, objects are drawn with their whole model. Beyond it there are only trees, as simple crowns. */
const NEAR = 330;
const SECONDS_PER_CALL = 0.25;

/** For each rule, five numbers an object: its place from `origin`, its yaw in radians and its scale. */
export interface Stands {
  origin: Vec3;
  near: Float32Array[];
  far: Float32Array[];
  isComplete: boolean;
}

export class Woods {
  readonly #tiles = new Map<string, Objects>();
  readonly #isTree: boolean[];

  constructor(private readonly terrain: Terrain) {
    const rules = terrain.recipe.scatter ?? [];
    this.#isTree = rules.map(({ model }) => model === "conifer" || model === "broadleaf");
  }

  forget(centre: Vec2, radius: number): void {
    for (const tile of tilesAround(centre, radius)) this.#tiles.delete(tile.join());
  }

  /** Places the nearest objects that are missing, for a short while, and lists all that it has. */
  around(viewer: Vec3): Stands {
    const altitude = Math.max(0, viewer[2] - this.terrain.heightAt(viewer));
    const isWooded = this.#isTree.length > 0 && altitude < TREE_REACH;
    const wanted = isWooded ? tilesAround(viewer, Math.sqrt(TREE_REACH ** 2 - altitude ** 2)) : [];
    const cells = Math.round(TILE / this.terrain.lattice.cellSize[0]);
    const deadline = performance.now() + 1000 * SECONDS_PER_CALL;
    const kept = new Map<string, Objects>();
    for (const [x, y] of wanted) {
      let objects = this.#tiles.get([x, y].join());
      if (!objects && performance.now() < deadline) {
        objects = this.terrain.objects({ origin: [x * cells, y * cells], size: cells + 1 });
      }
      if (objects) kept.set([x, y].join(), objects);
    }
    this.#tiles.clear();
    kept.forEach((objects, name) => this.#tiles.set(name, objects));
    return { ...this.#list(viewer), isComplete: kept.size === wanted.length };
  }

  #list(origin: Vec3): Omit<Stands, "isComplete"> {
    const [near, far] = [0, 1].map(() => this.#isTree.map((): number[] => []));
    for (const { rule, position, yaw, scale } of this.#tiles.values()) {
      for (let at = 0; at < rule.length; at++) {
        const x = position[3 * at] - origin[0];
        const y = position[3 * at + 1] - origin[1];
        const z = position[3 * at + 2] - origin[2];
        const squared = x * x + y * y + z * z;
        const lists =
          squared < NEAR ** 2 ? near : this.#isTree[rule[at]] && squared < TREE_REACH ** 2 && far;
        if (lists) lists[rule[at]].push(x, y, z, (yaw[at] * Math.PI) / 180, scale[at]);
      }
    }
    const packed = (lists: number[][]): Float32Array[] =>
      lists.map((list) => new Float32Array(list));
    return { origin, near: packed(near), far: packed(far) };
  }
}

/** The tiles that a circle may touch, the nearest first. */
function tilesAround(centre: Vec2 | Vec3, radius: number): Vec2[] {
  const span = (axis: number): number[] =>
    [-radius, radius].map((end) => Math.floor((centre[axis] + end) / TILE));
  const away = ([x, y]: Vec2): number =>
    Math.hypot((x + 0.5) * TILE - centre[0], (y + 0.5) * TILE - centre[1]);
  const [[west, east], [south, north], tiles] = [span(0), span(1), [] as Vec2[]];
  for (let y = south; y <= north; y++) for (let x = west; x <= east; x++) tiles.push([x, y]);
  return tiles
    .filter((tile) => away(tile) < radius + TILE * Math.SQRT1_2)
    .sort((a, b) => away(a) - away(b));
}
