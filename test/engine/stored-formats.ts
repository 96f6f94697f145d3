// Records the fixtures of the current format, once: npx tsx test/engine/stored-formats.ts
// A recorded format is never recorded again. Its runs stand for those that users have on disk.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readRun, runPipeline } from "adversarial-kit";
import { codeLoop, planLoop } from "adversarial-kit/skills";
import { edit, misbehaving, scripted, scriptedProviders, tempRepo } from "adversarial-kit/testing";

export const FIXTURES = join(import.meta.dirname, "fixtures");

/** Stands for the folder that holds the repository and the state folder. */
export const ROOT = "/ROOT";

export function copyReplacing(from, to, old, next) {
  cpSync(from, to, { recursive: true });
  for (const name of readdirSync(to, { recursive: true })) {
    const path = join(to, name);
    if (statSync(path).isFile()) writeFileSync(path, readFileSync(path, "utf8").replaceAll(old, next));
  }
}

const testOf = (name, check) => `require("node:test").test("${name}", () => require("node:assert").ok(${check}));\n`;

const FAULT = {
  id: "F1",
  severity: "major",
  summary: "Zero is not positive",
  file: "sign.js",
  quote: "n >= 0",
  repro: { path: "zero.test.js", content: testOf("zero", '!require("./sign.js")(0)') },
};

async function record() {
  const repo = tempRepo({ "base.test.js": testOf("base", "true") });
  const { cwd, stateDir } = repo;
  const testCmd = "node --test";
  const plan = {
    steps: [
      { id: "a", task: "Write a.txt" },
      { id: "b", task: "Write b.txt", needs: ["a"] },
    ],
  };
  const finishing = scriptedProviders({
    dev: scripted(edit({ "a.txt": "a\n" }), edit({ "b.txt": "b\n" })),
    review: scripted({ verdict: "APPROVE", findings: [{ severity: "nit", summary: "Terse" }] }),
  });
  await runPipeline(
    planLoop,
    { spec: "Two files", plan, testCmd },
    { cwd, stateDir, runId: "finished", providers: finishing },
  );
  const pausing = scriptedProviders({
    dev: scripted(edit({ "sign.js": "module.exports = (n) => n >= 0;\n" })),
    review: scripted({ verdict: "REQUEST_CHANGES", findings: [FAULT] }),
    fix: misbehaving.hitsAQuota(),
  });
  await runPipeline(
    codeLoop,
    { spec: "Tell positive numbers", testCmd },
    { cwd, stateDir, runId: "paused", providers: pausing },
  );

  const dir = join(FIXTURES, `format-${(await readRun("paused", { stateDir })).state.format}`);
  if (existsSync(dir)) throw new Error(`${dir} is recorded already.`);
  mkdirSync(dir, { recursive: true });
  for (const runId of ["finished", "paused"])
    copyReplacing(join(stateDir, "runs", runId), join(dir, "runs", runId), dirname(cwd), ROOT);
  repo.git("bundle", "create", join(dir, "repo.bundle"), "--all");
  repo.remove();
}

if (process.argv[1] === import.meta.filename) await record();
