/** Recipes and steps. They have the keys of a recipe file, so those are not in camel case. */

import type { Vec2, Vec3 } from "./values.js";

export type Landscape = "alpine" | "continent" | "fractal" | "hills" | "islands" | "mesa";
export type Material = "rock" | "scree" | "snow" | "forest" | "grass" | "sand" | "river_bed";
export type SurfaceMap =
  "materials" | "colour" | "normal" | "slope" | "catchment" | "water" | "flow";

/** What is left out comes from the landscape. */
export interface Recipe {
  landscape?: Landscape;
  /** One past 2^53 is a bigint, or its digits. */
  seed?: number | bigint | string;
  style?: "smooth" | "classic";
  cell_size?: number;
  position?: Vec2;
  feature_size?: number;
  relief?: number;
  roughness?: number;
  level_of_detail?: number;
  corners?: readonly [northWest: number, northEast: number, southWest: number, southEast: number];
  period?: Vec2;
  window?: { origin?: Vec2; size: Vec2 };
  erosion?: Erosion | false;
  curve?: Curve | false;
  continent?: Continent | false;
  step?: readonly Step[];
  scatter?: readonly ScatterRule[];
}

export interface Continent {
  sea_share?: number;
  mountains?: number;
  wetness?: number;
  detail?: number;
  scale?: number;
}

export interface Curve {
  points: readonly Vec2[];
  rounding: number;
}

export interface Erosion {
  first_level?: number;
  base_curve?: Curve;
  gullies?: number;
  noise?: number;
  crags?: number;
  rate?: number;
  lowland_slope?: number;
  highland_slope?: number;
  highland_height?: number;
  first_share?: number;
}

/** The least and the most. An open end is null, or infinite. */
export type Interval = readonly [least: number | null, most: number | null];

export interface ScatterRule {
  kind: string;
  density: number;
  spacing?: number;
  materials?: readonly Material[];
  slope?: Interval;
  height?: Interval;
  water?: Interval;
  submerged?: boolean;
  yaw?: Interval;
  scale?: Interval;
  lift?: number;
  colour?: Vec3;
  model?: "conifer" | "broadleaf" | "shrub" | "rock";
  sphere?: number;
  box?: Vec3;
  capsule?: Vec2;
  cylinder?: Vec2;
  hull?: readonly Vec3[];
  mesh?: { vertices: readonly Vec3[]; triangles: readonly Vec3[] };
  removed?: readonly Vec2[];
}

/** Rows of heights, from the north. A hole is NaN or null. */
export type Rows = readonly (readonly (number | null)[])[];

/** A change to the samples of any ground. */
export type Edit =
  | { kind: "raise"; centre: Vec2; radius: number; height: number }
  | { kind: "lower" | "crater"; centre: Vec2; radius: number; depth: number }
  | { kind: "flatten"; centre: Vec2; radius: number; height: number; blend?: number }
  | { kind: "hole"; centre: Vec2; radius: number }
  | { kind: "patch"; origin: Vec2; heights: Rows };

export interface Road {
  kind: "road" | "ditch";
  points: readonly (Vec2 | Vec3)[];
  width: number;
  depth?: number;
  grade?: number;
  cutting?: number;
  embankment?: number;
  reach?: number;
  lowest?: number;
}

export interface Stamp {
  kind: "stamp";
  centre: Vec2;
  heights: Rows;
  cell_size?: number;
  scale?: number;
  yaw?: number;
  lift?: number;
  blend?: number;
  add?: boolean;
}

/** A change that becomes part of a recipe. */
export type Step = (
  | Edit
  | Road
  | Stamp
  | { kind: "level"; points: readonly Vec2[]; height?: number; blend?: number }
  | { kind: "area"; points: readonly Vec2[] }
) & { material?: Material | "none"; colour?: Vec3; clear_scatter?: boolean };
