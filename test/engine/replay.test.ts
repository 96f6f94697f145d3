import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Pipeline, readRun, resumePipeline, runPipeline, step } from "adversarial-kit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { tempDir } from "../helpers/repo.js";

/** A pipeline whose one step does what `act` says, and lists what it ran. */
function counted(flow, act = (name) => name) {
  const ran = [];
  const run = (name, context) => {
    ran.push(name);
    return act(name, context);
  };
  const pipeline = Pipeline.define("p")
    .steps({ run: step({ run }) })
    .flow((context) => flow((name, input = name) => context.steps.run(name, input), context));
  return { pipeline, ran, start: (options) => runPipeline(pipeline, undefined, { cwd: tempDir(), ...options }) };
}

const untilAborted = (signal) => new Promise((resolve) => signal.addEventListener("abort", () => resolve("late")));

test("a pipeline of steps needs neither a repository nor providers", async () => {
  const { start } = counted(async (run, { approve }) => approve(await run("a")));
  expect(await start()).toMatchObject({ status: "approved", output: "a", landed: false, branch: null, base: null });
});

test.each([
  [
    "an id used twice, even if the flow catches it",
    /"a" is used twice/,
    async (run, { approve }) => {
      await run("a");
      await run("a").catch(() => {});
      return approve();
    },
  ],
  ["a call with no id", /first argument is its id/, (run) => run({ spec: "" })],
  ["an id of the engine's", /does not start with "@"/, (run) => run("@land")],
  [
    "an input that is not JSON",
    /input of "a" must be JSON, but holds a Date at when/,
    (run) => run("a", { when: new Date() }),
  ],
  ["awaiting a timer", /Move timers and I\/O into a step/, async (_run, { approve }) => approve(await sleep(0))],
  ["awaiting what never comes", /Move timers/, () => new Promise(() => {})],
  [
    "racing a call against a timer",
    /Move timers/,
    async (run, { approve }) => approve(await Promise.race([run("hang"), sleep(1)])),
  ],
  ["returning no outcome", /must return approve\(\) or reject\(\)/, async () => ({ ok: true })],
  ["an output that is not JSON", /output of "nan" must be JSON, but holds NaN/, (run) => run("nan")],
])("%s fails the run", async (_, reason, flow) => {
  const { start } = counted(flow, (name, { signal }) =>
    name === "hang" ? untilAborted(signal) : name === "nan" ? Number.NaN : name,
  );
  expect(await start()).toMatchObject({
    status: "failed",
    reason: expect.stringMatching(reason),
    error: { code: "invalid-flow" },
  });
});

test("a race has the same winner on resume, and its loser is stopped when the flow ends", async () => {
  let releaseSlow;
  const slow = new Promise((resolve) => (releaseSlow = resolve));
  const { pipeline, start, ran } = counted(
    async (run, { ask, approve }) => {
      const both = [run("slow"), run("fast")];
      const winner = await Promise.race(both);
      await Promise.all([...both, run("release")]);
      await ask("go", "Go on?");
      return approve([winner, await Promise.race([run("hang"), run("last")])]);
    },
    (name, { signal }) => {
      if (name === "release") releaseSlow("slow");
      return name === "slow" ? slow : name === "hang" ? untilAborted(signal) : name;
    },
  );
  const { runId } = await start();
  expect((await resumePipeline(pipeline, runId, { answer: "approve" })).output).toEqual(["fast", "last"]);
  expect(ran).toEqual(["slow", "fast", "release", "hang", "last"]);
});

test("a failure that the flow caught replays, and the one that ended the run is tried again", async () => {
  let isBroken = true;
  const { pipeline, start, ran } = counted(
    async (run, { approve }) => {
      const caught = await run("caught").catch((error) => `${error.code}: ${error.message}`);
      try {
        return approve([caught, await run("fatal")]);
      } finally {
        await run("cleanup");
      }
    },
    (name) => {
      if (isBroken && name !== "cleanup") throw new Error("no luck");
      return name;
    },
  );
  const first = await start();
  expect(first).toMatchObject({
    status: "failed",
    error: { code: "step-failed" },
    reason: 'The step "fatal" threw: no luck',
  });
  expect((await resumePipeline(pipeline, first.runId)).status).toBe("failed");
  isBroken = false;
  const last = await resumePipeline(pipeline, first.runId);
  expect(last.output).toEqual(['step-failed: The step "caught" threw: no luck', "fatal"]);
  expect(ran).toEqual(["caught", "fatal", "cleanup", "fatal", "cleanup", "fatal", "cleanup"]);
  expect(await resumePipeline(pipeline, first.runId)).toEqual(last);
  expect(ran).toHaveLength(7);
});

test("of two parallel calls only the unfinished one runs again, however often the run is resumed", async () => {
  let hangs = true;
  const { pipeline, start, ran } = counted(
    async (run, { approve }) => approve(await Promise.all([run("quick"), run("slow")])),
    (name, { signal }) => (name === "slow" && hangs ? untilAborted(signal) : name),
  );
  const stopOn = (type) => {
    const controller = new AbortController();
    return {
      signal: controller.signal,
      onEvent: (event) => void (event.type === type && setImmediate(() => controller.abort())),
    };
  };
  const { runId, status, pause } = await start(stopOn("call-finished"));
  expect([status, pause]).toEqual(["paused", { kind: "interrupted" }]);
  await resumePipeline(pipeline, runId, stopOn("call-started"));
  hangs = false;
  expect((await resumePipeline(pipeline, runId)).output).toEqual(["quick", "slow"]);
  expect(ran).toEqual(["quick", "slow", "slow", "slow"]);
});

