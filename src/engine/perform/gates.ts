import { join } from "node:path";
import { abortedError, isAdversarialError } from "../../base/errors.js";
import { readJsonIfPresent, writeFileAtomic } from "../../base/files.js";
import { hashJson, type Json } from "../../base/json.js";
import { oneLine } from "../../base/text.js";
import {
  checkGate,
  controlFileHolds,
  type Gate,
  type GateContext,
  type GateResult,
  gateContext,
  type Hold,
  matchesAny,
} from "../../gates/index.js";
import type { GateReport } from "../../pipeline/index.js";
import { holdsBeyond } from "../replay/request.js";
import { settleBy } from "./deadline.js";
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

/** Runs `work` in a checkout of the job's commit that no worker has entered. */
export function inGateCheckout<T>(job: GateJob, work: (context: GateContext) => Promise<T>): Promise<T> {
  const { site, git, base, commit, signal } = job;
  const { guard, checkouts } = git.bench;
  const { strict, timeoutMs } = site.settings;
  return checkouts.use("gates", { setup: setupAt(commit, site, signal) }, async (checkout) => {
    await guard.check();
    await checkout.reset(commit);
    if (commit !== site.start.origin?.base.commit) await guard.arm();
    const plain = gateContext({ checkout, runner: site.runner, base, commit, userDir: git.userDir, strict, signal });
    // A gate goes on to use git, so the look comes after each of its commands.
    const run: GateContext["run"] = async (command, options) => {
      const result = await plain.run(command, { ...options, timeoutMs: options?.timeoutMs ?? timeoutMs });
      await guard.check();
      return result;
    };
    return work({ ...plain, run });
  });
}

/** Runs `work` for each gate in turn. Each sees the commit's own files, and what earlier gates built beside them. */
export async function eachGate(
  job: GateJob,
  context: GateContext,
  work: (name: string, gate: Gate) => Promise<"stop" | "go on">,
): Promise<void> {
  for (const [index, [name, gate]] of job.gates.entries()) {
    if (index > 0) await context.repo.restoreTracked(job.commit);
    const next = await work(name, gate);
    await job.git.bench.guard.check();
    if (job.signal.aborted) throw abortedError(job.signal);
    if (next === "stop") return;
  }
}

/** What each gate found on the base. It is kept on disk, so it is found once per base. */
export async function baselinesOf(job: GateJob): Promise<Record<string, Json>> {
  const { site, gates, base } = job;
  if (!gates.some(([, gate]) => gate.baseline)) return {};
  const key = hashJson([
    base,
    site.settings.setup ?? null,
    site.settings.copy,
    gates.map(([name, gate]) => [name, gate.config ?? null]),
  ]);
  const file = join(site.dir, "baselines", `${key.slice(0, 24)}.json`);
  const stored = readJsonIfPresent<Record<string, Json>>(file);
  if (stored) return stored;
  const found: Record<string, Json> = {};
  const onBase = { ...job, commit: base };
  await inGateCheckout(onBase, (context) =>
    eachGate(onBase, context, async (name, gate) => {
      const { value = null, warnings = [] } = (await gate.baseline?.(context)) ?? {};
      found[name] = value;
      for (const warning of warnings) site.emit({ type: "warning", message: `Gate "${name}": ${warning}` });
      return "go on";
    }),
  );
  writeFileAtomic(file, JSON.stringify(found));
  return found;
}

export async function runGates(job: GateJob): Promise<GateReport> {
  const { site, git, base, commit } = job;
  const isOpen = ({ path }: Hold) => path === undefined || !matchesAny(path, site.settings.allowChanges);
  const results: GateResult[] = [];
  const add = (result: GateResult) => {
    const kept = { ...result, holds: result.holds.filter(isOpen) };
    results.push(kept);
    site.emit({ type: "gate-finished", call: job.call, result: kept });
  };
  if (job.gates.length > 0) await checkEach(job, await baselinesOf(job), add);
  if (site.settings.strict) await git.outside?.look();
  const holds = controlFileHolds(await git.bench.repo.changedFiles(base, commit), git.controlPaths).filter(isOpen);
  for (const result of results) holds.push(...holdsBeyond(result.holds, holds));
  return { passed: results.every(({ passed }) => passed), results, holds };
}

async function checkEach(
  job: GateJob,
  baselines: Record<string, Json>,
  add: (result: GateResult) => void,
): Promise<void> {
  try {
    await inGateCheckout(job, (context) =>
      eachGate(job, context, async (name, gate) => {
        const check = () => checkGate(name, gate, context, baselines[name] ?? null);
        // A gate that has a command bounds it itself, and may run it several times. A function needs a bound from here.
        const limitMs = gate.config === undefined ? job.site.settings.timeoutMs : Number.POSITIVE_INFINITY;
        const result = await settleBy(check, limitMs, job.signal, `The gate "${name}"`);
        add(result);
        return result.passed ? "go on" : "stop";
      }),
    );
  } catch (error) {
    // Setup that worked on the base and fails now was broken by the change, which the fixer can mend.
    if (!isAdversarialError(error, "setup-failed") || job.commit === job.base) throw error;
    const summary = oneLine(error.message.split("\n")[0] ?? "");
    add({ name: "setup", passed: false, summary, details: error.message, holds: [], warnings: [], durationMs: 0 });
  }
}
