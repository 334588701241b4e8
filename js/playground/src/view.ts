import type { PerspectiveCamera, Scene } from "three";
import type { Wishes } from "./input.js";

/** One of the three things that the canvas can show. */
export interface View {
  readonly scene: Scene;
  readonly camera: PerspectiveCamera;
  /** Whether workers still have something to bring. */
  readonly isBusy: boolean;
  /** Moves on by a frame, and says whether the picture has changed. */
  advance(seconds: number, wishes: Wishes): boolean;
}
