// Runs each of a Rust program's tests in a process of its own, since in WebAssembly a panic ends the program.
//   node proof/wasi.js PROGRAM [FILTER]

const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { WASI } = require("node:wasi");

const [program, ...words] = process.argv.slice(2);

function start() {
  // Debian's C library for WASI has no threads, so starting one fails with ENOTSUP.
  const env = new Proxy({}, { get: (_, name) => () => (name === "pthread_create" ? 58 : 0) });
  const wasi = new WASI({ version: "preview1", args: ["tests", ...words] });
  const compiled = new WebAssembly.Module(readFileSync(program));
  return wasi.start(new WebAssembly.Instance(compiled, { ...wasi.getImportObject(), env }));
}

function runEach() {
  // With fast calls, Node 20's WASI aborts when the program's memory has grown.
  const flags = ["--no-warnings", "--no-turbo-fast-api-calls"];
  const run = (...own) =>
    spawnSync(process.execPath, [...flags, __filename, program, ...own], { encoding: "utf8" });
  const counts = { passed: 0, failed: 0, "need threads": 0 };
  for (const [, name] of run("--list", ...words).stdout.matchAll(/^(.*): test$/gm)) {
    const { status, stderr } = run("--exact", "--nocapture", name);
    const needsThreads = /kind: Unsupported|a thread cannot start/.test(stderr);
    const outcome = status === 0 ? "passed" : needsThreads ? "need threads" : "failed";
    counts[outcome]++;
    if (outcome !== "passed") console.log(`${outcome}: ${name}`);
    if (outcome === "failed") console.log(stderr.slice(0, 1500));
  }
  console.log(counts);
  return counts.failed > 0 || counts.passed === 0 ? 1 : 0;
}

process.exitCode = words[0]?.startsWith("--") ? start() : runEach();
