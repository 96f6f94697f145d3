import { expect, test, vi } from "vitest";
import { Snapshot } from "../../src/snapshot/index.js";
import { tempDir, writeFiles } from "../helpers/repo.js";
import { seen } from "./helpers.js";

const clock = vi.hoisted(() => ({ tickMs: 1 }));

// Stands in for a file system with a coarser clock than the one that the tests run on.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const lstatSync = (...args) => {
    const stats = fs.lstatSync(...args);
    for (const stamp of stats ? ["ctimeMs", "mtimeMs"] : []) stats[stamp] -= stats[stamp] % clock.tickMs;
    return stats;
  };
  return { ...fs, lstatSync };
});

test.each([
  [10, 10],
  [1000, 1],
])("sees an edit straight after the baseline when stamps move every %i ms", async (tickMs, rounds) => {
  clock.tickMs = tickMs;
  const dir = tempDir();
  for (let round = 0; round < rounds; round++) {
    writeFiles(dir, { a: "1" });
    const before = await Snapshot.take(dir);
    writeFiles(dir, { a: "2" });
    expect(await seen(before)).toEqual(["untracked modified a"]);
  }
});
