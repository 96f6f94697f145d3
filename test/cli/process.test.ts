// The real program in a process of its own, for what cannot be seen from inside one.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readRun } from "adversarial-kit";
import { expect, onTestFinished, test, vi } from "vitest";
import { identify } from "../../src/base/process-identity.js";
import { tempDir, writeFiles } from "../helpers/repo.js";
import { loop, skillWith, worker } from "./support.js";

const until = (check) => vi.waitFor(check, { timeout: 60_000 });

function bin(...args) {
  const child = spawn(process.execPath, ["--import", "tsx", "src/cli/bin.ts", ...args], {
    cwd: join(import.meta.dirname, "../.."),
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const run = { child, out: "", err: "", ended: once(child, "close").then(([code]) => code) };
  child.stdout.on("data", (data) => (run.out += data));
  child.stderr.on("data", (data) => (run.err += data));
  return run;
}

function skill(...source) {
  const dir = tempDir();
  writeFiles(dir, { "own.ts": skillWith(...source) });
  return join(dir, "own.ts");
}

test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s stops the worker and tells how to resume", async (signal) => {
  const dev = worker('echo $$ > "$0.pid"; exec sleep 600');
  const { cwd, args } = loop({ dev });
  const run = bin(...args, "--workdir", cwd, "--run-id", signal);
  const pid = () => Number(readFileSync(`${dev}.pid`, "utf8"));
  await until(() => expect(pid()).toBeGreaterThan(0));
  run.child.kill(signal);
  expect(await run.ended).toBe(130);
  expect(run.out).toContain(`bin.ts resume ${signal}\n`);
  expect(identify(pid())).toBeUndefined();
  expect((await readRun(signal)).result.pause.kind).toBe("interrupted");
});

test("a further Ctrl-C quits a command that does not stop, still with one object", async () => {
  const run = bin(
    "run",
    skill("() => 1", 'console.log("loading"); await new Promise(() => setInterval(() => {}, 1000));'),
    "--json",
  );
  await until(() => expect(run.err).toContain("loading"));
  const pressing = setInterval(() => run.child.kill("SIGINT"), 100);
  expect(await run.ended.finally(() => clearInterval(pressing))).toBe(130);
  expect(JSON.parse(run.out).error.code).toBe("aborted");
});

test("a run outlives the reader of its output", async () => {
  const run = bin("run", skill("() => 1"), "--events", "--run-id", "unread");
  run.child.stdout.destroy();
  run.child.stderr.destroy();
  expect(await run.ended).toBe(0);
  expect((await readRun("unread")).result.status).toBe("approved");
});

test("a large result arrives whole, whatever the skill prints or leaves running", async () => {
  const run = bin(
    "run",
    skill('() => (console.log("noise"), setInterval(() => {}, 1000), "x".repeat(2_000_000))'),
    "--json",
  );
  expect(await run.ended).toBe(0);
  expect(JSON.parse(run.out).output).toHaveLength(2_000_000);
});
