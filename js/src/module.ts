/** Loads the WebAssembly module, and owns what lives in its memory. */

import instantiate, * as bindings from "./native/ridgecast.js";

let loading: Promise<void> | undefined;
let isLoaded = false;

/**
 * Loads the module. Each thread awaits this once, before anything else.
 *
 * @param source Where `ridgecast.wasm` is, if it does not lie beside this script.
 */
export function init(source?: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  loading ??= load(source ?? new URL("ridgecast.wasm", import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function load(source: string | URL | BufferSource | WebAssembly.Module): Promise<void> {
  // Node cannot fetch a file. An import of its reader would trouble every bundler.
  const isFile =
    source instanceof URL && source.protocol === "file:" && typeof process === "object";
  const bytes = isFile ? process.getBuiltinModule("node:fs").readFileSync(source) : source;
  await instantiate({ module_or_path: bytes });
  isLoaded = true;
}

/** @internal */
export function native(): typeof bindings {
  if (!isLoaded) throw new Error("Ridgecast is not loaded yet; await init() first");
  return bindings;
}

/** Something in the module's memory. The garbage collector frees it too, but may take long. */
export abstract class Resource {
  /** @internal */
  protected owned: { free(): void } | undefined;

  /** @internal */
  constructor(owned: { free(): void }) {
    this.owned = owned;
  }

  /** Frees its memory now. It cannot be used after that. */
  free(): void {
    this.owned?.free();
    this.owned = undefined;
  }
}

/** @internal What a resource owns, as the native class that the caller needs. */
export function ownedBy<T>(resource: Resource, kind: { prototype: T }): T {
  const owned = resource instanceof Resource ? resource["owned"] : null;
  if (owned === undefined) throw new Error("this object has been freed");
  if (Object.getPrototypeOf(owned ?? {}) !== kind.prototype) {
    throw new TypeError("this needs a geometry of Ridgecast's");
  }
  return owned as T;
}

/** @internal */
export function handleOf(geometry: Resource): bindings.Handle {
  return ownedBy(geometry, bindings.Handle);
}

/** @internal An object of a class around a handle, without the constructor that would make another. */
export function wrap<T extends Resource>(kind: { prototype: T }, owned: bindings.Handle): T {
  return Object.assign(Object.create(kind.prototype) as T, { owned });
}
