// Snapshot's take and compare against two `git status` runs, in turns, on the same clean checkout.
// Usage: tsx test/bench/snapshot.ts [files]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Snapshot } from "../../src/snapshot/index.js";

const FILES = Number(process.argv[2] ?? 50_000);
const FILES_PER_FOLDER = 50;
const ROUNDS = 9;
const TARGET = 3;

process.env.GIT_CONFIG_GLOBAL = "/dev/null";
process.env.GIT_CONFIG_NOSYSTEM = "1";
const dir = mkdtempSync(join(tmpdir(), "snapshot-bench-"));
const git = (...args: string[]) => execFileSync("git", args, { cwd: dir });
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

try {
  for (let n = 0; n < FILES; n++) {
    const number = Math.floor(n / FILES_PER_FOLDER);
    const folder = join(dir, `package-${number % 20}`, `module-${number}`);
    if (n % FILES_PER_FOLDER === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${n}.ts`), `export const value = ${n % 100};\n`);
  }
  git("init", "-q");
  // An index written in the same second as its files makes git read them again, which would flatter the ratio.
  await setTimeout(1100);
  git("add", "-A");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "Start");

  const statuses: number[] = [];
  const snapshots: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    statuses.push(await time(() => [git("status", "--porcelain"), git("status", "--porcelain")]));
    snapshots.push(
      await time(async () => {
        const changes = await (await Snapshot.take(dir)).changes();
        if (changes.length > 0) throw new Error(`An untouched checkout has ${changes.length} changes.`);
      }),
    );
  }
  const ratio = median(snapshots) / median(statuses);
  console.log(
    `Snapshot, take and compare, ${FILES} files: ${ratio.toFixed(2)}x two git status runs (target ${TARGET}x)`,
  );
  console.log(`  median of ${ROUNDS}: ${median(snapshots).toFixed(0)} ms against ${median(statuses).toFixed(0)} ms`);
  console.log(`  first round: ${snapshots[0].toFixed(0)} ms against ${statuses[0].toFixed(0)} ms`);
} finally {
  rmSync(dir, { recursive: true, force: true });
}
