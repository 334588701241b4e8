/** Endless terrain, its forests, and stored height fields. */

import { contents, fromJson, toJson } from "./convert.js";
import { Geometry } from "./geometry.js";
import { handleOf, native, wrap } from "./module.js";
import type { Edit, Material, Recipe, Step, SurfaceMap } from "./recipe.js";
import type { Files, ObjectId, Region, Vec2, Vec3, PartialRegion } from "./values.js";

/** In the order of their weights. A later release may add some at the end. */
export const MATERIALS: readonly Material[] = [
  "rock",
  "scree",
  "snow",
  "forest",
  "grass",
  "sand",
  "river_bed",
];

export interface TerrainOptions {
  /** The most bytes that its cache may take; by default 256 MiB. That changes no answer. */
  cacheLimit?: number;
  /** How far below its surface the ground is solid; by default without end. */
  thickness?: number;
}

/** A chunk starts at the lattice index [x, y] × cells × 2^level. */
export type ChunkKey = readonly [level: number, x: number, y: number];

export interface ChunkOptions {
  /** Cells along a chunk, a power of two; by default 64. */
  cells?: number;
  /** Whether the mesh has y up and north at -z. */
  yUp?: boolean;
  /** Whether it comes with colours, materials and water. */
  surface?: boolean;
}

/** Ground to draw. Its vertices go row by row, from the north-west. */
export interface Chunk {
  key: ChunkKey;
  /** Where to place the mesh: its south-west corner, at height zero. */
  origin: Vec3;
  /** The mesh is nowhere more than these metres above or below the ground that queries see. */
  error: number;
  positions: Float32Array;
  normals: Float32Array;
  uvs: Float32Array;
  triangles: Uint32Array;
  /** Each vertex on the next coarser level. */
  morphHeights: Float32Array;
  morphNormals: Float32Array;
  /** Unlit sRGB. */
  colours: Float32Array | null;
  /** A weight for each of `MATERIALS`. */
  materials: Float32Array | null;
  /** The height of the sea or river; NaN on dry land. */
  water: Float32Array | null;
  /** A square height-field collider, with the metres between its samples and its middle. */
  heights: Float32Array;
  spacing: number;
  centre: Vec3;
}

/** Scattered objects as columns. */
export interface Objects {
  /** The index of each one's rule in the recipe's `scatter`. */
  rule: Uint8Array;
  /** Two numbers for each. With the rule, they are its id. */
  cell: Float64Array;
  /** Three for each. */
  position: Float64Array;
  /** Degrees counter-clockwise about z. */
  yaw: Float64Array;
  scale: Float64Array;
}

/** The triangles of a scatter rule's objects. */
export interface Model {
  vertices: Float64Array;
  triangles: Uint32Array;
  /** Linear RGB for each vertex. */
  colours: Float32Array;
}

/** A polyline on the water's surface, from one confluence down to the next. */
export interface River {
  /** Three numbers for each. */
  points: Float64Array;
  width: Float32Array;
  catchment: Float32Array;
}

/** A terrain or a height field. */
export abstract class Ground extends Geometry {
  /** A sample stands at origin + index × cellSize. */
  get lattice(): { origin: Vec2; cellSize: Vec2 } {
    return handleOf(this).lattice() as Ground["lattice"];
  }

  /** NaN where there is no ground. */
  heightAt(position: Vec2 | Vec3): number {
    return handleOf(this).height_at(position[0], position[1]);
  }

  normalAt(position: Vec2 | Vec3): Vec3 | null {
    return handleOf(this).normal_at(position[0], position[1]) as Vec3 | null;
  }

  /** Changes the ground, and gives the samples that moved. */
  edit(edit: Edit): Region | null {
    return handleOf(this).edit(toJson(edit)) as Region | null;
  }
}

