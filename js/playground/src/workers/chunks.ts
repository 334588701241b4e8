/** Streams the ground, packed for the graphics card. */

import { type Chunk, type ChunkKey, MATERIALS, Streamer, type Vec3 } from "ridgecast";
import type { Settings } from "../address.js";
import { CELLS, REACH } from "../constants.js";
import { handOver } from "./handover.js";
import { Inhabitant } from "./world.js";

const SIDE = CELLS + 1;
const PIXELS: Record<string, number> = { continent: 40, alpine: 30, fractal: 6 };
/** The seconds that one update of the streamer may take. */
const BUDGET = 0.04;
/** The width of the coarsest chunks, in metres. */
const COARSEST = 40_960;
const [ROCK, SCREE, FOREST, RIVER_BED] = (["rock", "scree", "forest", "river_bed"] as const).map(
  (name) => MATERIALS.indexOf(name),
);

export interface PackedChunk {
  name: string;
  origin: Vec3;
  /** The sphere around it, from its origin. */
  centre: Vec3;
  radius: number;
  triangles: Uint16Array;
  positions: Float32Array;
  /** x and y of the normal, and of that on the coarser level. */
  normals: Int8Array;
  colours: Uint8Array;
  /** Stone, forest, river bed, and one to spare. */
  cover: Uint8Array;
  /** The height on the coarser level, and that of the water. */
  levels: Float32Array;
}

export interface ChunkNews {
  dropped: string[];
  added: PackedChunk[];
  /** The weights of the chunks that are morphing. */
  morphs: Record<string, Float32Array>;
  isSettled: boolean;
}

const nameOf = (key: ChunkKey): string => key.join();

/**
 * The height of the water at a vertex. A dry one takes that of a wet neighbour, so the shore falls where the
 * two surfaces cross, and not on a vertex.
 */
function waterLevel(water: Float32Array, vertex: number, height: number): number {
  if (!Number.isNaN(water[vertex])) return water[vertex];
  const [row, column] = [Math.floor(vertex / SIDE), vertex % SIDE];
  for (let y = Math.max(row - 1, 0); y <= Math.min(row + 1, CELLS); y++) {
    for (let x = Math.max(column - 1, 0); x <= Math.min(column + 1, CELLS); x++) {
      if (!Number.isNaN(water[y * SIDE + x])) return Math.min(water[y * SIDE + x], height - 0.3);
    }
  }
  return height - 4;
}

function pack(chunk: Chunk): PackedChunk {
  const { positions, normals, morphNormals, morphHeights } = chunk;
  const [colours, materials, water] = [chunk.colours!, chunk.materials!, chunk.water!];
  const count = morphHeights.length;
  const packed = {
    normals: new Int8Array(4 * count),
    colours: new Uint8Array(4 * count),
    cover: new Uint8Array(4 * count),
    levels: new Float32Array(2 * count),
  };
  let [lowest, highest] = [Infinity, -Infinity];
  for (let at = 0; at < count; at++) {
    const [height, weights] = [positions[3 * at + 2], MATERIALS.length * at];
    for (let axis = 0; axis < 2; axis++) {
      packed.normals[4 * at + axis] = Math.round(127 * normals[3 * at + axis]);
      packed.normals[4 * at + 2 + axis] = Math.round(127 * morphNormals[3 * at + axis]);
    }
    for (let channel = 0; channel < 3; channel++) {
      packed.colours[4 * at + channel] = 255 * colours[3 * at + channel];
    }
    packed.cover[4 * at] = 255 * (materials[weights + ROCK] + 0.5 * materials[weights + SCREE]);
    packed.cover[4 * at + 1] = 255 * materials[weights + FOREST];
    packed.cover[4 * at + 2] = 255 * materials[weights + RIVER_BED];
    packed.levels[2 * at] = morphHeights[at];
    packed.levels[2 * at + 1] = waterLevel(water, at, height);
    lowest = Math.min(lowest, height);
    highest = Math.max(highest, height);
  }
  const half = (chunk.spacing * CELLS) / 2;
  return {
    ...packed,
    name: nameOf(chunk.key),
    origin: chunk.origin,
    centre: [half, half, (lowest + highest) / 2],
    radius: Math.hypot(half, half, (highest - lowest) / 2),
    triangles: new Uint16Array(chunk.triangles),
    positions,
  };
}

export class Chunks extends Inhabitant {
  #streamer?: Streamer;

  override load(settings: Settings): void {
    super.load(settings);
    const levels = 1 + Math.round(Math.log2(COARSEST / CELLS / this.terrain.lattice.cellSize[0]));
    this.#streamer?.free();
    this.#streamer = new Streamer(this.terrain, {
      cells: CELLS,
      levels,
      reach: REACH,
      // A chunk's error is a bound, which on eroded ground is several times the true one.
      pixels: PIXELS[settings.landscape] ?? 16,
      maxChunks: 400,
      budget: BUDGET,
      morphUpdates: 8,
      surface: true,
    });
  }

  /** The page asks once a frame, so where frames are slow this keeps building for as long as one takes. The first answer has ground. */
  update(viewer: Vec3, seconds: number): ChunkNews {
    const [streamer, deadline] = [this.#streamer!, performance.now() + 1000 * (seconds - BUDGET)];
    const [dropped, added] = [[] as string[], new Map<string, Chunk>()];
    do {
      const update = streamer.update(viewer);
      dropped.push(...update.dropped.map(nameOf).filter((name) => !added.delete(name)));
      for (const chunk of update.added) added.set(nameOf(chunk.key), chunk);
    } while (!streamer.isSettled && (performance.now() < deadline || streamer.keys.length === 0));
    const weights = streamer.keys.map((key) => [nameOf(key), streamer.morphWeights(key)] as const);
    return handOver({
      dropped,
      added: [...added.values()].map(pack),
      morphs: Object.fromEntries(weights.filter(([, own]) => own.some((weight) => weight > 0))),
      isSettled: streamer.isSettled,
    });
  }
}
