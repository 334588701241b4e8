// The native command line, and folders to run it in.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after } from "node:test";

const PROGRAM =
  process.env.RIDGECAST ?? new URL("../../target/debug/ridgecast", import.meta.url).pathname;
const HOME = mkdtempSync(`${tmpdir()}/ridgecast-`);
after(() => rmSync(HOME, { recursive: true }));

/** Writes files into a folder, by default a new one. */
export function scratch(files = {}, folder = mkdtempSync(`${HOME}/`)) {
  for (const [name, bytes] of Object.entries(files)) writeFileSync(`${folder}/${name}`, bytes);
  return folder;
}

export function ridgecast(cwd, ...words) {
  return execFileSync(PROGRAM, words, { cwd, encoding: "utf8", stdio: "pipe" });
}
