/** The terrain of the playground's settings. Each worker has a copy of its own. */

import { type Landscape, type Recipe, type Step, Terrain, type Vec2, type Vec3 } from "ridgecast";
import type { Crater, Settings } from "../address.js";

/** Cells of 2.5 m, on which one can walk. */
const CONTINENT_DETAIL = 2;
export const SEA_LEVEL = 0;
/** These borrow the continent's trees. */
const WOODED = ["alpine", "hills", "islands"];
const CACHE_BYTES = 192 << 20;

export function stepOf([x, y, radius]: Crater): Step {
  return {
    kind: "crater",
    centre: [x, y],
    radius,
    depth: 0.45 * radius,
    material: "scree",
    clear_scatter: true,
  };
}

function recipeOf({ landscape, seed, craters, relief, roughness, ...land }: Settings): Recipe {
  const recipe: Recipe = {
    landscape: landscape as Landscape,
    seed,
    relief,
    roughness,
    step: craters.map(stepOf),
  };
  if (landscape === "continent") recipe.continent = { ...land, detail: CONTINENT_DETAIL };
  if (WOODED.includes(landscape)) {
    recipe.scatter = using(new Terrain({ landscape: "continent" }), (own) => own.recipe.scatter);
  }
  return recipe;
}

export function terrainOf(settings: Settings): Terrain {
  return new Terrain(recipeOf(settings), { cacheLimit: CACHE_BYTES });
}

export function using<R extends { free(): void }, T>(resource: R, work: (resource: R) => T): T {
  try {
    return work(resource);
  } finally {
    resource.free();
  }
}

/** A square of a world, with the samples about `wanted` metres apart. */
export interface Survey {
  terrain: Terrain;
  window: { origin: Vec2; size: number };
  spacing: number;
  /** The place of its south-west sample. */
  corner: Vec2;
}

export function survey<T>(
  world: Terrain,
  centre: Vec2 | Vec3,
  [size, wanted]: [size: number, spacing: number],
  work: (survey: Survey) => T,
): T {
  const level_of_detail = Math.max(0, Math.round(Math.log2(wanted / world.lattice.cellSize[0])));
  return using(new Terrain({ ...world.recipe, level_of_detail }), (terrain) => {
    const spacing = terrain.lattice.cellSize[0];
    const [x, y] = [0, 1].map((axis) => Math.round(centre[axis] / spacing) - (size >> 1));
    return work({
      terrain,
      window: { origin: [x, y], size },
      spacing,
      corner: [x * spacing, y * spacing],
    });
  });
}

/** What the workers that follow the world have in common. */
export abstract class Inhabitant {
  protected terrain = new Terrain();

  /** Settings that are refused leave the old world as it is. */
  load(settings: Settings): void {
    const terrain = terrainOf(settings);
    this.terrain.free();
    this.terrain = terrain;
  }

  dig(crater: Crater): void {
    this.terrain.addStep(stepOf(crater));
  }
}
