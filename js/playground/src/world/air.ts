/** What all of the world's shaders share: the sun, the eye and the overlays. It also draws the sky. */

import {
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  PlaneGeometry,
  RedFormat,
  RepeatWrapping,
  RGBAFormat,
  ShaderMaterial,
  type IUniform,
  Vector3,
} from "three";
import { CELLS, GRAIN_SIZE, REACH, SUN, TREE_REACH } from "../constants.js";
import type { Overlay } from "../workers/overlays.js";
import air from "./shaders/air.glsl";
import project from "./shaders/project.glsl";
import skyFragment from "./shaders/sky.fragment.glsl";
import skyVertex from "./shaders/sky.vertex.glsl";

/** Every texture repeats within this many metres. */
const PERIOD = 65_536;

function textureOf(texels: Uint8Array, size: number): DataTexture {
  const texture = new DataTexture(
    texels,
    size,
    size,
    texels.length > size * size ? RGBAFormat : RedFormat,
  );
  const filters = {
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
  };
  return Object.assign(texture, filters, {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    needsUpdate: true,
  });
}

const blank = (): DataTexture => textureOf(new Uint8Array(4).fill(128), 1);

/** A map that lies over a square of the world, or none. */
export class Drape {
  readonly map = { value: blank() };
  readonly place = { value: new Vector3() };
  /** x and y of its middle, and its width. */
  readonly square = new Vector3();

  show(overlay: Overlay | null): void {
    this.map.value.dispose();
    this.map.value = overlay ? textureOf(overlay.texels, overlay.size) : blank();
    if (!overlay) return void this.square.set(0, 0, 0);
    const { corner, size, spacing } = overlay;
    const half = ((size - 1) * spacing) / 2;
    this.square.set(corner[0] + half, corner[1] + half, size * spacing);
  }
}

export class Air {
  readonly light = new Drape();
  readonly sight = new Drape();
  readonly #uniforms = {
    sun: { value: new Vector3(...SUN) },
    eye: { value: new Vector3() },
    time: { value: 0 },
    grain: { value: blank() },
    lightMap: this.light.map,
    lightPlace: this.light.place,
    sightMap: this.sight.map,
    sightPlace: this.sight.place,
  };

  /** It is drawn last, so only where nothing covers it. */
  readonly sky = Object.assign(
    new Mesh(new PlaneGeometry(2, 2), this.material(skyVertex, skyFragment)),
    {
      frustumCulled: false,
      renderOrder: 1,
    },
  );

  material(vertex: string, fragment: string, own: Record<string, IUniform> = {}): ShaderMaterial {
    return new ShaderMaterial({
      vertexShader: project + vertex,
      fragmentShader: air + fragment,
      uniforms: { ...this.#uniforms, ...own },
      defines: { CELLS, REACH: REACH.toFixed(1), TREE_REACH: TREE_REACH.toFixed(1) },
    });
  }

  setGrain(texels: Uint8Array): void {
    this.#uniforms.grain.value = Object.assign(textureOf(texels, GRAIN_SIZE), { anisotropy: 4 });
  }

  advance(seconds: number, { x, y, z }: Vector3): void {
    this.#uniforms.time.value += seconds;
    this.#uniforms.eye.value.set(x % PERIOD, y % PERIOD, z);
    for (const { place, square } of [this.light, this.sight])
      place.value.set(square.x - x, square.y - y, square.z);
  }
}
