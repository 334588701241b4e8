/** Triangle meshes. */

import { contents, floats, indices } from "./convert.js";
import { Geometry } from "./geometry.js";
import { handleOf, native, wrap } from "./module.js";
import type { Files, Triples } from "./values.js";

export interface MeshOptions {
  /** `fast` builds sooner, and `high` answers sooner. */
  quality?: "fast" | "high";
  /** How much slower `update` lets queries become before it builds the tree anew. */
  maxBloat?: number;
}

export class Mesh extends Geometry {
  /** What the reader of its file had to say. */
  readonly warnings: readonly string[] = [];

  constructor(vertices: Triples, triangles: Triples, options?: MeshOptions) {
    super(
      native().Handle.new_mesh(
        floats("vertices", vertices),
        indices("triangles", triangles),
        options,
      ),
    );
  }

  /**
   * Reads an OBJ, STL, PLY or glTF file, and turns it so that z is up.
   *
   * @param options.up The file's own up axis. By default that is y in glTF, and otherwise z.
   */
  static read(name: string, files: Files, options: MeshOptions & { up?: "y" | "z" } = {}): Mesh {
    const { up, ...building } = options;
    const warnings: string[] = [];
    const handle = native().Handle.read_mesh(name, ...contents(files), up, building, warnings);
    return Object.assign(wrap(Mesh, handle), { warnings });
  }

  /** A copy, with three numbers for each. */
  vertices(): Float64Array {
    return handleOf(this).vertices();
  }

  /** A copy, with three indices for each. */
  triangles(): Uint32Array {
    return handleOf(this).triangles();
  }

  /** Moves the vertices, and says whether the tree was built anew. */
  update(vertices: Triples): boolean {
    return handleOf(this).update_mesh(floats("vertices", vertices));
  }
}
