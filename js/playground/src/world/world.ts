/** The endless world: keeps what is drawn in step with the workers and the camera. */

import type { Remote } from "comlink";
import type { Recipe, Vec3 } from "ridgecast";
import { MathUtils, Scene, Vector3 } from "three";
import {
  type Crater,
  FIRST_SETTINGS,
  LARGEST_CRATER,
  MOST_CRATERS,
  type Settings,
  type Viewpoint,
} from "../address.js";
import type { Spot, Wishes } from "../input.js";
import { IS_CALM, say } from "../page.js";
import type { View } from "../view.js";
import type { Roles } from "../workers/worker.js";
import { Air } from "./air.js";
import { Errand } from "./errand.js";
import { Ground } from "./ground.js";
import { Props } from "./props.js";
import { Traveller } from "./traveller.js";

type Crew = { [Name in "chunks" | "physics" | "scenery"]: Remote<Roles[Name]> };

/** How far the camera may move before each is asked for again, in metres. */
const PATIENCE = { chunks: 1, stands: 60, light: 4000 };
const LONGEST_STRIDE = 0.25;

export class World implements View {
  readonly scene = new Scene();
  readonly traveller = new Traveller();
  readonly camera = this.traveller.camera;
  settings: Settings = FIRST_SETTINGS;
  tool = "travel";
  /** Called when the settings or the viewpoint have changed. */
  onChange = (): void => {};
  /** Called before the camera flies off to a click. */
  onTravel = (): void => {};

