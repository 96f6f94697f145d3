import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Runner } from "../../src/runner/index.js";
import { tempDir } from "../helpers/repo.js";
import { alive, awaitSleepers, playground, sh, sleeper, TABLES } from "./helpers.js";

const runner = new Runner({ killGraceMs: 50 });
const MINUTE = 60_000;

afterEach(() => vi.restoreAllMocks());

/** Moves the Runner's clock ahead, and waits until it has been read often enough to be acted on. */
function clock() {
  const real = performance.now.bind(performance);
  let ahead = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => real() + ahead);
  return async (ms, { settle = true } = {}) => {
    ahead += ms;
    now.mockClear();
    if (settle) await vi.waitUntil(() => now.mock.calls.length > 8, { timeout: 30_000 });
  };
}

test("by default a silent worker at 0% CPU lives for 59 minutes, and is stopped at 60", async () => {
  const { cwd, started } = playground();
  const advance = clock();
  const running = runner.run(sh(sleeper("exec")), { cwd });
  const pids = await started(1);
  await advance(12 * MINUTE);
  await advance(47 * MINUTE);
  expect(alive(pids)).toEqual(pids);
  await advance(MINUTE, { settle: false });
  expect(await running).toMatchObject({ outcome: "timeout", exitCode: null });
  expect(alive(pids)).toEqual([]);
});

test.each([2 ** 31 + 1, Infinity])("limits of %d ms do not fire at once", async (ms) => {
  const result = await runner.run("sleep 0.1", { timeoutMs: ms, idleTimeoutMs: ms });
  expect(result).toMatchObject({ outcome: "exited", exitCode: 0 });
});

test("a worker that prints without end meets the deadline", async () => {
  const options = { timeoutMs: 300, idleTimeoutMs: 200, maxOutputBytes: 1000, maxDiskBytes: 1e6, onLine() {} };
  const result = await runner.run("yes", options);
  expect(result).toMatchObject({ outcome: "timeout", exitCode: null, truncated: true });
  expect(result.stdout).toMatch(/^y\ny\n/);
});

test("an exit within the deadline is no timeout, though the event loop was held up past it", async () => {
  const { cwd, started } = playground();
  const advance = clock();
  const running = runner.run(sh(sleeper("exec")), { cwd });
  const pids = await started(1);
  await new Promise(setImmediate);
  process.kill(pids[0]);
  const nextPoll = Date.now() + 25;
  while (alive(pids).length > 0 || Date.now() < nextPoll);
  await advance(61 * MINUTE, { settle: false });
  expect(await running).toMatchObject({ outcome: "exited", exitSignal: "SIGTERM" });
});

test.each(TABLES)("an idle tree is stalled (%s)", async (processTable) => {
  const result = await new Runner({ processTable }).run("sleep 300", { idleTimeoutMs: 100 });
  expect(result).toMatchObject({ outcome: "stalled", exitCode: null });
});

test.each(TABLES)("CPU in a silent grandchild counts as life (%s)", async (processTable) => {
  const script = sh("setsid sh -c 'while :; do :; done' & wait");
  const result = await new Runner({ processTable }).run(script, { idleTimeoutMs: 150, timeoutMs: 600 });
  expect(result.outcome).toBe("timeout");
});

test("output counts as life", async () => {
  const { cwd, started } = playground();
  const advance = clock();
  let heard = () => {};
  const script = "mkfifo talk; exec 3<>talk; echo $$ >> pids; while read -r line <&3; do echo $line >&2; done";
  const running = runner.run(sh(script), { cwd, idleTimeoutMs: 4 * MINUTE, onLine: () => heard() });
  const pids = await started(1);
  await advance(MINUTE);
  for (let round = 0; round < 3; round++) {
    await Promise.all([
      new Promise((resolve) => {
        heard = resolve;
      }),
      runner.run(sh("echo hello > talk"), { cwd }),
    ]);
    await advance(2 * MINUTE);
  }
  expect(alive(pids)).toEqual(pids);
  await advance(5 * MINUTE, { settle: false });
  expect((await running).outcome).toBe("stalled");
});

test("a worker that prints its result and never exits is stopped, and the result kept", async () => {
  const { cwd, pids } = playground();
  const script = `${sleeper("setsid")} & ${awaitSleepers(1)}; echo result; wait`;
  const result = await runner.run(sh(script), { cwd, isLastLine: (line) => line === "result", exitGraceMs: 30 });
  expect(result).toMatchObject({ outcome: "exited", exitCode: null, stdout: "result\n" });
  expect(alive(pids())).toEqual([]);
});

test("an exit within the grace after the last line keeps its code", async () => {
  const options = { isLastLine: () => true, exitGraceMs: MINUTE };
  const result = await runner.run(sh("echo result; sleep 0.1; echo more; exit 3"), options);
  expect(result).toMatchObject({ outcome: "exited", exitCode: 3, stdout: "result\nmore\n" });
});

test("a line on stderr is never the last line", async () => {
  const options = { isLastLine: () => true, onLine() {}, exitGraceMs: 0, timeoutMs: 200 };
  expect((await runner.run(sh("echo result >&2; sleep 300"), options)).outcome).toBe("timeout");
});

test("a process that cannot be signalled is reported and stays on record, and the call still returns", async () => {
  const { cwd, started } = playground();
  const advance = clock();
  const recordDir = join(cwd, "records");
  const logger = { debug() {}, warn: vi.fn() };
  const running = new Runner({ recordDir, logger, killGraceMs: 0 }).run(sh(sleeper("exec")), { cwd });
  const pids = await started(1);
  vi.spyOn(process, "kill").mockImplementation(() => {
    advance(MINUTE, { settle: false });
    throw Object.assign(new Error("kill EPERM"), { code: "EPERM" });
  });
  await advance(60 * MINUTE, { settle: false });
  const result = await running;
  vi.restoreAllMocks();
  expect(result).toMatchObject({ outcome: "timeout", survivors: pids });
  expect(logger.warn).toHaveBeenCalledOnce();
  expect(readdirSync(recordDir)).toHaveLength(1);
});

test("nothing starts under an aborted signal, be it the Runner's or the call's", async () => {
  const cwd = tempDir();
  const [aborted, open] = [AbortSignal.abort(), new AbortController().signal];
  for (const [own, signal] of [
    [aborted, open],
    [open, aborted],
  ]) {
    expect((await new Runner({ signal: own }).run("touch ran", { cwd, signal })).outcome).toBe("aborted");
  }
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("concurrency bounds the workers, and a failure frees its place", async () => {
  const cwd = tempDir();
  const limited = new Runner({ concurrency: 1, cwd });
  const work = () => limited.run(sh("echo in >> log; sleep 0.03; echo out >> log"));
  await Promise.allSettled([work(), limited.run("no-such-program"), work(), work()]);
  expect(readFileSync(join(cwd, "log"), "utf8")).toBe("in\nout\n".repeat(3));
});

test("an abort leaves the queue at once, and time in the queue is not part of the deadline", async () => {
  const { cwd, started } = playground();
  const advance = clock();
  const limited = new Runner({ concurrency: 1, cwd });
  const abort = new AbortController();
  const first = limited.run(sh(sleeper("exec")));
  const queued = limited.run("touch ran", { signal: abort.signal });
  const last = limited.run("sleep 0.05", { timeoutMs: MINUTE });
  const [pid] = await started(1);
  abort.abort();
  expect((await queued).outcome).toBe("aborted");
  await advance(2 * MINUTE);
  process.kill(pid);
  await first;
  expect((await last).exitCode).toBe(0);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});
