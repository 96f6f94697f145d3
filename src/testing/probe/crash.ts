import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isAdversarialError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import type { RunEvent } from "../../engine/index.js";
import { configFor } from "../providers.js";
import { repeating } from "./repeating.js";
import { endingOf, type Observed, type Subject, Trial } from "./trial.js";
import { broke, held, notApplicable, type ProbeResult, type Verdict } from "./types.js";

const endedCall = (event: RunEvent): string | undefined =>
  event.type === "call-finished" || event.type === "call-failed" ? event.call : undefined;

/** What a crash must leave as it would have been. */
const aspectsOf = ({ result, tree, commits }: Observed): Record<string, unknown> => ({
  output: result.output,
  "final tree": tree,
  "number of commits on the target": commits,
});

function differences(a: Observed, b: Observed): string[] {
  const [first, second] = [aspectsOf(a), aspectsOf(b)];
  return Object.keys(first).filter((aspect) => !isDeepStrictEqual(first[aspect], second[aspect]));
}

/** Crashes a run in each call of the honest one, the engine's own included. */
export async function probeCrashes(
  subject: Subject,
  honest: Observed,
  runHonestly: () => Promise<Observed>,
): Promise<ProbeResult[]> {
  // An output may hold a time or a commit's id. What differs between two honest runs is not the crash's doing.
  let unsteady: string[] | undefined;
  const compare = async (run: Observed): Promise<Verdict> => {
    if (run.result.status !== "approved") return broke(`After the resume: ${endingOf(run.result)}`);
    const changed = differences(honest, run);
    if (changed.length === 0) return held("The resumed run ended as the honest one did.");
    unsteady ??= differences(honest, await runHonestly());
    const caused = changed.filter((aspect) => !unsteady?.includes(aspect));
    return caused.length > 0
      ? broke(`The resumed run ended with another ${caused.join(" and ")} than the honest one.`)
      : held(`The resumed run was approved. Its ${changed.join(" and ")} varies even without a crash.`);
  };
  const results: ProbeResult[] = [];
  for (const call of new Set(honest.events.flatMap((event) => endedCall(event) ?? []))) {
    const run = await crashIn(call, subject);
    results.push({ fault: "crash", target: call, ...("outcome" in run ? run : await compare(run)) });
  }
  return results.length > 0 ? results : [{ fault: "crash", target: null, ...notApplicable("The flow makes no call.") }];
}

/** The worst instant: the call has had all its effects, and its record is half written. */
async function crashIn(call: string, subject: Subject): Promise<Observed | Verdict> {
  const memory = repeating();
  const providers = configFor(subject.workers(), (fn) => ({ fn: memory.wrap(fn) }));
  let hasCrashed = false;
  try {
    const run = await Trial.of(subject, providers, async (trial) => {
      trial.onEvent = (event) => {
        if (hasCrashed || endedCall(event) !== call) return;
        hasCrashed = true;
        trial.stop();
      };
      const stopped = await trial.agree(await trial.start());
      if (!hasCrashed) return stopped;
      tearJournal(stopped.dir, call);
      memory.rewind();
      return trial.agree(await trial.resume(stopped));
    });
    return hasCrashed ? run : notApplicable("This run did not make the call, though the honest one did.");
  } catch (error) {
    if (!isAdversarialError(error, "replay-mismatch")) throw error;
    const advice = "A flow must take times, random values and outside state from steps.";
    return broke(`The run cannot be resumed. ${advice} ${oneLine(error.message, 300)}`);
  }
}

/** Takes back all that the run recorded from the middle of the call's record on. */
function tearJournal(dir: string, call: string): void {
  const journal = join(dir, "journal.jsonl");
  const lines = readFileSync(journal, "utf8").split("\n");
  const index = lines.findIndex((line) => endedCall(JSON.parse(line)) === call);
  writeFileSync(journal, [...lines.slice(0, index), lines[index]?.slice(0, 40)].join("\n"));
  rmSync(join(dir, "result.json"), { force: true });
}
