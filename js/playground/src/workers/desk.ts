/** The work of the two views that stand on a table: diamond-square, and the tree of a mesh. */

import { Bvh, type BvhOptions, Mesh, Terrain, type TreeStatistics, type Vec3 } from "ridgecast";
import { Color, TorusKnotGeometry } from "three";
import { ITERATIONS } from "../constants.js";
import { handOver } from "./handover.js";
import { using } from "./world.js";

const MESH_FILE = /\.(obj|stl|ply|gltf|glb)$/i;
const LARGEST_FILE = 256 << 20;

/** A mesh within the unit sphere. */
export interface Exhibit {
  name: string;
  positions: Float32Array;
  triangles: Uint32Array;
  warnings: readonly string[];
}

export interface Wireframe {
  positions: Float32Array;
  colours: Uint8Array;
  volumes: number;
  statistics: TreeStatistics;
}

export class Desk {
  #mesh?: Mesh;
  #tree?: { bvh: Bvh; options: string };

  /** The textbook algorithm on one square. Each iteration's points keep their heights in all later ones. */
  square(seed: string, roughness: number): Float32Array {
    const feature_size = 2 ** ITERATIONS;
    const recipe = {
      seed,
      roughness,
      feature_size,
      relief: 0.6,
      cell_size: 1,
      corners: [0.25, 0.45, 0, 0.1],
    } as const;
    const terrain = new Terrain({ ...recipe, landscape: "fractal", style: "classic" });
    return handOver(using(terrain, () => terrain.heights({ size: feature_size + 1 })));
  }

  /** Without files, a knot. A file that is refused leaves the old mesh in place. */
  async open(files: File[], up?: "y" | "z"): Promise<Exhibit> {
    const { name, mesh } = files.length > 0 ? await read(files, up) : knot();
    const bounds = mesh.bounds;
    if (!bounds) throw new Error(`${name} has no triangles`);
    const centre = bounds.min.map((low, axis) => (low + bounds.max[axis]) / 2) as unknown as Vec3;
    const radius = Math.hypot(...bounds.max.map((high, axis) => high - centre[axis])) || 1;
    const vertices = mesh.vertices().map((value, at) => (value - centre[at % 3]) / radius);
    mesh.update(vertices);
    this.#mesh?.free();
    this.#tree?.bvh.free();
    [this.#mesh, this.#tree] = [mesh, undefined];
    return handOver({
      name,
      positions: new Float32Array(vertices),
      triangles: mesh.triangles(),
      warnings: mesh.warnings,
    });
  }

  wireframe(options: BvhOptions, level: number): Wireframe {
    if (this.#tree?.options !== JSON.stringify(options)) {
      const bvh = new Bvh(this.#mesh!, options);
      this.#tree?.bvh.free();
      this.#tree = { bvh, options: JSON.stringify(options) };
    }
    const outlines = this.#tree.bvh.outlines(level);
    const length = outlines.reduce((sum, outline) => sum + outline.length, 0);
    const [positions, colours] = [new Float32Array(length), new Uint8Array(length)];
    let start = 0;
    outlines.forEach((outline, volume) => {
      // Volumes come in the tree's order, so those of one branch have like colours.
      const colour = new Color().setHSL(0.08 + volume / outlines.length, 0.95, 0.6).toArray();
      positions.set(outline, start);
      outline.forEach((_, at) => (colours[start + at] = 255 * colour[at % 3]));
      start += outline.length;
    });
    return handOver({
      positions,
      colours,
      volumes: outlines.length,
      statistics: this.#tree.bvh.statistics,
    });
  }
}

async function read(files: File[], up?: "y" | "z"): Promise<{ name: string; mesh: Mesh }> {
  const { name } = files.find((file) => MESH_FILE.test(file.name)) ?? files[0];
  const large = files.find((file) => file.size > LARGEST_FILE);
  if (large) throw new Error(`${large.name} is larger than ${LARGEST_FILE >> 20} MiB`);
  const named = files.map(async (file) => [file.name, await file.arrayBuffer()] as const);
  return {
    name,
    mesh: Mesh.read(name, Object.fromEntries(await Promise.all(named)), { up, quality: "fast" }),
  };
}

function knot(): { name: string; mesh: Mesh } {
  const { attributes, index } = new TorusKnotGeometry(1, 0.22, 256, 24).rotateX(1.1);
  return { name: "A knot", mesh: new Mesh(attributes.position.array, index!.array) };
}
