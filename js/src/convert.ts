/** Arguments in the form that the module takes. */

import type { Files, Triples, Vec3 } from "./values.js";

function flat(name: string, values: Triples): ArrayLike<number> {
  if (Array.isArray(values)) return (values as number[][]).flat();
  if (ArrayBuffer.isView(values)) return values as ArrayLike<number>;
  throw new TypeError(`${name} must be an array of numbers`);
}

/** As everywhere, anything that can be iterated over will do, such as a vector of three.js. */
export function triple(name: string, vector: Vec3): Vec3 {
  const numbers: readonly number[] = Array.isArray(vector) ? vector : Array.from(vector ?? []);
  if (numbers.length !== 3)
    throw new RangeError(`${name}: it has ${numbers.length} numbers; give 3`);
  return numbers as Vec3;
}

export function floats(name: string, values: Triples): Float64Array {
  return values instanceof Float64Array ? values : new Float64Array(flat(name, values));
}

export function indices(name: string, values: Triples): Uint32Array {
  if (values instanceof Uint32Array) return values;
  const given = flat(name, values);
  const whole = new Uint32Array(given);
  const wrong = whole.findIndex((index, at) => index !== given[at]);
  if (wrong >= 0) throw new RangeError(`${name} has ${given[wrong]}; use whole numbers from 0`);
  return whole;
}

/** The names and the bytes. */
export function contents(files: Files): [string[], Uint8Array[]] {
  const bytes = Object.entries(files).map(([name, file]) => {
    if (typeof file === "string") return new TextEncoder().encode(file);
    if (file instanceof Uint8Array) return file;
    if (file instanceof ArrayBuffer) return new Uint8Array(file);
    throw new TypeError(`${name} must be text or bytes`);
  });
  return [Object.keys(files), bytes];
}

/** JSON has no NaN and no infinity. It writes both as null, which means a hole or an open end. */
export function toJson(keys: object): string {
  const plain = (key: string, value: unknown, isListed: boolean): unknown => {
    if (typeof value === "bigint") return value.toString();
    if (typeof value === "number" && !Number.isFinite(value)) {
      const isOpenEnd = ["height", "water"].includes(key) && !Number.isNaN(value);
      const isHole = key === "heights" && Number.isNaN(value);
      if (!isListed || !(isOpenEnd || isHole)) {
        throw new RangeError(`${key} has ${value}; use finite numbers`);
      }
    }
    if (typeof value !== "object" || value === null) return value;
    if (Symbol.iterator in value) {
      return Array.from(value as Iterable<unknown>, (item) => plain(key, item, true));
    }
    const entries = Object.entries(value).map(([own, item]) => [own, plain(own, item, false)]);
    return Object.fromEntries(entries);
  };
  return JSON.stringify(plain("", keys, false));
}

/** Leaves out the keys that are null. */
export function fromJson(json: string): unknown {
  return JSON.parse(json, function (this: unknown, _, value: unknown) {
    return value === null && !Array.isArray(this) ? undefined : value;
  });
}
