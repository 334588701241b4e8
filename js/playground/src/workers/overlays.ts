/** Square maps that are draped over the ground. Their rows run from the north. */

import { Terrain, type Vec2, type Vec3 } from "ridgecast";
import { GRAIN_SIZE, MAST, SUN } from "../constants.js";
import { type Survey, survey, using } from "./world.js";

export interface Overlay {
  size: number;
  spacing: number;
  corner: Vec2;
  texels: Uint8Array;
}

/** The metres by which ground lies under a shadow's edge where the shadow is full. */
const PENUMBRA = 30;
/** How far to look, in samples, for higher ground that hides the sky. */
const HOLLOW = 6;
const EYE_LEVEL = 2;

/** x and y of the normal, the share of the sun that arrives, and that of the sky. */
export function lightAround(world: Terrain, centre: Vec3): Overlay {
  return survey(world, centre, [1024, 40], ({ terrain, window, spacing, corner }) => {
    const [size, heights] = [window.size, terrain.heights(window)];
    const at = (column: number, row: number): number =>
      heights[
        Math.max(0, Math.min(row, size - 1)) * size + Math.max(0, Math.min(column, size - 1))
      ];
    const [drift, fall] = [SUN[1] / SUN[0], (spacing * SUN[2]) / -SUN[0]];
    const texels = new Uint8ClampedArray(4 * size * size);
    // The top of the shadow along the row to the south. A sample's sunbeam has come from the west and a little south.
    let southern = new Float32Array(size).fill(-1e9);
    let own = new Float32Array(size);
    for (let row = size - 1; row >= 0; row--) {
      for (let column = 0; column < size; column++) {
        const [height, texel] = [at(column, row), 4 * (row * size + column)];
        const shadow =
          column > 0 ? own[column - 1] * (1 - drift) + southern[column - 1] * drift - fall : -1e9;
        own[column] = Math.max(height, shadow);
        const x = (at(column - 1, row) - at(column + 1, row)) / (2 * spacing);
        const y = (at(column, row + 1) - at(column, row - 1)) / (2 * spacing);
        const length = Math.sqrt(x * x + y * y + 1);
        const around =
          at(column - HOLLOW, row) +
          at(column + HOLLOW, row) +
          at(column, row - HOLLOW) +
          at(column, row + HOLLOW);
        texels[texel] = 127.5 + (127.5 * x) / length;
        texels[texel + 1] = 127.5 + (127.5 * y) / length;
        texels[texel + 2] = 255 * (1 - (shadow - height) / PENUMBRA);
        texels[texel + 3] = 220 - (330 * (around / 4 - height)) / (HOLLOW * spacing);
      }
      [own, southern] = [southern, own];
    }
    return { size, spacing, corner, texels: new Uint8Array(texels.buffer) };
  });
}

/** 255 where someone who stands there sees the top of a mast, by one ray to each sample. */
export function sightFrom(world: Terrain, foot: Vec3): Overlay {
  return survey(world, foot, [512, 20], ({ terrain, window, spacing, corner }: Survey) =>
    using(terrain.bake(window), (field) => {
      const [size, heights] = [window.size, field.heights()];
      const eye: Vec3 = [foot[0], foot[1], Math.max(foot[2], field.heightAt(foot)) + MAST];
      const [directions, maxDistance] = [
        new Float64Array(3 * size * size),
        new Float64Array(size * size),
      ];
      heights.forEach((height, at) => {
        const x = corner[0] + (at % size) * spacing - eye[0];
        const y = corner[1] + (size - 1 - Math.floor(at / size)) * spacing - eye[1];
        const z = height + EYE_LEVEL - eye[2];
        directions.set([x, y, z], 3 * at);
        maxDistance[at] = Math.sqrt(x * x + y * y + z * z);
      });
      const texels = field
        .castRaysAny(eye, directions, { maxDistance })
        .map((isBlocked) => 255 * (1 - isBlocked));
      return { size, spacing, corner, texels };
    }),
  );
}

/** A texture that repeats, for clouds, waves and the grain of the ground: a slope along x and y, and a height. */
export function grain(): Uint8Array {
  const size = GRAIN_SIZE;
  const recipe = {
    landscape: "fractal",
    feature_size: 32,
    period: [size, size],
    relief: 1,
    roughness: 0.62,
  } as const;
  const heights = using(new Terrain(recipe), (terrain) => terrain.heights({ size }));
  const texels = new Uint8ClampedArray(4 * size * size);
  heights.forEach((height, at) => {
    const east = heights[at - (at % size) + ((at + 1) % size)];
    const south = heights[(at + size) % heights.length];
    texels.set(
      [128 + 400 * (height - east), 128 + 400 * (height - south), 128 + 70 * height, 255],
      4 * at,
    );
  });
  return new Uint8Array(texels.buffer);
}
