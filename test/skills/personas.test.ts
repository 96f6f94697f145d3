import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadPersona, runPipeline } from "adversarial-kit";
import { codeReview, planLoop, writeSpec } from "adversarial-kit/skills";
import { scripted, scriptedProviders } from "adversarial-kit/testing";
import { expect, test } from "vitest";
import { research } from "../../examples/research/pipeline.js";
import { APPROVE } from "../helpers/loop.js";
import { makeRepo, tempDir, writeFiles } from "../helpers/repo.js";

const bundled = fileURLToPath(new URL("../../personas", import.meta.url));
const names = readdirSync(bundled).map((file) => file.replace(/\.md$/, ""));

test.each(names)("the persona %s is valid, allows an empty-handed answer and states no reply format", async (name) => {
  const persona = await loadPersona(name);
  expect(persona.name).toBe(name);
  expect(persona.text).toMatch(/good answer/);
  expect(persona.text).not.toMatch(/JSON|```/);
});

test("every bundled persona reaches a worker through a skill or an example", async () => {
  const findings = ["A", "B"].map((id) => ({ id, severity: "major", summary: `Fault ${id}` }));
  const edit = (_prompt, { cwd, callId }) => writeFiles(cwd, { "a.txt": callId });
  const replies = {
    "spec-writer": { spec: "# A\n\n```acceptance\n- file: a.txt\n```" },
    "plan-writer": { plan: { steps: [{ id: "a", task: "Write a.txt" }] } },
    review: { verdict: "REQUEST_CHANGES", findings },
    verify: { results: [] },
    "cross-review": { results: [] },
    arbiter: { verdict: "REJECT", decisions: [] },
    synthesis: { summary: "Two faults.", ranking: [] },
    researcher: { findings: [{ source: "README.md", quote: "Project" }] },
    analyst: { keyPoints: [{ finding: 1, text: "Project" }], stance: "neutral", risks: [] },
    summarizer: { narrative: "A project [1].", highlights: [] },
  };
  const worker = scripted((prompt, context) =>
    context.writes ? edit(prompt, context) : (replies[context.role] ?? APPROVE),
  );
  const cwd = makeRepo();
  const providers = scriptedProviders({ dev: worker, review: worker, arbiter: worker });
  await runPipeline(writeSpec, { idea: "A" }, { cwd: tempDir(), providers });
  await runPipeline(research, { question: "What is it?", docs: cwd }, { cwd: tempDir(), providers });
  await runPipeline(planLoop, { spec: "A", maxLoops: 1 }, { cwd, providers });
  writeFiles(cwd, { "b.txt": "b" });
  const lenses = ["architect", "inspector", "security", "performance", "test-skeptic"];
  await runPipeline(codeReview, { lenses }, { cwd, providers });

  const personas = await Promise.all(names.map((name) => loadPersona(name)));
  const unused = personas.filter(({ text }) => !worker.calls.some(({ prompt }) => prompt.startsWith(text)));
  expect(unused.map(({ name }) => name)).toEqual([]);
  expect(personas.length).toBeGreaterThanOrEqual(18);
});

test("a user's folder replaces the personas that it names, and no others", async () => {
  const personaDir = tempDir();
  writeFiles(personaDir, { "spec-writer.md": "---\nname: spec-writer\ndescription: Ours\n---\nWrite in Dutch.\n" });
  const dev = scripted({ spec: "# A\n\n```acceptance\n- file: a.txt\n```" });
  const review = scripted(APPROVE);
  await runPipeline(
    writeSpec,
    { idea: "A" },
    { cwd: tempDir(), providers: scriptedProviders({ dev, review }), personaDir },
  );
  expect(dev.calls[0].prompt).toMatch(/^Write in Dutch\./);
  expect(review.calls[0].prompt).toMatch(/^You check a spec/);
});
