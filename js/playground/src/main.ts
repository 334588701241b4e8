/** Shows one view at a time, and runs the frames. */

import { Object3D, WebGLRenderer } from "three";
import { Input } from "./input.js";
import { chosen, complaint, element } from "./page.js";
import { StepsView } from "./table/steps.js";
import { TreeView } from "./table/tree.js";
import type { View } from "./view.js";
import { openWorld } from "./world/controls.js";

/** The least field of view in degrees, which goes to the canvas's shorter side. */
const FIELD_OF_VIEW = 50;
/** A longer frame counts as this long, so a tab that was hidden does not jump. */
const LONGEST_FRAME = 0.25;

async function start(): Promise<void> {
  Object3D.DEFAULT_UP.set(0, 0, 1);
  const canvas = element<HTMLCanvasElement>("#canvas");
  const opening = openWorld();
  const renderer = new WebGLRenderer({ canvas, antialias: true });
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  const [input, world] = [new Input(canvas), await opening];
  const [steps, tree] = [new StepsView(), new TreeView(() => show("tree"))];
  const views: Record<string, View> = { world, steps, tree };
  let [view, isStale]: [View, boolean] = [world, true];

  function fit(): void {
    const aspect = innerWidth / innerHeight;
    const half = Math.tan((FIELD_OF_VIEW * Math.PI) / 360) / Math.min(1, Math.max(aspect, 0.6));
    Object.assign(view.camera, { aspect, fov: (360 * Math.atan(half)) / Math.PI });
    view.camera.updateProjectionMatrix();
    renderer.setSize(innerWidth, innerHeight, false);
    isStale = true;
  }

  function show(name: string): void {
    element<HTMLInputElement>(`[name=view][value=${name}]`).checked = true;
    document.body.dataset.view = name;
    view = views[name];
    if (view === steps) steps.open(world.settings);
    if (view === tree) tree.open();
    fit();
  }

  addEventListener("resize", fit);
  canvas.addEventListener("webglcontextrestored", fit);
  element("#views").onchange = () => show(chosen("view"));
  addEventListener("submit", (event) => event.preventDefault());
  // After a click on a tool, the arrow keys should turn the view and not change the tool.
  addEventListener("click", (event) => {
    if (event.detail > 0 && (event.target as Element).matches("[type=radio]")) canvas.focus();
  });
  show(chosen("view"));

  let last = performance.now();
  requestAnimationFrame(() => setTimeout(() => performance.mark("first ground")));
  renderer.setAnimationLoop((now) => {
    const seconds = Math.min(Math.max(now - last, 0) / 1000, LONGEST_FRAME);
    last = now;
    if (view.advance(seconds, input.take(seconds)) || isStale)
      renderer.render(view.scene, view.camera);
    isStale = false;
    const busy = String(view.isBusy);
    if (document.body.ariaBusy !== busy) document.body.ariaBusy = busy;
  });
}

start().catch((error: unknown) => {
  document.body.ariaBusy = "false";
  complaint("The playground needs WebGL 2 and WebAssembly SIMD, and could not start")(error);
});
