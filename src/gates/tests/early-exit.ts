import { count } from "../../base/text.js";
import { writeInside } from "../../git/index.js";
import type { Change } from "../change.js";
import { listOf } from "../excerpt.js";
import type { GateContext } from "../gate.js";
import type { Problem } from "./judge.js";
import { runTestsOnce, type TestRun } from "./run-tests.js";
import type { TestSettings } from "./settings.js";

const EXITS = /\bexit\s*\(/;
const LAST_LINE = '\n;throw new Error("The script ran to its end.");\n';

async function changesCodeThatExits(change: Change): Promise<boolean> {
  for (const { path } of change.files) {
    if (/\.[cm]?[jt]sx?$/.test(path) && EXITS.test((await change.after(path)) ?? "")) return true;
  }
  return false;
}

/**
 * A plain script of assertions passes by exiting with 0, also if the code under test exits before any assertion.
 * So where changed code can exit, each script runs again with a last line that throws. One that still passes was cut short.
 */
export async function earlyExits(
  context: GateContext,
  change: Change,
  run: TestRun,
  settings: TestSettings,
): Promise<Problem[]> {
  const passingScripts = ({ tests }: TestRun) =>
    tests.flatMap(({ name, file, status }) => (status === "passed" && file && name === file ? [file] : []));
  const sources = new Map<string, string>();
  for (const file of passingScripts(run)) {
    const source = await change.after(change.fromProject(file));
    if (source && !EXITS.test(source)) sources.set(file, source);
  }
  if (sources.size === 0 || !(await changesCodeThatExits(change))) return [];
  try {
    for (const [file, source] of sources) {
      await writeInside(context.repo.root, change.fromProject(file), source + LAST_LINE);
    }
    const cut = passingScripts(await runTestsOnce(context, settings)).filter((file) => sources.has(file));
    const details = listOf("Something ends the process, such as process.exit(0), before these reach their end:", cut);
    return cut.length > 0 ? [{ summary: `${count(cut.length, "test script")} ended early`, details }] : [];
  } finally {
    if (!context.signal.aborted) await context.repo.restoreTracked(context.commit);
  }
}
