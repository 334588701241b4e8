/** The keyboard, the mouse and touch, as one set of wishes for each frame. */

import { element } from "./page.js";

/** A place on the canvas, from -1 to 1 to the right and upward. */
export type Spot = [x: number, y: number];

export interface Wishes {
  /** From -1 to 1: to the right, ahead and up. */
  move: [number, number, number];
  isHurried: boolean;
  /** Pixels dragged, to the right and down. */
  drag: [number, number];
  /** Notches of the wheel, or their worth in a pinch; positive is closer. */
  zoom: number;
  clicks: Spot[];
}

/** A press that strays further is a drag. */
const CLICK_PIXELS = 6;
const KEY_PIXELS_PER_SECOND = 700;

export class Input {
  readonly #keys = new Set<string>();
  readonly #pointers = new Map<number, { x: number; y: number; strayed: number }>();
  #stick: Spot = [0, 0];
  #drag: [number, number] = [0, 0];
  #zoom = 0;
  #clicks: Spot[] = [];

  constructor(canvas: HTMLCanvasElement) {
    this.#watchKeys();
    this.#watchPointers(canvas);
    this.#watchStick(element("#stick"));
  }

  /** All that has been asked for since the last call. */
  take(seconds: number): Wishes {
    const axis = (more: string, less: string): number =>
      Number(this.#keys.has(more)) - Number(this.#keys.has(less));
    const turn = KEY_PIXELS_PER_SECOND * seconds;
    const wishes: Wishes = {
      move: [
        axis("KeyD", "KeyA") + this.#stick[0],
        axis("KeyW", "KeyS") + this.#stick[1],
        Math.sign(axis("Space", "KeyC") + axis("KeyE", "KeyQ")),
      ],
      isHurried: this.#keys.has("ShiftLeft") || this.#keys.has("ShiftRight"),
      drag: [
        this.#drag[0] + turn * axis("ArrowLeft", "ArrowRight"),
        this.#drag[1] + turn * axis("ArrowUp", "ArrowDown"),
      ],
      zoom: this.#zoom,
      clicks: this.#clicks,
    };
    [this.#drag, this.#zoom, this.#clicks] = [[0, 0], 0, []];
    return wishes;
  }

  #watchKeys(): void {
    addEventListener("keydown", (event) => {
      const target = event.target as HTMLElement;
      const isTyping = target.matches("select, input:not([type])");
      // A focused control keeps the keys that work it.
      const isTaken = target.matches("input, button, summary") && /Arrow|Space/.test(event.code);
      if (isTyping || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
      document.body.classList.add("keyboard");
      if (event.key === "Enter" && !event.repeat && !target.matches("button, summary")) {
        this.#clicks.push([0, 0]);
      }
      this.#keys.add(event.code);
    });
    addEventListener("keyup", (event) => this.#keys.delete(event.code));
    addEventListener("blur", () => this.#keys.clear());
  }

  #watchPointers(canvas: HTMLCanvasElement): void {
    const spread = (): number => {
      const [one, other] = this.#pointers.values();
      return Math.max(1, Math.hypot(one.x - other.x, one.y - other.y));
    };
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      document.body.classList.remove("keyboard");
      canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, { x: event.clientX, y: event.clientY, strayed: 0 });
      if (this.#pointers.size > 1) this.#pointers.forEach((each) => (each.strayed = Infinity));
    };
    canvas.onpointermove = (event) => {
      const pointer = this.#pointers.get(event.pointerId);
      if (!pointer) return;
      const [right, down] = [event.clientX - pointer.x, event.clientY - pointer.y];
      const before = this.#pointers.size > 1 ? spread() : 0;
      Object.assign(pointer, { x: event.clientX, y: event.clientY });
      pointer.strayed += Math.hypot(right, down);
      if (before > 0) this.#zoom += 6 * Math.log(spread() / before);
      else this.#drag = [this.#drag[0] + right, this.#drag[1] + down];
    };
    canvas.onpointerup = (event) => {
      if ((this.#pointers.get(event.pointerId)?.strayed ?? Infinity) <= CLICK_PIXELS) {
        const [x, y] = [event.clientX / canvas.clientWidth, event.clientY / canvas.clientHeight];
        this.#clicks.push([2 * x - 1, 1 - 2 * y]);
      }
      this.#pointers.delete(event.pointerId);
    };
    canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      this.#zoom -= event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 100 : 3);
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
  }

  #watchStick(stick: HTMLElement): void {
    const push = (spot: Spot): void => {
      this.#stick = spot;
      element("#stick div").style.translate = `${30 * spot[0]}px ${-30 * spot[1]}px`;
    };
    const follow = (event: PointerEvent): void => {
      if (event.type === "pointerdown") stick.setPointerCapture(event.pointerId);
      if (!stick.hasPointerCapture(event.pointerId)) return;
      const radius = stick.clientWidth / 2;
      const [x, y] = [event.offsetX / radius - 1, 1 - event.offsetY / radius];
      const length = Math.max(1, Math.hypot(x, y));
      push([x / length, y / length]);
    };
    stick.onpointerdown = stick.onpointermove = follow;
    stick.onlostpointercapture = () => push([0, 0]);
  }
}
