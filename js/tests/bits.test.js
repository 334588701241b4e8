// The module gives the bits that Rust gives natively.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  Character,
  Convex,
  distance,
  init,
  intersects,
  Mesh,
  Scene,
  Streamer,
  Terrain,
} from "ridgecast";

await init();
const ROOT = new URL("../../", import.meta.url);

/** FNV-1a of 64 bits, in two halves. */
function hashOf(...arrays) {
  let [high, low] = [0xcbf29ce4, 0x84222325];
  for (const array of arrays) {
    for (const byte of new Uint8Array(array.buffer)) {
      low = (low ^ byte) >>> 0;
      high = (high * 0x1b3 + (low << 8) + Math.floor((low * 0x1b3) / 2 ** 32)) >>> 0;
      low = (low * 0x1b3) >>> 0;
    }
  }
  return [high, low].map((half) => half.toString(16).padStart(8, "0")).join("");
}

function assertGolden(file, terrains) {
  const lines = Object.entries(terrains).map(([name, terrain]) => {
    const origins = [
      [-100, -60],
      [2 ** 35, -(2 ** 33)],
    ];
    return `${hashOf(...origins.map((origin) => terrain.heights({ origin, size: [301, 203] })))} ${name}`;
  });
  const golden = readFileSync(new URL(`crates/ridgecast/tests/${file}`, ROOT), "utf8").split("\n");
  assert.deepEqual(
    lines.filter((line) => !golden.includes(line)),
    [],
  );
}

test("heights have the golden hashes", () => {
  const terrains = { coarse: new Terrain({ seed: 2n ** 64n - 1n, level_of_detail: 2 }) };
  for (const landscape of ["alpine", "fractal", "hills", "islands", "mesa"]) {
    for (const style of ["smooth", "classic"]) {
      terrains[`${landscape} ${style}`] = new Terrain({ landscape, style, seed: 7 });
    }
  }
  const square = { feature_size: 64, corners: [0, 4, 8, 12] };
  terrains.textbook = new Terrain({ landscape: "fractal", style: "classic", seed: 7, ...square });
  assertGolden("golden_hashes.txt", terrains);
});

test("continents have the golden hashes", () => {
  const continent = { sea_share: 0.1, mountains: 0.8, wetness: 4 };
  assertGolden("golden_hashes_of_continents.txt", {
    continent: new Terrain({ landscape: "continent", seed: 7 }),
    coarse: new Terrain({ seed: 2n ** 64n - 1n, continent, level_of_detail: 4 }),
    fine: new Terrain({ seed: 7, continent: { detail: 3 } }),
  });
});

// The rest makes the calls of crates/ridgecast-c/examples/answers.rs, and prints as that does.
const lines = [];
const print = (...words) => lines.push(words.join(" "));
const listed = (pair) => `[${pair.join(", ")}]`;
const raised = ([x, y, z], metres) => [x, y, z + metres];

function show(label, ...numbers) {
  const bits = new BigUint64Array(new Float64Array(numbers.flat()).buffer);
  print(label, ...Array.from(bits, (each) => each.toString(16).padStart(16, "0")));
}

function showAt(label, number, [first, second], { instance, triangle, cell, object }) {
  const indices = [instance ?? -1, triangle ?? -1, object?.rule ?? -1];
  show(label, number, first, second, indices, cell ?? [0, 0], object?.cell ?? [0, 0]);
}

function showContacts(manifolds) {
  for (const { normal, contacts } of manifolds) {
    for (const { depth, points, part } of contacts) {
      showAt("contact", depth, points, part);
      show("normal", normal);
    }
  }
}

function showChunk(chunk) {
  show(
    "chunk",
    chunk.origin,
    chunk.centre,
    chunk.error,
    chunk.spacing,
    Math.max(...chunk.heights.filter(Number.isFinite)),
  );
  const arrays =
    "positions normals uvs morphHeights morphNormals heights colours materials triangles";
  for (const name of arrays.split(" ")) print("array", hashOf(chunk[name]));
}

function ask(geometry, at, options = {}) {
  for (let index = 0; index < 40; index++) {
    const direction = [((index % 7) - 3) / 16, (Math.floor(index / 7) - 3) / 32, -1];
    const ray = [raised(at, 30), direction, { ...options, maxDistance: 10 + 2 * index }];
    const hit = geometry.castRay(...ray);
    assert.equal(geometry.castRayAny(...ray), hit !== null);
    if (!hit) {
      print("miss");
      continue;
    }
    showAt("hit", hit.distance, [hit.point, hit.normal], hit.part);
    show("spawn", hit.barycentric);
    for (const { kind, hit } of geometry.castRayAll(...ray)) {
      print(kind[0].toUpperCase() + kind.slice(1));
      show("crossing", hit.distance);
    }
  }
  const [above, below] = [raised(at, 4), raised(at, -0.25)];
  const [closest, signed] = [
    geometry.closestPoint(above, options),
    geometry.signedDistance(below, options),
  ];
  showAt("closest", closest.distance, [closest.point, closest.point], closest.part);
  showAt("signed", signed.distance, [signed.point, signed.gradient], signed.part);

  const [shape, wide] = [Convex.cuboid([0.5, 0.7, 0.9]), { ...options, margin: 0.125 }];
  const [pose, high] = [at, above].map((position) => ({
    position,
    quaternion: [0.1, 0.2, 0.3, 0.9],
  }));
  print(geometry.contains(below, options), geometry.overlaps(shape, pose, wide));
  showContacts(geometry.contacts(shape, pose, wide));
  for (const turn of [undefined, [0, 200, 0]]) {
    const impact = geometry.sweep(shape, high, [0.25, 0, -20], { ...wide, turn });
    showAt("impact", impact.fraction, [impact.point, impact.normal], impact.part);
  }
  const apart = distance(geometry, {}, shape, high);
  showAt("distance", apart.distance, apart.points, apart.parts[0]);
  print(intersects(geometry, {}, shape, pose));
}

