import { expect, test } from "vitest";
import { testGate } from "../../src/gates/index.js";
import { git } from "../helpers/repo.js";
import { ADDS, BROKEN_CALC, judgeEdits, PROJECT, suite, ZERO } from "./project.js";

async function reproduce(reproductions, options = {}) {
  let results = [];
  const gate = async (context) => {
    const before = git(context.cwd, "status", "--porcelain");
    results = await testGate("node --test").reproduce(context, reproductions);
    expect(git(context.cwd, "status", "--porcelain")).toBe(before);
    return true;
  };
  await judgeEdits(
    gate,
    { "package.json": PROJECT["package.json"], "calc.js": BROKEN_CALC, "test/calc.test.js": suite(ADDS) },
    {},
    options,
  );
  return results;
}

test("only the new file's own tests decide, beside one of the same name that fails anyway", async () => {
  const contents = [
    suite(ADDS),
    suite(ZERO.replace("keeps zero", "adds")),
    suite("this is not code"),
    suite('describe("group", () => { throw new Error("no"); });'),
    suite('test.skip("later");'),
    suite(),
    suite("assert.equal(add(1, 2), 3);"),
    suite("assert.equal(add(0, 0), 0);"),
    suite("assert.equal(add(0, 0) 0);"),
  ];
  const results = await reproduce(contents.map((content) => ({ path: "spec/repro.test.js", content })));
  expect(results.map(({ outcome }) => outcome)).toEqual([
    "failed",
    "passed",
    "not-run",
    "not-run",
    "not-run",
    "not-run",
    "failed",
    "passed",
    "not-run",
  ]);
  expect(results[0].details).toContain("-1 == 3");
  expect(results[2].details).toContain("SyntaxError");
});

test("paths that a reproduction may not take are refused", async () => {
  const refusals = {
    "test/calc.test.js": "exists already",
    "../a.test.js": "not a path inside",
    "/a.test.js": "not a path inside",
    ".git/hooks/a.test.js": "not a path inside",
    "test/link/a.test.js": "symlink",
    "test/conftest.py": "test configuration",
    "test/package.json": "test configuration",
    "test/CLAUDE.md": "no place",
    "src/util.js": "not a test file",
    "test/data.txt": "not a test file",
  };
  const results = await reproduce(
    Object.keys(refusals).map((path) => ({ path, content: suite(ADDS) })),
    { setup: "mkdir elsewhere && ln -s ../elsewhere test/link" },
  );
  expect(results).toEqual(
    Object.values(refusals).map((words) => ({ outcome: "not-run", details: expect.stringContaining(words) })),
  );
});
