// Makes docs/images/report.png: npx tsx test/browser/screenshot.ts
import { join } from "node:path";
import { renderReport } from "../../src/report/index.js";
import { launch } from "./chromium.js";
import { showcase } from "./showcase.js";

const { landed } = await showcase(700);
const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1120, height: 800 }, deviceScaleFactor: 1.5 });
  await page.setContent(await renderReport(landed, "html"));
  const { y, height } = await page.locator(".finding").first().boundingBox();
  const path = join(import.meta.dirname, "../../docs/images/report.png");
  await page.screenshot({ path, fullPage: true, clip: { x: 0, y: 0, width: 1120, height: y + height + 9 } });
} finally {
  await browser.close();
}
