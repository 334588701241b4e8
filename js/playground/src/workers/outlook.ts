/** Chooses where a visit to a new world begins. */

import type { Terrain } from "ridgecast";
import type { Viewpoint } from "../address.js";
import { SUN } from "../constants.js";
import { survey, using } from "./world.js";

const ALTITUDE = 220;
const RANGES = [4000, 5500, 7000];

/** Over low land, facing the highest peak near the origin, with the sun to one side and little in between. */
export function outlook(world: Terrain): Viewpoint {
  return survey(world, [0, 0], [161, 320], ({ terrain, window, spacing }) =>
    using(terrain.bake(window), (field) => {
      const [size, heights] = [window.size, field.heights()];
      const margin = Math.ceil(Math.max(...RANGES) / spacing);
      let peak = { x: 0, y: 0, z: -Infinity };
      heights.forEach((z, at) => {
        const [east, north] = [(at % size) - (size >> 1), (size >> 1) - Math.floor(at / size)];
        const isInside = Math.max(Math.abs(east), Math.abs(north)) < (size >> 1) - margin;
        if (isInside && z > peak.z) peak = { x: east * spacing, y: north * spacing, z };
      });
      let best = { score: -Infinity, at: [0, 0, 0, 0, 0] as Viewpoint };
      for (const range of RANGES) {
        for (let yaw = 0; yaw < 360; yaw += 10) {
          const [east, north] = [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180)];
          const height = (share: number): number =>
            Math.max(
              0,
              field.heightAt([
                peak.x - east * range * (1 - share),
                peak.y - north * range * (1 - share),
              ]),
            );
          const foreground = Math.max(...[0, 0.07, 0.14, 0.21, 0.3, 0.4].map(height));
          const sideLight =
            Math.abs(east * SUN[1] - north * SUN[0]) - 0.5 * (east * SUN[0] + north * SUN[1]);
          const score = peak.z * 0.15 * sideLight - foreground - 0.02 * range;
          const [x, y] = [peak.x - east * range, peak.y - north * range];
          if (score > best.score) best = { score, at: [x, y, foreground + ALTITUDE, yaw, -2] };
        }
      }
      return best.at;
    }),
  );
}
