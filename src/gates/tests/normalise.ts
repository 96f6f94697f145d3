import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { oneLine } from "../../base/text.js";
import type { GateContext } from "../gate.js";
import type { ReportedTest, TestReport } from "../reports/report.js";
import { isNamedAsTest, isTestCode } from "./test-files.js";

// mocha lists these among its failed tests.
const NO_TEST = /"(before|after) (all|each)" hook|Uncaught error outside test suite/;
const DECLARES_TESTS = /^[ \t]*(await )?(test|it|describe|suite)(\.\w+)*\(/m;

/** Takes the checkout's path out, and tells real tests from files that a runner lists in their place. */
export async function normalise(report: TestReport, context: GateContext): Promise<Required<TestReport>> {
  const dirs = [context.cwd, context.repo.root];
  const [cwds, roots] = await Promise.all(dirs.map(async (dir) => [await realpath(dir).catch(() => dir), dir]));
  const local = (text: string) => {
    const inProject = (cwds ?? []).reduce(
      (rest, dir) => rest.replaceAll(`file://${dir}`, dir).replaceAll(`${dir}/`, "").replaceAll(dir, "."),
      text,
    );
    return (roots ?? []).reduce((rest, dir) => rest.replaceAll(dir, "<root>"), inProject);
  };
  const errors = (report.errors ?? []).map(({ name, message }) => ({
    name: local(name),
    message: message && local(message),
  }));
  const tests: ReportedTest[] = [];
  for (const raw of report.tests) {
    const name = raw.name && oneLine(local(raw.name), 1000);
    const test = {
      ...raw,
      name,
      file: raw.file && local(raw.file).replace(/^\.\//, ""),
      message: raw.message && local(raw.message),
    };
    const mayBeFile = name && /\.[cm]?[jt]sx?$/.test(name) && (isTestCode(name) || raw.name?.startsWith("/"));
    const source = mayBeFile ? await readFile(join(context.cwd, name), "utf8").catch(() => undefined) : undefined;
    if (name && test.status === "failed" && NO_TEST.test(name)) errors.push({ name, message: test.message });
    else if (!name || source === undefined || test.status === "skipped") tests.push(test);
    else if (!DECLARES_TESTS.test(source) && /\bassert[\w.]*\(/.test(source) && isNamedAsTest(name)) {
      // A plain script of assertions is one test.
      tests.push({ ...test, file: name });
    } else if (test.status === "failed") errors.push({ name, message: test.message });
    else if (DECLARES_TESTS.test(source) && isNamedAsTest(name)) {
      errors.push({ name, message: "None of its tests ran. Does something end the process, such as process.exit(0)?" });
    }
  }
  return { tests, errors };
}
