/** What the page and the workers must agree on. */

import type { Vec3 } from "ridgecast";

/** Toward the sun, which stands in the west-south-west. The sweep of shadows needs it nearer west than south. */
export const SUN: Vec3 = [-0.809, -0.46, 0.366];
/** Cells along a chunk. */
export const CELLS = 64;
/** How far the ground is drawn, in metres. */
export const REACH = 36_000;
/** How far trees are drawn. */
export const TREE_REACH = 2200;
/** The height from which sight is painted. */
export const MAST = 25;
export const GRAIN_SIZE = 256;
export const MOST_BALLS = 150;
/** The iterations of diamond-square that can be stepped through. */
export const ITERATIONS = 7;
