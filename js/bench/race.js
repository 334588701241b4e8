// The Node side of `wasm.generate` and `wasm.rays`. It times the contestant that each line of its input names.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { HeightField, init, Mesh, Terrain } from "ridgecast";
import { BufferAttribute, BufferGeometry, DoubleSide, Ray } from "three";
import { CENTER, MeshBVH, SAH } from "three-mesh-bvh";

await init();
const load = (name) => new Float64Array(new Uint8Array(readFileSync(name)).buffer);

function generating(side) {
  const terrain = new Terrain({ seed: 1 });
  const heights = new Float32Array(side * side);
  const ours = () => terrain.fillHeights({ size: side }, heights);
  ours();
  assert.deepEqual(heights, new Float32Array(load("heights")));
  return { ours };
}

/** A field has a side, and a mesh none. */
function casting(side) {
  const [vertices, origins, directions, distances] = [
    "vertices",
    "origins",
    "directions",
    "distances",
  ].map(load);
  const triangles = new Uint32Array(load("triangles"));
  const geometry = side
    ? new HeightField(load("heights"), { size: side }, { cellSize: [1, 1] })
    : new Mesh(vertices, triangles);
  const triple = (values, at) => [values[3 * at], values[3 * at + 1], values[3 * at + 2]];
  const contestants = {
    ours: () => geometry.castRays(origins, directions).distance,
    single: () =>
      distances.map(
        (_, at) =>
          geometry.castRay(triple(origins, at), triple(directions, at))?.distance ?? Infinity,
      ),
  };
  for (const cast of Object.values(contestants)) assert.deepEqual(cast(), distances);

  for (const [name, options] of Object.entries({
    centre: { strategy: CENTER },
    sah: { strategy: SAH },
    leaves: { strategy: SAH, maxLeafSize: 2 },
  })) {
    const theirs = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(vertices), 3))
      .setIndex(new BufferAttribute(triangles.slice(), 1));
    const [tree, ray] = [new MeshBVH(theirs, options), new Ray()];
    contestants[name] = () =>
      distances.map((_, at) => {
        ray.origin.fromArray(origins, 3 * at);
        ray.direction.fromArray(directions, 3 * at);
        return tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity;
      });
  }
  const differing = contestants
    .sah()
    .filter((own, at) => own !== distances[at] && !(Math.abs(own / distances[at] - 1) < 1e-3));
  console.error(`  three-mesh-bvh differs on ${differing.length} of ${distances.length} rays`);
  return contestants;
}

const contestants = { generating, casting }[process.argv[2]](Number(process.argv[3]));
console.log("three-mesh-bvh 0.10");
for await (const name of createInterface(process.stdin)) {
  const start = process.cpuUsage();
  contestants[name]();
  const { user, system } = process.cpuUsage(start);
  console.log((user + system) / 1e6);
}
