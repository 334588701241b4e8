// Prints the milliseconds to the playground's first ground, and the main thread's CPU time for each frame of a flight.

import { launch, PLAYGROUND, settled } from "../tests/browser.js";

const FLIGHT_MILLISECONDS = 15_000;

/** The page makes all its calls, but each draws one triangle, since here the processor would have to draw the rest. */
function prepare() {
  for (const name of ["drawElements", "drawElementsInstanced"]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (mode, _, type, offset) {
      draw.call(this, mode, 3, type, offset, 1);
    };
  }
}

const site = await launch(PLAYGROUND);
// Without a graphics card, the main thread also copies each frame's pixels, so they are few.
const screen = { viewport: { width: 1280, height: 720 }, deviceScaleFactor: 0.25 };
const page = await site.open("", { prepare, reducedMotion: "no-preference", ...screen });
await settled(page);
const first = await page.evaluate(() => performance.getEntriesByName("first ground")[0].startTime);

const session = await page.context().newCDPSession(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });
const busySeconds = async () => {
  const { metrics } = await session.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "TaskDuration").value;
};
await page.keyboard.down("w");
const before = await busySeconds();
const frames = await page.evaluate(async (milliseconds) => {
  let count = 0;
  for (const end = performance.now() + milliseconds; performance.now() < end; count++)
    await new Promise(requestAnimationFrame);
  return count;
}, FLIGHT_MILLISECONDS);
const frame = (1000 * ((await busySeconds()) - before)) / frames;
console.error(`  the flight had ${frames} frames`);
console.log(JSON.stringify([first, frame]));
await site.close();
