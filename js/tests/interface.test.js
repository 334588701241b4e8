// Files, lifetimes and bad arguments.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  Character,
  Convex,
  HeightField,
  init,
  MATERIALS,
  Mesh,
  Scene,
  Streamer,
  Terrain,
} from "ridgecast";
import { Vector3 } from "three";
import { ridgecast, scratch } from "./native.js";

assert.throws(() => new Terrain(), /await init\(\) first/);
await assert.rejects(init(new Uint8Array(9)));
await init();

const CRATER = { kind: "crater", centre: [100, 100], radius: 40, depth: 9 };
const WINDOW = { size: 33 };
const DOWN = [0, 0, -1];
const flat = () => new HeightField(new Float32Array(9), { size: 3 }, { cellSize: [10, 10] });

test("a saved world opens here and natively with the same heights", () => {
  const terrain = new Terrain({ landscape: "hills", seed: 2n ** 63n, window: { size: [33, 33] } });
  const plain = terrain.heights();
  terrain.addStep({
    kind: "road",
    points: [
      [0, 0],
      [300, 200],
    ],
    width: 20,
  });
  assert.deepEqual(new Terrain(terrain.recipe).heights(), terrain.heights());
  terrain.edit(CRATER);
  assert.notDeepEqual(terrain.heights(), plain);

  const files = terrain.write("worlds/a.toml");
  assert.deepEqual(Object.keys(files), ["worlds/a.toml", "worlds/a.edits"]);
  assert.deepEqual(Terrain.read("worlds/a.toml", files).heights(), terrain.heights());
  const folder = scratch({ "a.toml": files["worlds/a.toml"], "a.edits": files["worlds/a.edits"] });
  for (const output of ["a.r32", "a.png"]) ridgecast(folder, "generate", "a.toml", "-o", output);
  assert.deepEqual(readFileSync(`${folder}/a.r32`), Buffer.from(terrain.heights().buffer));
  scratch(terrain.write("b.png"), folder);
  for (const name of ["a", "b"]) ridgecast(folder, "convert", `${name}.png`, "-o", `${name}.asc`);
  assert.deepEqual(
    readFileSync(`${folder}/b.asc`, "utf8"),
    readFileSync(`${folder}/a.asc`, "utf8"),
  );
});

test("a tall window fills an array as it is returned", () => {
  const [terrain, window] = [new Terrain(), { origin: [-3, -700], size: [5, 1100] }];
  const heights = new Float32Array(5500);
  terrain.fillHeights(window, heights);
  assert.deepEqual(heights, terrain.heights(window));
  assert.throws(() => terrain.fillHeights(WINDOW, heights), /5500 numbers; the window needs 1089/);
});

test("a recipe keeps the name of its guide", () => {
  const guide = new Terrain({ seed: 1 }).write("maps/guide.png", { size: 9 });
  const terrain = Terrain.read("a.toml", {
    "a.toml": 'version = 1\n[guide]\nfile = "maps/guide.png"\nrefine = 2',
    ...guide,
  });
  assert.deepEqual(
    Terrain.read("b.toml", { ...terrain.write("b.toml"), ...guide }).heights(WINDOW),
    terrain.heights(WINDOW),
  );
});

test("a continent has rivers, materials, and models for its objects", () => {
  const terrain = new Terrain({ landscape: "continent", seed: 7 });
  assert.equal(terrain.map("materials", { size: 2 }).length, 4 * MATERIALS.length);
  const [{ points, width }] = terrain.rivers({ size: 257 });
  assert.ok(points.length === 3 * width.length && points[2] >= points.at(-1));
  const [conifer] = terrain.models();
  assert.ok(Math.abs(new Mesh(conifer.vertices, conifer.triangles).bounds.max[2] - 20) < 0.5);
  const open = new Terrain({ scatter: [{ kind: "post", density: 9, water: [10, Infinity] }] });
  assert.deepEqual([open.recipe.scatter[0].water, open.models()], [[10, null], [null]]);
});

test("a streamer settles frame by frame, and notices an edit", () => {
  const terrain = new Terrain({ seed: 7 });
  const [streamer, drawn] = [new Streamer(terrain, { cells: 8, levels: 3, budget: 0 }), new Set()];
  const frames = () => {
    let built = 0;
    do {
      const { dropped, added } = streamer.update([100, 100, terrain.heightAt([100, 100])]);
      dropped.forEach((key) => assert.ok(drawn.delete(key.join())));
      added.forEach(({ key }) => drawn.add(key.join()));
      built += added.length;
    } while (!streamer.isSettled);
    assert.deepEqual(new Set(streamer.keys.map(String)), drawn);
    return built;
  };
  assert.ok(frames() > 4);
  assert.deepEqual([frames(), streamer.morphWeights(streamer.keys[0])], [0, new Float32Array(9)]);
  terrain.edit(CRATER);
  assert.ok(frames() > 0);
});

test("meshes are read, turned upright and moved", () => {
  const files = { "a.OBJ": "v 0 0 0\r\nv 1 0 0\r\nv 0 2 0\r\nf 1 2 3\r\n" };
  assert.equal(Mesh.read("a.OBJ", files, { up: "y" }).bounds.max[2], 2);
  const mesh = Mesh.read("a.OBJ", files);
  assert.deepEqual([mesh.triangles(), mesh.warnings], [new Uint32Array([0, 1, 2]), []]);
  mesh.update(mesh.vertices().map((value, at) => value + (at % 3 === 2)));
  assert.equal(mesh.castRay(new Vector3(0.2, 0.2, 5), DOWN).distance, 4);
  assert.equal(mesh.closestPoint(new Vector3(0.2, 0.2, 5)).distance, 4);
});

