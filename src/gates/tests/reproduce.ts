import { lstat, rm } from "node:fs/promises";
import { join, posix } from "node:path";
import { isAdversarialError } from "../../base/errors.js";
import { oneLine } from "../../base/text.js";
import { pathProblem, writeInside } from "../../git/index.js";
import { projectPaths } from "../change.js";
import { isInstructionFile } from "../control-files.js";
import { bounded, excerpt, listOf } from "../excerpt.js";
import type { GateContext, Reproduction, ReproductionResult } from "../gate.js";
import { isTestPath } from "./base-form.js";
import { compareTests, withoutRenumbered } from "./compare.js";
import { asFailure, explainFailures, labelsOf } from "./judge.js";
import { findMarkers } from "./markers.js";
import { runTestsOnce, type TestRun } from "./run-tests.js";
import type { TestSettings } from "./settings.js";
import { isTestCode, isTestSide, mayConfigureTests } from "./test-files.js";

const MAX_CONTENT = 1_000_000;
const RUNS_UNBUILT = /\.([cm]?js|py|go|rs)$/;

const notRun = (details: string): ReproductionResult => ({ outcome: "not-run", details: bounded(details) });

/** Why a reproduction may not be written at all. `file` is its path from the project's folder. */
function refusalOf({ path, content }: Reproduction, file: string, settings: TestSettings): string | undefined {
  if (pathProblem(path) || /^~|[\\\p{Cc}]/u.test(path)) return "is not a path inside the checkout";
  if (/(^|\/)node_modules(\/|$)/i.test(path) || isInstructionFile(path)) return "is no place for a test";
  if (mayConfigureTests(path) || /(^|\/)(__init__\.py|(global-?)?setup\.\w+)$/i.test(path))
    return "is test configuration";
  if (!isTestPath(file, settings) || (isTestSide(file) && !isTestCode(file))) return "is not a test file";
  if (content.length > MAX_CONTENT) return `is over the limit of ${MAX_CONTENT} characters`;
  const marker = findMarkers(content).find(({ skips }) => !skips);
  return marker && `uses ${marker.call}, which hides what tests do`;
}

const assertionErrors = ({ execution }: TestRun): number =>
  execution.output.match(/^[#\s]*AssertionError\b/gm)?.length ?? 0;

/** Tells the new file's tests from the rest by comparing a run that has the file with one that does not. */
function outcomeOf(without: TestRun, run: TestRun, file: string): ReproductionResult {
  const { output } = run.execution;
  if (run.unread) return notRun(`With ${file}, the tests gave no report: ${run.unread}.\n\n${excerpt(output)}`);
  const errors = run.errors.filter(({ name }) => !without.errors.some((old) => old.name === name));
  const { added, gone } = compareTests(without.tests, run.tests);
  const own = withoutRenumbered(added, gone).filter(
    (test) => (test.file ?? file) === file || !without.tests.some((old) => old.file === test.file),
  );
  // A script of bare assertions is reported alike whether it shows a fault or does not parse. Only its error tells.
  const asserted = assertionErrors(run) > assertionErrors(without);
  const red = own.filter(({ status }) => status === "failed");
  const failed = red.filter(({ name }) => name !== file || asserted);
  const broken = [...errors, ...red.filter((test) => !failed.includes(test)).map(asFailure)];
  if (broken.length > 0)
    return notRun(`With ${file}, the tests do not load or run.\n\n${explainFailures(broken, output)}`);
  if (failed.length > 0) return { outcome: "failed", details: bounded(explainFailures(failed.map(asFailure), output)) };
  if (own.some(({ status }) => status === "skipped")) return notRun(`A test in ${file} was skipped.`);
  if (own.length === 0)
    return notRun(`The report shows no test from ${file}. It has none, or the test command does not pick it up.`);
  return { outcome: "passed", details: bounded(listOf("These passed:", labelsOf(own))) };
}

/** The first part of the path that does not exist yet: removing it removes all that writing the file creates. */
async function firstMissing(root: string, path: string): Promise<string | undefined> {
  let current = root;
  for (const part of path.split("/")) {
    current = join(current, part);
    if (!(await lstat(current).catch(() => undefined))) return current;
  }
  return undefined;
}

export async function reproduce(
  context: GateContext,
  settings: TestSettings,
  reproductions: readonly Reproduction[],
): Promise<ReproductionResult[]> {
  const { repo, commit } = context;
  const { toProject } = projectPaths(context);
  let without: TestRun | undefined;

  const attempt = async (reproduction: Reproduction): Promise<ReproductionResult> => {
    const path = posix.normalize(reproduction.path);
    const refusal = refusalOf(reproduction, toProject(path), settings);
    if (refusal) return notRun(`${oneLine(reproduction.path)} ${refusal}.`);
    if (!(await firstMissing(repo.root, path)))
      return notRun(`${path} exists already. A reproduction must be a new file.`);
    without ??= await runTestsOnce(context, settings);
    await repo.restoreTracked(commit);
    if (without.unread && (without.execution.ok || without.execution.timedOut)) {
      return notRun(`Even without ${path}, the tests gave no report: ${without.unread}.`);
    }
    const created = await firstMissing(repo.root, path);
    if (!created) return notRun(`${path} is written by the tests themselves.`);
    try {
      await writeInside(repo.root, path, reproduction.content);
    } catch (error) {
      if (!isAdversarialError(error)) throw error;
      return notRun(error.message);
    }
    try {
      const run = await runTestsOnce(context, settings);
      const outcome = outcomeOf(without, run, toProject(path));
      // A build step may keep a compiled copy of this file, whose tests must not be taken for the next one's.
      if (!RUNS_UNBUILT.test(path)) without = undefined;
      return outcome;
    } finally {
      await rm(created, { recursive: true, force: true });
      if (!context.signal.aborted) await repo.restoreTracked(commit);
    }
  };

  const results: ReproductionResult[] = [];
  for (const reproduction of reproductions) results.push(await attempt(reproduction));
  return results;
}
