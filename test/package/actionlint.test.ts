import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";

const MISSING = "This test needs actionlint on PATH, or its path in TEST_ACTIONLINT. conda-forge has it.";

const page = readFileSync(join(import.meta.dirname, "../../docs/ci.md"), "utf8");
const workflows = [...page.matchAll(/^```yaml\n(.*?)^```$/gms)].map(([, yaml]) => yaml);

async function lint(input) {
  const result = await execa(process.env.TEST_ACTIONLINT ?? "actionlint", ["-no-color", "-"], { input, reject: false });
  if (result.code === "ENOENT") throw new Error(MISSING);
  return result;
}

test("every workflow in docs/ci.md passes actionlint", async () => {
  expect(workflows).toHaveLength(2);
  for (const workflow of workflows) expect(await lint(workflow)).toMatchObject({ stdout: "", exitCode: 0 });
});

test("the check can fail", async () => {
  expect((await lint(workflows[0].replace("runs-on:", "runs-at:"))).stdout).toContain("runs-at");
});
