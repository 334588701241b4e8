// Bundles the package into dist, and the playground into playground/dist.

import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

const common = { bundle: true, format: "esm", target: "es2022", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });
await build({ ...common, entryPoints: ["src/index.ts"], outdir: "dist" });
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
cpSync("src/native/ridgecast_bg.wasm", "dist/ridgecast.wasm");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(`../${licence}`, `dist/${licence}`);

rmSync("playground/dist", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: [
    { in: "playground/index.html", out: "index" },
    { in: "playground/style.css", out: "style" },
    { in: "playground/src/main.ts", out: "main" },
    { in: "playground/src/workers/worker.ts", out: "worker" },
  ],
  loader: { ".html": "copy", ".glsl": "text" },
  minify: true,
  outdir: "playground/dist",
});
cpSync("dist/ridgecast.wasm", "playground/dist/ridgecast.wasm");
