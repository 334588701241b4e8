/** Trees, rocks, balls and the mast, each kind drawn as instances of one mesh. */

import type { Model, Vec3 } from "ridgecast";
import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  LatheGeometry,
  Mesh,
  type ShaderMaterial,
  SphereGeometry,
  Vector2,
} from "three";
import { MAST, MOST_BALLS } from "../constants.js";
import type { Stands } from "../workers/woods.js";
import type { Air } from "./air.js";
import fragment from "./shaders/prop.fragment.glsl";
import vertex from "./shaders/prop.vertex.glsl";

const ROW = 5;

class Instances extends Mesh<InstancedBufferGeometry, ShaderMaterial> {
  #rows = new InstancedInterleavedBuffer(new Float32Array(0), ROW);

  constructor(shape: BufferGeometry, material: ShaderMaterial) {
    super(
      Object.assign(new InstancedBufferGeometry(), {
        index: shape.index,
        attributes: shape.attributes,
      }),
      material,
    );
    [this.frustumCulled, this.visible] = [false, false];
  }

  /** Each row has a place from `origin`, a yaw and a scale. */
  place(origin: Vec3, rows: ArrayLike<number>): void {
    if (rows.length > this.#rows.array.length) {
      // Three keeps the size of a geometry's buffers until it is disposed of.
      this.geometry.dispose();
      this.#rows = new InstancedInterleavedBuffer(new Float32Array(2 * rows.length), ROW);
      this.geometry.setAttribute("place", new InterleavedBufferAttribute(this.#rows, 3, 0));
      this.geometry.setAttribute("stance", new InterleavedBufferAttribute(this.#rows, 2, 3));
    }
    this.#rows.set(rows, 0).addUpdateRange(0, rows.length);
    this.#rows.needsUpdate = true;
    this.geometry.instanceCount = rows.length / ROW;
    this.visible = rows.length > 0;
    this.position.set(...origin);
  }
}

function painted(shape: BufferGeometry, colour: ArrayLike<number>): BufferGeometry {
  const colours = Float32Array.from(
    { length: 3 * shape.attributes.position.count },
    (_, at) => colour[at % 3],
  );
  return shape.setAttribute("colour", new BufferAttribute(colours, 3));
}

function wholeShape({ vertices, triangles, colours }: Model): BufferGeometry {
  const shape = new BufferGeometry()
    .setIndex(new BufferAttribute(triangles, 1))
    .setAttribute("position", new BufferAttribute(new Float32Array(vertices), 3))
    .setAttribute("colour", new BufferAttribute(colours, 3));
  shape.computeVertexNormals();
  return shape;
}

/** A spindle of a few triangles, which is widest where the model is. */
function crownShape({ vertices, colours }: Model): BufferGeometry {
  let widest = new Vector2();
  for (let at = 0; at < vertices.length; at += 3) {
    const radius = Math.hypot(vertices[at], vertices[at + 1]);
    if (radius > widest.x) widest = new Vector2(radius, vertices[at + 2]);
  }
  const top = new Box3().setFromArray(vertices).max.z;
  // A crown that is widest high up is round, and needs a second ring.
  const shoulder = widest.y > 0.35 * top ? [new Vector2(0.7 * widest.x, 0.88 * top)] : [];
  const profile = [new Vector2(0, -1), widest, ...shoulder, new Vector2(0, top)];
  return painted(new LatheGeometry(profile, 5).rotateX(Math.PI / 2), colours.slice(-3));
}

export class Props {
  readonly group = new Group();
  readonly #scattered: ShaderMaterial;
  readonly #balls: Instances;
  readonly #ballColours = new InstancedBufferAttribute(new Float32Array(3 * MOST_BALLS), 3);
  readonly #mast: Instances;
  /** For each rule that has a model, its near and its far instances. */
  #kinds: (Instances[] | null)[] = [];

  constructor(air: Air) {
    this.#scattered = air.material(vertex, fragment);
    this.#scattered.defines.IS_SCATTERED = true;
    const glossy = air.material(vertex, fragment);
    this.#balls = new Instances(
      new SphereGeometry(1, 24, 16).setAttribute("colour", this.#ballColours),
      glossy,
    );
    const pole = new CylinderGeometry(1.6, 0.2, MAST, 12)
      .rotateX(Math.PI / 2)
      .translate(0, 0, MAST / 2);
    this.#mast = new Instances(painted(pole, [0.9, 0.08, 0.04]), glossy);
    this.group.add(this.#balls, this.#mast);
  }

  /** Starts a new world, which has nothing in it yet. */
  reset(models: (Model | null)[]): void {
    for (const kind of this.#kinds.flat()) kind?.removeFromParent().geometry.dispose();
    this.#kinds = models.map(
      (model) =>
        model &&
        [wholeShape(model), crownShape(model)].map(
          (shape) => new Instances(shape, this.#scattered),
        ),
    );
    for (const kind of this.#kinds.flat()) if (kind) this.group.add(kind);
    this.#balls.visible = this.#mast.visible = false;
  }

  showStands({ origin, near, far }: Stands): void {
    this.#kinds.forEach((kind, rule) => {
      kind?.[0].place(origin, near[rule]);
      kind?.[1].place(origin, far[rule]);
    });
  }

  showBalls(balls: Float64Array, origin: Vec3): void {
    const [rows, colour] = [new Float32Array(balls.length), new Color()];
    for (let at = 0; at < balls.length; at += ROW) {
      for (let axis = 0; axis < 3; axis++) rows[at + axis] = balls[at + axis] - origin[axis];
      rows[at + 4] = balls[at + 3];
      colour.setHSL(balls[at + 4], 0.95, 0.3).toArray(this.#ballColours.array, (3 * at) / ROW);
    }
    this.#ballColours.needsUpdate = true;
    this.#balls.place(origin, rows);
  }

  /** From afar it is drawn larger than it is, so that it stays in sight. */
  showMast(foot: Vec3 | null, range = 0): void {
    this.#mast.place(foot ?? [0, 0, 0], foot ? [0, 0, 0, 0, Math.max(1, range / 500)] : []);
  }
}
