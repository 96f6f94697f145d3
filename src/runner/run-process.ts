import { newMark } from "./marks.js";
import { Output } from "./output.js";
import { systemTable, type TableKind } from "./process-table.js";
import { removeRecord, writeRecord } from "./records.js";
import type { Command, Settings } from "./settings.js";
import { isAborted, supervise } from "./supervise.js";
import { ProcessTree, sendSignal } from "./tree.js";
import type { ProcessResult } from "./types.js";
import { watchdogFor } from "./watchdog.js";
import { startWorker, type Worker } from "./worker.js";

export function abortedBeforeStart(): ProcessResult {
  return { outcome: "aborted", exitCode: null, stdout: "", stderr: "", durationMs: 0, truncated: false };
}

function treeOf(worker: Worker, table: TableKind, mark: string, output: Output): ProcessTree {
  const { pid, spawnedAt } = worker;
  const clues = { mark, worker: { pid, spawnedAt, outputFds: [output.stdout.fd, output.stderr.fd] } };
  return new ProcessTree(table, clues, pid, () => (worker.exit ? "ended" : "alive"));
}

async function seeThrough(
  worker: Worker,
  tree: ProcessTree,
  output: Output,
  settings: Settings,
): Promise<ProcessResult> {
  const outcome = await supervise(worker, tree, output, settings);
  const { exit } = worker;
  const { survivors } = await tree.stop(settings.killGraceMs, () => output.pump());
  // Until Node has collected the worker, its id still answers as if it were alive.
  if (!worker.exit && survivors.length === 0) await worker.pause(1000);
  const elapsed = () => performance.now() - worker.spawnedAt;
  const durationMs = Math.round(elapsed());
  const hurry = () => outcome !== "exited" || isAborted(settings) || elapsed() > settings.timeoutMs;
  return {
    outcome,
    exitCode: exit?.code ?? null,
    ...(exit?.signal ? { exitSignal: exit.signal } : {}),
    ...(await output.finish(hurry)),
    durationMs,
    ...(survivors.length > 0 ? { survivors } : {}),
  };
}

/** Runs one command. However this ends, the command's tree is stopped first. */
export async function runProcess(command: Command, settings: Settings): Promise<ProcessResult> {
  if (isAborted(settings)) return abortedBeforeStart();
  const { logger, recordDir, cwd, processTable = systemTable() } = settings;
  const [program] = command;
  const mark = newMark();
  const watchdog = watchdogFor(processTable);
  const register = (pid?: number): void => {
    watchdog.watch(mark, pid);
    if (recordDir !== undefined) writeRecord(recordDir, mark, pid);
  };
  const output = new Output(command, settings);
  let worker: Worker | undefined;
  let tree: ProcessTree | undefined;
  let result: ProcessResult | undefined;
  try {
    register();
    worker = await startWorker(command, settings, mark, output);
    const { pid } = worker;
    tree = treeOf(worker, processTable, mark, output);
    register(pid);
    logger.debug({ program, workerPid: pid, cwd }, "process started");
    result = await seeThrough(worker, tree, output, settings);
    const { outcome, exitCode, durationMs, survivors } = result;
    logger.debug({ program, workerPid: pid, outcome, exitCode, durationMs }, "process ended");
    if (survivors) logger.warn({ program, survivors }, "processes could not be stopped");
    return result;
  } catch (error) {
    // If even the process table cannot be read, the worker's group is what can still be reached.
    await tree?.stop(0).catch(() => worker && sendSignal(-worker.pid, "SIGKILL"));
    throw error;
  } finally {
    worker?.release();
    watchdog.release(mark);
    if (recordDir !== undefined && !result?.survivors) removeRecord(recordDir, mark);
    output.close();
  }
}
