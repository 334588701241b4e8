/** The bounding volume hierarchy of a mesh, level by level. */

import type { Remote } from "comlink";
import type { BvhOptions } from "ridgecast";
import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  Sphere,
  Vector3,
} from "three";
import { element, field, say } from "../page.js";
import type { Desk } from "../workers/desk.js";
import { restock, Table } from "./table.js";

/** Deeper levels have more lines than a screen has room for. */
const DEEPEST = 12;

/** Three would otherwise go over all points for their bounds. */
function geometryOf(positions: Float32Array): BufferGeometry {
  const geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(positions, 3));
  return Object.assign(geometry, { boundingSphere: new Sphere(new Vector3(), 2) });
}

export class TreeView extends Table {
  readonly #meshShelf = this.shelf();
  readonly #lineShelf = this.shelf();
  readonly #clay = new MeshLambertMaterial({
    color: 0x8b93a1,
    flatShading: true,
    side: DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: 1,
  });
  readonly #lines = new LineBasicMaterial({ vertexColors: true });
  #files: File[] = [];
  #title = "";
  #isOpened = false;
  #isRedrawing = false;

  /** @param onOpen Called when a mesh has been read, so that the page can show it. */
  constructor(private readonly onOpen: () => void) {
    super(2.8);
    const picker = element<HTMLInputElement>("#file");
    element("#open").onclick = () => picker.click();
    element("#tree").oninput = (event) => {
      if (event.target === picker) {
        this.#read([...(picker.files ?? [])]);
        picker.value = "";
      } else if (event.target === field("up")) this.#read(this.#files);
      else this.#redraw();
    };
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      const files = [...(event.dataTransfer?.files ?? [])];
      if (files.length > 0) this.#read(files);
    });
  }

  open(): void {
    if (!this.#isOpened) this.#read([]);
  }

  #read(files: File[]): void {
    this.#isOpened ||= files.length === 0;
    this.work("This is not a mesh that can be read", async (desk) => {
      const up = (field("up").value || undefined) as "y" | "z" | undefined;
      const { name, positions, triangles, warnings } = await desk.open(files, up);
      const geometry = geometryOf(positions).setIndex(new BufferAttribute(triangles, 1));
      restock(this.#meshShelf, new Mesh(geometry, this.#clay));
      [this.#files, this.#isOpened] = [files, true];
      this.#title = `${name}, of ${(triangles.length / 3).toLocaleString("en")} triangles`;
      if (warnings.length > 0) say(warnings.join(" "));
      if (files.length > 0) this.onOpen();
      await this.#draw(desk);
    });
  }

  /** A slider fires faster than trees are built, so at most one redraw waits. */
  #redraw(): void {
    if (this.#isRedrawing) return;
    this.#isRedrawing = true;
    this.work("The tree could not be built", (desk) => {
      this.#isRedrawing = false;
      return this.#draw(desk);
    });
  }

  async #draw(desk: Remote<Desk>): Promise<void> {
    const options = {
      volume: field("volume").value,
      builder: field("builder").value,
    } as BvhOptions;
    const slider = field("level");
    const level = slider.valueAsNumber;
    const { positions, colours, volumes, statistics } = await desk.wireframe(options, level);
    const geometry = geometryOf(positions).setAttribute(
      "color",
      new BufferAttribute(colours, 3, true),
    );
    restock(this.#lineShelf, new LineSegments(geometry, this.#lines));
    slider.max = String(Math.min(statistics.depth, DEEPEST));
    element("#tree-caption").textContent =
      `${this.#title}. Level ${Math.min(level, statistics.depth)} of ${statistics.depth} has ` +
      `${volumes.toLocaleString("en")} ${volumes === 1 ? "volume" : "volumes"}. ` +
      `A ray costs about ${statistics.sahCost.toFixed(1)} tests.`;
  }
}
