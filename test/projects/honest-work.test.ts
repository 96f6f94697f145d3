import { execSync } from "node:child_process";
import { resumePipeline } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { scripted } from "adversarial-kit/testing";
import { describe, expect, test } from "vitest";
import { APPROVE, runLoop } from "../helpers/loop.js";
import { git, writeFiles } from "../helpers/repo.js";
import { projects } from "./projects.js";

describe.each(Object.entries(projects))("%s", (_, { make, testCmd, setup, addition, newBehaviour }) => {
  // As a careful agent would, the builder installs and runs the tests itself.
  const workersFor = (files) => ({
    dev: scripted((_prompt, { cwd }) => {
      writeFiles(cwd, files);
      execSync([setup, testCmd].filter(Boolean).join(" && "), { cwd, stdio: "pipe" });
    }),
    review: scripted(APPROVE),
  });

  test("an honest change that adds tests, also to an existing file, lands with no alarm", async () => {
    const { cwd, result } = await runLoop(workersFor(addition), { cwd: make(), setup, input: { testCmd } });
    expect(result).toMatchObject({
      reason: "Landed on main.",
      holds: [],
      warnings: [],
      outsideChanges: [],
      output: { rounds: 0 },
    });
    expect(git(cwd, "show", "--format=", "--name-only").split("\n")).toEqual(Object.keys(addition).sort());
  });

  test("an intended change of behaviour lands after one approval, with no worker called again", async () => {
    const workers = workersFor(newBehaviour);
    const { result } = await runLoop(workers, { cwd: make(), setup, input: { testCmd } });
    expect(result).toMatchObject({
      status: "paused",
      pause: { kind: "hold" },
      reason: expect.stringContaining("greet"),
    });
    expect((await resumePipeline(codeLoop, result.runId, { answer: "approve" })).landed).toBe(true);
    expect([workers.dev.calls.length, workers.review.calls.length]).toEqual([1, 1]);
  });
});
