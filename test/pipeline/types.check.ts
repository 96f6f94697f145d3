// Compiled by types.test.ts and never run. Each expected error fails the compile if it does not occur.
import { commandGate, Pipeline, Review, role, runPipeline, step, template } from "adversarial-kit";
import { expectTypeOf } from "vitest";
import { z } from "zod";

interface Task {
  spec: string;
  feedback?: { notes: string[] } | null;
}

const critic = role({ persona: "critic", output: Review, prompt: ({ spec }: Task, { diff }) => spec + diff });
const count = step({ run: (text: string) => text.length });
const inner = Pipeline.define("inner", { input: z.string() }).flow(({ approve }, text) =>
  approve({ size: text.length }),
);

const loop = Pipeline.define("loop", { input: z.object({ spec: z.string(), rounds: z.number().default(3) }) })
  .roles({ dev: role({ writes: true, prompt: (task: Task) => task.spec }), review: critic })
  .roles({ extra: role({ optional: true, output: z.boolean(), prompt: () => "" }) })
  .steps({ count, wait: step({ run: async () => {} }) })
  .gates({ test: commandGate("true"), own: ({ cwd }) => cwd.length > 0 })
  .artifacts({ review: Review })
  .pipelines({ inner })
  .flow(async ({ roles, steps, gates, artifacts, pipelines, approve, reject }, { spec, rounds }) => {
    expectTypeOf(rounds).toEqualTypeOf<number>();
    expectTypeOf(await roles.dev("a", { spec })).toEqualTypeOf<string>();
    expectTypeOf(await roles.extra("b")).toEqualTypeOf<boolean | null>();
    expectTypeOf(await steps.count("c", spec)).toEqualTypeOf<number>();
    await steps.wait("d");
    const review = await roles.review("e", { spec });
    expectTypeOf(review.verdict).toEqualTypeOf<"APPROVE" | "REQUEST_CHANGES" | "REJECT">();
    await artifacts.review("f", review);
    const nested = await pipelines.inner("g", spec);
    if (nested.status === "approved") expectTypeOf(nested.output).toEqualTypeOf<{ size: number }>();

    // @ts-expect-error a wrong role name
    await roles.reviewer("h", { spec });
    // @ts-expect-error a wrong input
    await roles.review("i", { spec: 1 });
    // @ts-expect-error a missing id
    await roles.review({ spec });
    // @ts-expect-error a wrong input of a step
    await steps.count("j", 1);
    // @ts-expect-error a wrong input of a nested pipeline
    await pipelines.inner("k", { spec });
    // @ts-expect-error a wrong artifact
    await artifacts.review("l", { verdict: "FINE", findings: [] });
    // @ts-expect-error an output that is not JSON
    approve({ at: new Date() });
    return (await gates("m")).passed ? approve({ rounds }) : reject("Red");
  });

expectTypeOf((await runPipeline(loop, { spec: "" })).output).toEqualTypeOf<{ rounds: number } | null>();
// @ts-expect-error a wrong input of a run
await runPipeline(loop, { rounds: 1 });
// @ts-expect-error a step's output that is not JSON
step({ run: () => new Map<string, string>() });
// @ts-expect-error the same, behind a promise and an array
step({ run: async () => [{ size: 1n }] });
// @ts-expect-error a step's input that is not JSON
step({ run: (callback: () => void) => callback.name });
// @ts-expect-error a role's input that is not JSON
role({ prompt: (input: { at: Date }) => String(input.at) });
// @ts-expect-error a role's output that is not JSON
role({ output: z.coerce.date(), prompt: () => "" });
// @ts-expect-error a pipeline's input that is not JSON
Pipeline.define("dated", { input: z.object({ at: z.date() }) });
// @ts-expect-error an artifact that is not JSON
Pipeline.define("dated").artifacts({ at: z.date() });
// @ts-expect-error a flow that decides nothing
Pipeline.define("silent").flow(async () => "done");

const plan = Pipeline.define("plan", { input: z.string() })
  .steps({ count })
  .stage("size", { run: ({ steps }, _needs, text) => steps.count("size", text) })
  .stage("label", { needs: ["size"], run: (_context, { size }) => size.toFixed(0) });
expectTypeOf((await runPipeline(plan.plan(), "")).output).toEqualTypeOf<{ size: number; label: string } | null>();
// @ts-expect-error an unknown need
plan.stage("late", { needs: ["sise"], run: () => 1 });
// @ts-expect-error an output that was not asked for
plan.stage("late", { needs: ["size"], run: (_context, { label }) => label });

// @ts-expect-error a missing variable
template("{{a}} and {{ b }}")({ a: 1 });
template("{{a}} and {{ b }}")({ a: 1, b: "2" });

const bare = Pipeline.define("bare").flow(async ({ approve }) => approve(1));
const nesting = Pipeline.define("nesting")
  .pipelines({ bare, sized: plan.plan() })
  .flow(async ({ pipelines, approve }) => {
    // @ts-expect-error a nested pipeline's input that is left out
    await pipelines.sized("sized");
    return approve((await pipelines.bare("bare")).status);
  });
const ended = await runPipeline(nesting, undefined);
if (ended.status === "approved") expectTypeOf(ended.output).toEqualTypeOf<"approved" | "rejected">();
if (ended.status === "paused") expectTypeOf(ended.pause.kind).toBeString();
if (ended.status === "failed") expectTypeOf(ended.error.code).toBeString();
