import { hostname } from "node:os";
import { isAdversarialError } from "../../base/errors.js";
import type { Files } from "../remote/objects.js";
import { Refused } from "../remote/remote.js";
import { commitOf, type Outcome } from "../run/entry.js";
import type { HostedRun } from "../worker/hosted-run.js";
import type { Report } from "./report.js";

/** An hour of an agent's work is worth waiting for a remote that is down. */
const PATIENCE = { retries: Number.POSITIVE_INFINITY, maxRetryTime: 30 * 60_000, maxTimeout: 30_000 };

/** Puts a call's outcome on its ticket. A commit that cannot be delivered stays on a ref in this worker's clone. */
export async function deliver(
  { runId, host }: HostedRun,
  report: Report,
  outcome: Outcome,
  files: Files,
  signal: AbortSignal,
): Promise<void> {
  const { default: pRetry } = await import("p-retry");
  const shouldRetry = ({ error }: { error: Error }) =>
    isAdversarialError(error, "git-failed") && !(error instanceof Refused) && !signal.aborted;
  try {
    await pRetry(() => report.push({ outcome, files }), { ...PATIENCE, shouldRetry });
  } catch (error) {
    const [ref, commit] = [`refs/adversarial-worker/undelivered/${runId}/${report.id}`, commitOf(outcome)];
    if (commit) await host.clone.setRef(ref, commit);
    if (!(error instanceof Refused)) throw error;
    // The remote will not take the work, say for a secret or a huge file in it. Another worker would fare no better.
    const kept = commit ? ` The work is on ${ref} in ${host.clone.root} on ${hostname()}.` : "";
    await report.pushWithoutWork({ status: "failed", error: { code: error.code, message: error.message + kept } });
  }
}
