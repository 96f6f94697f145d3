import { isAdversarialError, messageOf } from "../base/errors.js";
import { branchOf, evidenceRefOf } from "./names.js";
import type { Failure, Replay } from "./replay/replay.js";
import type { Decision } from "./replay/root.js";
import { type Pause, Paused, type RunResult } from "./result.js";
import type { RunView } from "./store/view.js";

/** How a run's time ended: for good, or until it is resumed. */
export type Ending = Decision | Failure | { status: "paused"; pause: Pause; reason: string };

/** The ending for something that was thrown past the flow. */
export function endingOf(thrown: unknown): Ending {
  if (thrown instanceof Paused) return { status: "paused", pause: thrown.pause, reason: thrown.message };
  return {
    status: "failed",
    error: isAdversarialError(thrown) ? thrown : { code: "io-failed", message: messageOf(thrown) },
  };
}

function reasonOf(ending: Ending, target: string | null, branch: string): string {
  if (ending.status === "failed") return ending.error.message;
  if (ending.status !== "approved") return ending.reason;
  const reasons = {
    landed: `Landed on ${target}.`,
    kept: `Approved, and kept on ${branch}.`,
    present: `Approved, and ${target} holds this change already.`,
  };
  return ending.landing ? reasons[ending.landing.status] : "Approved.";
}

export function resultOf(ending: Ending, { root }: Replay, view: RunView, dir: string): RunResult {
  const { runId, pipeline, origin } = view.start;
  const target = origin?.target ?? null;
  const landing = ending.status === "approved" ? ending.landing : undefined;
  const own = root.hasBranch ? { branch: branchOf(runId), commit: root.change.commit } : { branch: null, commit: null };
  const endedAt = new Date().toISOString();
  const result: RunResult = {
    runId,
    pipeline,
    status: ending.status,
    reason: reasonOf(ending, target, branchOf(runId)),
    landed: landing?.status === "landed",
    ...(landing && landing.status !== "kept" ? { branch: target, commit: landing.commit } : own),
    base: origin?.base.commit ?? null,
    target,
    evidenceRef: landing ? evidenceRefOf(runId) : null,
    rescuedRefs: [...view.rescuedRefs],
    output: ("output" in ending ? ending.output : null) ?? null,
    pause: ending.status === "paused" ? ending.pause : null,
    error: ending.status === "failed" ? { code: ending.error.code, message: ending.error.message } : null,
    findings: root.shared.flows.flatMap(({ ledger, ref }) =>
      ledger.list().map((finding) => ({ ...finding, flow: ref.id })),
    ),
    gates: root.lastGates?.results ?? [],
    holds: root.holds,
    outsideChanges: [...view.outsideChanges.values()],
    warnings: [...view.warnings],
    usage: view.usageAt(endedAt),
    allowSameFamily: view.allowSameFamily,
    dir,
    startedAt: view.startedAt,
    endedAt,
  };
  // So that it equals what is read back from the journal.
  return JSON.parse(JSON.stringify(result));
}
