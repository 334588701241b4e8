/** The queries that every geometry answers, and the convex shapes that they take. */

import { floats, triple } from "./convert.js";
import { handleOf, native, Resource, wrap } from "./module.js";
import type {
  Aabb,
  BatchOptions,
  ClosestPoint,
  Crossing,
  Hit,
  Hits,
  Impact,
  Manifold,
  Pose,
  QueryOptions,
  RayOptions,
  Separation,
  ShapeOptions,
  SignedDistance,
  SweepOptions,
  Triples,
  Vec3,
} from "./values.js";

const RAY = new Float64Array(7);

function single(
  origin: Vec3,
  direction: Vec3,
  options?: RayOptions,
): [Float64Array, QueryOptions?] {
  [RAY[0], RAY[1], RAY[2]] = triple("origin", origin);
  [RAY[3], RAY[4], RAY[5]] = triple("direction", direction);
  const { maxDistance = Infinity, ...query } = options ?? {};
  RAY[6] = maxDistance;
  return [RAY, options && query];
}

function widened({ margin = 0, ...query }: ShapeOptions = {}): [number, QueryOptions] {
  return [margin, query];
}

function batch(
  origins: Triples,
  directions: Triples,
  { maxDistance = Infinity, ...query }: BatchOptions = {},
): [Float64Array, Float64Array, Float64Array, QueryOptions] {
  const limits = floats(
    "maxDistance",
    typeof maxDistance === "number" ? [maxDistance] : maxDistance,
  );
  return [floats("origins", origins), floats("directions", directions), limits, query];
}

/** Ground, a mesh, a convex shape or a scene. */
export abstract class Geometry extends Resource {
  /** A box around the surface, if there is one. */
  get bounds(): Aabb | null {
    return handleOf(this).bounds() as Aabb | null;
  }

  /** The nearest hit. A direction may have any length; distances are in metres. */
  castRay(origin: Vec3, direction: Vec3, options?: RayOptions): Hit | null {
    return handleOf(this).cast_ray(...single(origin, direction, options)) as Hit | null;
  }

  castRayAny(origin: Vec3, direction: Vec3, options?: RayOptions): boolean {
    return handleOf(this).cast_ray_any(...single(origin, direction, options));
  }

  /** Every crossing of the surface, the nearest first. */
  castRayAll(origin: Vec3, direction: Vec3, options?: RayOptions): Crossing[] {
    return handleOf(this).cast_ray_all(...single(origin, direction, options)) as Crossing[];
  }

  /** Many rays, far sooner than one by one. A single origin or direction serves for all. */
  castRays(origins: Triples, directions: Triples, options?: BatchOptions): Hits {
    return handleOf(this).cast_rays(...batch(origins, directions, options)) as Hits;
  }

  /** 1 for each ray that is blocked, and 0 for the others. */
  castRaysAny(origins: Triples, directions: Triples, options?: BatchOptions): Uint8Array {
    return handleOf(this).cast_rays_any(...batch(origins, directions, options));
  }

  /** The distances alone, infinite for a miss. */
  rayDistances(origins: Triples, directions: Triples, options?: BatchOptions): Float32Array {
    return handleOf(this).ray_distances(...batch(origins, directions, options));
  }

  closestPoint(point: Vec3, options?: QueryOptions): ClosestPoint | null {
    return handleOf(this).closest_point(point, options) as ClosestPoint | null;
  }

  signedDistance(point: Vec3, options?: QueryOptions): SignedDistance | null {
    return handleOf(this).signed_distance(point, options) as SignedDistance | null;
  }

  contains(point: Vec3, options?: QueryOptions): boolean {
    return handleOf(this).contains(point, options);
  }

  overlaps(shape: Convex, pose: Pose, options?: ShapeOptions): boolean {
    return handleOf(this).overlaps(handleOf(shape), pose, ...widened(options));
  }

  /** Where a shape touches. The normals point from this geometry to the shape. */
  contacts(shape: Convex, pose: Pose, options?: ShapeOptions): Manifold[] {
    return handleOf(this).contacts(handleOf(shape), pose, ...widened(options)) as Manifold[];
  }

  /** Where a moving shape first touches. */
  sweep(shape: Convex, pose: Pose, motion: Vec3, options: SweepOptions = {}): Impact | null {
    const { turn, margin = 0, ...query } = options;
    return handleOf(this).sweep(
      handleOf(shape),
      pose,
      margin,
      motion,
      turn,
      query,
    ) as Impact | null;
  }
}

/** A solid shape around the origin. Capsules and cylinders stand along z. */
export class Convex extends Geometry {
  private constructor(handle: never) {
    super(handle);
  }

  static sphere(radius: number): Convex {
    return wrap(Convex, native().Handle.sphere(radius));
  }

  static capsule(radius: number, halfHeight: number): Convex {
    return wrap(Convex, native().Handle.capsule(radius, halfHeight));
  }

  static cylinder(radius: number, halfHeight: number): Convex {
    return wrap(Convex, native().Handle.cylinder(radius, halfHeight));
  }

  static cuboid(halfExtents: Vec3): Convex {
    return wrap(Convex, native().Handle.cuboid(halfExtents));
  }

  static hull(points: Triples): Convex {
    return wrap(Convex, native().Handle.hull(floats("points", points)));
  }
}

/** The closest points of two geometries, unless one is empty. */
export function distance(
  first: Geometry,
  firstPose: Pose,
  second: Geometry,
  secondPose: Pose,
): Separation | null {
  return handleOf(first).distance(handleOf(second), firstPose, secondPose) as Separation | null;
}

export function intersects(
  first: Geometry,
  firstPose: Pose,
  second: Geometry,
  secondPose: Pose,
): boolean {
  return handleOf(first).intersects(handleOf(second), firstPose, secondPose);
}
