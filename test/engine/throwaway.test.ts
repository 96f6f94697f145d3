import {
  cleanRuns,
  Pipeline,
  readRun,
  renderReport,
  resumePipeline,
  role,
  runPipeline,
  testGate,
} from "adversarial-kit";
import { edit, scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { git, makeRepo } from "../helpers/repo.js";
import { BLOCKER, dev, ending, review, writesItsName } from "./parts.js";

const PROJECT = {
  "one.js": "module.exports = 1;\n",
  "one.test.js": 'require("node:test").test("is one", () => require("node:assert").equal(require("./one.js"), 1));\n',
};

const plant = Pipeline.define("plant", { throwaway: true, advisoryGates: true })
  .roles({ planter: role({ writes: true, prompt: () => "Plant a bug" }) })
  .gates({ test: testGate("node --test") })
  .flow(async ({ roles, gates, approve }) => {
    await roles.planter("plant");
    return approve((await gates("check")).results[0].tests);
  });

const buildThen = (audit) =>
  Pipeline.define("outer")
    .roles({ dev })
    .pipelines({ audit })
    .flow(async ({ roles, pipelines, approve }) => {
      await roles.dev("build", "a");
      await pipelines.audit("audit");
      return approve();
    });

test("only a throwaway pipeline's outcome comes back, and it tells a failed test from a broken file", async () => {
  const outer = Pipeline.define("outer")
    .roles({ dev })
    .pipelines({ plant })
    .flow(async ({ roles, pipelines, approve }) => {
      await roles.dev("build", "a");
      return approve([(await pipelines.plant("bug")).output, (await pipelines.plant("typo")).output]);
    });
  const cwd = makeRepo(PROJECT);
  const planter = scripted(edit({ "one.js": "module.exports = 2;\n" }), edit({ "one.test.js": "const (\n" }));
  const providers = scriptedProviders({ dev: writesItsName(), planter });
  const paused = await runPipeline(outer, undefined, { cwd, runId: "r", providers, confirm: true });
  expect(git(cwd, "branch", "--format=%(refname:short)")).toBe("adversarial/r\nmain");
  const result = await resumePipeline(outer, paused.runId, { answer: "approve" });

  expect(result).toMatchObject({ landed: true, nestedBranches: [], rescuedRefs: [] });
  expect(result.output).toMatchObject([
    { failed: [expect.stringContaining("is one")], broken: [] },
    { failed: [], broken: ["one.test.js"] },
  ]);
  expect(git(cwd, "diff", "--name-only", result.base, "main")).toBe("a.txt");
  expect(git(cwd, "show", "refs/adversarial/r/discarded/bug:one.js")).toContain("2");
  expect((await cleanRuns({ runIds: ["r"] })).removed).toEqual(["r"]);
  expect(git(cwd, "for-each-ref", "--format=%(refname)")).toBe("refs/adversarial/r/evidence\nrefs/heads/main");
});

test("a throwaway pipeline that is run alone lands nothing", async () => {
  const cwd = makeRepo(PROJECT);
  const providers = scriptedProviders({ planter: scripted(edit({ "a.txt": "a\n" })) });
  const result = await runPipeline(plant, undefined, { cwd, providers });
  expect(result).toMatchObject({ status: "approved", landed: false, branch: null });
  expect([git(cwd, "rev-parse", "main"), git(cwd, "branch")]).toEqual([result.base, "* main"]);
});

test("a rejected nested pipeline's branch and reason are shown, and cleaning keeps its work", async () => {
  const failing = Pipeline.define("failing")
    .roles({ dev })
    .flow(async ({ roles, reject }) => {
      await roles.dev("build", "b");
      return reject("Not good enough");
    });
  const outer = Pipeline.define("outer")
    .roles({ dev })
    .pipelines({ failing })
    .flow(async ({ roles, pipelines, approve }) => {
      await pipelines.failing("try");
      await roles.dev("build", "a");
      return approve();
    });
  const providers = scriptedProviders({ dev: writesItsName() });
  const result = await runPipeline(outer, undefined, { cwd: makeRepo(), runId: "n", providers });
  expect(result).toMatchObject({ landed: true, nestedBranches: ["adversarial/n+try"] });
  for (const format of ["md", "html"]) {
    expect(await renderReport(await readRun("n"), format)).toContain("Not good enough");
  }
  expect((await cleanRuns({ runIds: ["n"] })).kept).toEqual([
    { runId: "n", reason: "it has work on adversarial/n+try" },
  ]);
});

test("an audit that nests a throwaway still sees its parent's change, and binds it", async () => {
  const audit = Pipeline.define("audit")
    .roles({ review: role({ ...review.options, prompt: (_input, { diff }) => diff }) })
    .pipelines({ plant })
    .flow(async ({ roles, approve }) => approve(await roles.review("review")));
  const outer = buildThen(audit);
  const reviewer = scripted(BLOCKER);
  const providers = scriptedProviders({ dev: writesItsName(), review: reviewer, planter: scripted() });
  expect(ending(await runPipeline(outer, undefined, { cwd: makeRepo(PROJECT), providers }))).toMatch(
    /^rejected: 1 blocking/,
  );
  expect(reviewer.calls[0].prompt).toContain("a.txt");
});

test("a throwaway that throws leaves no branch either", async () => {
  const broken = Pipeline.define("broken", { throwaway: true })
    .roles({ dev })
    .flow(async ({ roles }) => {
      await roles.dev("build", "b");
      throw new Error("No");
    });
  const outer = Pipeline.define("outer")
    .pipelines({ broken })
    .flow(async ({ pipelines, approve }) => approve(await pipelines.broken("try").catch(() => null)));
  const cwd = makeRepo();
  const result = await runPipeline(outer, undefined, {
    cwd,
    runId: "t",
    providers: scriptedProviders({ dev: writesItsName() }),
  });
  expect([result.status, result.nestedBranches, git(cwd, "branch")]).toEqual(["approved", [], "* main"]);
  expect(git(cwd, "show", "refs/adversarial/t/discarded/try:b.txt")).toBe("x");
});

const auditedBy = (independentOf) => {
  const audit = Pipeline.define("audit")
    .roles({ review: role({ ...review.options, independentOf }) })
    .flow(async ({ roles, approve }) => approve(await roles.review("review", "it")));
  return buildThen(audit);
};

test("a role can be independent of one in another pipeline, also after a fallback", async () => {
  const [down, same, other] = [
    { failure: { kind: "other", message: "Down" } },
    "x",
    { verdict: "APPROVE", findings: [] },
  ].map((turn) => scripted(turn));
  const providers = {
    a: { fn: down, family: "a" },
    b: { fn: writesItsName(), family: "b" },
    b2: { fn: same, family: "b" },
    c: { fn: other, family: "c" },
  };
  const run = (independentOf, roles) =>
    runPipeline(auditedBy(independentOf), undefined, { cwd: makeRepo(), providers: { providers, roles, retries: 0 } });
  await expect(run(["dve"], { dev: "b", review: "c" })).rejects.toThrow('Did you mean "dev"');
  await expect(run(["dev"], { dev: "b", review: "b2" })).rejects.toMatchObject({ code: "same-family" });
  expect(ending(await run(["dev"], { dev: ["a", "b"], review: ["b2", "c"] }))).toMatch(/^approved/);
  expect([same.calls.length, other.calls.length]).toEqual([0, 1]);
  // Nor may the builder fall back to the only family of a judge elsewhere.
  expect((await run(["dev"], { dev: ["a", "b"], review: "b2" })).error.code).toBe("provider-failed");
});
