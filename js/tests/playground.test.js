// The playground in Chromium, used as a visitor would use it. Screenshots go to target/screenshots.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { init, Terrain } from "ridgecast";
import { launch, PLAYGROUND, settled } from "./browser.js";
import { ridgecast, scratch } from "./native.js";

await init();
const site = await launch(PLAYGROUND);
after(site.close);

/** Gentle ground without trees, which settles soon. */
const PLAIN = "#landscape=fractal&seed=5&relief=400";
const PHONE = { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true };

const address = (page) => new URLSearchParams(new URL(page.url()).hash.slice(1));
const viewpoint = (page) => address(page).get("at").split(",").map(Number);
const choose = (page, name) => page.getByRole("radio", { name, exact: true }).check();

/** Waits until the address says so. */
async function until(page, holds) {
  await page.waitForURL(() => address(page).has("at") && holds(), { waitUntil: "commit" });
}

/** Saves a screenshot, and gives the share of its pixels that each test of a colour passes. */
async function look(page, name, tests = {}) {
  await settled(page);
  const path = new URL(`../../target/screenshots/${name}.png`, import.meta.url).pathname;
  const pixels = await page.photograph(path);
  const share = (passes) => pixels.filter((pixel) => passes(...pixel)).length / pixels.length;
  return {
    pixels,
    ...Object.fromEntries(Object.entries(tests).map(([key, passes]) => [key, share(passes)])),
  };
}

function changedShare({ pixels: before }, { pixels: now }) {
  return (
    now.filter((pixel, at) =>
      pixel.some((own, channel) => Math.abs(own - before[at][channel]) > 24),
    ).length / now.length
  );
}

async function downloaded(page, name) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return { [download.suggestedFilename()]: readFileSync(await download.path()) };
}

async function dismissed(page) {
  const text = await page.getByRole("alert").textContent();
  await page.getByRole("alert").click();
  return text;
}

async function finish(page) {
  assert.deepEqual(page.faults, []);
  await page.close();
}

test("the first view is a continent under a sky, even after a bad address", async () => {
  const page = await site.open("#landscape=%3Cb%3Emoon");
  assert.match(await dismissed(page), /not a world.*"<b>moon"; use one of/);
  const { sky, green } = await look(page, "continent", {
    sky: (red, _, blue) => blue > red + 25 && blue > 140,
    green: (red, green, blue) => green > blue + 25 && green >= red,
  });
  assert.ok(sky > 0.1 && green > 0.15, `sky ${sky}, green ${green}`);
  assert.equal(address(page).get("landscape"), "continent");
  await finish(page);
});

test("the tools change the world, and the address and the files hold it", async () => {
  const page = await site.open(`${PLAIN}&at=0,0,900,60,-30`);
  const before = await look(page, "plain");
  await choose(page, "Dig");
  await page.mouse.click(550, 300);
  await until(page, () => address(page).has("craters"));
  const dug = await look(page, "crater");
  assert.ok(changedShare(before, dug) > 0.003);

  const folder = scratch({
    ...(await downloaded(page, "Recipe")),
    ...(await downloaded(page, "Height map")),
  });
  const [x, y, radius] = address(page).get("craters").split(",").map(Number);
  const plain = new Terrain({ landscape: "fractal", seed: 5, relief: 400 });
  scratch({ "ray.csv": `x,y,z,dx,dy,dz\n${x},${y},5000,0,0,-1\n` }, folder);
  for (const name of ["fractal-5.toml", "fractal-5.png"]) {
    const [header, row] = ridgecast(folder, "raycast", name, "ray.csv")
      .split("\n")
      .map((line) => line.split(","));
    const depth = plain.heightAt([x, y]) - (5000 - row[header.indexOf("distance")]);
    assert.ok(
      Math.abs(depth / radius - 0.45) < 0.02,
      `${name}: ${depth} m deep, for a radius of ${radius}`,
    );
  }

  await page.reload();
  await choose(page, "Dig");
  assert.ok(changedShare(dug, await look(page, "crater-again")) < 0.003);

  const isBall = (red, green, blue) =>
    green < 0.55 * Math.max(red, blue) && Math.max(red, blue) > 120;
  await choose(page, "Balls");
  const empty = await look(page, "no-balls", { isBall });
  await page.mouse.click(550, 300);
  await page.waitForTimeout(3000);
  assert.ok((await look(page, "balls", { isBall })).isBall > empty.isBall + 0.0002);

  await choose(page, "Sight");
  await page.mouse.click(400, 350);
  const isGold = (red, green, blue) => red > green + 20 && green > blue + 50;
  assert.ok((await look(page, "sight", { isGold })).isGold > 0.1);
  await finish(page);
});

test("the keyboard and the mouse fly, turn and walk", async () => {
  const page = await site.open(`${PLAIN}&at=0,0,900,0,-30`);
  await settled(page);
  const hold = async (key, holds) => {
    await page.keyboard.down(key);
    await until(page, () => holds(viewpoint(page)));
    await page.keyboard.up(key);
  };
  await hold("w", ([x, y, z]) => x > 50 && y === 0 && z < 900);
  await hold("ArrowLeft", (at) => at[3] > 5);
  await page.mouse.move(500, 300);
  await page.mouse.down();
  await page.mouse.move(500, 400, { steps: 2 });
  await page.mouse.up();
  await until(page, () => viewpoint(page)[4] === -17);

  await choose(page, "Walk");
  const ground = new Terrain({ landscape: "fractal", seed: 5, relief: 400 });
  const isStanding = (at) => Math.abs(at[2] - ground.heightAt(at) - 1.75) < 0.3;
  await until(page, () => isStanding(viewpoint(page)));
  const start = viewpoint(page);
  await hold("w", (at) => Math.hypot(at[0] - start[0], at[1] - start[1]) > 5 && isStanding(at));
  await choose(page, "Dig");
  await page.keyboard.press("Enter");
  await until(page, () => address(page).has("craters"));
  await finish(page);
});

