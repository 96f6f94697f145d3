import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify } from "../../src/base/process-identity.js";
import { Runner } from "../../src/runner/index.js";
import { tempDir } from "../helpers/repo.js";
import { alive, endAfterTest, playground, sh, sleeper, startOrchestrator, TABLES, until } from "./helpers.js";

const QUIET = ">/dev/null 2>&1";
const MARK = `${randomBytes(12).toString("hex")}.1`;

// Each of these can be found in one way only: by its mark, its session, its parent, and its id.
const SCATTERED = [
  `(${sleeper("setsid")} ${QUIET} &);`,
  `(${sleeper("env -i")} ${QUIET} &);`,
  `${sleeper("setsid env -i", 'trap "" TERM')} ${QUIET} &`,
  sleeper("exec env -i"),
].join(" ");

function watchdogsOf(pid) {
  const rows = execFileSync("ps", ["-ww", "-o", "pid=,args=", "--ppid", String(pid)], { encoding: "utf8" }).split("\n");
  return rows.filter((row) => row.includes("adversarial-kit watchdog")).map((row) => Number.parseInt(row, 10));
}

function bystander() {
  const { pid } = spawn("sleep", ["300"], { detached: true, stdio: "ignore" });
  endAfterTest(pid);
  return pid;
}

test.each(TABLES)("SIGKILL to the orchestrator's whole group ends its workers and no other (%s)", async (table) => {
  const { cwd, started } = playground();
  const { pid } = startOrchestrator(sh(SCATTERED), { cwd, processTable: table });
  const ours = [...(await started(4)), ...watchdogsOf(pid)];
  const other = bystander();
  expect(alive(ours)).toHaveLength(5);
  process.kill(-pid, "SIGKILL");
  await until(() => alive(ours).length === 0);
  expect(alive([other])).toEqual([other]);
});

test("a watchdog that is killed is replaced", async () => {
  const { cwd, started } = playground();
  const { pid } = startOrchestrator(sh(sleeper("exec")), { cwd });
  const pids = await started(1);
  const [first] = watchdogsOf(pid);
  process.kill(first, "SIGKILL");
  await until(() => watchdogsOf(pid).some((watchdog) => watchdog !== first));
  expect(alive(pids)).toEqual(pids);
  // Its list of workers is sent right after it starts; a sleeping orchestrator has sent it.
  await until(() => execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("S"));
  process.kill(pid, "SIGKILL");
  await until(() => alive(pids).length === 0);
});

test("the watchdog does not keep the orchestrator alive, and ends with it", async () => {
  const { cwd, started } = playground();
  const { pid, closed } = startOrchestrator(sh(sleeper("exec")), { cwd });
  const [worker] = await started(1);
  const watchdogs = watchdogsOf(pid);
  expect(watchdogs).toHaveLength(1);
  process.kill(worker);
  await closed;
  await until(() => alive(watchdogs).length === 0);
});

test("all Runners of a process share one watchdog", async () => {
  await Promise.all([1, 2, 3].map(() => new Runner().run("true")));
  expect(watchdogsOf(process.pid)).toHaveLength(1);
});

test("stopSurvivors spares a live orchestrator's workers, and stops them once it and its watchdog are dead", async () => {
  const { cwd, started } = playground();
  const recordDir = join(cwd, "records");
  const { pid, closed } = startOrchestrator(sh(SCATTERED.replace('trap "" TERM', ":")), { cwd, recordDir });
  const pids = await started(4);
  expect(await Runner.stopSurvivors(recordDir)).toBe(0);

  await until(() => readFileSync(join(recordDir, readdirSync(recordDir)[0]), "utf8").includes("}\n{"));
  const [watchdog] = watchdogsOf(pid);
  process.kill(pid, "SIGSTOP");
  process.kill(watchdog, "SIGKILL");
  process.kill(pid, "SIGKILL");
  await closed;
  expect(alive(pids)).toEqual(pids);

  expect(await Runner.stopSurvivors(recordDir)).toBe(4);
  expect(alive(pids)).toEqual([]);
  expect(readdirSync(recordDir)).toEqual([]);
});

test("a recorded id counts only with its start time", async () => {
  const recordDir = tempDir();
  const pid = bystander();
  const record = (worker) => writeFileSync(join(recordDir, `${MARK}.worker`), `null\n${JSON.stringify(worker)}\n`);
  record({ pid, started: "another time" });
  expect(await Runner.stopSurvivors(recordDir)).toBe(0);
  expect(alive([pid])).toEqual([pid]);
  record(identify(pid));
  expect(await Runner.stopSurvivors(recordDir)).toBe(1);
  expect(alive([pid])).toEqual([]);
});

test("a cut record still finds its worker by the mark, and other files stay", async () => {
  const { cwd, started } = playground();
  spawn("sh", ["-c", sleeper("exec")], { cwd, stdio: "ignore", env: { ADVERSARIAL_MARKS: MARK } });
  const pids = await started(1);
  writeFileSync(join(cwd, `${MARK}.worker`), '{"pid":');
  writeFileSync(join(cwd, "notes.worker"), "");
  expect(await Runner.stopSurvivors(cwd)).toBe(1);
  expect(alive(pids)).toEqual([]);
  expect(readdirSync(cwd).sort()).toEqual(["notes.worker", "pids"]);
});

test("a finished or failed call leaves no record, and a missing recordDir has no survivors", async () => {
  const recordDir = join(tempDir(), "records");
  expect(await Runner.stopSurvivors(recordDir)).toBe(0);
  const runner = new Runner({ recordDir });
  expect((await runner.run(["ls", recordDir])).stdout).toMatch(/\.worker\n$/);
  await expect(runner.run("no-such-program")).rejects.toThrow();
  expect(readdirSync(recordDir)).toEqual([]);
});
