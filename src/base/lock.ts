import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { randomUUID } from "./builtins.js";
import { abortedError, errnoOf } from "./errors.js";
import { identify, isAlive, type ProcessIdentity } from "./process-identity.js";

// A lock is a folder of numbered claims, and the highest one counts. Taking over from a dead owner means creating
// the next number, which only one contender can do. Deleting a stale lock file instead would let two of them win.

function claims(dir: string): number[] {
  return readdirSync(dir)
    .filter((name) => /^\d+$/.test(name))
    .map(Number);
}

const latestClaim = (dir: string): number => Math.max(0, ...claims(dir));

function liveOwner(dir: string, claim: number): ProcessIdentity | undefined {
  try {
    const owner: ProcessIdentity = JSON.parse(readFileSync(join(dir, String(claim)), "utf8"));
    return isAlive(owner) ? owner : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** The live process that holds the lock, if one does. */
export function lockOwner(dir: string): ProcessIdentity | undefined {
  try {
    return liveOwner(dir, latestClaim(dir));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Takes the lock and gives the function that releases it, or nothing if a live process holds it. */
export function tryLock(dir: string): (() => void) | undefined {
  mkdirSync(dir, { recursive: true });
  const latest = latestClaim(dir);
  if (liveOwner(dir, latest)) return undefined;
  const mine = join(dir, String(latest + 1));
  const draft = join(dir, `draft-${randomUUID()}`);
  try {
    writeFileSync(draft, JSON.stringify(identify(process.pid)));
    linkSync(draft, mine);
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return undefined;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  const all = claims(dir);
  if (Math.max(...all) !== latest + 1) {
    rmSync(mine, { force: true });
    return undefined;
  }
  for (const claim of all) if (claim <= latest) rmSync(join(dir, String(claim)), { force: true });
  return () => {
    try {
      truncateSync(mine);
    } catch (error) {
      if (errnoOf(error) !== "ENOENT") throw error;
    }
  };
}

/** Runs `work` while holding the lock, across processes. Waits for as long as the holder lives. */
export async function withLock<T>(dir: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let waitMs = 2; ; waitMs = Math.min(waitMs * 2, 100)) {
    if (signal?.aborted) throw abortedError(signal);
    const release = tryLock(dir);
    if (!release) {
      await sleep(waitMs * (0.5 + Math.random()));
      continue;
    }
    try {
      return await work();
    } finally {
      release();
    }
  }
}
