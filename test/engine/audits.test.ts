import { commandGate, Pipeline, runPipeline, step } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { edit, scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { APPROVE } from "../helpers/loop.js";
import { git, makeRepo, writeFiles } from "../helpers/repo.js";
import { BLOCKER, dev, ending, part, review, writesItsName } from "./parts.js";

/** Answers a rejection with an unrelated change, and approves. */
const dodging = (audit) =>
  Pipeline.define("outer")
    .roles({ dev })
    .pipelines({ audit })
    .flow(async ({ roles, pipelines, approve }) => {
      await roles.dev("build", "a");
      if ((await pipelines.audit("audit")).status === "rejected") await roles.dev("fix", "unrelated");
      return approve();
    });

test("a nested audit's blocker outlives an unreviewed change", async () => {
  const audit = Pipeline.define("audit")
    .roles({ review })
    .flow(async ({ roles, approve, reject }) =>
      (await roles.review("review", "it")).verdict === "APPROVE" ? approve() : reject("No"),
    );
  const outer = dodging(audit);
  const result = await runPipeline(outer, undefined, {
    cwd: makeRepo(),
    providers: scriptedProviders({ dev: writesItsName(), review: scripted(BLOCKER) }),
  });
  expect({ landed: result.landed, blocking: result.findings.filter(({ blocks }) => blocks).length }).toEqual({
    landed: false,
    blocking: 1,
  });
});

test("a nested audit's red gate outlives a change that it has not seen", async () => {
  const audit = Pipeline.define("audit")
    .gates({ lint: commandGate("test ! -f a.txt") })
    .flow(async ({ approve }) => approve());
  const outer = dodging(audit);
  const result = await runPipeline(outer, undefined, {
    cwd: makeRepo(),
    providers: scriptedProviders({ dev: writesItsName() }),
  });
  expect(result.landed).toBe(false);
});

test("a review of an older tree does not supersede a newer one's blocker", async () => {
  let release;
  const later = new Promise((resolve) => {
    release = resolve;
  });
  const outer = Pipeline.define("outer")
    .roles({ review })
    .pipelines({ part })
    .flow(async ({ roles, pipelines, approve }) => {
      await Promise.all(
        ["a", "b"].map(async (name) => {
          await pipelines.part(name, name);
          await roles.review(`review-${name}`, name);
        }),
      );
      return approve();
    });
  const reviewer = scripted(async (prompt) => (prompt.includes("Review a") ? later.then(() => APPROVE) : BLOCKER));
  const onEvent = (event) => event.type === "call-finished" && event.call === "review-b" && release();
  const result = await runPipeline(outer, undefined, {
    cwd: makeRepo(),
    providers: scriptedProviders({ dev: writesItsName(), review: reviewer }),
    onEvent,
  });
  expect(`${ending(result)} ${result.findings[0].status}`).toMatch(/^rejected/);
});

test("a merge in flight when the flow ends does not hide the work", async () => {
  let release;
  const merging = new Promise((resolve) => {
    release = resolve;
  });
  const outer = Pipeline.define("outer")
    .steps({ wait: step({ run: () => merging }) })
    .pipelines({ part })
    .flow(async ({ steps, pipelines, reject }) => {
      await Promise.race([pipelines.part("a", "a"), steps.wait("deadline")]);
      return reject("Too slow");
    });
  const cwd = makeRepo();
  const onEvent = (event) => event.type === "call-started" && event.call === "a/@merge" && release();
  const result = await runPipeline(outer, undefined, {
    cwd,
    runId: "r",
    providers: scriptedProviders({ dev: writesItsName() }),
    onEvent,
  });
  expect([result.branch, git(cwd, "branch", "--list", "adversarial/r")]).toEqual([null, ""]);
  expect(git(cwd, "show", "adversarial/r+a:a.txt")).toBe("x");
});

test("parallel steps that fall back differently leave a later step its reviewer", async () => {
  const worker =
    (name) =>
    async (prompt, { cwd }) => {
      if (prompt.includes("Review this change")) return JSON.stringify(APPROVE);
      const id = /of-step-(\w+)/.exec(cwd)[1];
      if (name === "a" && id === "two") return { failure: { kind: "other", message: "Crashed" } };
      writeFiles(cwd, { [`${id}.txt`]: "x\n" });
      return "Done.";
    };
  const providers = {
    providers: { a: { fn: worker("a"), family: "a" }, b: { fn: worker("b"), family: "b" } },
    roles: { dev: ["a", "b"], review: ["b", "a"] },
    retries: 0,
  };
  const outer = Pipeline.define("outer")
    .pipelines({ codeLoop })
    .flow(async ({ pipelines, approve }) => {
      await Promise.all(["one", "two"].map((id) => pipelines.codeLoop(`step-${id}`, { spec: id })));
      await pipelines.codeLoop("step-three", { spec: "three" });
      return approve();
    });
  const result = await runPipeline(outer, undefined, { cwd: makeRepo(), providers });
  expect(ending(result)).toMatch(/^approved/);
});

test("a test that an earlier nested pipeline added is no hold", async () => {
  const file = (name) => `require("node:test").test("${name}", () => {});\n`;
  const cwd = makeRepo({ "test/a.test.js": file("old") });
  const outer = Pipeline.define("outer")
    .pipelines({ codeLoop })
    .flow(async ({ pipelines, approve }) => {
      for (const id of ["one", "two"]) await pipelines.codeLoop(id, { spec: id, testCmd: "node --test" });
      return approve();
    });
  const providers = scriptedProviders({
    dev: scripted(edit({ "test/b.test.js": file("first") }), edit({ "test/b.test.js": file("second") })),
    review: scripted(APPROVE),
  });
  expect(ending(await runPipeline(outer, undefined, { cwd, providers }))).toMatch(/^approved/);
});
