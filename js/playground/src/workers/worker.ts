/** The script of every worker. Its name says which role it plays. */

import { expose } from "comlink";
import { init } from "ridgecast";
import { Chunks } from "./chunks.js";
import { Desk } from "./desk.js";
import { Physics } from "./physics.js";
import { Scenery } from "./scenery.js";

const ROLES = { chunks: Chunks, desk: Desk, physics: Physics, scenery: Scenery };
export type Roles = { [Name in keyof typeof ROLES]: InstanceType<(typeof ROLES)[Name]> };

onmessage = (event: MessageEvent<WebAssembly.Module>) => {
  onmessage = null;
  init(event.data).then(() => {
    expose(new ROLES[self.name as keyof Roles]());
    postMessage("started");
  }, reportError);
};
