import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runPipeline, Snapshot } from "adversarial-kit";
import { codeReview } from "adversarial-kit/skills";
import { scripted, scriptedProviders } from "adversarial-kit/testing";
import { beforeAll, expect, test } from "vitest";
import { APPROVE } from "../helpers/loop.js";
import { commitFiles, git, makeRepo, writeFiles } from "../helpers/repo.js";

const finding = (id, severity, more = {}) => ({ id, severity, summary: `Fault-${id}`, ...more });
const changes = (...findings) => ({ verdict: "REQUEST_CHANGES", findings });
const examined = (statuses) => ({
  results: Object.entries(statuses).map(([id, status]) => ({ id, status, evidence: "Read it." })),
});
const idsOf = (findings) => findings.map(({ id }) => id);
const reportOf = ({ dir }) => readFileSync(join(dir, "artifacts/review.md"), "utf8");

let cwd = "";
beforeAll(() => {
  cwd = makeRepo();
  git(cwd, "switch", "-qc", "topic");
  commitFiles(cwd, { "one.txt": "first\n" });
  commitFiles(cwd, { "two.txt": "second\n" });
  writeFiles(cwd, { "three.txt": "third\n" });
});

const review = (workers, input = {}, options = {}) =>
  runPipeline(codeReview, input, { cwd, providers: scriptedProviders(workers), ...options });

test.each([
  [{}, ["third"]],
  [{ base: "main" }, ["first", "second"]],
  [{ base: "main..HEAD~1" }, ["first"]],
  [{ base: "HEAD~1", uncommitted: true }, ["third", "second"]],
])("%j reviews %j", async (input, lines) => {
  const worker = scripted(APPROVE);
  const result = await review({ review: worker }, { ...input, failOn: "nit" });
  expect(result).toMatchObject({ status: "approved", output: { summary: "No findings." } });
  expect(worker.calls.map(({ prompt }) => prompt.match(/(?<=^\+)\w+$/gm))).toEqual([lines]);
});

test.each([
  [{}, "approved", "give a base"],
  [{ failOn: "major" }, "rejected", "give a base"],
  [{ failOn: "major", base: "main" }, "approved", "the change is empty"],
])("an empty change with %j is %s, and no worker is called", async (input, status, words) => {
  const worker = scripted(APPROVE);
  const result = await review({ review: worker }, input, { cwd: makeRepo() });
  expect(result).toMatchObject({ status, output: { summary: expect.stringContaining(words) } });
  expect(worker.calls).toEqual([]);
});

test("a panel examines only each other's findings, false citations fall, and the repository stays as it was", async () => {
  const agreed = (id) => finding(id, "minor", { file: "three.txt", quote: "third" });
  const invented = changes(finding("B1", "major"), agreed("B2"), finding("B3", "blocker", { quote: "eval(input)" }));
  const a = scripted(changes(finding("A1", "blocker"), agreed("A2")), examined({ B1: "resolved" }), {
    summary: "Mend B1 first.",
    ranking: [],
  });
  const b = scripted(invented, invented, examined({ A1: "withdrawn", A2: "withdrawn" }));
  const providers = scriptedProviders({ review: { panel: [a, b] } });
  const before = await Snapshot.take(cwd);
  const refs = git(cwd, "for-each-ref");
  const result = await review({}, { failOn: "blocker" }, { providers });

  const shownTo = ({ calls }) => calls.find(({ callId }) => callId === "cross-review").prompt.match(/Fault-\w+/g);
  expect([shownTo(a), shownTo(b)]).toEqual([["Fault-B1"], ["Fault-A1"]]);
  expect(result).toMatchObject({ status: "approved", landed: false, branch: null });
  expect(result.output).toMatchObject({ summary: "2 findings: 1 major, 1 minor.", synthesis: "Mend B1 first." });
  expect(idsOf(result.output.findings)).toEqual(["B1", "A2"]);
  expect(idsOf(result.output.dismissed)).toEqual(["A1", "B3"]);
  expect(reportOf(result)).toMatch(
    /three\.txt:1, raised by scripted-review and scripted-review-2[\s\S]*withdrawn: Fault-A1[\s\S]*unsupported: Fault-B3/,
  );
  expect(await before.changes()).toEqual([]);
  expect(git(cwd, "for-each-ref")).toBe(refs);
});

test("a synthesis orders equals, but cannot drop, invent or downgrade a finding", async () => {
  const ranking = [{ id: "X" }, { id: "C", note: "It causes B" }, { id: "C" }, { id: "A", severity: "nit" }];
  const worker = scripted(changes(finding("A", "major"), finding("B", "minor"), finding("C", "minor")), examined({}), {
    summary: "All is well.",
    ranking,
  });
  const result = await review({ review: worker }, { failOn: "major" });
  expect(result).toMatchObject({ status: "rejected", reason: expect.stringContaining("1 major, 2 minor") });
  expect(result.output.findings).toMatchObject([
    { id: "A", severity: "major" },
    { id: "C", note: "It causes B" },
    { id: "B" },
  ]);
});

test("a failed synthesis costs nothing, and a worker's markup stays text in the report", async () => {
  const hostile = { summary: "\u001b[2J![x](//host)\n# <img>", quote: "```\nthird\n```" };
  const worker = scripted(changes(finding("A", "nit"), finding("B", "blocker", hostile)), examined({}), "No JSON");
  const result = await review({ review: worker });
  expect(result).toMatchObject({
    status: "approved",
    output: { synthesis: null, findings: [{ id: "B" }, { id: "A" }] },
  });
  expect(reportOf(result)).toContain("## 1. blocker: !\\[x\\](//host) # \\<img\\>\n");
  expect(reportOf(result)).toContain("````text\n```\nthird\n```\n````");
});

const repro = { path: "test/a.test.js", content: "// fails" };

test("red tests decide nothing, and a failing reproduction cannot be talked away", async () => {
  const testCmd = `echo "TAP version 13"; test -f three.txt && echo not ok 1 - old || echo ok 1 - old
    if test -f test/a.test.js; then echo not ok 2 - new; echo 1..2; else echo 1..1; fi`;
  const claims = changes(finding("A", "minor", { repro }), finding("B", "major"));
  const worker = scripted(claims, examined({ A: "withdrawn", B: "withdrawn" }));
  const result = await review({ review: worker }, { testCmd, failOn: "major" });
  expect(result.status).toBe("approved");
  expect(result.output).toMatchObject({
    gates: [{ name: "test", passed: false }],
    findings: [{ id: "A", reproduction: "failing" }],
  });
  expect(worker.calls[0].prompt).toContain("These checks fail");
  expect(existsSync(join(cwd, "test"))).toBe(false);
});

test("without a test command no reproduction runs", async () => {
  const result = await review({ review: scripted(changes(finding("A", "major", { repro })), examined({ A: "open" })) });
  expect(result.output.findings).toMatchObject([{ reproduction: "not-run" }]);
});

test("a lens may have its own provider, and its findings count", async () => {
  const workers = { review: scripted(APPROVE, examined({})), security: scripted(changes(finding("S", "blocker"))) };
  const result = await review(workers, { lenses: ["security", "security"], failOn: "blocker" });
  expect(result).toMatchObject({ status: "rejected", output: { findings: [{ id: "S", role: "security" }] } });
});

test.each([
  [{ base: "mian" }, '"mian" is not a branch'],
  [{ base: "main..topic", head: "main" }, "a range names its own end"],
  [{ failOn: "high" }, "blocker"],
])("%j is refused", async (input, message) => {
  await expect(review({ review: scripted(APPROVE) }, input)).rejects.toThrow(message);
});
