import { resumePipeline, runPipeline } from "adversarial-kit";
import { codeLoop } from "adversarial-kit/skills";
import { edit, scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { APPROVE, runLoop } from "../helpers/loop.js";
import { makeRepo } from "../helpers/repo.js";
import { BLOCKER, ending, QUOTA } from "./parts.js";

test("a kept reproduction does not turn the scope gate red", async () => {
  const header = 'const { test } = require("node:test"); const assert = require("node:assert");\n';
  const cwd = makeRepo({ "src/a.js": "exports.n = 0;\n", "test/a.test.js": `${header}test("old", () => {});\n` });
  const repro = {
    path: "test/n.test.js",
    content: `${header}test("n", () => assert.equal(require("../src/a.js").n, 2));\n`,
  };
  const { result } = await runLoop(
    {
      dev: scripted(edit({ "src/a.js": "exports.n = 1;\n" }), edit({ "src/a.js": "exports.n = 2;\n" })),
      review: scripted({ ...BLOCKER, findings: [{ ...BLOCKER.findings[0], repro }] }),
      verify: scripted({ results: [{ id: "B", status: "resolved" }] }),
    },
    { cwd, input: { testCmd: "node --test", protectPaths: ["test/**"] } },
  );
  expect(ending(result)).toMatch(/^approved/);
});

test("a verifier may quote a line that the fix removed", async () => {
  const finding = {
    id: "N",
    severity: "blocker",
    summary: "The fix dropped the check",
    file: "a.js",
    quote: "requireAdmin(user);",
  };
  const fix = scripted(edit({ "a.js": "remove(2);\n" }), edit({ "a.js": "requireAdmin(user);\nremove(2);\n" }));
  const { result } = await runLoop({
    dev: scripted(edit({ "a.js": "requireAdmin(user);\nremove(1);\n" })),
    fix,
    review: scripted(BLOCKER),
    verify: scripted((prompt) =>
      prompt.includes('"id": "B"')
        ? { results: [{ id: "B", status: "resolved" }], findings: [finding] }
        : { results: [{ id: "N", status: "resolved" }] },
    ),
  });
  expect(`${ending(result)} fixes=${fix.calls.length}`).toMatch(/^approved.*fixes=2/);
});

test("a quota in the re-ask on citations does not lose the first reply's sound blocker", async () => {
  const invented = { severity: "minor", summary: "Invented", file: "a.txt", quote: "no such code" };
  const { result } = await runLoop(
    {
      dev: scripted(edit({ "a.txt": "a\n" })),
      review: scripted({ ...BLOCKER, findings: [...BLOCKER.findings, invented] }, QUOTA),
    },
    { input: { maxLoops: 0 } },
  );
  const final =
    result.status === "paused"
      ? await resumePipeline(codeLoop, result.runId, {
          providers: scriptedProviders({ dev: scripted("x"), review: scripted(APPROVE) }),
        })
      : result;
  expect({ landed: final.landed, findings: final.findings.length > 0 }).toEqual({ landed: false, findings: true });
});

test("a re-ask that falls back to another provider does not drop the first one's blocker", async () => {
  const misquoted = { ...BLOCKER, findings: [{ ...BLOCKER.findings[0], file: "a.txt", quote: "1: a" }] };
  const config = scriptedProviders({
    dev: scripted(edit({ "a.txt": "a\n" })),
    review: [scripted(misquoted, QUOTA), scripted(APPROVE)],
  });
  const result = await runPipeline(codeLoop, { spec: "x" }, { cwd: makeRepo(), providers: config });
  expect(result).toMatchObject({ status: "rejected", findings: [{ id: "B", unsupported: true }] });
});

test("a panel's seat that leaves a finding out keeps it open", async () => {
  const config = scriptedProviders({
    dev: scripted(edit({ "a.txt": "1\n" }), edit({ "a.txt": "2\n" })),
    review: scripted(BLOCKER),
    verify: { panel: [scripted({ results: [{ id: "B", status: "resolved" }] }), scripted({ results: [] })] },
  });
  const result = await runPipeline(codeLoop, { spec: "x", maxLoops: 1 }, { cwd: makeRepo(), providers: config });
  expect(ending(result)).toMatch(/^rejected/);
});
