/** Endless fractal terrain, with exact ray and collision queries. x is east, y north and z up, in metres. */

export { Bvh } from "./bvh.js";
export type { BvhOptions, TreeStatistics } from "./bvh.js";
export { Character } from "./character.js";
export type { CharacterOptions, Movement } from "./character.js";
export { Convex, distance, Geometry, intersects } from "./geometry.js";
export { Forest, Ground, HeightField, MATERIALS, Terrain } from "./ground.js";
export type {
  Chunk,
  ChunkKey,
  ChunkOptions,
  Model,
  Objects,
  River,
  TerrainOptions,
} from "./ground.js";
export { Mesh } from "./mesh.js";
export type { MeshOptions } from "./mesh.js";
export { init } from "./module.js";
export type { Resource } from "./module.js";
export type * from "./recipe.js";
export { Scene } from "./scene.js";
export type { Collisions, InstanceOptions } from "./scene.js";
export { Streamer } from "./streamer.js";
export type { ChunkUpdate, StreamerOptions } from "./streamer.js";
export type * from "./values.js";
