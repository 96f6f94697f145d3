import { openChange } from "../change.js";
import { bounded } from "../excerpt.js";
import type { Gate, GateVerdict } from "../gate.js";
import { type GateCommand, timeoutConfig } from "../options.js";
import { scriptHolds } from "../scripts.js";
import { isTestPath } from "./base-form.js";
import { checkBaseTests } from "./base-tests.js";
import { readBaseline, takeBaseline } from "./baseline.js";
import { followRenames } from "./compare.js";
import { earlyExits } from "./early-exit.js";
import { describeCounts, judge, summarise } from "./judge.js";
import { markerProblems } from "./markers.js";
import { reproduce } from "./reproduce.js";
import { runTests } from "./run-tests.js";
import { covers, type TestGateOptions, toSettings } from "./settings.js";

/**
 * A gate that runs the project's tests and reads their report. It is red on a failure, a new skip, or tests that
 * never ran. A test of the base that is gone, or fails as the base has it, is a hold.
 */
export function testGate(command: GateCommand, options: TestGateOptions = {}): Required<Gate> {
  const settings = toSettings(command, options);
  const { reader, timeoutMs, ...plain } = settings;
  return {
    // A reader's source text would differ from one bundler or loader to the next.
    config: { gate: "tests", ...plain, reader: reader && "custom", timeoutMs: timeoutConfig(timeoutMs) },
    baseline: (context) => takeBaseline(context, settings),
    reproduce: (context, reproductions) => reproduce(context, settings, reproductions),

    async check(context, baseline): Promise<GateVerdict> {
      const change = await openChange(context);
      const base = followRenames(readBaseline(baseline), change);
      // A test file that the command names is run in its base form instead, so adding a test to it is no hold.
      const isTest = (path: string) => !path.endsWith(".sh") && isTestPath(change.toProject(path), settings);
      const holds = (await scriptHolds(settings.command, change, isTest)).filter(
        ({ path = "" }) => !covers(settings.allowTestChanges, { file: change.toProject(path) }),
      );
      const run = await runTests(context, settings, (tried) => judge(tried, base, settings, context.strict).failing);
      const { problems, warnings } = judge(run, base, settings, context.strict);
      problems.push(...(await markerProblems(change, run, settings)));
      if (problems.length === 0) problems.push(...(await earlyExits(context, change, run, settings)));
      if (problems.length === 0) {
        const found = await checkBaseTests({ context, change, settings, base, run });
        problems.push(...found.problems);
        holds.push(...found.holds);
      }
      const passed = problems.length === 0;
      const summary = passed ? describeCounts(run.tests) : problems.map((problem) => problem.summary).join(". ");
      return {
        passed,
        summary,
        details: bounded(problems.map((problem) => problem.details).join("\n\n")),
        holds,
        warnings,
        tests: run.unread ? undefined : summarise(run),
      };
    },
  };
}
