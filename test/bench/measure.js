import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const packageRoot = join(import.meta.dirname, "../..");

let root;

/** A new folder that is removed at exit. Not in the temp folder, which is often in memory, where a sync is free. */
export function scratch() {
  if (!root) {
    mkdirSync(join(packageRoot, ".cache"), { recursive: true });
    root = mkdtempSync(join(packageRoot, ".cache/bench-"));
    process.on("exit", () => rmSync(root, { recursive: true, force: true }));
  }
  return mkdtempSync(join(root, "d-"));
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * What each contender gave in each round, by name. They take turns, in alternating order, so that a change in the
 * machine's load falls on all of them.
 */
export async function inTurns(rounds, contenders, { warmUp = 0 } = {}) {
  const names = Object.keys(contenders);
  const results = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = -warmUp; round < rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      const result = await contenders[name]();
      if (round >= 0) results[name].push(result);
    }
  }
  return results;
}

/** Like `inTurns`, for contenders that give one number: the median of each. */
export async function mediansInTurns(rounds, contenders, options) {
  const results = await inTurns(rounds, contenders, options);
  return Object.fromEntries(Object.entries(results).map(([name, values]) => [name, median(values)]));
}

/** Runs Node afresh, and gives the JSON on the last line that it prints. */
export function inFreshProcess(args, cwd = import.meta.dirname) {
  const output = execFileSync(process.execPath, args.map(String), { cwd, encoding: "utf8", stdio: "pipe" });
  return JSON.parse(output.trim().split("\n").at(-1));
}

export const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" }).trim();

/** A clean checkout of one packed commit. `fileAt` gives a file's path and content from its number. */
export async function repository(files, fileAt) {
  const dir = scratch();
  for (let n = 0; n < files; n++) {
    const [path, content] = fileAt(n);
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
  git(dir, "init", "-q", "-b", "main");
  const settings = { "user.name": "Bench", "user.email": "bench@example.com", "gc.auto": "0" };
  for (const [key, value] of Object.entries(settings)) git(dir, "config", key, value);
  // An index written in the same second as its files makes git read them again, which would flatter the ratios.
  await sleep(1100);
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", "Start");
  git(dir, "gc", "-q");
  return dir;
}

export const ms = (value) => `${value < 100 ? value.toPrecision(3) : Math.round(value)} ms`;
export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;

/** Prints a figure that has no target. */
export function note(what, figure, verdict = "") {
  console.log(`  ${verdict.padEnd(7)}${what.padEnd(44)}${figure}`);
}

export function target(what, figure, goal, isMet) {
  note(what, `${figure.padEnd(36)} target: ${goal}`, isMet ? "met" : "MISSED");
}

export const against = (ours, theirs) => `${times(ours / theirs)} (${ms(ours)} against ${ms(theirs)})`;

export function ratioTarget(what, ours, theirs, limit) {
  target(what, against(ours, theirs), `at most ${limit}×`, ours / theirs <= limit);
}