test("a changed input is an error that names the call, and redoing it redoes all after it", async () => {
  let input = "old";
  const { pipeline, start, ran } = counted(async (run, { ask, approve }) => {
    const outputs = [await run("a"), await run("b", input), await run("c")];
    return (await ask("go", "Go on?")) && approve(outputs);
  });
  const { runId, dir } = await start();
  const journal = readFileSync(join(dir, "journal.jsonl"));
  input = "new";
  await expect(resumePipeline(pipeline, runId)).rejects.toMatchObject({
    code: "replay-mismatch",
    message: expect.stringContaining('"b"'),
  });
  await expect(resumePipeline(pipeline, runId, { from: "bb" })).rejects.toThrow('Did you mean "b"?');
  expect(readFileSync(join(dir, "journal.jsonl"))).toEqual(journal);
  expect((await resumePipeline(pipeline, runId, { from: "b" })).pause).toEqual({ kind: "question", call: "go" });
  expect((await resumePipeline(pipeline, runId, { answer: "approve" })).output).toEqual(["a", "new", "c"]);
  expect(ran).toEqual(["a", "old", "c", "new", "c"]);
});

test("the order of an input's keys is no change", async () => {
  let input = { a: 1, b: 2 };
  const { pipeline, start, ran } = counted(async (run, { ask, approve }) =>
    approve([await run("a", input), await ask("go", "?")]),
  );
  const { runId } = await start();
  input = { b: 2, a: 1 };
  expect((await resumePipeline(pipeline, runId, { answer: "reject" })).output).toEqual([{ a: 1, b: 2 }, false]);
  expect(ran).toHaveLength(1);
});

test("an answer counts only for the question that was asked", async () => {
  const { pipeline, start } = counted(
    async (run, { ask, approve }) => approve([await ask("one", "First?"), await ask("two", "Second?"), await run("x")]),
    () => {
      throw new Error("broken");
    },
  );
  const { runId, reason } = await start();
  expect(reason).toBe("First?");
  expect((await resumePipeline(pipeline, runId)).reason).toBe("First?");
  expect((await resumePipeline(pipeline, runId, { answer: "approve" })).reason).toBe("Second?");
  expect((await resumePipeline(pipeline, runId, { answer: "approve" })).status).toBe("failed");
  await expect(resumePipeline(pipeline, runId, { answer: "approve" })).rejects.toThrow("not waiting for an approval");
  expect((await resumePipeline(pipeline, runId, { answer: "reject" })).status).toBe("rejected");
});

test("a step is retried, and stopped at its deadline even if it ignores its signal", async () => {
  let tries = 0;
  const pipeline = Pipeline.define("p")
    .steps({ flaky: step({ timeoutMs: 50, retries: 1, run: () => (++tries === 1 ? new Promise(() => {}) : tries) }) })
    .flow(async ({ steps, approve }) => approve(await steps.flaky("a")));
  expect((await runPipeline(pipeline, undefined)).output).toBe(2);
});

test("artifacts are validated and stored, under safe names, even if the flow does not await them", async () => {
  const pipeline = Pipeline.define("p", { input: z.unknown() })
    .artifacts({ count: z.object({ n: z.number() }), note: z.string() })
    .flow(({ artifacts, approve }, value) => {
      artifacts.count("total", value);
      artifacts.note("../../notes.md", "# Notes");
      return approve();
    });
  const { runId, dir } = await runPipeline(pipeline, { n: 1 });
  const { artifacts } = await readRun(runId);
  expect(JSON.parse(readFileSync(join(dir, "artifacts/total.json"), "utf8"))).toEqual({ n: 1 });
  const note = artifacts.find(({ name }) => name === "note");
  expect(note.path.startsWith(join(dir, "artifacts/"))).toBe(true);
  expect(readFileSync(note.path, "utf8")).toBe("# Notes");
  expect((await runPipeline(pipeline, { n: "1" })).reason).toMatch(/artifact "total" does not fit its schema: n:/);
});

test("a run that is interrupted at any event gives the same output, and repeats no finished call", async () => {
  const property = fc.asyncProperty(
    fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 4 }),
    fc.nat(20),
    async (waves, stopAt) => {
      const { pipeline, start, ran } = counted(async (run, { approve }) => {
        const outputs = [];
        for (const [wave, width] of waves.entries())
          outputs.push(await Promise.all(Array.from({ length: width }, (_, n) => run(`${wave}.${n}`))));
        return approve(outputs.flat());
      });
      const controller = new AbortController();
      const finished = [];
      let seen = 0;
      const onEvent = (event) => {
        if (event.type === "call-finished") finished.push(event.call);
        if (seen++ === stopAt) controller.abort();
      };
      const { runId } = await start({ signal: controller.signal, onEvent });
      ran.length = 0;
      const { output } = await resumePipeline(pipeline, runId);
      expect(output).toEqual(waves.flatMap((width, wave) => Array.from({ length: width }, (_, n) => `${wave}.${n}`)));
      expect(ran).toEqual(output.filter((call) => !finished.includes(call)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
