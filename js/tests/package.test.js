// The packed package, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { launch } from "./browser.js";
import { scratch } from "./native.js";

const HERE = new URL("..", import.meta.url).pathname;
const folder = scratch({ "package.json": '{ "type": "module" }' });
const run = (program, words, cwd = folder) =>
  execFileSync(program, words, { cwd, encoding: "utf8" });
const archive = run("npm", ["pack", "--silent", "--pack-destination", folder], HERE).trim();
run("npm", ["install", "--silent", "--offline", "--no-audit", `./${archive}`]);

// The examples of the manual's page follow on from each other.
const manual = readFileSync(`${HERE}/../docs/javascript.md`, "utf8");
const example = [...manual.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code).join("");
scratch({ "example.ts": example }, folder);

test("it is under 1.5 MB", () => {
  assert.ok(statSync(`${folder}/${archive}`).size < 1_500_000);
});

test("the manual's examples have the right types, and run in Node, a page and a worker", async () => {
  const strict = ["--strict", "--module", "nodenext", "--target", "es2022"];
  run(`${HERE}/node_modules/.bin/tsc`, [...strict, "example.ts"]);
  const printed = run("node", ["example.js"]).trimEnd().split("\n");
  assert.match(printed[0], /^\d+\.\d m away/);

  const script = readFileSync(`${folder}/example.js`, "utf8").replace(
    '"ridgecast"',
    '"./node_modules/ridgecast/dist/index.js"',
  );
  const page = '<link rel="icon" href="data:,">';
  scratch(
    { "index.html": page, "in-browser.js": `${script};globalThis.postMessage("done");` },
    folder,
  );
  const site = await launch(folder);
  try {
    const tab = await site.open();
    const logged = [];
    tab.on("console", (line) => logged.push(line.text()));
    await tab.evaluate(() => import("./in-browser.js").then(() => {}));
    await tab.evaluate(() =>
      new Promise((onmessage, onerror) =>
        Object.assign(new Worker("in-browser.js", { type: "module" }), { onmessage, onerror }),
      ).then(() => {}),
    );
    while (logged.length < 2 * printed.length) await tab.waitForEvent("console");
    assert.deepEqual([logged, tab.faults], [[...printed, ...printed], []]);
  } finally {
    await site.close();
  }
});
