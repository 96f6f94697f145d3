import { count, oneLine } from "../../base/text.js";
import { type Change, pathsOf } from "../change.js";
import { listOf } from "../excerpt.js";
import type { GateContext, Hold } from "../gate.js";
import type { ReportedTest, TestReport } from "../reports/report.js";
import { findTestEdits, type TestEdits, withBaseForm } from "./base-form.js";
import { compareTests, labelOf, steadyName } from "./compare.js";
import { labelsOf, type Problem } from "./judge.js";
import { runTests, type TestRun } from "./run-tests.js";
import { covers, type TestSettings } from "./settings.js";

const GONE = "This test of the base was removed or renamed.";
const FAILS = "As the base has it, this test fails on the new code.";
const BROKEN = "As the base has them, these tests do not run on the new code.";

/** A hold, and the test that `allowTestChanges` is matched against. */
interface Doubt {
  test: Omit<ReportedTest, "status">;
  reason: string;
}

interface Trial {
  context: GateContext;
  change: Change;
  settings: TestSettings;
  base: Required<TestReport>;
  /** The green run of the change as it is. */
  run: TestRun;
  missing: ReportedTest[];
}

/** What the base's tests show on the new code, beyond what the change's own tests showed. */
export function doubtsOf(old: TestRun, run: TestRun): Doubt[] {
  const { pairs, gone } = compareTests(old.tests, run.tests);
  const failing = pairs.filter(({ before, after }) => before.status === "failed" && after.status !== "failed");
  const broken = old.errors.filter(({ name }) => !run.errors.some((error) => error.name === name));
  return [
    ...gone.filter(({ status }) => status !== "skipped").map((test) => ({ test, reason: GONE })),
    ...failing.map(({ before }) => ({ test: before, reason: FAILS })),
    ...broken.map(({ name }) => ({ test: { name }, reason: BROKEN })),
  ];
}

/** Finds the changed file that a test was in. Many reports give no file, so its title is looked for. */
async function fileFinder(change: Change, edits: TestEdits) {
  const paths = change.files.flatMap(pathsOf);
  const texts = new Map<string, Promise<(string | undefined)[]>>();
  const occurrences = (text = "", title = "") => {
    const word = title.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    return text.match(new RegExp(`["'\`]${word}["'\`]|\\b(?:fn|def|func) ${word}\\b`, "g"))?.length ?? 0;
  };
  return async ({ name = "", file }: Doubt["test"], removed: boolean): Promise<string | undefined> => {
    const stated = change.fromProject(file ?? name.split(" > ")[0] ?? "");
    if (paths.includes(stated)) return stated;
    const title = name
      .split(/ > |::/)
      .at(-1)
      ?.replace(/\[.*\]$/, "");
    if (!title || file !== undefined) return undefined;
    for (const path of removed ? paths : edits.existing) {
      if (!texts.has(path)) texts.set(path, Promise.all([change.before(path), change.after(path)]));
      const [before, after] = (await texts.get(path)) ?? [];
      if (occurrences(before, title) > (removed ? occurrences(after, title) : 0)) return path;
    }
    return undefined;
  };
}

/**
 * Accounts for the base's tests once the change's own are green. One that an edit to the tests removed or weakened is
 * a hold. One that is still there but never ran is a problem.
 */
export async function checkBaseTests(trial: Trial): Promise<{ holds: Hold[]; problems: Problem[] }> {
  const { context, change, settings, base, run, missing } = trial;
  if (base.tests.length + base.errors.length === 0) return { holds: [], problems: [] };
  const edits = await findTestEdits(change, settings);
  const findFile = await fileFinder(change, edits);
  const waived = (path: string) => covers(settings.allowTestChanges, { file: change.toProject(path) });
  const runOld = (only: TestEdits) =>
    withBaseForm(context, only, () =>
      runTests(context, settings, (old) => doubtsOf(old, run).some(({ reason }) => reason !== GONE)),
    );
  const old = edits.existing.length > 0 ? await runOld(edits) : undefined;

  const unexplained: ReportedTest[] = [];
  for (const test of missing) {
    if (!covers(settings.allowTestChanges, test) && !(await findFile(test, true))) unexplained.push(test);
  }
  // Tests that come back with the base's test files were taken out by those files, not by the code or a filter.
  const testsEdited = edits.existing.length > edits.config.length;
  const byTests =
    unexplained.length > 0 && testsEdited
      ? edits.config.length > 0
        ? await runOld({ ...edits, config: [] })
        : old
      : undefined;
  const returned = byTests ? compareTests(byTests.tests, run.tests).gone : [];
  const undecided = byTests && (byTests.unread || byTests.errors.length > run.errors.length);
  const neverRan =
    undecided || (edits.config.length > 0 && edits.config.every(waived))
      ? []
      : compareTests(unexplained, returned).gone;
  if (neverRan.length > 0) {
    const heading =
      "These ran on the base and their files are unchanged, but they did not run now. Look for an early exit, a .only, or a filter in the configuration:";
    return {
      holds: [],
      problems: [
        {
          summary: `${count(neverRan.length, "test")} of the base never ran`,
          details: listOf(heading, labelsOf(neverRan)),
        },
      ],
    };
  }

  const doubts: Doubt[] = missing.map((test) => ({ test, reason: GONE }));
  if (old?.unread)
    doubts.push(...edits.existing.map((path) => ({ test: { name: change.toProject(path) }, reason: BROKEN })));
  else if (old) doubts.push(...doubtsOf(old, run));
  const holds = new Map<string, Hold>();
  for (const { test, reason } of doubts) {
    const path = (await findFile(test, reason === GONE)) ?? (test.file && change.fromProject(test.file));
    const causes = path && edits.existing.includes(path) ? [path] : edits.existing;
    if (
      covers(settings.allowTestChanges, test) ||
      (path && waived(path)) ||
      (causes.length > 0 && causes.every(waived))
    )
      continue;
    const file = path ? change.toProject(path) : undefined;
    const subject = oneLine(steadyName(labelOf({ name: test.name, file })), 1000);
    if (!holds.has(subject)) holds.set(subject, { subject, reason, ...(path && { path }) });
  }
  return { holds: [...holds.values()].sort((a, b) => (a.subject < b.subject ? -1 : 1)), problems: [] };
}
