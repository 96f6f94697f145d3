// One durable step against an append with fdatasync, and a resume against the run that it replays.
import { closeSync, fdatasyncSync, openSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { Pipeline, resumePipeline, runPipeline, step } from "../../dist/index.js";
import { median, scratch, timed } from "./measure.js";

const RESULT = "x".repeat(1024);
const ROUNDS = 5;

const chain = Pipeline.define("chain")
  .steps({ work: step({ run: () => RESULT }) })
  .flow(async ({ steps, ask, approve }, length) => {
    for (let n = 0; n < length; n++) await steps.work(`step-${n}`, n);
    return approve(await ask("end", "Done?"));
  });

function append(length) {
  const fd = openSync(join(scratch(), "appended"), "a");
  for (let n = 0; n < length; n++) {
    writeSync(fd, `${RESULT}\n`);
    fdatasyncSync(fd);
  }
  closeSync(fd);
}

async function round(length) {
  const stateDir = scratch();
  const appendMs = await timed(() => append(length));
  const runMs = await timed(() => runPipeline(chain, length, { stateDir, runId: "r" }));
  const bytes = statSync(join(stateDir, "runs/r/journal.jsonl")).size;
  const resumeMs = await timed(() => resumePipeline(chain, "r", { stateDir, answer: "approve" }));
  return { appendMs, runMs, resumeMs, bytes };
}

await round(1000);
const rows = {};
for (const length of [100, 1000, 10_000]) {
  const rounds = [];
  for (let n = 0; n < ROUNDS; n++) rounds.push(await round(length));
  const each = (key) => median(rounds.map((figures) => figures[key])) / length;
  rows[`${length} steps`] = {
    "append ms": each("appendMs").toFixed(3),
    "step ms": each("runMs").toFixed(3),
    "× append": (each("runMs") / each("appendMs")).toFixed(2),
    "bytes a step": Math.round(each("bytes")),
    "resume ms a step": each("resumeMs").toFixed(3),
  };
}
console.table(rows);
