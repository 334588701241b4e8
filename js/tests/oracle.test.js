// Rays on WebAssembly's SIMD path, against every triangle.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bvh, init, Mesh, Scene, Terrain } from "ridgecast";
import { MathUtils, Ray, Vector3 } from "three";

await init();
const SIDE = 25;
const between = (low, high) => low + (high - low) * MathUtils.seededRandom();

/** Each kind of geometry, with the same triangles. */
function stage(seed, origin) {
  MathUtils.seededRandom(seed);
  const terrain = new Terrain({
    landscape: "fractal",
    seed,
    feature_size: 16,
    relief: 40,
    cell_size: 4,
  });
  const field = terrain.bake({ origin, size: SIDE });
  const vertices = Array.from(field.heights(), (z, at) => {
    const [column, row] = [at % SIDE, SIDE - 1 - Math.floor(at / SIDE)];
    return [4 * (origin[0] + column), 4 * (origin[1] + row), z];
  });
  const triangles = vertices.flatMap((_, at) => {
    const isCell = at >= SIDE && at % SIDE < SIDE - 1;
    return isCell
      ? [
          [at, at + 1, at + 1 - SIDE],
          [at, at + 1 - SIDE, at - SIDE],
        ]
      : [];
  });
  const [mesh, scene] = [new Mesh(vertices, triangles), new Scene()];
  scene.insert(scene.addGeometry(mesh));
  return { vertices, triangles, geometries: { terrain, field, mesh, scene } };
}

/** A camera's rays make packets, scattered ones make streams, and vertical ones have a path of their own. */
function raysOver(vertices) {
  const [west, south] = vertices.at(-SIDE);
  const place = (z) => [west + between(1, 95), south + between(1, 95), z];
  const ends = Array.from({ length: 1536 }, (_, at) => {
    const target = place(-120);
    if (at < 512)
      return [
        [west + 9.1, south + 7.3, 120],
        [west + 20 + (at % 16), south + 20.1 + at / 16, -120],
      ];
    return at < 1280
      ? [place(between(-40, 60)), place(between(-40, 60))]
      : [[target[0], target[1], 120], target];
  });
  const directions = ends.map(([start, end]) => end.map((at, axis) => at - start[axis]));
  return [
    ends.map(([start]) => start),
    directions,
    { maxDistance: directions.map((way) => Math.hypot(...way)) },
  ];
}

for (const [seed, origin] of [
  [1, [0, 0]],
  [2, [-13, -40]],
  [3, [2 ** 33 + 5, -(2 ** 32) - 9]],
]) {
  test(`rays match brute force, with seed ${seed}`, () => {
    const { vertices, triangles, geometries } = stage(seed, origin);
    const [origins, directions, options] = raysOver(vertices);
    const near = (point) => new Vector3(...point).sub(new Vector3(...vertices[0]));
    const [corners, point] = [
      triangles.map((own) => own.map((at) => near(vertices[at]))),
      new Vector3(),
    ];
    const expected = origins.map((start, at) => {
      const ray = new Ray(near(start), new Vector3(...directions[at]).normalize());
      const distances = corners.map((own) =>
        ray.intersectTriangle(...own, false, point)?.distanceTo(ray.origin),
      );
      return Math.min(...distances.filter((distance) => distance <= options.maxDistance[at]));
    });
    assert.ok(expected.filter(Number.isFinite).length > 900 && expected.includes(Infinity));
    for (const [name, geometry] of Object.entries(geometries)) {
      const rays = [origins, directions, options];
      const [hits, blocked, distances] = [
        geometry.castRays(...rays),
        geometry.castRaysAny(...rays),
        geometry.rayDistances(...rays),
      ];
      expected.forEach((distance, at) => {
        const [found, where] = [hits.distance[at], `ray ${at} on the ${name}`];
        assert.ok(
          found === distance || Math.abs(found - distance) < 1e-6,
          `${where}: ${found}, not ${distance}`,
        );
        assert.deepEqual(
          [blocked[at], distances[at]],
          [Number(found < Infinity), Math.fround(found)],
          where,
        );
        const hit = geometry.castRay(origins[at], directions[at], {
          maxDistance: options.maxDistance[at],
        });
        const row = (column, width) => [...column.subarray(width * at, width * (at + 1))];
        assert.deepEqual(
          [
            found,
            row(hits.point, 3),
            row(hits.normal, 3),
            row(hits.cell, 2),
            hits.triangle[at],
            hits.instance[at],
          ],
          [
            hit?.distance ?? Infinity,
            hit?.point ?? [NaN, NaN, NaN],
            hit?.normal ?? [NaN, NaN, NaN],
            hit?.part.cell ?? [NaN, NaN],
            hit?.part.triangle ?? -1,
            hit?.part.instance ?? -1,
          ],
          where,
        );
      });
    }
  });

  test(`rays at vertices never leak, with seed ${seed}`, () => {
    const { vertices, geometries } = stage(seed, origin);
    const inner = vertices.filter((_, at) =>
      [at % SIDE, Math.floor(at / SIDE)].every((own) => own > 7 && own < 17),
    );
    const targets = Array.from({ length: 80 }, () => inner).flat();
    const directions = targets.map((_, at) =>
      at % 5 ? [between(-4, 4), between(-4, 4), -64] : [0, at % 2, -64],
    );
    const origins = targets.map((target, at) =>
      target.map((own, axis) => own - 2 * directions[at][axis]),
    );
    for (const [name, geometry] of Object.entries(geometries)) {
      assert.equal(geometry.castRays(origins, directions).distance.indexOf(Infinity), -1, name);
    }
  });
}

test("each level of every tree holds all vertices, in outlines of the right shape", () => {
  const { vertices, geometries } = stage(4, [0, 0]);
  const ways = Array.from({ length: 40 }, () =>
    new Vector3(between(-1, 1), between(-1, 1), between(-1, 1)).normalize(),
  );
  const reach = (flat, way) =>
    flat.reduce(
      (most, _, at) => (at % 3 ? most : Math.max(most, way.dot(new Vector3().fromArray(flat, at)))),
      -Infinity,
    );
  for (const volume of ["aabb", "obb", "sphere", "dop14", "dop18", "dop26"]) {
    for (const builder of ["sah", "median", "bottom-up", "insertion"]) {
      const tree = new Bvh(geometries.mesh, { volume, builder });
      const { depth, leaves } = tree.statistics;
      assert.deepEqual(
        [0, 1, depth].map((level) => tree.outlines(level).length),
        [1, 2, leaves],
      );
      const edges = tree.outlines(0)[0].length / 6;
      if (!volume.startsWith("dop")) assert.equal(edges, volume === "sphere" ? 72 : 12);
      // Three circles do not reach as far as their sphere in every direction.
      const [ends, slack] = [
        tree.outlines(2).flatMap((outline) => [...outline]),
        volume === "sphere" ? 15 : 1e-9,
      ];
      for (const way of ways)
        assert.ok(reach(ends, way) + slack >= reach(vertices.flat(), way), `${volume} ${builder}`);
    }
  }
});
