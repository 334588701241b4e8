// Runs each of a Rust program's tests in a WebAssembly instance of its own, since a panic ends the instance.
//   node proof/wasi.js PROGRAM [FILTER]

const { closeSync, mkdtempSync, openSync, readFileSync } = require("node:fs");
const { tmpdir } = require("node:os");
const { WASI } = require("node:wasi");

const [program, ...filter] = process.argv.slice(2);
const compiled = new WebAssembly.Module(readFileSync(program));
const log = `${mkdtempSync(`${tmpdir()}/wasi-`)}/output`;

// Debian's C library for WASI has no threads, so starting one fails with ENOTSUP.
const env = new Proxy({}, { get: (_, name) => () => (name === "pthread_create" ? 58 : 0) });

function run(...words) {
  const stdout = openSync(log, "w");
  const wasi = new WASI({ version: "preview1", args: ["tests", ...words], stdout, stderr: stdout });
  let ending = "";
  try {
    const code = wasi.start(new WebAssembly.Instance(compiled, { ...wasi.getImportObject(), env }));
    if (code !== 0) ending = `exit code ${code}`;
  } catch (trap) {
    ending = String(trap);
  }
  closeSync(stdout);
  return { ending, printed: readFileSync(log, "utf8") };
}

const counts = { passed: 0, failed: 0, "need threads": 0 };
for (const [, name] of run("--list", ...filter).printed.matchAll(/^(.*): test$/gm)) {
  const { ending, printed } = run("--exact", "--nocapture", name);
  const outcome = !ending ? "passed" : /kind: Unsupported/.test(printed) ? "need threads" : "failed";
  counts[outcome]++;
  if (outcome !== "passed") console.log(`${outcome}: ${name}`);
  if (outcome === "failed") console.log(printed.slice(-1500), ending);
}
console.log(counts);
process.exitCode = counts.failed > 0 || counts.passed === 0 ? 1 : 0;
