import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

// Not in the temp folder, which is often in memory, where a sync costs nothing.
const cache = join(import.meta.dirname, "../../.cache");
mkdirSync(cache, { recursive: true });
const root = mkdtempSync(join(cache, "bench-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(root, "d-"));

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
