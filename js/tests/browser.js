// Serves a folder on this machine, and opens it in Chromium.

import { execFileSync } from "node:child_process";
import { context } from "esbuild";
import { chromium } from "playwright-core";

export const PLAYGROUND = new URL("../playground/dist", import.meta.url).pathname;

/** Without a graphics card a frame takes seconds, so draw calls are dropped unless a photograph is being taken. */
function spareTheDriver() {
  for (const name of ["clear", "drawArrays", "drawElements", "drawElementsInstanced"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...given) {
      if (globalThis.isDrawing) draw.apply(this, given);
    };
  }
}

/** Saves a screenshot, and gives the red, green and blue of the canvas's pixels. */
async function photograph(page, path) {
  const bytes = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    globalThis.isDrawing = true;
    dispatchEvent(new Event("resize"));
    // This comes after the page's own callback, while the canvas still holds what that drew.
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector("canvas");
    const pen = new OffscreenCanvas(canvas.width >> 1, canvas.height >> 1).getContext("2d");
    pen.drawImage(canvas, 0, 0, pen.canvas.width, pen.canvas.height);
    return pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data;
  });
  await page.screenshot({ path });
  await page.evaluate(() => (globalThis.isDrawing = false));
  return Array.from({ length: bytes.length / 4 }, (_, at) => bytes.subarray(4 * at, 4 * at + 3));
}

export async function launch(folder, flags = []) {
  const server = await context({ logLevel: "silent" });
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  const browser = await chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-gpu-compositing",
      "--disable-quic",
      ...flags,
    ],
  });
  const origin = `http://127.0.0.1:${port}`;
  return {
    /** The page's `faults` collects its errors, and its requests to anywhere else. */
    async open(address = "", { prepare = spareTheDriver, ...options } = {}) {
      const page = await browser.newPage({
        viewport: { width: 1100, height: 620 },
        reducedMotion: "reduce",
        ...options,
      });
      page.setDefaultTimeout(180_000);
      page.faults = [];
      page.photograph = (path) => photograph(page, path);
      page.on("pageerror", (error) => page.faults.push(error.message));
      page.on("console", (line) => line.type() === "error" && page.faults.push(line.text()));
      page.on(
        "request",
        (request) => request.url().includes(origin) || page.faults.push(request.url()),
      );
      await page.addInitScript(prepare);
      await page.goto(`${origin}/${address}`);
      return page;
    },
    close: () => Promise.all([browser.close(), server.dispose()]),
  };
}

/** Waits until the workers have brought everything, for some frames in a row. */
export async function settled(page) {
  await page.evaluate(async () => {
    for (let calm = 0; calm < 4; calm = document.body.ariaBusy === "false" ? calm + 1 : 0) {
      await new Promise(requestAnimationFrame);
    }
  });
}
