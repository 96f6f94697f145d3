import { closeSync, fdatasyncSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Pipeline, resumePipeline, runPipeline, step } from "../../dist/index.js";
import { scratch, timed } from "./measure.js";

const RESULT = "x".repeat(1024);

// It pauses after its last step, so that a resume has all of them to replay.
const chain = Pipeline.define("chain")
  .steps({ work: step({ run: () => RESULT }) })
  .flow(async ({ steps, ask, approve }, length) => {
    for (let n = 0; n < length; n++) await steps.work(`step-${n}`, n);
    return approve(await ask("end", "Done?"));
  });

async function timeUntil(status, work) {
  let result;
  const elapsed = await timed(async () => (result = await work()));
  if (result.status !== status) throw new Error(`The chain is ${result.status}: ${result.reason}`);
  return elapsed;
}

/** Times a whole run of `length` steps, its start and its ending included. `resume` then times its resume. */
export async function runChain(length) {
  const stateDir = scratch();
  const runMs = await timeUntil("paused", () => runPipeline(chain, length, { stateDir, runId: "r" }));
  return {
    runMs,
    bytes: statSync(join(stateDir, "runs/r/journal.jsonl")).size,
    resume: () => timeUntil("approved", () => resumePipeline(chain, "r", { stateDir, answer: "approve" })),
  };
}

export function timeAppends(length) {
  const file = join(scratch(), "appended");
  return timed(() => {
    const fd = openSync(file, "a");
    for (let n = 0; n < length; n++) {
      writeSync(fd, `${RESULT}\n`);
      fdatasyncSync(fd);
    }
    closeSync(fd);
  });
}
