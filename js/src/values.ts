/** Plain values that queries take and give. All of them can be posted to a worker. */

export type Vec2 = readonly [x: number, y: number];
export type Vec3 = readonly [x: number, y: number, z: number];

/** Three numbers for each point or triangle: side by side, or as a list of triples. */
export type Triples = ArrayLike<number> | readonly Vec3[];

/** Files by their names, as they would lie in a folder. Side files are looked up here, and nowhere else. */
export type Files = Readonly<Record<string, string | Uint8Array | ArrayBuffer>>;

/** A place and a turn. Give at most one of `quaternion` and `degrees`. */
export interface Pose {
  position?: Vec3;
  quaternion?: readonly [x: number, y: number, z: number, w: number];
  /** About the fixed x, y and z axes, in that order. */
  degrees?: Vec3;
}

/** A rectangle of lattice samples. Its arrays have the north row first. */
export interface Region {
  /** The index of its south-west sample. */
  origin: Vec2;
  size: Vec2;
}

/** A region to ask for. What is left out comes from the recipe's window, or is 1025² samples at 0, 0. */
export interface PartialRegion {
  origin?: Vec2;
  size?: number | Vec2;
}

export interface Aabb {
  min: Vec3;
  max: Vec3;
}

/** Which instances of a scene a query sees. */
export interface QueryOptions {
  /** A bit for each layer. */
  layers?: number | bigint;
  excludeGroup?: number;
  environment?: number;
}

export interface RayOptions extends QueryOptions {
  maxDistance?: number;
}

export interface BatchOptions extends QueryOptions {
  /** One for all rays, or one for each. */
  maxDistance?: number | ArrayLike<number>;
}

export interface ShapeOptions extends QueryOptions {
  /** Metres by which the shape reaches further. */
  margin?: number;
}

export interface SweepOptions extends ShapeOptions {
  /** The axis to turn about on the way, as long as the angle in degrees. */
  turn?: Vec3;
}

/** A scattered object: the index of its rule in the recipe, and its cell. */
export interface ObjectId {
  rule: number;
  cell: Vec2;
}

/** What a query met. */
export interface Part {
  instance: number | null;
  triangle: number | null;
  cell: Vec2 | null;
  object: ObjectId | null;
}

export interface Hit {
  distance: number;
  point: Vec3;
  normal: Vec3;
  /** The weights of the triangle's corners. */
  barycentric: Vec3;
  part: Part;
}

/** Hits as columns. A miss has an infinite distance, and what is absent is NaN or -1. */
export interface Hits {
  distance: Float64Array;
  /** Three numbers for each ray. */
  point: Float64Array;
  /** Three for each. */
  normal: Float64Array;
  instance: Int32Array;
  triangle: Int32Array;
  /** Two for each. */
  cell: Float64Array;
}

export interface Crossing {
  kind: "entering" | "leaving" | "touching";
  hit: Hit;
}

export interface ClosestPoint {
  distance: number;
  point: Vec3;
  part: Part;
}

/** Its distance is negative inside a solid. */
export interface SignedDistance extends ClosestPoint {
  gradient: Vec3;
}

export interface Impact {
  /** The share of the motion that is free. */
  fraction: number;
  point: Vec3;
  normal: Vec3;
  part: Part;
}

export interface Contact {
  /** Negative for a gap within the margin. */
  depth: number;
  /** On the first thing, and on the second. */
  points: [Vec3, Vec3];
  part: Part;
}

/** One to four contacts that share a normal, which points from the first thing to the second. */
export interface Manifold {
  normal: Vec3;
  contacts: Contact[];
}

export interface Separation {
  distance: number;
  points: [Vec3, Vec3];
  parts: [Part, Part];
}
