import { setTimeout as sleep } from "node:timers/promises";
import { AdversarialError, abortedError, isAdversarialError, messageOf } from "../../base/errors.js";
import { type Gate, type GateContext, gateContext } from "../../gates/index.js";
import { Paused } from "../result.js";
import { MAX_TIMER_MS } from "./deadline.js";
import { setupAt } from "./setup.js";
import type { GitSite, Site } from "./site.js";

/** Some gates, and the change that they are to judge. */
export interface GateJob {
  site: Site;
  git: GitSite;
  gates: [name: string, gate: Gate][];
  call: string;
  base: string;
  commit: string;
  signal: AbortSignal;
}

type Work<T> = (name: string, gate: Gate, context: GateContext) => Promise<T>;

/** How long a stopped gate gets to leave its checkout alone. */
const WIND_DOWN_MS = 2000;

/**
 * Runs `work` for each gate in turn, in a checkout of the job's commit that no worker has entered. Each sees the
 * commit's own files, and what earlier gates built beside them.
 */
export function eachGate(job: GateJob, work: Work<"stop" | "go on">): Promise<void> {
  const { site, git, base, commit, signal } = job;
  const { guard, checkouts } = git.bench;
  return checkouts.use("gates", { setup: setupAt(commit, site, signal) }, async (checkout) => {
    await guard.check();
    await checkout.reset(commit);
    if (commit !== site.start.origin?.base.commit) await guard.arm();
    const options = { checkout, runner: site.runner, base, commit, userDir: git.userDir, strict: site.settings.strict };
    for (const [index, [name, gate]] of job.gates.entries()) {
      if (index > 0) await checkout.workspace.restoreTracked(commit);
      const next = await supervise(
        job,
        name,
        (stop) => gateContext({ ...options, signal: stop }),
        (context) => work(name, gate, context),
      );
      await guard.check();
      if (next === "stop") return;
    }
  });
}

/** Each command of a gate has its own deadline. This bounds the gate's code between them, and outlives none of it. */
async function supervise<T>(
  { site, git, signal }: GateJob,
  name: string,
  contextWith: (signal: AbortSignal) => GateContext,
  work: (context: GateContext) => Promise<T>,
): Promise<T> {
  if (signal.aborted) throw abortedError(signal);
  const { timeoutMs } = site.settings;
  const unusable = (problem: string, cause?: unknown) =>
    new AdversarialError("gate-unusable", `The gate "${name}" ${problem}`, { cause });
  const controller = new AbortController();
  const stopped = new Promise<never>((_, reject) =>
    controller.signal.addEventListener("abort", () => reject(controller.signal.reason)),
  );
  const onAbort = () => controller.abort(abortedError(signal));
  const commands = new Set<Promise<unknown>>();
  const onTime = () =>
    commands.size === 0 && controller.abort(unusable(`did not finish within ${timeoutMs / 1000} s.`));
  const timer = setTimeout(onTime, Math.min(timeoutMs, MAX_TIMER_MS));
  const plain = contextWith(controller.signal);
  const run: GateContext["run"] = async (command, options) => {
    const running = plain.run(command, { ...options, timeoutMs: options?.timeoutMs ?? timeoutMs });
    commands.add(running);
    const result = await running.finally(() => commands.delete(running) && timer.refresh());
    // A gate goes on to use git, so the look comes after each of its commands.
    await git.bench.guard.check();
    return result;
  };
  signal.addEventListener("abort", onAbort);
  const working = work({ ...plain, run });
  try {
    return await Promise.race([stopped, working]);
  } catch (error) {
    if (error instanceof Paused || isAdversarialError(error)) throw error;
    throw unusable(`threw: ${messageOf(error)}`, error);
  } finally {
    controller.abort();
    await Promise.allSettled(commands);
    await Promise.race([working.catch(() => {}), sleep(WIND_DOWN_MS, undefined, { ref: false })]);
    clearTimeout(timer);
    signal.removeEventListener("abort", onAbort);
  }
}
