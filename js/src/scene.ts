/** Instances of geometries, and their collisions. */

import { floats, toJson } from "./convert.js";
import { Geometry } from "./geometry.js";
import { handleOf, native } from "./module.js";
import type { Edit, Step } from "./recipe.js";
import type { Manifold, ObjectId, Pose, Region, Triples, Vec3 } from "./values.js";

export interface InstanceOptions {
  /** Two instances that are both not moving never collide. Either kind can be given a new pose. */
  moving?: boolean;
  scale?: number | Vec3;
  /** The layers that it is on, a bit each; by default the first. */
  layers?: number | bigint;
  /** Two instances collide only if each is on a layer that the other has here; by default all. */
  collidesWith?: number | bigint;
  /** Instances of one group never collide, and a query can pass over them. */
  group?: number;
  /** Instances of different environments never meet. One without is shared by all. */
  environment?: number;
}

export interface Collisions {
  /** A pair has manifolds only if one of the two is convex. */
  pairs: { instances: [number, number]; manifolds: Manifold[] }[];
  began: [number, number][];
  ended: [number, number][];
}

/** Its geometries and instances have indices that count up from 0. Those of removed ones are used again. */
export class Scene extends Geometry {
  /** @param margin Instances collide when they are this near. */
  constructor(margin = 0) {
    super(native().Handle.new_scene(margin));
  }

  /** Copies a geometry into the scene, for instances to share. Scenes do not nest. */
  addGeometry(geometry: Geometry): number {
    if (geometry instanceof Scene) throw new TypeError("a scene cannot hold a scene");
    return handleOf(this).add_geometry(handleOf(geometry));
  }

  /** Removes a geometry that no instance uses. */
  removeGeometry(geometry: number): void {
    handleOf(this).remove_geometry(geometry);
  }

  insert(geometry: number, pose?: Pose, options?: InstanceOptions): number {
    return handleOf(this).insert(geometry, pose, options);
  }

  remove(instance: number): void {
    handleOf(this).remove(instance);
  }

  /** Moves all of them, or none if one is at fault. The trees are refreshed once, so move a frame's in one call. */
  setPoses(instances: readonly number[], poses: readonly Pose[]): void {
    handleOf(this).set_poses(instances, [...poses]);
  }

  /** All that collides now, and what has changed since the last call. */
  collide(): Collisions {
    return handleOf(this).collide() as Collisions;
  }

  /** Edits the scene's copy of some ground. */
  edit(geometry: number, edit: Edit): Region | null {
    return handleOf(this).edit_in_scene(geometry, toJson(edit)) as Region | null;
  }

  addStep(geometry: number, step: Step): Region | null {
    return handleOf(this).add_step_in_scene(geometry, toJson(step)) as Region | null;
  }

  removeObject(geometry: number, id: ObjectId): boolean {
    return handleOf(this).remove_object_in_scene(geometry, id);
  }

  updateMesh(geometry: number, vertices: Triples): boolean {
    return handleOf(this).update_mesh_in_scene(geometry, floats("vertices", vertices));
  }
}
