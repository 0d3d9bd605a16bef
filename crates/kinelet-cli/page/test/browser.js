// Makes reports with the command, and opens them in headless Chromium with no network.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

/** @param {string} name */
function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; run this as \`cargo xtask test page\``);
  return value;
}

const folder = mkdtempSync(join(tmpdir(), "kinelet-page-"));
const browser = await chromium.launch({
  executablePath: setting("KINELET_CHROMIUM"),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}

/** @type {(name: string, text: string) => void} */
export const save = (name, text) => writeFileSync(join(folder, name), text);

/** @param {string} line Arguments, apart by spaces. */
export function kinelet(line, status = 0) {
  const outcome = spawnSync(setting("KINELET"), line.split(" "), { cwd: folder, encoding: "utf8" });
  if (outcome.status !== status) throw new Error(`kinelet ${line}: ${outcome.error ?? outcome.stderr}`);
}

/**
 * Has `look` examine the report of a command, and fails on any script error or request.
 * @param {string} line
 * @param {(page: Page) => Promise<void>} look
 * @param {{ status?: number, dark?: boolean }} options
 */
export async function withReport(line, look, { status = 0, dark = false } = {}) {
  kinelet(`${line} --report report.html`, status);
  const address = pathToFileURL(join(folder, "report.html")).href;
  const viewport = { width: 1100, height: 680 };
  const page = await browser.newPage({ viewport, offline: true, colorScheme: dark ? "dark" : "light" });
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url() === address || troubles.push(request.url()));
  try {
    await page.goto(address);
    await painted(page);
    if (troubles.length === 0) await look(page);
  } finally {
    await page.close();
  }
  if (troubles.length > 0) throw new Error(troubles.join("\n"));
}

/**
 * Waits for three frames: one to lay out, one to draw, and one to be sure that both are over.
 * @param {Page} page
 */
export function painted(page) {
  return page.evaluate(async () => {
    for (let k = 0; k < 3; k++) await new Promise(requestAnimationFrame);
  });
}

/** @type {(page: Page, name: string) => Promise<void>} */
export async function screenshot(page, name) {
  await page.locator("#scrub").blur();
  await painted(page);
  await page.screenshot({ path: join(setting("KINELET_SCREENSHOTS"), `${name}.png`) });
}

/**
 * How many of a canvas's pixels have the hue of a colour, in any shade, and their middle.
 * @param {import("playwright-core").Locator} canvas
 * @param {string} color `#rrggbb`
 */
export async function patch(canvas, color) {
  await painted(canvas.page());
  return canvas.evaluate((/** @type {HTMLCanvasElement} */ canvas, color) => {
    const wanted = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
    /** @type {(r: number, g: number, b: number) => number} */
    const hue = (r, g, b) => Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b);
    const target = hue(wanted[0], wanted[1], wanted[2]);
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let [count, x, y] = [0, 0, 0];
    for (let k = 0; k < data.length; k += 4) {
      const [r, g, b] = [data[k], data[k + 1], data[k + 2]];
      if (data[k + 3] < 200 || Math.max(r, g, b) - Math.min(r, g, b) < 50) continue;
      if (Math.abs(hue(r, g, b) - target) > 0.04) continue;
      [count, x, y] = [count + 1, x + ((k / 4) % canvas.width), y + Math.floor(k / 4 / canvas.width)];
    }
    return { count, x: x / count, y: y / count };
  }, color);
}
