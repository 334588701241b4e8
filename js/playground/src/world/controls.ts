/** Joins the world to its form, its tools and the address. */

import {
  addressOf,
  FIRST_SETTINGS,
  RANGES,
  readAddress,
  type Settings,
  SLIDERS,
  type Viewpoint,
} from "../address.js";
import { MAST } from "../constants.js";
import { hire } from "../crew.js";
import { chosen, complaint, download, element, field } from "../page.js";
import { World } from "./world.js";

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;
const HINTS: Record<string, string> = {
  travel: "to fly there",
  dig: "to dig a crater",
  balls: "to drop balls",
  sight: `to paint what a mast of ${MAST} m sees`,
};
/** Browsers refuse to change the address much more often. */
const ADDRESS_MILLISECONDS = 400;

export async function openWorld(): Promise<World> {
  const [chunks, physics, scenery] = await Promise.all([
    hire("chunks"),
    hire("physics"),
    hire("scenery"),
  ]);
  const world = new World({ chunks, physics, scenery });
  joinAddress(world);
  joinForm(world);
  joinTools(world);
  await loadAddress(world).catch(async (error: unknown) => {
    complaint("This address is not a world, so here is another")(error);
    await load(world, FIRST_SETTINGS);
  });
  return world;
}

async function load(world: World, settings: Settings, at?: Viewpoint): Promise<void> {
  const { relief, roughness, continent } = await world.load(settings, at);
  const shown = { relief, roughness, ...continent, ...settings };
  for (const name of ["landscape", "seed", ...SLIDERS] as const)
    field(name).value = String(shown[name] ?? "");
  element("#continent").hidden = !continent;
}

async function loadAddress(world: World): Promise<void> {
  const { settings, at } = readAddress(location.hash);
  await load(world, settings, at);
}

function joinAddress(world: World): void {
  let waiting = 0;
  world.onChange = () => {
    waiting ||= setTimeout(() => {
      history.replaceState(null, "", addressOf(world.settings, world.traveller.viewpoint));
      waiting = 0;
    }, ADDRESS_MILLISECONDS);
  };
  addEventListener("hashchange", () => {
    loadAddress(world).catch(complaint("This address is not a world")).finally(world.onChange);
  });
}

function joinForm(world: World): void {
  for (const name of SLIDERS) [field(name).min, field(name).max] = RANGES[name].map(String);
  const change = (name: string): void => {
    const { value } = field(name);
    const slider = SLIDERS.find((own) => own === name);
    let loading: Promise<void>;
    // A slider changes this world, and so keeps the view and the craters.
    if (slider)
      loading = load(
        world,
        { ...world.settings, [slider]: Number(value) },
        world.traveller.viewpoint,
      );
    else if (name === "seed")
      loading = load(world, { ...world.settings, seed: value.trim(), craters: [] });
    else loading = load(world, { landscape: value, seed: world.settings.seed, craters: [] });
    loading.catch((error: unknown) => {
      complaint("That is not a world")(error);
      field("seed").value = world.settings.seed;
    });
  };
  element("#settings").onchange = (event) => change((event.target as HTMLInputElement).name);
  element("#shuffle").onclick = () => {
    field("seed").value = String(Math.floor(Math.random() * 1e6));
    change("seed");
  };
  const name = (): string => `${world.settings.landscape}-${world.settings.seed}`;
  const { scenery } = world.crew;
  const failed = complaint("The file could not be made");
  element("#recipe").onclick = () => scenery.recipeFile(name()).then(download, failed);
  element("#heights").onclick = () =>
    scenery.heightMapFile(name(), world.traveller.eye).then(download, failed);
  element<HTMLDetailsElement>("#panel").open = innerWidth > 1000;
}

function joinTools(world: World): void {
  const { traveller } = world;
  const follow = (): void => {
    const [wasWalking, oldTool] = [traveller.isWalking, world.tool];
    [traveller.isWalking, world.tool] = [chosen("gait") === "walk", chosen("tool")];
    if (wasWalking && !traveller.isWalking) traveller.takeOff();
    if (oldTool !== "travel" && world.tool === "travel") world.clearSight();
    const keys = traveller.isWalking
      ? "W A S D to walk, Space to jump"
      : "W A S D or scroll to fly";
    const click = `${IS_TOUCH ? "Tap" : "Click"} ${HINTS[world.tool]}`;
    element("#hint").textContent = ["Drag to look", ...(IS_TOUCH ? [] : [keys]), click].join(" · ");
  };
  world.onTravel = () => {
    field("gait").checked = true;
    follow();
  };
  element("#gaits").onchange = element("#tools").onchange = follow;
  follow();
}
