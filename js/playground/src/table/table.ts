/** A thing on a table, which the camera circles. */

import type { Remote } from "comlink";
import {
  Color,
  DirectionalLight,
  Group,
  HemisphereLight,
  Line,
  MathUtils,
  Mesh,
  type Object3D,
  PerspectiveCamera,
  Points,
  Scene,
} from "three";
import { hire } from "../crew.js";
import type { Wishes } from "../input.js";
import { complaint, IS_CALM } from "../page.js";
import type { View } from "../view.js";
import type { Desk } from "../workers/desk.js";

let desk: Promise<Remote<Desk>> | undefined;

export abstract class Table implements View {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(50, 1, 0.02, 50);
  protected hasChanged = true;
  #queue = Promise.resolve();
  #jobs = 0;
  #yaw = -1.1;
  #pitch = 0.5;
  #isUntouched = true;

  constructor(private range: number) {
    const key = new DirectionalLight(0xffe9cf, 2.4);
    key.position.set(-3, -1.5, 2.5);
    this.scene.add(key, new HemisphereLight(0xbcd6ff, 0x30281f, 1.3));
    this.scene.background = new Color(0x171f2c);
  }

  get isBusy(): boolean {
    return this.#jobs > 0;
  }

  advance(seconds: number, { move, drag, zoom }: Wishes): boolean {
    const isHandled = [...move, ...drag, zoom].some((amount) => amount !== 0);
    this.#isUntouched &&= !isHandled && !IS_CALM;
    this.#yaw += (this.#isUntouched ? 0.08 : 1.5 * move[0]) * seconds - 0.006 * drag[0];
    this.#pitch = MathUtils.clamp(this.#pitch + 0.006 * drag[1], -1.5, 1.5);
    this.range = MathUtils.clamp(this.range * Math.exp(-0.12 * zoom - move[1] * seconds), 0.3, 10);
    const { camera } = this;
    camera.position
      .set(Math.cos(this.#yaw), Math.sin(this.#yaw), Math.tan(this.#pitch))
      .setLength(this.range);
    camera.lookAt(0, 0, 0);
    // The card of controls covers the bottom of the canvas, so the thing stands higher than the middle.
    camera.setViewOffset(camera.aspect, 1, 0, 0.08, camera.aspect, 1);
    const hasChanged = this.hasChanged || isHandled || this.#isUntouched;
    this.hasChanged = false;
    return hasChanged;
  }

  /** Runs a job after the earlier ones. A failure is told, and changes nothing. */
  protected work(preface: string, job: (desk: Remote<Desk>) => Promise<void>): void {
    this.#jobs++;
    this.#queue = this.#queue
      .then(async () => job(await (desk ??= hire("desk"))))
      .catch(complaint(preface))
      .finally(() => {
        this.#jobs--;
        this.hasChanged = true;
      });
  }

  /** A group on the table. */
  protected shelf(): Group {
    const group = new Group();
    this.scene.add(group);
    return group;
  }
}

/** Puts other things on a shelf, and frees the buffers of the old ones. */
export function restock(shelf: Group, ...things: Object3D[]): void {
  for (const old of shelf.children) {
    if (old instanceof Mesh || old instanceof Line || old instanceof Points)
      (old as Mesh).geometry.dispose();
  }
  shelf.clear().add(...things);
}
