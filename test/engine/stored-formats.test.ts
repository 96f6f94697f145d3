import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { listRuns, readRun, renderReport, resumePipeline } from "adversarial-kit";
import { codeLoop, planLoop } from "adversarial-kit/skills";
import { edit, scripted, scriptedProviders } from "adversarial-kit/testing";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../src/engine/events.js";
import { git, tempDir } from "../helpers/repo.js";
import { copyReplacing, FIXTURES, ROOT } from "./stored-formats.js";

const formats = Array.from({ length: FORMAT_VERSION }, (_, index) => `format-${index + 1}`);

function restore(format) {
  const root = realpathSync(tempDir());
  const [cwd, stateDir] = [join(root, "repo"), join(root, "state")];
  copyReplacing(join(FIXTURES, format, "runs"), join(stateDir, "runs"), ROOT, root);
  git(root, "init", "-q", "-b", "empty", cwd);
  git(cwd, "fetch", "-q", join(FIXTURES, format, "repo.bundle"), "refs/*:refs/*");
  git(cwd, "checkout", "-q", "main");
  return { cwd, stateDir };
}

describe.each(formats)("runs stored in %s", (format) => {
  test("open whole, and give reports", async () => {
    const { stateDir } = restore(format);
    expect((await listRuns({ stateDir })).map(({ status }) => status)).toEqual(["paused", "approved"]);
    for (const [runId, finding, file] of [
      ["paused", "Zero is not positive", "sign.js"],
      ["finished", "Terse", "b.txt"],
    ]) {
      const run = await readRun(runId, { stateDir });
      const stored = (name) => readFileSync(join(run.dir, name), "utf8");
      expect(run.result).toMatchObject(JSON.parse(stored("result.json")));
      expect(run.events).toHaveLength(stored("journal.jsonl").trimEnd().split("\n").length);
      expect(run.patch).toContain(file);
      for (const kind of ["md", "html", "sarif"]) expect(await renderReport(run, kind)).toContain(finding);
    }
  });

  test("a finished one gives its result again", async () => {
    const { cwd, stateDir } = restore(format);
    const result = await resumePipeline(planLoop, "finished", { stateDir });
    expect(result).toMatchObject({ landed: true, commit: git(cwd, "rev-parse", "main") });
  });

  test("a paused one goes on where it stopped, and lands", async () => {
    const { cwd, stateDir } = restore(format);
    const dev = scripted(edit({ "sign.js": "module.exports = (n) => n > 0;\n" }));
    const review = scripted({ results: [{ id: "F1", status: "resolved" }] });
    const result = await resumePipeline(codeLoop, "paused", {
      stateDir,
      providers: scriptedProviders({ dev, review }),
    });
    expect(result).toMatchObject({ landed: true, findings: [{ id: "F1", reproduction: "passing" }] });
    expect([...dev.calls, ...review.calls].map(({ callId }) => callId)).toEqual(["fix-1", "verify-1"]);
    expect(git(cwd, "diff", "--name-only", "main~", "main")).toBe("sign.js\nzero.test.js");
  });
});
