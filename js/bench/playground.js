// Prints the milliseconds to the playground's first ground, and the main thread's CPU time for each frame of a flight.

import { launch, PLAYGROUND, settled } from "../tests/browser.js";

const FLIGHT_MILLISECONDS = 15_000;

// The page makes all its calls, but the driver skips the drawing, which a graphics card would do.
const site = await launch(PLAYGROUND, ["--disable-gl-drawing-for-tests"]);
const page = await site.open("", {
  prepare: () => {},
  reducedMotion: "no-preference",
  viewport: { width: 1280, height: 720 },
});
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
