import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { renderReport } from "../../src/report/index.js";
import { tempDir } from "../helpers/repo.js";
import { hugeRun, runSaying } from "../report/journal.js";
import { launch } from "./chromium.js";
import { showcase } from "./showcase.js";

const MARKUP = `"'></pre></style><script>document.title="ran"</script><img src="missing.png"><a href="a">${"W".repeat(300)}`;
const runs = { hostile: runSaying(MARKUP), huge: hugeRun() };
let browser;

beforeAll(async () => {
  Object.assign(runs, await showcase(50));
  browser = await launch();
});
afterAll(() => browser?.close());

async function open(name, { width = 1200, edit = (html) => html, ...options } = {}) {
  const file = join(tempDir(), "report.html");
  writeFileSync(file, edit(await renderReport(runs[name], "html")));
  const page = await browser.newPage({ viewport: { width, height: 800 }, ...options });
  const noise = [];
  page.on("request", (request) => request.isNavigationRequest() || noise.push(request.url()));
  page.on("console", (message) => noise.push(message.text()));
  await page.goto(pathToFileURL(file).href);
  return { page, noise };
}

describe.each(["landed", "paused", "hostile", "huge"])("the %s run", (name) => {
  test.each([320, 800, 1200])("fits a window of %i px, asks for nothing and has no dead link", async (width) => {
    const { page, noise } = await open(name, { width });
    const found = await page.evaluate(() => {
      for (const details of document.querySelectorAll("details")) details.open = true;
      const spills = (box) => box.scrollWidth > box.clientWidth;
      return {
        spilling: [...document.querySelectorAll("html, .card:not(.scroll)")].filter(spills).map((box) => box.className),
        active: document.querySelectorAll("script, img, iframe, form").length,
        dead: [...document.links].filter(({ hash }) => !document.getElementById(hash.slice(1))).length,
      };
    });
    expect({ ...found, noise }).toEqual({ spilling: [], active: 0, dead: 0, noise: [] });
    await page.close();
  });
});

test("markup from a worker is shown as it was written", async () => {
  const { page } = await open("hostile");
  expect(await page.locator(".finding h3").first().innerText()).toBe(MARKUP);
});

test("the page's policy stops a script even if one got in", async () => {
  const { page } = await open("landed", {
    edit: (html) => html.replace("<main>", '<script>document.title="ran"</script>$&'),
  });
  expect(await page.title()).toBe("Approved and landed · code-loop scripted-coupons");
});

test("a panel's seats are side by side, and a retry follows the attempt that failed", async () => {
  const { page } = await open("landed");
  const bars = await page.locator(".call:has(.failed) .bar").all();
  const [first, failed, retry] = await Promise.all(bars.map((bar) => bar.boundingBox()));
  expect(failed.y).toBeGreaterThanOrEqual(first.y + first.height);
  expect(failed.x).toBeLessThan(first.x + first.width);
  expect(retry.y).toBe(failed.y);
  expect(retry.x).toBeGreaterThan(failed.x);
});

test("a finding shows its path, and links to the line that its code has moved to", async () => {
  const { page } = await open("landed");
  const finding = page.locator(".finding").first();
  const steps = ["Raised", "Confirmed by a failing test", "Its test now passes", "Fixed"];
  expect(await finding.locator(".path b").allInnerTexts()).toEqual(steps);
  await finding.getByRole("link", { name: "src/cart.js:7" }).click();
  expect(await page.locator(".row:has(+ :target) code").innerText()).toContain("Math.max(0, sum - coupon.cents)");
});

/** Runs in the page: its background's luminance, and each text whose contrast is under WCAG's 4.5. */
function measureContrast() {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (color) => {
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : luminance(backgroundColor);
  };
  const faint = [...document.querySelectorAll("main *")].filter((element) => {
    if (![...element.childNodes].some((node) => node.nodeValue?.trim())) return false;
    const pair = [luminance(getComputedStyle(element).color), behind(element)];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) < 4.5;
  });
  return { background: behind(document.body), faint: faint.map(({ textContent }) => textContent) };
}

test.each(["light", "dark"])("follows a %s theme, with all text legible", async (colorScheme) => {
  for (const name of ["landed", "paused", "hostile"]) {
    const { background, faint } = await (await open(name, { colorScheme })).page.evaluate(measureContrast);
    expect([background > 0.5 ? "light" : "dark", faint]).toEqual([colorScheme, []]);
  }
});
