import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { identify, isAlive } from "../../src/base/process-identity.js";
import { tempDir } from "../helpers/repo.js";

export const TABLES = ["proc", "ps"];

export const sh = (script) => ["sh", "-c", script];
export const node = (script) => [process.execPath, "-e", script];
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });
export const alive = (pids) => pids.filter((pid) => identify(pid));

/** Shell text for a sleeper, started through `prefix`, that adds its id to the file `pids` once it is set up. */
export const sleeper = (prefix = "", setUp = ":") => `${prefix} /bin/sh -c '${setUp}; echo $$ >> pids; exec sleep 300'`;

/** Shell text that waits until that many sleepers are set up. */
export const awaitSleepers = (n) => `until [ "$(cat pids 2>/dev/null | wc -l)" -ge ${n} ]; do sleep 0.01; done`;

/** Ends a process of the test's own when the test is over, if it is still the same one. */
export function endAfterTest(pid) {
  const identity = identify(pid);
  onTestFinished(() => {
    if (identity && isAlive(identity)) process.kill(pid, "SIGKILL");
  });
}

/** A folder for sleepers, and their ids. */
export function playground() {
  const cwd = tempDir();
  const file = join(cwd, "pids");
  const pids = () => (existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean).map(Number) : []);
  const started = async (n) => {
    await until(() => pids().length >= n);
    pids().forEach(endAfterTest);
    return pids();
  };
  return { cwd, pids, started };
}

/** The command of a separate Node process that runs `command` with a Runner. */
export function orchestrator(command, options) {
  const script = fileURLToPath(new URL("fixtures/orchestrator.ts", import.meta.url));
  return [process.execPath, "--import", "tsx", script, JSON.stringify({ command, options })];
}

export function startOrchestrator(command, options) {
  const [program, ...args] = orchestrator(command, options);
  const child = spawn(program, args, { detached: true, stdio: ["ignore", "pipe", "inherit"] });
  endAfterTest(child.pid);
  return { pid: child.pid, closed: once(child.stdout.resume(), "close").then(() => until(() => !identify(child.pid))) };
}