  readonly #air = new Air();
  readonly #ground = new Ground(this.#air);
  readonly #props = new Props(this.#air);
  readonly #errands = {
    chunks: new Errand(),
    scenery: new Errand(),
    physics: new Errand(),
    tool: new Errand(),
  };
  /** Where the camera was when each was last complete. */
  #doneAt: Partial<Record<keyof typeof PATIENCE, Vector3>> = {};
  #mast: Vec3 | null = null;
  #loading: Promise<unknown> = Promise.resolve();
  #loads = 0;

  #hasChanged = true;
  #unsimulated = 0;

  constructor(readonly crew: Crew) {
    this.scene.add(this.#ground.group, this.#props.group, this.#air.sky);
    this.scene.matrixAutoUpdate = this.#ground.group.matrixAutoUpdate = false;
    this.#errands.scenery.send(async () => this.#air.setGrain(await crew.scenery.grain()));
  }

  get isBusy(): boolean {
    const { chunks, stands, light } = this.#doneAt;
    return this.#loads > 0 || this.#errands.tool.isOut || !(chunks && stands && light);
  }

  /** Gives the whole recipe. Settings that are refused leave the old world standing. Without `at`, it finds a view. */
  load(settings: Settings, at?: Viewpoint): Promise<Recipe> {
    const { chunks, physics, scenery } = this.crew;
    const load = async (): Promise<Recipe> => {
      await Promise.all(Object.values(this.#errands).map((errand) => errand.finish()));
      await Promise.all([chunks, physics, scenery].map((worker) => worker.load(settings)));
      const [recipe, start, models, ground] = await Promise.all([
        physics.recipe(),
        at ?? physics.outlook(),
        scenery.models(),
        // The view is not chosen yet, but it will be near the origin, where the coarsest chunks are the same.
        chunks.update(at ? [at[0], at[1], at[2]] : [0, 0, 0], 0),
      ]);
      this.#ground.clear();
      this.#ground.apply(ground);
      this.traveller.jumpTo(start);
      this.#props.reset(models);
      this.#air.light.show(null);
      this.#air.sight.show(null);
      [this.settings, this.#doneAt, this.#mast, this.#hasChanged] = [settings, {}, null, true];
      this.onChange();
      return recipe;
    };
    this.#loads++;
    const loaded = this.#loading.then(load).finally(() => this.#loads--);
    this.#loading = loaded.catch(() => {});
    return loaded;
  }

  advance(seconds: number, wishes: Wishes): boolean {
    // The old world stays on the screen until the new one has ground.
    if (this.#loads > 0) return false;
    const hasMoved = this.traveller.advance(seconds, wishes);
    if (hasMoved) this.onChange();
    this.#air.advance(IS_CALM ? 0 : seconds, this.camera.position);
    this.#unsimulated += seconds;
    this.#errands.physics.send(() => this.#simulate());
    if (this.#isDue("chunks")) this.#errands.chunks.send(() => this.#stream(seconds));

    if (this.#isDue("light")) this.#errands.scenery.send(() => this.#shade());
    if (this.#isDue("stands")) this.#errands.scenery.send(() => this.#plant());
    for (const spot of wishes.clicks) this.#errands.tool.send(() => this.#useTool(spot));
    const hasChanged = this.#hasChanged || hasMoved || !IS_CALM;
    this.#hasChanged = false;
    return hasChanged;
  }

  /** Takes the mast and its paint away. */
  clearSight(): void {
    this.#air.sight.show(null);
    this.#props.showMast((this.#mast = null));
    this.#hasChanged = true;
  }

  #isDue(job: keyof typeof PATIENCE): boolean {
    return (this.#doneAt[job]?.distanceTo(this.camera.position) ?? Infinity) > PATIENCE[job];
  }

  async #stream(seconds: number): Promise<void> {
    const at = this.camera.position.clone();
    const news = await this.crew.chunks.update(at.toArray(), 2 * seconds);

    this.#ground.apply(news);
    this.#doneAt.chunks = news.isSettled ? at : undefined;
    this.#hasChanged = true;
  }

  async #shade(): Promise<void> {
    const at = this.camera.position.clone();
    this.#air.light.show(await this.crew.scenery.light(at.toArray()));
    [this.#doneAt.light, this.#hasChanged] = [at, true];
  }

  async #plant(): Promise<void> {
    const at = this.camera.position.clone();
    const stands = await this.crew.scenery.stands(at.toArray());
    this.#props.showStands(stands);
    [this.#doneAt.stands, this.#hasChanged] = [stands.isComplete ? at : undefined, true];
  }

  async #simulate(): Promise<void> {
    const seconds = Math.min(this.#unsimulated, LONGEST_STRIDE);
    this.#unsimulated = 0;
    const moment = await this.crew.physics.advance(seconds, this.traveller.stride);
    this.traveller.heed(moment);
    if (moment.balls) this.#props.showBalls(moment.balls, this.traveller.eye);
    this.#hasChanged ||= moment.balls !== null;
  }

  async #useTool(spot: Spot): Promise<void> {
    const point = await this.crew.physics.pick(this.traveller.eye, this.traveller.direction(spot));
    if (!point) return say("There is no ground within reach there.");
    // What a click makes has about the same size on the screen, near or far.
    const range = this.camera.position.distanceTo(new Vector3(...point));
    if (this.tool === "travel") {
      this.onTravel();
      this.traveller.approach(point);
    }
    if (this.tool === "balls")
      await this.crew.physics.drop(point, MathUtils.clamp(range / 90, 0.3, 25));
    if (this.tool === "dig") await this.#dig(point, MathUtils.clamp(range / 9, 8, LARGEST_CRATER));
    if (this.tool === "sight") this.#props.showMast((this.#mast = point), range);
    if (this.#mast && ["sight", "dig"].includes(this.tool)) {
      const paint = await this.crew.scenery.sight(this.#mast);
      if (this.#mast) this.#air.sight.show(paint);
      this.#hasChanged = true;
    }
  }

  async #dig([x, y]: Vec3, radius: number): Promise<void> {
    if (this.settings.craters.length >= MOST_CRATERS)
      return say(`An address holds up to ${MOST_CRATERS} craters.`);
    const crater = [x, y, radius].map(Math.round) as Crater;
    const { chunks, physics, scenery } = this.crew;
    await Promise.all([chunks, physics, scenery].map((worker) => worker.dig(crater)));
    this.settings = { ...this.settings, craters: [...this.settings.craters, crater] };
    // A worker answers in order, so what was asked before the crater has come by now.
    this.#doneAt = { light: radius < 100 ? this.#doneAt.light : undefined };
    this.onChange();
  }
}
