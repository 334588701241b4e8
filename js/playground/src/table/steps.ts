/** Diamond-square, one iteration at a time. */

import {
  BufferAttribute,
  BufferGeometry,
  CanvasTexture,
  Color,
  DoubleSide,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Points,
  PointsMaterial,
} from "three";
import type { Settings } from "../address.js";
import { ITERATIONS } from "../constants.js";
import type { Wishes } from "../input.js";
import { element, field, IS_CALM } from "../page.js";
import { restock, Table } from "./table.js";

const FINEST = 2 ** ITERATIONS;
/** Past this iteration, points and lines would hide the ground. */
const LAST_MARKED = 5;
const SECONDS_PER_STEP = 0.7;
const [OLD, DIAMOND, SQUARE] = [0xffffff, 0xffb454, 0x6cc8ff].map((hex) => new Color(hex));
const BY_HEIGHT = [0x27594a, 0x4f8444, 0x9aa060, 0x8d7763, 0xf2f4f8].map((hex) => new Color(hex));

function disc(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = canvas.getContext("2d")!;
  pen.fillStyle = "#fff";
  pen.arc(32, 32, 30, 0, 2 * Math.PI);
  pen.fill();
  return new CanvasTexture(canvas);
}

/**
 * The grid after an iteration. Its new points start on the surface of the one before. The first morph target lifts
 * those of the diamond step, and the second those of the square step.
 */
function grids(
  heights: Float32Array,
  iteration: number,
): { ground: BufferGeometry; points: BufferGeometry } {
  const cells = 2 ** iteration;
  const [low, high] = [Math.min, Math.max].map((pick) =>
    heights.reduce((one, other) => pick(one, other)),
  );
  const at = (x: number, y: number): number =>
    heights[(FINEST - (y * FINEST) / cells) * (FINEST + 1) + (x * FINEST) / cells] -
    (low + high) / 2;
  const [starts, diamonds, squares, tints, marks] = Array.from(
    { length: 5 },
    () => new Float32Array(3 * (cells + 1) ** 2),
  );
  const [triangles, tint] = [[] as number[], new Color()];
  for (let y = 0, point = 0; y <= cells; y++) {
    for (let x = 0; x <= cells; x++, point++) {
      const [east, north] = iteration > 0 ? [x % 2, y % 2] : [0, 0];
      const start = (at(x - east, y - north) + at(x + east, y + north)) / 2;
      starts.set([(2 * x) / cells - 1, (2 * y) / cells - 1, start], 3 * point);
      (east && north ? diamonds : squares)[3 * point + 2] = at(x, y) - start;
      [OLD, SQUARE, DIAMOND][east + north].toArray(marks, 3 * point);
      const band = (0.5 + at(x, y) / (high - low)) * (BY_HEIGHT.length - 1);
      const below = MathUtils.clamp(Math.floor(band), 0, BY_HEIGHT.length - 2);
      tint
        .lerpColors(BY_HEIGHT[below], BY_HEIGHT[below + 1], band - below)
        .toArray(tints, 3 * point);
      const above = point + cells + 1;
      if (x < cells && y < cells)
        triangles.push(point, point + 1, above + 1, point, above + 1, above);
    }
  }
  const [ground, points] = [tints, marks].map((colours) => {
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(starts, 3))
      .setAttribute("color", new BufferAttribute(colours, 3));
    geometry.morphAttributes.position = [diamonds, squares].map(
      (lifts) => new BufferAttribute(lifts, 3),
    );
    geometry.morphTargetsRelative = true;
    return geometry;
  });
  return { ground: ground.setIndex(triangles), points };
}

export class StepsView extends Table {
  readonly #shelf = this.shelf();
  readonly #ground = new MeshLambertMaterial({
    vertexColors: true,
    flatShading: true,
    side: DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: 2,
  });
  readonly #lines = new MeshBasicMaterial({ wireframe: true, transparent: true, opacity: 0.22 });
  readonly #points = new PointsMaterial({
    vertexColors: true,
    map: disc(),
    alphaTest: 0.5,
    depthTest: false,
  });
  /** How far each of the two steps has got. All things on the shelf share it. */
  readonly #lifts = [1, 1];
  #heights?: Float32Array;
  #seconds = Infinity;

  constructor() {
    super(3.8);
    const slider = field("iteration");
    slider.max = String(ITERATIONS);
    slider.oninput = () => this.#show(false);
    for (const [button, change] of [
      ["#back", -1],
      ["#next", 1],
    ] as const) {
      element(button).onclick = () => {
        slider.stepUp(change);
        this.#show(change > 0);
      };
    }
  }

  open({ seed, roughness = 0.5 }: Settings): void {
    this.work("The square could not be made", async (desk) => {
      this.#heights = await desk.square(seed, roughness);
      this.#show(true);
    });
  }

  override advance(seconds: number, wishes: Wishes): boolean {
    this.hasChanged ||= this.#seconds < 2 * SECONDS_PER_STEP;
    this.#seconds += seconds;
    for (const step of [0, 1])
      this.#lifts[step] = MathUtils.smoothstep(this.#seconds / SECONDS_PER_STEP, step, step + 1);
    return super.advance(seconds, wishes);
  }

  #show(isAnimated: boolean): void {
    if (!this.#heights) return;
    const iteration = field("iteration").valueAsNumber;
    const { ground, points } = grids(this.#heights, iteration);
    const marks =
      iteration <= LAST_MARKED
        ? [new Mesh(ground, this.#lines), new Points(points, this.#points)]
        : [];
    const things = [new Mesh(ground, this.#ground), ...marks];
    for (const thing of things) thing.morphTargetInfluences = this.#lifts;
    restock(this.#shelf, ...things);
    this.#points.size = 0.17 / 1.4 ** iteration;
    [this.#seconds, this.hasChanged] = [isAnimated && !IS_CALM ? 0 : Infinity, true];

    const count = ((2 ** iteration + 1) ** 2).toLocaleString("en");
    element("#steps-caption").textContent =
      iteration === 0
        ? "It starts with four corners."
        : `Iteration ${iteration}, with ${count} points. Each new one is the mean of its neighbours, plus a random lift that shrinks every time.`;
    element<HTMLButtonElement>("#back").disabled = iteration === 0;
    element<HTMLButtonElement>("#next").disabled = iteration === ITERATIONS;
  }
}
