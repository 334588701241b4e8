/** All of a world that is neither its ground nor in motion. */

import type { Model, Vec3 } from "ridgecast";
import type { Crater, Settings } from "../address.js";
import { handOver } from "./handover.js";
import { grain, lightAround, type Overlay, sightFrom } from "./overlays.js";
import { type Stands, Woods } from "./woods.js";
import { Inhabitant, survey } from "./world.js";

export class Scenery extends Inhabitant {
  #woods = new Woods(this.terrain);

  override load(settings: Settings): void {
    super.load(settings);
    this.#woods = new Woods(this.terrain);
  }

  override dig(crater: Crater): void {
    super.dig(crater);
    // Its rim reaches beyond its radius.
    this.#woods.forget([crater[0], crater[1]], 2 * crater[2]);
  }

  models(): (Model | null)[] {
    return handOver(this.terrain.models());
  }

  stands(viewer: Vec3): Stands {
    return handOver(this.#woods.around(viewer));
  }

  grain(): Uint8Array {
    return handOver(grain());
  }

  light(viewer: Vec3): Overlay {
    return handOver(lightAround(this.terrain, viewer));
  }

  sight(foot: Vec3): Overlay {
    return handOver(sightFrom(this.terrain, foot));
  }

  recipeFile(name: string): Record<string, Uint8Array<ArrayBuffer>> {
    return handOver(this.terrain.write(`${name}.toml`));
  }

  /** About 10 km around the viewer. */
  heightMapFile(name: string, viewer: Vec3): Record<string, Uint8Array<ArrayBuffer>> {
    const write = survey(this.terrain, viewer, [1025, 10], ({ terrain, window }) =>
      terrain.write(`${name}.png`, window),
    );
    return handOver(write);
  }
}
