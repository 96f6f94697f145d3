import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAcceptance, runPipeline } from "adversarial-kit";
import { writePlan, writeSpec } from "adversarial-kit/skills";
import { scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { APPROVE } from "../helpers/loop.js";
import { makeRepo, tempDir } from "../helpers/repo.js";

const draft = (title, checks = "- file: hi.txt") => ({ spec: `# ${title}\n\n\`\`\`acceptance\n${checks}\n\`\`\`` });
const objection = (severity, more = {}, verdict = "REQUEST_CHANGES") => ({
  verdict,
  findings: [{ severity, summary: "It names no language", ...more }],
});
const artifactsOf = ({ dir }) => readdirSync(join(dir, "artifacts"));
const artifact = ({ dir }, name) => readFileSync(join(dir, "artifacts", name), "utf8");

const spec = (workers, input = {}, options = {}) =>
  runPipeline(
    writeSpec,
    { idea: "Greet people", ...input },
    { cwd: tempDir(), providers: scriptedProviders(workers), ...options },
  );

test("a challenged spec is rewritten, and a finding that quotes the draft is not taken for a false citation", async () => {
  const dev = scripted(draft("Greet"), draft("Greet in English"));
  const review = scripted(objection("major", { file: "spec.md", line: 1, quote: "# Greet" }), APPROVE);
  const result = await spec({ dev, review }, {}, { cwd: makeRepo() });
  expect(result).toMatchObject({
    status: "approved",
    landed: false,
    output: { ...draft("Greet in English"), rounds: 1 },
  });
  expect(artifact(result, "spec.md")).toBe(`${result.output.spec}\n`);
  expect(dev.calls[1].prompt).toMatch(/Greet people[\s\S]*# Greet\n[\s\S]*It names no language/);
  expect(review.calls.map(({ callId }) => callId)).toEqual(["challenge-0", "challenge-1"]);
  expect(review.calls[1].prompt).toMatch(/Greet people[\s\S]*Greet in English[\s\S]*It names no language/);
});

test.each([
  [{ spec: "# Greet\n\nBe kind." }, "needs an acceptance block"],
  [draft("Greet", "- unchanged: README.md"), "needs an acceptance block"],
  [draft("Greet", "- flie: hi.txt"), 'a check has no key "flie"'],
])("a spec that the code loop could not enforce is asked for again: %j", async (bad, complaint) => {
  const dev = scripted(bad, draft("Greet"));
  const review = scripted(APPROVE);
  const result = await spec({ dev, review });
  expect(dev.calls[1].prompt).toContain(complaint);
  expect(review.calls).toHaveLength(1);
  expect(result.output).toMatchObject({ ...draft("Greet"), rounds: 0 });
});

test("a writer that never gives enforceable checks fails the run, and was shown a format that parses", async () => {
  const dev = scripted({ spec: "# Greet" });
  expect(await spec({ dev, review: scripted(APPROVE) })).toMatchObject({ status: "failed", output: null });
  expect(parseAcceptance(dev.calls[0].prompt).map(({ kind }) => kind)).toEqual(["run", "file", "unchanged"]);
});

test.each([
  ["a blocker beside APPROVE", objection("blocker", {}, "APPROVE"), "rejected", 2],
  ["a minor finding beside APPROVE", objection("minor", {}, "APPROVE"), "approved", 0],
  ["a minor finding beside REQUEST_CHANGES", objection("minor"), "approved", 1],
])("%s", async (_name, reply, status, rounds) => {
  const result = await spec(
    { dev: scripted(draft("A"), draft("B"), draft("C")), review: scripted(reply) },
    { maxLoops: 2 },
  );
  expect(result).toMatchObject({ status, output: { rounds, findings: reply.findings } });
  expect(artifactsOf(result)).toEqual([status === "approved" ? "spec.md" : "spec.rejected.md"]);
});

test("an unchanged draft gets no second hearing", async () => {
  const result = await spec({ dev: scripted(draft("A")), review: scripted(objection("major"), APPROVE) });
  expect(result).toMatchObject({ status: "rejected", reason: expect.stringContaining("It names no language") });
});

test("a writer may say that it cannot be done", async () => {
  const review = scripted(APPROVE);
  const result = await spec({ dev: scripted({ spec: null, reason: "It exists already" }), review });
  expect(result).toMatchObject({ status: "rejected", reason: expect.stringContaining("It exists already") });
  expect(review.calls).toEqual([]);
});

test("one challenger of a panel is enough to object, and none may share the writer's family", async () => {
  const providers = scriptedProviders({
    dev: scripted(draft("A")),
    review: { panel: [scripted(APPROVE), scripted(objection("major"))] },
  });
  expect((await spec({}, { maxLoops: 0 }, { providers })).status).toBe("rejected");
  providers.providers["scripted-review-2"].family = "scripted-dev";
  await expect(spec({}, {}, { providers })).rejects.toMatchObject({ code: "same-family" });
});

test("a plan with a cycle is asked for again, and the approved one is an artifact", async () => {
  const a = { id: "a", task: "Parse" };
  const b = { id: "b", task: "Print", needs: ["a"] };
  const dev = scripted({ plan: { steps: [{ ...a, needs: ["b"] }, b] } }, { plan: { steps: [a, b] } });
  const providers = scriptedProviders({ "plan-writer": dev, "plan-challenger": scripted(APPROVE) });
  const result = await runPipeline(writePlan, { spec: "Greet" }, { cwd: tempDir(), providers });
  expect(dev.calls[1].prompt).toContain("a needs b needs a");
  expect(result.output.plan).toEqual({ steps: [{ ...a, needs: [] }, b] });
  expect(JSON.parse(artifact(result, "plan.json"))).toEqual(result.output.plan);
});
