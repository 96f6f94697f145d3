import {
  CUT_SHORT,
  type ReportError,
  type ReportedTest,
  type Status,
  sumOf,
  type TestReport,
  withTotals,
} from "./report.js";

const PROJECT = String.raw`(?:\|[^|]+\| | \S+  )?`;
const FILE = new RegExp(String.raw`^ [✓❯↓×] ${PROJECT}(.+?) +\((\d+) tests?((?: \| [^|)]+)*)\)`);
const VERBOSE = new RegExp(String.raw`^ ([✓×↓□]) ${PROJECT}(\S+?)(?::\d+(?::\d+)?)? > (.+)$`);
const FAILURE = new RegExp(String.raw`^ FAIL  ${PROJECT}(.+?)(?: > (.+)| \[ .+ \])$`);
const SUFFIX = /(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))*(?: \d+ MB heap used)?$/;
const SKIPS = "skipped|todo";

function readFailures(text: string): { failed: ReportedTest[]; errors: ReportError[] } {
  const failed: ReportedTest[] = [];
  const errors: ReportError[] = [];
  let inSuites = false;
  let current: { message?: string } | undefined;
  for (const line of text.split("\n")) {
    const [, file, name] = FAILURE.exec(line) ?? [];
    if (line.startsWith("⎯")) {
      if (/ Failed (Suites|Tests) /.test(line)) inSuites = line.includes("Suites");
      current = undefined;
    } else if (file && name && !inSuites) current = failed[failed.push({ name, file, status: "failed" }) - 1];
    else if (file) current = errors[errors.push({ name: name ? `${file} > ${name}` : file }) - 1];
    else if (current) current.message = `${current.message ?? ""}${line}\n`;
  }
  return { failed, errors };
}

/**
 * The default and verbose reporters of vitest. The default one counts by file. The names that it prints for slow
 * tests come and go, and lack their groups, so they are left out.
 */
export function readVitest(text: string): TestReport | undefined {
  const summary = [...text.matchAll(/^ +Tests {2}(.*\(\d+\)|no tests)$/gm)].map((match) => match[1]).join(" ");
  const started = /^ (RUN|DEV) +v\d+\.\d+/m.test(text);
  if (!summary || !/^ Test Files {2}/m.test(text)) {
    if (/^No test files found, exiting with code/m.test(text)) return { tests: [] };
    if (/^⎯+ Startup Error ⎯+$/m.test(text)) return { tests: [], errors: [{ name: "vitest did not start" }] };
    return started ? { tests: [], errors: [CUT_SHORT] } : undefined;
  }
  const { failed, errors } = readFailures(text);
  const unplaced = new Set(failed);
  const listed = text.split("\n").flatMap((line): ReportedTest[] => {
    const [, mark, path, title] = VERBOSE.exec(line) ?? [];
    if (title) {
      const status: Status = mark === "✓" ? "passed" : "skipped";
      const name = title.replace(/(?<=\dms) \[.*\]$/, "").replace(SUFFIX, "");
      return mark === "×" ? [] : [{ name, file: path, status }];
    }
    const [, file, total, parts = ""] = FILE.exec(line) ?? [];
    if (!file) return [];
    const counts = { failed: sumOf(parts, "failed"), skipped: sumOf(parts, SKIPS) };
    const named = [...unplaced].filter((test) => test.file === file).slice(0, counts.failed);
    for (const test of named) unplaced.delete(test);
    const passed = Math.max(0, Number(total) - counts.failed - counts.skipped);
    return withTotals(named, { ...counts, passed }, file);
  });
  if (/^ +Errors {2}\d+ errors?$/m.test(text)) {
    errors.push({ name: "an error outside any test", message: /^⎯+ Unhandled Errors[\s\S]*/m.exec(text)?.[0] });
  }
  const passed = sumOf(summary, "passed|expected fail");
  const tests = withTotals([...listed, ...unplaced], {
    passed,
    failed: sumOf(summary, "failed"),
    skipped: sumOf(summary, SKIPS),
  });
  const declared = [...summary.matchAll(/\((\d+)\)/g)].reduce((sum, match) => sum + Number(match[1]), 0);
  // An expected failure is listed as a pass, and only the totals give it away.
  const expected = withTotals([], { passed: 0, failed: 0, skipped: sumOf(summary, "expected fail") });
  return {
    tests: tests.concat(expected),
    errors: tests.length < declared && errors.length === 0 ? [CUT_SHORT] : errors,
  };
}
