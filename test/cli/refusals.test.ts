import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepo, tempDir, writeFiles } from "../helpers/repo.js";
import { APPROVE, answering, cli, loop, suggested } from "./support.js";

const MEND_LINKS = join(import.meta.dirname, "../../examples/custom-skill/mend-links.ts");

test.each([
  ["code-review --block-on major", "Use --fail-on."],
  ["code-review --no-merge", "--no-merge does not apply"],
  ["spec --task x --confirm", "--confirm does not apply"],
  ["spec --task x --dev-cmd cat --review-cmd cat --out -", "--out needs a file"],
])("run %s is refused, not ignored", async (line, words) => {
  expect(await cli(makeRepo(), ["run", ...line.split(" ")])).toMatchObject({
    code: 2,
    err: expect.stringContaining(words),
  });
});

test("a review runs the change's code only when a flag says so", async () => {
  const marker = join(tempDir(), "ran");
  const cwd = makeRepo({
    "adversarial.yaml": `defaults: { buildCmd: "mkdir ${marker}", setupCmd: "test ! -f a.txt" }\n`,
  });
  writeFiles(cwd, { "a.txt": "a\n" });
  const { code } = await cli(cwd, ["run", "code-review", "--review-cmd", answering(APPROVE)]);
  expect([code, existsSync(marker)]).toEqual([0, false]);
});

test("the command after a plan names its repository, spec and workers", async () => {
  const [cwd, elsewhere] = [makeRepo(), makeRepo({ "spec.md": "Greet\n" })];
  const dev = answering({ plan: { steps: [{ id: "greet", task: "Say hello" }] } });
  const workers = ["--dev-cmd", dev, "--review-cmd", answering(APPROVE)];
  const { out } = await cli(elsewhere, ["run", "plan", "--spec", "spec.md", "--workdir", cwd, ...workers]);
  const { json } = await cli(tempDir(), [...suggested(out)[0], "--dry-run", "--json"]);
  expect(json).toMatchObject({ pipeline: "plan-loop", cwd, input: { spec: "Greet\n" } });
});

test("an own skill needs --input only if its schema does", async () => {
  const cwd = makeRepo({
    "needy.mjs": `import { Pipeline } from "adversarial-kit"; import { z } from "zod";
export default Pipeline.define("needy", { input: z.string() }).flow(async ({ approve }, text) => approve(text));`,
  });
  expect((await cli(cwd, ["run", "./needy.mjs"])).err).toContain("Give it with --input");
  expect((await cli(cwd, ["run", "./needy.mjs", "--input", '"hi"', "--out", "out.txt"])).err).toContain("Wrote");
  expect((await cli(cwd, ["run", MEND_LINKS, "--dev-cmd", "cat", "--dry-run"])).code).toBe(0);
});

test("a dry run refuses what the run would", async () => {
  const { cwd, args } = loop();
  await cli(cwd, [...args, "--run-id", "used"]);
  for (const [flag, value, words] of [
    ["--run-id", "used", "already"],
    ["--copy", ".env", "does not exist"],
    ["--state-dir", "README.md", "cannot be used"],
  ]) {
    expect((await cli(cwd, [...args, flag, value, "--dry-run"])).err).toContain(words);
  }
});
