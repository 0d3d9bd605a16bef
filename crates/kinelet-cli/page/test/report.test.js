import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { colorOf } from "../dom.js";
import { CONTACT_COLOR, FORCE_COLOR } from "../overlay.js";
import { close, kinelet, painted, patch, save, screenshot, withReport } from "./browser.js";

/** @typedef {import("./browser.js").Page} Page */

after(close);

const BALL = `[[body]]\nname = "ball"\nmass = 2\nshape = { kind = "sphere", radius = 0.2 }\n`;

/**
 * What the legend gives for a series.
 * @param {Page} page
 * @param {string} name
 */
async function reading(page, name) {
  const entry = page.locator(".legend button", { has: page.getByText(name, { exact: true }) });
  return Number((await entry.locator("output").innerText()).replace("−", "-"));
}

/** @type {(actual: number, expected: number, within: number) => void} */
const near = (actual, expected, within) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not within ${within} of ${expected}`);

/** @param {Page} page */
const clock = async (page) => parseFloat(await page.locator("#time").innerText());

test("a falling ball is plotted and drawn at the time of one cursor", async () => {
  save("fall.toml", `duration = 0.5\n${BALL}`);
  await withReport("run fall.toml", async (page) => {
    await page.getByRole("button", { name: "Front" }).click();
    await page.getByLabel("Names").uncheck();
    const start = await patch(page.locator("#view"), colorOf(0));
    await page.locator("#scrub").fill("800");
    assert.equal(await clock(page), 0.4);
    near(await reading(page, "ball.vz"), -9.81 * 0.4, 1e-3);
    near(await reading(page, "energy.kinetic"), (9.81 * 0.4) ** 2, 0.01);
    const end = await patch(page.locator("#view"), colorOf(0));
    const pixelsToAMetre = Math.sqrt(start.count / Math.PI) / 0.2;
    near((end.y - start.y) / pixelsToAMetre, 0.5 * 9.81 * 0.4 ** 2, 0.04);

    const plot = page.locator("figure canvas").first();
    await plot.click({ position: { x: 200, y: 50 } });
    const time = await clock(page);
    assert.ok(time > 0.1 && time < 0.25);
    near(await reading(page, "ball.vz"), -9.81 * time, 0.011);
    assert.ok((await patch(page.locator("#view"), colorOf(0))).y < end.y);

    await page.keyboard.down("Shift");
    await plot.dragTo(plot, { sourcePosition: { x: 200, y: 50 }, targetPosition: { x: 300, y: 50 } });
    await page.keyboard.up("Shift");
    await page.locator("#scrub").fill("0");
    near(await clock(page), time, 0.002);
    await plot.dblclick();
    await page.locator("#scrub").fill("0");
    assert.equal(await clock(page), 0);
  });
});

test("a four-bar plays, orbits, and has plots with units and its joints' forces", async () => {
  kinelet("example four-bar");
  await withReport("run four-bar.toml", async (page) => {
    const headings = await page.locator("h2").allTextContents();
    for (const heading of ["EnergyJ", "Positionrad", "Speedrad/s", "Gapm", "Reaction forceN"]) {
      assert.ok(headings.includes(heading), `${heading} is not in ${headings}`);
    }
    await page.locator("#scrub").fill("410");
    await screenshot(page, "four-bar");
    assert.ok((await patch(page.locator("figure canvas").first(), colorOf(1))).count > 200);

    const view = page.locator("#view");
    const [rocker, arrows] = [await patch(view, colorOf(2)), await patch(view, FORCE_COLOR)];
    await page.getByLabel("Forces").uncheck();
    assert.ok((await patch(view, FORCE_COLOR)).count < arrows.count - 50);
    await view.dragTo(view, { sourcePosition: { x: 20, y: 50 }, targetPosition: { x: 490, y: 50 } });
    assert.ok((await patch(view, colorOf(2))).x < rocker.x - 50, "half a turn swaps the sides");

    await page.getByRole("button", { name: "Play" }).click();
    await page.locator("#time", { hasNotText: "1.640" }).waitFor();
    await page.getByRole("button", { name: "Pause" }).click();
    const paused = await clock(page);
    await painted(page);
    assert.equal(await clock(page), paused);
  });
});

test("every kind of shape is drawn, with its contacts", async () => {
  save("corner.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  save("shapes.toml", readFileSync(new URL("shapes.toml", import.meta.url), "utf8"));
  await withReport("run shapes.toml", async (page) => {
    const view = page.locator("#view");
    assert.equal((await patch(view, CONTACT_COLOR)).count, 0);
    await page.locator("#scrub").fill("1000");
    await screenshot(page, "shapes");
    assert.ok((await patch(view, CONTACT_COLOR)).count > 200);
    for (let body = 0; body < 7; body++) {
      assert.ok((await patch(view, colorOf(body))).count > 300, `body ${body}`);
    }
  }, { dark: true });
});

test("names stay text, and a fault is shown with the run up to it", async () => {
  const name = `</script><img src=x><!-- "é" 'ü' &amp; $& /* script */ 腕`;
  const rotor = `[[body]]\nname = ${JSON.stringify(name)}\nmass = 1\ninertia = [1, 2, 2.5]\n`;
  const torque = `[[force]]\nbody = ${JSON.stringify(name)}\ntorque = [1e4, 0, 0]\n`;
  save("é&amp;.toml", `duration = 1\n${rotor}${torque}[solver]\nmax_substeps = 4\n`);
  await withReport("run é&amp;.toml", async (page) => {
    await screenshot(page, "fault");
    assert.equal(await page.locator("h1").innerText(), "é&amp;.toml");
    assert.match(await page.getByRole("alert").innerText(), /<\/script><img src=x>.*fault/);
    const time = await clock(page);
    assert.ok(time > 0 && time < 1);
    near(await reading(page, `${name}.wx`), 1e4 * time, 0.1);
    assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [2, 0]);
  }, { status: 1 });
});

test("torque and speed are plotted between their limits, and passing one is a warning", async () => {
  const inertia = `<inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>`;
  save("lift.urdf", `<robot name="lift"><link name="base"/>
    <link name="car"><inertial><mass value="2"/>${inertia}</inertial></link>
    <joint name="&lt;b>z" type="prismatic"><parent link="base"/><child link="car"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="9" effort="50" velocity="3"/></joint></robot>`);
  const rows = Array.from({ length: 201 }, (_, k) => `${5 + k / 100},${(k / 100) ** 2}\n`);
  save("rise.csv", `t,<b>z\n${rows.join("")}`);
  await withReport("torques lift.urdf rise.csv", async (page) => {
    assert.deepEqual(await page.locator("h2").allTextContents(), ["ForceN", "Speedm/s"]);
    assert.match(await page.locator("#warnings").innerText(), /"<b>z": its speed reaches 4 m\/s at 7 s/);
    assert.match(await page.locator("#facts").innerText(), /force peak 23.62 N \(47% of its limit\)/);
    await page.locator("#scrub").fill("250");
    await screenshot(page, "torques");
    assert.equal(await clock(page), 5.5);
    near(await reading(page, "<b>z.tau"), 2 * (9.81 + 2), 0.01);
    near(await reading(page, "<b>z.v"), 1, 0.001);

    // The two limits are either side of zero, and the force is above it.
    const plot = page.locator("figure canvas").first();
    const [limits, force] = [await patch(plot, "#c92f36"), await patch(plot, colorOf(0))];
    assert.ok(limits.count > 200 && force.count > 200, `${limits.count}, ${force.count}`);
    assert.ok(force.y < limits.y - 10);
  });
});
