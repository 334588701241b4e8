/** The streamed chunks, as meshes. */

import {
  BufferAttribute,
  BufferGeometry,
  Group,
  Mesh,
  type ShaderMaterial,
  Sphere,
  Vector3,
} from "three";
import type { ChunkNews, PackedChunk } from "../workers/chunks.js";
import type { Air } from "./air.js";
import fragment from "./shaders/ground.fragment.glsl";
import vertex from "./shaders/ground.vertex.glsl";

const AT_REST: Float32Array = new Float32Array(9);

export class Ground {
  readonly group = new Group();
  readonly #meshes = new Map<string, Mesh>();
  readonly #morph = { value: AT_REST };
  readonly #material: ShaderMaterial;
  #morphs: ChunkNews["morphs"] = {};

  constructor(air: Air) {
    this.#material = air.material(vertex, fragment, { morph: this.#morph });
  }

  clear(): void {
    this.apply({ dropped: [...this.#meshes.keys()], added: [], morphs: {}, isSettled: true });
  }

  apply({ dropped, added, morphs }: ChunkNews): void {
    for (const name of dropped) {
      this.#meshes.get(name)?.removeFromParent().geometry.dispose();
      this.#meshes.delete(name);
    }
    for (const chunk of added) {
      const mesh = this.#meshOf(chunk);
      this.#meshes.set(chunk.name, mesh);
      this.group.add(mesh);
    }
    this.#morphs = morphs;
  }

  #meshOf(chunk: PackedChunk): Mesh {
    const geometry = new BufferGeometry()
      .setIndex(new BufferAttribute(chunk.triangles, 1))
      .setAttribute("position", new BufferAttribute(chunk.positions, 3))
      .setAttribute("normals", new BufferAttribute(chunk.normals, 4, true))
      .setAttribute("colours", new BufferAttribute(chunk.colours, 4, true))
      .setAttribute("cover", new BufferAttribute(chunk.cover, 4, true))
      .setAttribute("levels", new BufferAttribute(chunk.levels, 2));
    geometry.boundingSphere = new Sphere(new Vector3(...chunk.centre), chunk.radius);
    const mesh = new Mesh(geometry, this.#material);
    mesh.matrixAutoUpdate = mesh.matrixWorldAutoUpdate = false;
    mesh.matrixWorld.makeTranslation(...chunk.origin);
    // All chunks share one material, whose uniforms are sent again only when they differ.
    mesh.onBeforeRender = () => {
      const weights = this.#morphs[chunk.name] ?? AT_REST;
      this.#material.uniformsNeedUpdate ||= weights !== this.#morph.value;
      this.#morph.value = weights;
    };
    return mesh;
  }
}