test("a scene's copies of its geometries can be changed and removed", () => {
  const [scene, terrain, top] = [new Scene(), new Terrain(), [100, 100, 9000]];
  const ground = scene.addGeometry(terrain);
  const instance = scene.insert(ground);
  for (const change of ["edit", "addStep"]) {
    const before = scene.castRay(top, DOWN).distance;
    assert.deepEqual(scene[change](ground, { ...CRATER, depth: 9 }), terrain[change](CRATER));
    assert.ok(scene.castRay(top, DOWN).distance > before + 5);
  }
  assert.throws(
    () => scene.setPoses([instance, 5], [{ position: [0, 0, 99] }, {}]),
    /the instance is 5/,
  );
  assert.equal(scene.castRay(top, DOWN).distance, terrain.castRay(top, DOWN).distance);
  scene.remove(instance);
  assert.throws(() => scene.remove(instance), /the instance is 0/);
  scene.removeGeometry(ground);
  assert.equal(scene.castRay(top, DOWN), null);
});

test("bad arguments are named, and leave the module whole", () => {
  const [field, terrain, ball] = [flat(), new Terrain(), Convex.sphere(1)];
  const freed = flat();
  freed.free();
  freed.free();
  for (const [call, message] of [
    [() => new Terrain({ landscape: "alps" }), /"alps"; use one of alpine/],
    [() => new Terrain({ cellSize: 1 }), /unknown key `cellSize`/],
    [() => new Terrain({ relief: NaN }), /relief has NaN/],
    [() => new Terrain({ seed: -1 }), /seed/],
    [() => new Terrain({}, { cachelimit: 1 }), /unknown key `cachelimit`/],
    [() => Terrain.read("a.toml", { "a.toml": "version = 1\nseed = [" }), /a\.toml.*line 2/],
    [() => Terrain.read("a.toml", { "a.toml": 'version = 1\nedits = "b.edits"' }), /b\.edits/],
    [() => terrain.write("a.tif"), /a\.tif: end the name in/],
    [() => terrain.heights({ size: 0 }), /size|window/],
    [() => terrain.heights({ size: 1.5 }), /region\.size/],
    [() => terrain.heights({ size: 65536 }), /limit/],
    [() => terrain.heights({ size: 40000 }), /cannot allocate/],
    [() => terrain.map("materials", { size: 30000 }), /cannot allocate/],
    [() => terrain.bake({ size: 40000 }), /cannot allocate/],
    [() => terrain.objects({ origin: [2 ** 45, 0], size: 9 }), /keep every sample within/],
    [() => terrain.map("heat", WINDOW), /"heat"/],
    [() => terrain.edit({ ...CRATER, radius: -1 }), /radius/],
    [
      () =>
        terrain.edit({
          kind: "level",
          points: [
            [0, 0],
            [9, 0],
            [0, 9],
          ],
        }),
      /use addStep/,
    ],
    [() => terrain.buildChunk([0, 0.5, 0]), /key/],
    [() => field.castRay([0, 0], DOWN), /origin: it has 2 numbers/],
    [() => field.castRay([0, 0, 1], [0, 0, 0]), /direction/],
    [() => field.castRay([0, 0, 1], DOWN, { layer: 1 }), /unknown key `layer`/],
    [() => field.castRays([0, 0, 1, 0], DOWN), /origins has 4 numbers/],
    [
      () =>
        field.castRays(
          [
            [0, 0, 1],
            [0, 0, NaN],
          ],
          DOWN,
        ),
      /ray 1: /,
    ],
    [
      () =>
        field.castRays(
          [
            [0, 0, 1],
            [0, 0, 2],
          ],
          [DOWN, DOWN, DOWN],
        ),
      /2 origins, 3 directions/,
    ],
    [() => field.contacts(field, {}), /needs a convex shape/],
    [() => field.contacts({}, {}), /needs a geometry/],
    [() => field.contacts(ball, [0, 0, 1]), /pose must be an object/],
    [() => field.contacts(ball, { position: [0, 0, 1, 1] }), /pose\.position: it has 4 numbers/],
    [() => field.contacts(ball, { degrees: [0, 0, 1], quaternion: [0, 0, 0, 1] }), /give one/],
    [() => new HeightField([1, 2], { size: 3 }, { cellSize: [1, 1] }), /heights/],
    [() => new Mesh([0, 0, 0], [0, 0, 1]), /triangle 0|vertex/],
    [() => new Mesh([0, 0, 0], [0, 0, 0.5]), /triangles has 0.5/],
    [() => Mesh.read("a.obj", { "a.obj": "v 0 0 0\nf 1 2 3" }), /a\.obj.*line 2/],
    [() => new Streamer(terrain, { metres: 1, pixels: 1 }), /either in metres, or in pixels/],
    [() => new Character(ball, { maxSlope: "steep" }), /options\.maxSlope/],
    [() => freed.heightAt([0, 0]), /has been freed/],
  ]) {
    assert.throws(
      call,
      (error) => !(error instanceof WebAssembly.RuntimeError) && message.test(error.message),
      String(call),
    );
  }
  assert.deepEqual([field.castRay([5, 6, 7], DOWN).distance, field.heightAt([99, 0])], [7, NaN]);
  assert.deepEqual(
    [field.castRaysAny([], DOWN).length, terrain.heights(WINDOW).length],
    [0, 33 * 33],
  );
});