function askGround(terrain) {
  const [window, centre] = [{ origin: [-3, 2], size: [33, 21] }, [100, 90]];
  for (const map of ["materials", "colour", "normal", "slope", "catchment", "water", "flow"]) {
    print(map, hashOf(terrain.map(map, window)));
  }
  for (const edit of [
    { kind: "raise", centre, radius: 50, height: 4 },
    { kind: "lower", centre, radius: 40, depth: 3 },
    { kind: "flatten", centre, radius: 15, height: 80, blend: 25 },
    { kind: "crater", centre, radius: 30, depth: 2 },
    {
      kind: "patch",
      origin: [20, 3],
      heights: [
        [1, 2, 3],
        [4, 5, 6],
      ],
    },
    { kind: "hole", centre: [250, 150], radius: 11 },
  ]) {
    const { origin, size } = terrain.edit(edit);
    print("changed", listed(origin), listed(size));
  }
  print("heights", hashOf(terrain.heights(window)));
  const onGround = [103, 92, terrain.heightAt([103, 92])];
  show("ground", onGround, terrain.normalAt(onGround));
  ask(terrain, onGround);
  ask(terrain.bake(window), onGround);
  return onGround;
}

function askForest(terrain) {
  const [{ rule, cell, position, yaw, scale }, { scatter }] = [
    terrain.objects({ size: 40 }),
    terrain.recipe,
  ];
  const row = (column, at, width) => [...column.subarray(width * at, width * (at + 1))];
  rule.forEach((own, at) => {
    print(scatter[own].kind, listed(row(cell, at, 2)));
    show("object", row(position, at, 3), yaw[at], scale[at]);
  });
  const forest = terrain.forest();
  ask(forest, row(position, 0, 3));
  assert.ok(forest.removeObject({ rule: rule[0], cell: row(cell, 0, 2) }));
  ask(forest, row(position, 0, 3));
}

function askStreamer(terrain, [x, y, z]) {
  showChunk(terrain.buildChunk([1, -1, 2], { cells: 8, yUp: true, surface: true }));
  const streamer = new Streamer(terrain, {
    cells: 8,
    levels: 2,
    surface: true,
    metres: 0.5,
    reach: 100,
  });
  for (const east of [0, -400]) {
    const { dropped, added } = streamer.settle([x + east, y, z]);
    print(`${dropped.length} dropped, ${added.length} added`);
    for (const [level, ...index] of dropped) print(level, listed(index.map((at) => 8 * at)));
    added.forEach(showChunk);
  }
}

function askSolids() {
  const corners = [
    [-9, -9, 0],
    [9, -9, 1],
    [0, 9, -1],
    [0, 0, -9],
  ];
  const mesh = new Mesh(corners, [0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0]);
  ask(mesh, [0, 0, 0]);
  ask(Convex.hull(corners), [0, 0, 0]);
  ask(Convex.cylinder(2, 0.5), [0, 0, 0.5]);

  const scene = new Scene(0.125);
  const [floor, sphere] = [mesh, Convex.sphere(1)].map((geometry) => scene.addGeometry(geometry));
  scene.insert(floor, {}, { scale: [2, 3, 1] });
  const ball = scene.insert(
    sphere,
    { position: [0, 0, 0.5] },
    { moving: true, layers: 2, group: 5, environment: 3 },
  );
  for (const options of [{}, { layers: 1n }, { excludeGroup: 5 }, { environment: 4 }])
    ask(scene, [0, 0, 0], options);
  for (const height of [0.75, 0.5, 9]) {
    scene.setPoses([ball], [{ position: [0, 0, height] }]);
    const { pairs, began, ended } = scene.collide();
    print(`${pairs.length} pairs, ${began.length} began, ${ended.length} ended`);
    for (const { manifolds } of pairs) showContacts(manifolds);
  }
}

function walk(terrain, onGround) {
  const walker = new Character(Convex.capsule(0.4, 0.5), { skin: 0.03, maxSlope: 10 });
  let pose = { position: raised(onGround, 1.5) };
  for (let step = 0; step < 100; step++) {
    const moved = walker.moveAndSlide(terrain, pose, [0.25, 0, -0.25]);
    pose = moved.pose;
    print(moved.ground !== null, moved.wall !== null);
    show("moved", pose.position, moved.ground?.normal ?? [0, 0, 0], moved.wall ?? [0, 0, 0]);
  }
  show("crouched", walker.changeShape(terrain, pose, Convex.sphere(0.25)).position);
}

test("maps, hits, contacts, chunks and walks have the native bits", () => {
  const terrain = new Terrain({ landscape: "continent", seed: 7 });
  const onGround = askGround(terrain);
  askForest(terrain);
  askStreamer(terrain, onGround);
  askSolids();
  walk(terrain, onGround);

  const example = "run --quiet --locked --package ridgecast-c --example answers".split(" ");
  const printed = execFileSync("cargo", example, { cwd: ROOT, encoding: "utf8" });
  // A hit in JavaScript spawns no ray, so of those lines only the barycentric coordinates count.
  const native = printed
    .replace(/^(spawn( \w+){3}).*/gm, "$1")
    .trimEnd()
    .split("\n");
  native.forEach((line, at) =>
    assert.equal(lines[at], line, `line ${at + 1}: ${lines[at]} is not ${line}`),
  );
  assert.equal(lines.length, native.length);
});
