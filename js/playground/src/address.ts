/** The world and the view as the part of the address after `#`. */

export type Crater = [x: number, y: number, radius: number];
/** Yaw is counter-clockwise from the east, and pitch is upward, both in degrees. */
export type Viewpoint = [x: number, y: number, z: number, yaw: number, pitch: number];

/** The least and the most of each slider. The library takes more, but the camera and the haze suit these. */
export const RANGES = {
  relief: [100, 5000],
  roughness: [0.2, 0.8],
  mountains: [0, 1],
  sea_share: [0, 1],
  wetness: [0, 4],
};
export const SLIDERS = Object.keys(RANGES) as (keyof typeof RANGES)[];

/** A slider that is left out has its landscape's value. */
export type Settings = Partial<Record<(typeof SLIDERS)[number], number>> & {
  landscape: string;
  seed: string;
  craters: Crater[];
};

export const FIRST_SETTINGS: Settings = { landscape: "continent", seed: "3", craters: [] };
export const MOST_CRATERS = 200;
export const LARGEST_CRATER = 300;
export const FARTHEST = 1e9;

function numbers(key: string, text: string, count: number): number[] {
  const found = text.split(",").map((part) => (part.trim() === "" ? NaN : Number(part)));
  if (found.length !== count || !found.every((number) => Math.abs(number) <= FARTHEST)) {
    const wanted = count === 1 ? "a number" : `${count} numbers`;
    throw new Error(`${key} is “${text.slice(0, 40)}”; use ${wanted}, up to a billion`);
  }
  return found;
}

function within(slider: keyof typeof RANGES, value: number): number {
  const [least, most] = RANGES[slider];
  if (value < least || value > most)
    throw new Error(`${slider} is ${value}; use ${least} to ${most}`);
  return value;
}

function craters(text: string): Crater[] {
  const found = text.split(";").map((part) => numbers("a crater", part, 3) as Crater);
  if (found.length > MOST_CRATERS || found.some(([, , radius]) => radius > LARGEST_CRATER)) {
    throw new Error(`use up to ${MOST_CRATERS} craters, with radii up to ${LARGEST_CRATER} m`);
  }
  return found;
}

/** The library checks the rest: the landscape, the seed and the craters' depths. */
export function readAddress(hash: string): { settings: Settings; at?: Viewpoint } {
  const settings = { ...FIRST_SETTINGS };
  let at: Viewpoint | undefined;
  for (const [key, text] of new URLSearchParams(hash.slice(1))) {
    const slider = SLIDERS.find((name) => name === key);
    if (slider) settings[slider] = within(slider, numbers(key, text, 1)[0]);
    else if (key === "landscape" || key === "seed") settings[key] = text.trim().toLowerCase();
    else if (key === "craters") settings.craters = craters(text);
    else if (key === "at") at = numbers(key, text, 5) as Viewpoint;
    else throw new Error(`there is no setting “${key.slice(0, 40)}”`);
  }
  return { settings, at };
}

export function addressOf({ craters, ...plain }: Settings, at: Viewpoint): string {
  const parts = Object.entries(plain).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  if (craters.length > 0) parts.push(`craters=${craters.join(";")}`);
  return `#${parts.join("&")}&at=${at.map((number) => Number(number.toFixed(1))).join()}`;
}
