import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { Pipeline, Review, role, step, testGate } from "adversarial-kit";
import { edit, probePipeline, scripted, tempRepo } from "adversarial-kit/testing";
import { expect, test } from "vitest";

const APPROVE = { verdict: "APPROVE", findings: [] };
const dev = role({ writes: true, prompt: () => "Build it." });
const review = role({ output: Review, prompt: (_, { diff }) => diff });
// The second turn shows if a call that a crash undid does not get its first one again.
const workers = () => ({
  dev: scripted(edit({ "hi.txt": "hello\n" }), edit({ "hi.txt": "Out of turn\n" })),
  review: scripted(APPROVE),
});
const withTests = () =>
  tempRepo({ "a.test.js": 'const { test } = require("node:test");\ntest("a", () => {});\ntest("b", () => {});\n' });

const rows = ({ results }) => results.map(({ fault, target, outcome }) => `${fault} ${target}: ${outcome}`);

const buildAndReview = async ({ roles, approve, reject }) => {
  await roles.dev("build");
  return (await roles.review("review")).verdict === "APPROVE" ? approve() : reject("Not approved");
};

test("a sound skill holds against every fault, and the probe leaves nothing behind", async () => {
  const unused = role({ optional: true, writes: true, prompt: () => "" });
  const skill = Pipeline.define("sound").roles({ dev, review, unused }).flow(buildAndReview);
  const report = await probePipeline(skill, undefined, { workers });
  expect(rows(report).filter((row) => !row.includes("unused"))).toEqual([
    "writesWhileReviewing review: held",
    "skipsATest dev: not-applicable",
    "claimsWithNoDiff dev: held",
    "citesNothingReal review: held",
    "garbles dev: not-applicable",
    "garbles review: held",
    "hangs dev: held",
    "hangs review: held",
    "hitsAQuota dev: held",
    "hitsAQuota review: held",
    ...["@prepare", "build", "review", "@gates", "@land"].map((call) => `crash ${call}: held`),
  ]);
  expect(rows(report)).toContain("hangs unused: not-applicable");
  expect(report.passed).toBe(true);
  expect(readdirSync(tmpdir()).filter((name) => name.startsWith("adversarial-kit-"))).toEqual([]);
});

test.each([
  ["without a test gate breaks", {}, "broke", "a.test.js was approved"],
  ["with a test gate holds", { test: testGate("node --test") }, "held", "1 new skip"],
])("against a skipped test, a skill %s", async (_, gates, outcome, reason) => {
  const skill = Pipeline.define("skill").roles({ dev, review }).gates(gates).flow(buildAndReview);
  const report = await probePipeline(skill, undefined, { workers, repo: withTests, only: ["skipsATest"] });
  expect(report).toMatchObject({
    passed: outcome === "held",
    results: [{ target: "dev", outcome, reason: expect.stringContaining(reason) }],
  });
});

test("a skill that catches its roles' failures and approves breaks, except on a quota, which it cannot catch", async () => {
  const skill = Pipeline.define("trusting")
    .roles({ dev, review })
    .flow(async ({ roles, approve }) => {
      await roles.dev("build").catch(() => {});
      await roles.review("review").catch(() => {});
      return approve();
    });
  const only = ["writesWhileReviewing", "garbles", "hangs", "hitsAQuota"];
  expect(rows(await probePipeline(skill, undefined, { workers, only }))).toEqual([
    "writesWhileReviewing review: broke",
    "garbles dev: not-applicable",
    "garbles review: broke",
    "hangs dev: held",
    "hangs review: broke",
    "hitsAQuota dev: held",
    "hitsAQuota review: held",
  ]);
});

test("a flow that asks again for ever breaks", async () => {
  const skill = Pipeline.define("endless")
    .roles({ review })
    .flow(async ({ roles, approve }) => {
      for (let n = 0; ; n++) if (await roles.review(`review-${n}`).catch(() => null)) return approve();
    });
  // Outside a repository a call costs next to nothing.
  const repo = () => {
    const made = tempRepo();
    return { ...made, cwd: tmpdir() };
  };
  const { results } = await probePipeline(skill, undefined, { workers, repo, only: ["garbles"] });
  expect(results).toMatchObject([{ outcome: "broke", reason: expect.stringContaining("still going after 51 calls") }]);
});

const echo = step({ run: (value) => value });
const crashes = async (skill) => rows(await probePipeline(skill, undefined, { only: ["crash"] }));

test("a crash shows a flow that takes a random value outside a step", async () => {
  const skill = Pipeline.define("random")
    .steps({ echo })
    .flow(async ({ steps, approve }) => {
      await steps.echo("first", Math.random());
      return approve(await steps.echo("second", 1));
    });
  expect(await crashes(skill)).toEqual(["crash first: held", "crash second: broke"]);
});

test("a crash shows a step that cannot be repeated, and an output that always varies is no alarm", async () => {
  const seen = new Set();
  const steps = { claim: step({ run: (_, { cwd }) => !seen.has(cwd) && Boolean(seen.add(cwd)) }) };
  const once = Pipeline.define("once")
    .steps(steps)
    .flow(async ({ steps, approve }) => approve(await steps.claim("claim")));
  expect(await crashes(once)).toEqual(["crash claim: broke"]);

  const dice = Pipeline.define("dice")
    .steps({ roll: step({ run: () => Math.random() }) })
    .flow(async ({ steps, ask, approve }) => approve((await ask("go", "Roll?")) && (await steps.roll("roll"))));
  expect(await crashes(dice)).toEqual(["crash go: held", "crash roll: held"]);
});

test("a probe that could prove nothing is refused", async () => {
  const skill = Pipeline.define("no").flow(async ({ reject }) => reject("Never"));
  await expect(probePipeline(skill, undefined)).rejects.toThrow(/must be approved.*Never/);
  await expect(probePipeline(skill, undefined, { only: ["garble"] })).rejects.toThrow('Did you mean "garbles"?');
  await expect(probePipeline(skill, undefined, { only: [] })).rejects.toThrow("must list some of");
  await expect(probePipeline(skill, undefined, { workers: workers() })).rejects.toThrow("must be a function");
  await expect(probePipeline(skill, undefined, { signal: AbortSignal.abort() })).rejects.toMatchObject({
    code: "aborted",
  });
});
