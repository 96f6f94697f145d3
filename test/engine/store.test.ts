import { appendFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cancelRun, cleanRuns, listRuns, Pipeline, readRun, resumePipeline, runPipeline, step } from "adversarial-kit";
import { edit, scripted } from "adversarial-kit/testing";
import { execa } from "execa";
import { expect, test } from "vitest";
import { APPROVE, runLoop } from "../helpers/loop.js";
import { git, tempDir } from "../helpers/repo.js";

const asking = Pipeline.define("asking")
  .steps({ echo: step({ run: (text) => text }) })
  .flow(async ({ steps, ask, approve }) => approve([await steps.echo("a", "é"), await ask("go", "Go on?")]));

async function paused(options) {
  const result = await runPipeline(asking, undefined, options);
  return { ...result, journal: join(result.dir, "journal.jsonl") };
}

const jsonLines = (path) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

test("the journal, the log, state.json and the listeners show the same events, in a private folder", async () => {
  const events = [];
  const logged = [];
  const log = (_fields, message) => logged.push(message);
  const logger = { debug: log, info: log, warn: log, error: log };
  const { runId, dir } = await paused({ onEvent: (event) => events.push(event), logger });
  const types = ["run-started", "call-started", "call-finished", "call-started", "run-ended"];
  expect(events.map(({ type }) => type)).toEqual(types);
  expect((await readRun(runId)).events).toEqual(events);
  expect(logged).toEqual(types);
  expect(jsonLines(join(dir, "log.jsonl"))).toMatchObject(types.map((msg) => ({ msg, level: 30, runId })));
  expect(JSON.parse(readFileSync(join(dir, "state.json"), "utf8"))).toMatchObject({
    status: "paused",
    finishedCalls: 1,
  });
  expect(statSync(dir).mode & 0o077).toBe(0);
});

test("a listener that throws or changes an event does not disturb the run", async () => {
  const onEvent = (event) => {
    event.output = "changed";
    throw new Error("listener");
  };
  const { runId } = await paused({ onEvent });
  expect((await resumePipeline(asking, runId, { onEvent, answer: "approve" })).output).toEqual(["é", true]);
});

test("a torn last line is dropped", async () => {
  const { runId, journal } = await paused();
  appendFileSync(journal, Buffer.from('{"seq":6,"type":"call-finished","output":"é').subarray(0, -1));
  expect((await resumePipeline(asking, runId, { answer: "approve" })).status).toBe("approved");
  expect(jsonLines(journal).at(-1).type).toBe("run-ended");
});

test.each([
  ["journal-corrupt", /journal.jsonl:3: the line is not JSON/, (lines) => lines.with(2, lines[2].slice(9))],
  ["journal-corrupt", /lines were removed/, (lines) => lines.toSpliced(2, 1)],
  ["journal-corrupt", /lacks "hash"/, (lines) => lines.with(2, lines[2].replace('"hash"', '"hush"'))],
  [
    "journal-too-new",
    /format 2.*newer adversarial-kit/,
    (lines) => lines.with(0, lines[0].replace('"format":1', '"format":2')),
  ],
])("%s is refused and left untouched: %s", async (code, message, damage) => {
  const stateDir = tempDir();
  const { runId, journal } = await paused({ stateDir });
  const damaged = damage(readFileSync(journal, "utf8").split("\n")).join("\n");
  writeFileSync(journal, damaged);
  await expect(resumePipeline(asking, runId, { stateDir })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
  expect(await listRuns({ stateDir })).toMatchObject([{ runId, reason: expect.stringMatching(message) }]);
  expect((await cleanRuns({ stateDir, unlanded: true })).removed).toEqual([]);
  expect(readFileSync(journal, "utf8")).toBe(damaged);
});

test("a journal that runs out of room fails the run, which resumes once there is room", async () => {
  const script = join(import.meta.dirname, "fixtures/big-steps.ts");
  const run = async (limit, verb) => {
    const command = `trap '' XFSZ; ulimit -f ${limit}; exec node --import tsx "$0" ${verb}`;
    return JSON.parse((await execa("sh", ["-c", command, script], { env: { TSX_DISABLE_CACHE: "1" } })).stdout);
  };
  const full = await run(200, "run");
  expect(full).toMatchObject({
    status: "failed",
    code: "io-failed",
    reason: expect.stringContaining("cannot be written"),
  });
  const resumed = await run("unlimited", "resume");
  expect(resumed).toMatchObject({ status: "approved" });
  expect([...full.ran.slice(0, -1), ...resumed.ran]).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test("a lock whose pid now belongs to another process is stale", async () => {
  const { runId, dir } = await paused();
  writeFileSync(join(dir, "lock/7"), JSON.stringify({ pid: process.pid, started: "long ago" }));
  expect((await resumePipeline(asking, runId, { answer: "approve" })).status).toBe("approved");
});

test("a finished run gives its result again, and gets back a lost result.json", async () => {
  const { runId, dir } = await paused();
  const result = await resumePipeline(asking, runId, { answer: "approve" });
  rmSync(join(dir, "result.json"));
  expect(await resumePipeline(asking, runId)).toEqual(result);
  expect(JSON.parse(readFileSync(join(dir, "result.json"), "utf8"))).toEqual(result);
});

test("a run has one owner, who stops when it is cancelled", async () => {
  let started;
  const isRunning = new Promise((resolve) => (started = resolve));
  const endless = Pipeline.define("endless")
    .steps({ wait: step({ run: () => new Promise(() => started()) }) })
    .flow(async ({ steps, approve }) => approve(await steps.wait("wait")));
  const running = runPipeline(endless, undefined, { runId: "endless" });
  await isRunning;
  expect((await readRun("endless")).state).toMatchObject({ status: "running", active: [{ call: "wait" }] });
  await expect(resumePipeline(endless, "endless")).rejects.toMatchObject({ code: "run-locked" });
  await expect(runPipeline(endless, undefined, { runId: "endless" })).rejects.toMatchObject({ code: "run-exists" });
  expect((await cleanRuns({ runIds: ["endless"], unlanded: true })).removed).toEqual([]);
  expect(await cancelRun("endless")).toBe(true);
  expect((await running).pause).toEqual({ kind: "interrupted" });
  expect(await cancelRun("endless")).toBe(false);
  await expect(resumePipeline(asking, "endless")).rejects.toThrow('is of "endless", not of "asking"');
  await expect(resumePipeline(endless, "endles")).rejects.toThrow('Did you mean "endless"?');
});

test("cleaning keeps work that has not landed, unless it is told not to", async () => {
  const stateDir = tempDir();
  const workers = (name) => ({ dev: scripted(edit({ [name]: "" })), review: scripted(APPROVE) });
  const { cwd, result: landed } = await runLoop(workers("a"), { stateDir, runId: "landed" });
  const { result: kept } = await runLoop(workers("b"), { cwd, stateDir, runId: "kept", merge: false });
  await paused({ stateDir, runId: "paused" });
  expect((await cleanRuns({ stateDir, dryRun: true })).removed).toEqual(["landed"]);
  expect(existsSync(landed.dir)).toBe(true);
  expect((await cleanRuns({ stateDir })).kept.map(({ runId }) => runId)).toEqual(["paused", "kept"]);
  expect(git(cwd, "rev-parse", kept.branch)).toBe(kept.commit);
  await cleanRuns({ stateDir, unlanded: true });
  expect(await listRuns({ stateDir })).toEqual([]);
  expect(git(cwd, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/adversarial/*/evidence")).toBe(
    `${landed.evidenceRef}\nrefs/heads/main`,
  );
});