/** Stored ground. It answers sooner than a terrain. */
export class HeightField extends Ground {
  /** @param heights Row by row from the north. NaN is a hole. */
  constructor(
    heights: ArrayLike<number>,
    region: PartialRegion & { size: number | Vec2 },
    lattice: { origin?: Vec2; cellSize: Vec2 },
  ) {
    super(native().Handle.new_field(Float32Array.from(heights), region, lattice));
  }

  get region(): Region {
    return handleOf(this).field_region() as Region;
  }

  /** A copy of all its heights. */
  heights(): Float32Array {
    return handleOf(this).field_heights();
  }
}

/** The endless surface of a recipe. Nothing is computed until it is asked for. */
export class Terrain extends Ground {
  constructor(recipe: Recipe = {}, options?: TerrainOptions) {
    super(native().Handle.new_terrain(toJson({ version: 1, ...recipe }), options));
  }

  /** The terrain of a recipe file, with the guide, stamps, models and edits that it names. */
  static read(name: string, files: Files, options?: TerrainOptions): Terrain {
    return wrap(Terrain, native().Handle.read_terrain(name, ...contents(files), options));
  }

  /** Every setting, with the steps so far. Edits and a guide are not part of it. */
  get recipe(): Recipe {
    const keys = fromJson(handleOf(this).recipe()) as Recipe & { version?: number };
    delete keys.version;
    return keys;
  }

  /**
   * Files by their names. A name in `.toml` gives the recipe, and its edits if there are any. One in `.png`
   * gives a window as a 16-bit height map.
   */
  write(name: string, window?: PartialRegion): Record<string, Uint8Array<ArrayBuffer>> {
    return Object.fromEntries(
      handleOf(this).write(name, window) as [string, Uint8Array<ArrayBuffer>][],
    );
  }

  /** NaN is a hole. */
  heights(window?: PartialRegion): Float32Array {
    return handleOf(this).heights(window);
  }

  /** The same into an array of your own, with one number for each sample. Use it for large windows. */
  fillHeights(window: PartialRegion, heights: Float32Array): void {
    if (!(heights instanceof Float32Array)) throw new TypeError("heights must be a Float32Array");
    handleOf(this).fill_heights(window, heights);
  }

  /** The channels of each sample lie side by side. */
  map(name: SurfaceMap, window?: PartialRegion): Float32Array {
    return handleOf(this).map(name, window);
  }

  /** The rivers of a continent that drain at least so many square metres. */
  rivers(window?: PartialRegion, leastCatchment = 1e6): River[] {
    return handleOf(this).rivers(window, leastCatchment) as River[];
  }

  bake(window?: PartialRegion): HeightField {
    return wrap(HeightField, handleOf(this).bake(window));
  }

  /** Fills the cache around a point, so that queries there need not. */
  prefetch(centre: Vec2, radius: number): void {
    handleOf(this).prefetch(centre, radius);
  }

  /** One chunk, without a streamer. It is not stitched to coarser neighbours. */
  buildChunk(key: ChunkKey, options?: ChunkOptions): Chunk {
    return handleOf(this).build_chunk(key, options) as Chunk;
  }

  /** Adds a step to the recipe, and gives the samples that it may have changed. */
  addStep(step: Step): Region | null {
    return handleOf(this).add_step(toJson(step)) as Region | null;
  }

  /** The window's east and north border belong to its neighbours. */
  objects(window?: PartialRegion): Objects {
    return handleOf(this).objects(window) as Objects;
  }

  /** The model of each scatter rule, if it has one. */
  models(): (Model | null)[] {
    return handleOf(this).models() as (Model | null)[];
  }

  /** Notes the removal in the recipe, and says whether the object was there. */
  removeObject(id: ObjectId): boolean {
    return handleOf(this).remove_object(id);
  }

  /** A copy whose queries also meet the objects. */
  forest(): Forest {
    return wrap(Forest, handleOf(this).forest());
  }
}

/** A terrain with its trees and rocks as geometry. */
export class Forest extends Terrain {
  private constructor() {
    super();
  }
}
