/** Starts the workers, which do all of the library's work. */

import { type Remote, wrap } from "comlink";
import type { Roles } from "./workers/worker.js";

/** It is compiled once, and shared. */
const module = fetch("ridgecast.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`ridgecast.wasm: ${response.statusText}`);
  return WebAssembly.compile(await response.arrayBuffer());
});

export function hire<Name extends keyof Roles>(name: Name): Promise<Remote<Roles[Name]>> {
  return started(name).then((worker) => wrap<Roles[Name]>(worker));
}

async function started(name: string): Promise<Worker> {
  const worker = new Worker("worker.js", { type: "module", name });
  const ready = new Promise((resolve, reject) => {
    worker.onmessage = resolve;
    worker.onerror = () => reject(new Error("a worker could not start"));
  });
  worker.postMessage(await module);
  await ready;
  return worker;
}