test("settings make new worlds, and bad ones leave the old world standing", async () => {
  const page = await site.open(PLAIN);
  const before = await look(page, "before-faults");
  for (const [hash, message] of [
    ["#seed=many", /seed/],
    ["#relief=-4", /relief/],
    ["#at=1,2", /at is “1,2”; use 5 numbers/],
    ["#craters=0,0,1e7", /radii up to/],
    ["#craters=0,0,-5", /radius/],
    ["#colour=red", /no setting “colour”/],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), hash);
    assert.match(await dismissed(page), message);
    await until(page, () => address(page).get("seed") === "5");
  }
  await page.getByRole("textbox", { name: "Seed" }).fill("-1");
  await page.keyboard.press("Enter");
  assert.match(await dismissed(page), /seed/);
  await page.setInputFiles("#file", {
    name: "a.obj",
    mimeType: "text/plain",
    buffer: Buffer.from("v 0 0 0\nf 1 2 9"),
  });
  assert.match(await dismissed(page), /a\.obj.*line 2/);
  assert.ok(changedShare(before, await look(page, "after-faults")) < 0.005);

  await page.getByRole("slider", { name: "Roughness" }).fill("0.4");
  await until(page, () => address(page).get("roughness") === "0.4");
  await page.getByRole("combobox", { name: "Landscape" }).selectOption("mesa");
  await until(
    page,
    () => address(page).get("landscape") === "mesa" && !address(page).has("relief"),
  );
  assert.ok(changedShare(before, await look(page, "mesa")) > 0.2);
  await finish(page);
});

test("diamond-square goes step by step, and a dropped mesh shows its trees", async () => {
  const page = await site.open(PLAIN);
  await choose(page, "Diamond-square");
  const coarse = await look(page, "steps-2");
  await page.getByRole("button", { name: "Next" }).click();
  assert.match(await page.textContent("#steps-caption"), /Iteration 3, with 81 points/);
  assert.ok(changedShare(coarse, await look(page, "steps-3")) > 0.01);

  await choose(page, "Mesh tree");
  await look(page, "tree-knot");
  await choose(page, "World");
  const strip = Array.from(
    { length: 200 },
    (_, at) =>
      `v ${Math.cos(at / 16)} ${Math.sin(at / 16)} ${at / 150 + (at % 2) / 4}\n${at > 1 ? "f -3 -2 -1" : ""}`,
  );
  const dataTransfer = await page.evaluateHandle((text) => {
    const carried = new DataTransfer();
    carried.items.add(new File([text], "<i>helix.obj"));
    return carried;
  }, strip.join("\n"));
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
  await page.getByRole("slider", { name: "Level" }).fill("2");
  let last = await look(page, "tree-aabb");
  assert.match(
    await page.textContent("#tree-caption"),
    /^<i>helix\.obj, of 198 triangles\. Level 2 of \d+ has 4 volumes/,
  );
  for (const [name, value] of [
    ["Volume", "obb"],
    ["Volume", "sphere"],
    ["Volume", "dop26"],
    ["Builder", "median"],
  ]) {
    await page.getByRole("combobox", { name }).selectOption(value);
    const now = await look(page, `tree-${value}`);
    assert.ok(changedShare(last, now) > 0.003, value);
    last = now;
  }
  await finish(page);
});

test("on a phone, all controls fit, and touch moves and digs", async () => {
  const page = await site.open(`${PLAIN}&at=0,0,900,0,-30`, PHONE);
  await settled(page);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...points) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(([x, y], id) => ({ x, y, id })),
    });
  const stick = await page.locator("#stick").boundingBox();
  await touch("touchStart", [stick.x + stick.width / 2, stick.y + 9]);
  await until(page, () => viewpoint(page)[0] > 50);
  await touch("touchEnd");
  await touch("touchStart", [150, 200]);
  await touch("touchMove", [250, 200]);
  await touch("touchEnd");
  await until(page, () => viewpoint(page)[3] === 13);
  const height = viewpoint(page)[2];
  await touch("touchStart", [100, 300], [260, 300]);
  await touch("touchMove", [150, 300], [210, 300]);
  await touch("touchEnd");
  await until(page, () => viewpoint(page)[2] > height + 50);
  await page.getByRole("radio", { name: "Dig" }).tap();
  await page.touchscreen.tap(180, 400);
  await until(page, () => address(page).has("craters"));

  for (const view of ["World", "Diamond-square", "Mesh tree"]) {
    await choose(page, view);
    await look(page, `phone-${view.toLowerCase().replace(" ", "-")}`);
    const boxes = await Promise.all(
      (await page.locator(".glass:visible").all()).map((one) => one.boundingBox()),
    );
    const overlap = (a, b) =>
      a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    for (const box of boxes) {
      assert.ok(box.x >= 0 && box.x + box.width <= 360 && box.y + box.height <= 700, view);
      assert.equal(boxes.filter((other) => overlap(box, other)).length, 1, view);
    }
  }
  await finish(page);
});
