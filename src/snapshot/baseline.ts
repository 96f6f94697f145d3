import { setTimeout } from "node:timers/promises";
import type { Area } from "./change.js";
import { hashFile } from "./content.js";
import { Pacer } from "./disk.js";
import { type FileState, isRegular, type Listing } from "./file-state.js";
import type { RawPath } from "./raw-path.js";

const MIB = 1024 * 1024;

// Hashing only serves to tell a touch from an edit, so it is not worth reading all of node_modules for.
const BUDGETS: Partial<Record<Area, { files: number; bytes: number }>> = {
  tracked: { files: Number.POSITIVE_INFINITY, bytes: 1024 * MIB },
  ignored: { files: 1000, bytes: 32 * MIB },
};
const DEFAULT_BUDGET = { files: 5000, bytes: 256 * MIB };

// Linux stamps files with a clock that moves every 10 ms at worst. Some file systems keep one or two whole seconds.
const FINE_TICK_MS = 20;
const COARSE_TICK_MS = 2000 + FINE_TICK_MS;

async function hashWithinBudget(files: [RawPath, FileState][]): Promise<void> {
  const pacer = new Pacer();
  const budgets: typeof BUDGETS = {};
  for (const [path, state] of files) {
    const budget = budgets[state.area] ?? { ...(BUDGETS[state.area] ?? DEFAULT_BUDGET) };
    budgets[state.area] = budget;
    if (budget.files === 0 || budget.bytes < state.size) continue;
    budget.files--;
    budget.bytes -= state.size;
    state.hash = await hashFile(path, pacer);
  }
}

/**
 * Makes a scan fit to compare against. It hashes the files whose content is not known, in the scan's order, and
 * then waits for the file system's clock to move on from the newest stamp: an edit within the same tick would
 * leave the stamps as they are.
 */
export async function completeBaseline(listings: Iterable<[RawPath, Listing]>, base: RawPath = ""): Promise<void> {
  const scannedAt = Date.now();
  const unknown: [RawPath, FileState][] = [];
  let settledAt = 0;
  for (const [folder, { names, states }] of listings) {
    states.forEach((state, at) => {
      if (!state || !isRegular(state)) return;
      if (state.size > 0 && !state.entry) unknown.push([base + folder + names[at], state]);
      if (state.ctimeMs < scannedAt - COARSE_TICK_MS) return;
      const tick = state.ctimeMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
      settledAt = Math.max(settledAt, Math.min(state.ctimeMs, scannedAt) + tick);
    });
  }
  await hashWithinBudget(unknown);
  const wait = Math.min(settledAt - Date.now(), COARSE_TICK_MS);
  if (wait > 0) await setTimeout(wait);
}
