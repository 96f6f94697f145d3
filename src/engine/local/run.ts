import { AdversarialError } from "../../base/errors.js";
import { definitionOf, type Pipeline } from "../../pipeline/index.js";
import { preflight, type StartOptions } from "../preflight.js";
import { Replay } from "../replay/replay.js";
import type { RunResult } from "../result.js";
import { readJournal } from "../store/journal.js";
import { filesOf, newRunId, runDirOf, type StateOptions } from "../store/paths.js";
import { claimRun, type Listeners, RunStore } from "../store/run-store.js";
import { runStretch } from "./stretch.js";

/** What {@link runPipeline} takes. */
export interface RunOptions extends StartOptions, StateOptions, Listeners {
  /** Stops the workers and pauses the run. */
  signal?: AbortSignal;
}

/**
 * Runs a pipeline on this machine, to an ending. What is wrong before it starts is thrown, and then nothing was
 * started or stored. After that every ending is a result, also a failure.
 */
export async function runPipeline<Input, Output>(
  pipeline: Pipeline<Input, Output>,
  input: NoInfer<Input>,
  options: RunOptions = {},
): Promise<RunResult<Output>> {
  const { stateDir, signal, onEvent, logger, runId = newRunId(), ...rest } = options;
  const definition = definitionOf(pipeline);
  const dir = runDirOf(runId, { stateDir });
  const exists = () =>
    new AdversarialError("run-exists", `There is a run "${runId}" already. Resume it, or choose another id.`);
  if (readJournal(filesOf(dir).journal).events.length > 0) throw exists();
  const { start, cast, grounds } = await preflight(definition, input, { ...rest, runId });
  cast.warnings.push(...(grounds?.warnings ?? []));
  const claim = claimRun(dir, runId);
  try {
    if (claim.events.length > 0) throw exists();
    const store = await RunStore.create(claim, start, { onEvent, logger });
    const replay = await Replay.of(definition, start, start.settings, []);
    // The output is what this pipeline's flow gave.
    return (await runStretch({
      definition,
      replay,
      store,
      cast,
      repo: grounds?.repo ?? null,
      signal,
    })) as RunResult<Output>;
  } finally {
    claim.release();
  }
}
