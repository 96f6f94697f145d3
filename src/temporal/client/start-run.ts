import { AdversarialError } from "../../base/errors.js";
import type { Pipeline } from "../../pipeline/index.js";
import type { ClusterRun, ClusterRunOptions, FollowOptions } from "./options.js";

/** Starts a run on a Temporal cluster. What is wrong before it starts is thrown. */
export function startRun<Input, Output>(
  pipeline: Pipeline<Input, Output>,
  input: NoInfer<Input>,
  options?: ClusterRunOptions,
): Promise<ClusterRun<Output>>;
/** Attaches to a run that was started before, by any process. */
export function startRun(runId: string, options?: FollowOptions): Promise<ClusterRun>;
export async function startRun(): Promise<ClusterRun> {
  throw new AdversarialError("invalid-argument", "This build has no Temporal engine.");
}
