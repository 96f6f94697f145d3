import { spawn } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Runner } from "../../src/runner/index.js";
import { hasMark } from "../../src/runner/marks.js";
import { parsePs } from "../../src/runner/ps-table.js";
import { ProcessTree } from "../../src/runner/tree.js";
import { alive, awaitSleepers, endAfterTest, orchestrator, playground, sh, sleeper, TABLES } from "./helpers.js";

const DEAF = 'trap "" TERM';

describe.each(TABLES)("with the %s table", (processTable) => {
  const runner = new Runner({ processTable, killGraceMs: 50 });

  test.each([
    ["a background job", `${sleeper()} &`],
    ["a daemon in its own session that holds stdout", `${sleeper("setsid")} &`],
    ["a double fork that has let go of its output", `(${sleeper("setsid")} >/dev/null 2>&1 &);`],
    ["a daemon that is deaf to SIGTERM", `${sleeper("setsid", DEAF)} &`],
    ["a background job with no environment", `${sleeper("env -i")} >/dev/null 2>&1 &`],
  ])("%s does not outlive an exit 0", async (_, start) => {
    const { cwd, pids } = playground();
    const result = await runner.run(sh(`${start} ${awaitSleepers(1)}; echo done`), { cwd });
    expect(result).toMatchObject({ outcome: "exited", exitCode: 0, stdout: "done\n" });
    expect(pids()).toHaveLength(1);
    expect(alive(pids())).toEqual([]);
  });

  test("a daemon that is still starting when the worker exits is found", async () => {
    for (let round = 0; round < 5; round++) {
      const { stdout } = await runner.run(sh("setsid env env sleep 300 >/dev/null 2>&1 & echo $!"));
      expect(alive([Number(stdout)])).toEqual([]);
    }
  });

  test("a deaf child with its own session and no environment is known by its parent, even once that has died", async () => {
    const { cwd, started } = playground();
    const abort = new AbortController();
    const script = `${sleeper("setsid env -i", DEAF)} >/dev/null 2>&1 & wait`;
    const running = runner.run(sh(script), { cwd, signal: abort.signal });
    const pids = await started(1);
    abort.abort();
    expect(await running).toMatchObject({ outcome: "aborted", exitCode: null });
    expect(alive(pids)).toEqual([]);
  });

  test("a worker may clean up on SIGTERM, even a suspended one, and its exit 0 is then no success", async () => {
    const { cwd, started } = playground();
    const abort = new AbortController();
    const script = "trap 'echo cleaned; exit 0' TERM; echo $$ >> pids; kill -STOP $$; while :; do sleep 1; done";
    const running = runner.run(sh(script), { cwd, signal: abort.signal, killGraceMs: 20_000 });
    await started(1);
    abort.abort();
    expect(await running).toMatchObject({ outcome: "aborted", exitCode: null, stdout: "cleaned\n" });
  });

  test("other processes are left alone, also those of another call with the same outputDir", async () => {
    const { cwd, started } = playground();
    const outputDir = join(cwd, "logs");
    const abort = new AbortController();
    const first = runner.run(sh(`echo $$ >> pids; ${awaitSleepers(4)}`), { cwd, outputDir });
    await started(1);
    const others = [1, 2].map(() => runner.run(sh(sleeper("exec")), { cwd, outputDir, signal: abort.signal }));
    await started(3);
    spawn("sh", ["-c", sleeper("exec")], { cwd, stdio: "ignore" });
    const [, ...bystanders] = await started(4);
    await first;
    expect(alive(bystanders)).toEqual(bystanders);
    abort.abort();
    await Promise.all(others);
  });

  test("a process that has taken an ended worker's id is not a member", async () => {
    const { pid } = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
    endAfterTest(pid);
    const members = (leader) => new ProcessTree(processTable, { mark: "none" }, pid, () => leader).members();
    expect(await members("alive")).toMatchObject([{ pid }]);
    expect(await members("ended")).toEqual([]);
  });
});

test("a daemon with no environment and no parent is known by the output that it holds", async () => {
  const { cwd, pids } = playground();
  await new Runner().run(sh(`${sleeper("setsid env -i")} & ${awaitSleepers(1)}`), { cwd });
  expect(pids()).toHaveLength(1);
  expect(alive(pids())).toEqual([]);
});

test("a deaf worker that keeps forking is stopped", async () => {
  const { cwd, pids, started } = playground();
  const abort = new AbortController();
  const script = `${DEAF}; while :; do ${sleeper("setsid")} & sleep 0.01; done`;
  const running = new Runner().run(sh(script), { cwd, signal: abort.signal, killGraceMs: 50 });
  await started(3);
  abort.abort();
  await running;
  expect(alive(pids())).toEqual([]);
});

test("an outer Runner finds what an inner one started, even with inheritEnv off and the inner watchdog killed", async () => {
  const { cwd, started } = playground();
  const abort = new AbortController();
  const script = `(${sleeper("setsid", DEAF)} >/dev/null 2>&1 &); sleep 300`;
  const running = new Runner().run(orchestrator(sh(script), { cwd, inheritEnv: false }), {
    signal: abort.signal,
    killGraceMs: 0,
  });
  const pids = await started(1);
  abort.abort();
  await running;
  expect(alive(pids)).toEqual([]);
});

test.each([
  [
    "throws",
    (error) => () => {
      throw error;
    },
  ],
  ["rejects", (error) => () => Promise.reject(error)],
])("a callback that %s stops the tree, and its error is the call's", async (_, failWith) => {
  const { cwd, pids } = playground();
  const error = new Error("callback");
  const script = `${sleeper("setsid")} & ${awaitSleepers(1)}; echo go; wait`;
  await expect(new Runner().run(sh(script), { cwd, onLine: failWith(error) })).rejects.toBe(error);
  expect(alive(pids())).toEqual([]);
  expect(pids()).toHaveLength(1);
});

test("a logger that throws leaks no process", async () => {
  let pid = 0;
  const debug = ({ workerPid }) => {
    pid = workerPid;
    throw new Error("logger");
  };
  await expect(new Runner({ logger: { debug } }).run("sleep 300")).rejects.toThrow("logger");
  expect(pid).toBeGreaterThan(0);
  expect(alive([pid])).toEqual([]);
});

test("a mark matches whole, and only in its own variable", () => {
  expect(hasMark("A=1\0ADVERSARIAL_MARKS=aa.2,bb.1\0", "bb.1")).toBe(true);
  expect(hasMark("ADVERSARIAL_MARKS=bb.12\0", "bb.1")).toBe(false);
  expect(hasMark("OLD_ADVERSARIAL_MARKS=bb.1\0NOTE=bb.1", "bb.1")).toBe(false);
});

test("rows in the layout of a BSD ps are read, and zombies are left out", () => {
  const text = [
    "  501     1   501 Ss     0:00.03 Tue Mar  4 09:05:01 2025     /bin/sleep 9 HOME=/x ADVERSARIAL_MARKS=aa.1",
    "  502   501   501 Z      0:00.00 Tue Mar  4 09:05:02 2025     <defunct>",
  ].join("\n");
  expect(parsePs(text, "aa.1")).toMatchObject([{ pid: 501, parent: 1, group: 501, cpu: "0:00.03", marked: true }]);
});
