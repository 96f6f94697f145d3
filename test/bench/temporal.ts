// The throughput of a cluster whose scripted agents only wait: npx tsx test/bench/temporal.ts [runs] [seconds of waiting]
// It needs the `temporal` program, as `npm run test:temporal` does. Processor time is read from /proc.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { codeLoop } from "adversarial-kit/skills";
import { startRun } from "adversarial-kit/temporal";
import { git, tempDir } from "../helpers/repo.js";
import { spawnWorker } from "../temporal/support/processes.js";
import { makeProject } from "../temporal/support/project.js";
import { startServer } from "../temporal/support/server.js";

const [RUNS = 50, WAIT_S = 5] = process.argv.slice(2).map(Number);
const SLOTS = 4;
const TICKS_PER_S = 100;

const root = mkdtempSync(join(tmpdir(), "adversarial-bench-"));
for (const name of Object.keys(process.env)) if (!/^(PATH|TEST_\w+)$/.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: root, TMPDIR: root, GIT_CONFIG_NOSYSTEM: "1" });

const agent = (family, script) => ({ cmd: ["sh", "-c", `cat > /dev/null; sleep ${WAIT_S}; ${script}`], family });
const providers = {
  roles: {
    dev: agent("scripted-dev", 'echo hello > "$ADVERSARIAL_RUN.txt"'),
    review: agent("scripted-review", `echo '{"verdict":"APPROVE","findings":[]}'`),
  },
};

/** Seconds of processor time, with that of the children that have ended, git above all. */
function cpuOf(pids) {
  const ticks = pids.flatMap((pid) =>
    readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15),
  );
  return ticks.reduce((sum, count) => sum + Number(count), 0) / TICKS_PER_S;
}

async function measure(server, count) {
  const { address } = server;
  const { cwd, remote } = makeProject();
  const taskQueue = `bench-${count}`;
  const options = () => ({
    address,
    remote,
    providers,
    stateDir: tempDir(),
    taskQueues: [taskQueue],
    concurrency: SLOTS,
  });
  const workers = await Promise.all(Array.from({ length: count }, (_, n) => spawnWorker(`w${n}`, options())));
  try {
    const cpu = () => [cpuOf(workers.map(({ pid }) => pid)), cpuOf([server.pid()])];
    const [before, startedAt] = [cpu(), performance.now()];
    const ids = Array.from({ length: RUNS }, (_, n) => `w${count}-${n}`);
    for (const runId of ids) await startRun(codeLoop, { spec: `Write ${runId}` }, { address, cwd, taskQueue, runId });
    const ends = await Promise.all(ids.map((runId) => server.workflow(runId).result()));
    const seconds = (performance.now() - startedAt) / 1000;
    const [workersCpu, serverCpu] = cpu().map((now, index) => (now - before[index]) / RUNS);
    const commits = Number(git(remote, "rev-list", "--count", "main")) - 1;
    if (commits !== RUNS || !ends.every(({ landed }) => landed)) throw new Error(`${commits} of ${RUNS} runs landed.`);
    return {
      workers: count,
      seconds: Math.round(seconds),
      "if only waiting": Math.round((RUNS * 2 * WAIT_S) / (count * SLOTS)),
      "runs/min": Number(((RUNS / seconds) * 60).toFixed(1)),
      "calls/run": ends[0].finishedCalls,
      "workers' CPU s/run": Number(workersCpu.toFixed(2)),
      "server's CPU s/run": Number(serverCpu.toFixed(2)),
      load: Number(loadavg()[0].toFixed(1)),
    };
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
  }
}

const server = await startServer();
try {
  console.log(`${RUNS} code loops that land on one branch, each with two agents that wait ${WAIT_S} s.`);
  console.log(`${SLOTS} calls at once for each worker; ${availableParallelism()} cores for all; load ${loadavg()[0]}.`);
  const rows = [];
  for (const count of [1, 2, 4]) rows.push(await measure(server, count));
  console.table(rows);
} finally {
  await server.stop();
  rmSync(root, { recursive: true, force: true });
}
