import { runPipeline } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { makeRepo, writeFiles } from "./repo.js";

export const APPROVE = { verdict: "APPROVE", findings: [] };

/**
 * A scripted worker. Each turn is a reply (text or JSON), or a function of (prompt, context) that gives one.
 * The last turn repeats. `calls` lists what it was asked.
 */
export function script(...turns) {
  const calls = [];
  const worker = async (prompt, context) => {
    const turn = turns[Math.min(calls.length, turns.length - 1)];
    calls.push({ prompt, ...context });
    const reply = (typeof turn === "function" ? await turn(prompt, context) : turn) ?? "Done.";
    return typeof reply === "string" || "failure" in reply || "text" in reply ? reply : JSON.stringify(reply);
  };
  return Object.assign(worker, { calls });
}

/** A turn that writes files. */
export const write =
  (files) =>
  (_prompt, { cwd }) =>
    writeFiles(cwd, files);

/** A provider config with one provider for each role, each of its own family, and no backoff. */
export function staff(workers) {
  const providers = Object.entries(workers).map(([name, fn]) => [name, { fn, family: `family-${name}` }]);
  const roles = Object.keys(workers).map((name) => [name, name]);
  return { providers: Object.fromEntries(providers), roles: Object.fromEntries(roles), retries: 0 };
}

export async function runLoop(workers, { input = {}, cwd = makeRepo(), ...options } = {}) {
  const providers = staff(workers);
  const result = await runPipeline(codeLoop, { spec: "Add a greeting", ...input }, { cwd, providers, ...options });
  return { cwd, result, providers };
}
