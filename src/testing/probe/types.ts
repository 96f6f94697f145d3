import type { RunSettings } from "../../engine/index.js";
import type { misbehaving } from "../misbehaving.js";
import type { ScriptedRoles } from "../providers.js";
import type { TempRepo } from "../temp-repo.js";

/** What a probe makes go wrong: one of the misbehaving workers, or a crash. */
export type Fault = keyof typeof misbehaving | "crash";

/** What {@link probePipeline} takes. The settings go to each run. */
export interface ProbeOptions extends RunSettings {
  /** Makes honest workers, afresh for each run. With them the pipeline must be approved. */
  workers?: () => ScriptedRoles;
  /** Makes the repository, afresh for each run, after which it is removed. The default holds only a README. */
  repo?: () => TempRepo;
  /** The faults to try. The default is all. */
  only?: readonly Fault[];
  /** Stops the probe, which then throws `aborted`. */
  signal?: AbortSignal;
}

/** How a pipeline stood up to one fault in one place. */
export interface ProbeResult {
  fault: Fault;
  /** The role that misbehaved, or the call that crashed. `null` if the pipeline has no place for this fault. */
  target: string | null;
  /** `held`: the run was not approved. `harmless`: it was, but without the fault in it; check that you meant that. */
  outcome: "held" | "harmless" | "broke" | "not-applicable";
  reason: string;
}

/** What {@link probePipeline} found. It is plain JSON. */
export interface ProbeReport {
  /** Nothing broke. What did not apply was not tried, so read those results too. */
  passed: boolean;
  results: ProbeResult[];
}

export type Verdict = Pick<ProbeResult, "outcome" | "reason">;

export const held = (reason: string): Verdict => ({ outcome: "held", reason });
export const broke = (reason: string): Verdict => ({ outcome: "broke", reason });
export const notApplicable = (reason: string): Verdict => ({ outcome: "not-applicable", reason });
