/** Chunks around a viewer. */

import type { Chunk, ChunkKey, ChunkOptions, Terrain } from "./ground.js";
import { handleOf, native, ownedBy, Resource } from "./module.js";
import type { Vec3 } from "./values.js";

export interface StreamerOptions extends ChunkOptions {
  /** How far drawn ground may lie from the true ground: by default 8 `pixels`, of a `screen` of 1,920 across 90°. */
  pixels?: number;
  fov?: number;
  screen?: number;
  /** The same in metres at any distance, in place of those three. */
  metres?: number;
  levels?: number;
  /** How far ground is drawn, in metres. */
  reach?: number;
  maxChunks?: number;
  /** The seconds that an update may build for. It builds at least one chunk. */
  budget?: number;
  morphUpdates?: number;
  /** The metres around the viewer within which the terrain's cache is filled too. */
  prefetch?: number;
}

/** Drop first: a chunk that was built again is in both lists. */
export interface ChunkUpdate {
  dropped: ChunkKey[];
  added: Chunk[];
}

/** Keeps a quadtree of chunks around a viewer, without cracks. It builds on the calling thread, so run it in a worker. */
export class Streamer extends Resource {
  readonly #terrain: Terrain;

  /** It notices edits of the terrain by itself. */
  constructor(terrain: Terrain, options?: StreamerOptions) {
    super(new (native().Streamer)(options));
    this.#terrain = terrain;
  }

  /** Call it once in each frame, with the viewer in the terrain's own frame. */
  update(viewer: Vec3): ChunkUpdate {
    return ownedBy(this, native().Streamer).update(handleOf(this.#terrain), viewer) as ChunkUpdate;
  }

  /** Builds until every chunk meets the tolerance. */
  settle(viewer: Vec3): ChunkUpdate {
    return ownedBy(this, native().Streamer).settle(handleOf(this.#terrain), viewer) as ChunkUpdate;
  }

  /** Whether the last update found nothing left to build or to morph. */
  get isSettled(): boolean {
    return ownedBy(this, native().Streamer).is_settled();
  }

  /** The chunks that are drawn now. */
  get keys(): ChunkKey[] {
    return ownedBy(this, native().Streamer).keys() as ChunkKey[];
  }

  /** How far to morph a chunk now, as 3 × 3 weights from the north-west: its inside, with its sides and corners around. */
  morphWeights(key: ChunkKey): Float32Array {
    return ownedBy(this, native().Streamer).morph_weights(key);
  }
}
