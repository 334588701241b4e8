/** Binary trees, to compare and to look at. */

import type { Mesh } from "./mesh.js";
import { handleOf, native, ownedBy, Resource } from "./module.js";

export interface BvhOptions {
  volume?: "aabb" | "sphere" | "obb" | "dop14" | "dop18" | "dop26";
  builder?: "sah" | "median" | "bottom-up" | "insertion";
  maxLeafSize?: number;
}

export interface TreeStatistics {
  nodes: number;
  leaves: number;
  depth: number;
  bytes: number;
  /** The expected cost of a ray, by the surface area heuristic. */
  sahCost: number;
}

/** A bounding volume hierarchy over a mesh's triangles. The mesh answers queries with a wider tree of its own. */
export class Bvh extends Resource {
  constructor(mesh: Mesh, options?: BvhOptions) {
    super(new (native().Bvh)(handleOf(mesh), options));
  }

  get statistics(): TreeStatistics {
    return ownedBy(this, native().Bvh).statistics() as TreeStatistics;
  }

  /** The edges of each volume at a depth, and of each leaf above it, with six numbers for an edge. The root's depth is 0. */
  outlines(depth: number): Float64Array[] {
    return ownedBy(this, native().Bvh).outlines(depth) as Float64Array[];
  }
}
