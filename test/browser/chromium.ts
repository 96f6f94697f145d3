import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];

export function launch() {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => NAMES.map((name) => join(dir, name)));
  const executablePath = process.env.TEST_CHROMIUM || onPath.find(existsSync);
  if (!executablePath) throw new Error("No Chromium is on the PATH. Install it, or name one in TEST_CHROMIUM.");
  return chromium.launch({ executablePath, args: QUIET });
}
