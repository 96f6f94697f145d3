import {
  CUT_SHORT,
  indentOf,
  Outline,
  type ReportError,
  type ReportedTest,
  sumOf,
  type TestReport,
  withTotals,
} from "./report.js";

const FILE = /^ ?(?:PASS|FAIL) +(?:.+? )??(\S+\.\w+)(?: \([\d.]+ m?s.*\))?$/;
const TEST = /^ +(?:([✓√])|[✕×]|(○ skipped|✎ todo)) (.*?)(?: \([\d.]+ m?s\))?$/;

/** The default reporter of jest. It names every test only with `--verbose`, or when there is a single file. */
export function readJest(text: string): TestReport | undefined {
  const summary = [...text.matchAll(/^Tests: +(.*\d+ total)$/gm)].map((match) => match[1]).join(" ");
  if (!summary) {
    if (/^No tests found, exiting with code/m.test(text)) return { tests: [] };
    return /^ +● +process\.exit called with/m.test(text) ? { tests: [], errors: [CUT_SHORT] } : undefined;
  }
  const listed: ReportedTest[] = [];
  const failed = new Map<string, ReportedTest>();
  const errors: ReportError[] = [];
  const outline = new Outline();
  let file: string | undefined;
  let listing = false;
  let current: { message?: string } | undefined;
  for (const line of text.replace(/^Summary of all failing tests$[\s\S]*?^Test Suites:/gm, "").split("\n")) {
    const header = FILE.exec(line);
    const heading = /^ {2}● (.+)$/.exec(line)?.[1];
    const test = listing ? TEST.exec(line) : null;
    if (header || line.startsWith("Test Suites:")) {
      [file, listing, current] = [header?.[1], Boolean(header), undefined];
      outline.nameAt(0, "");
    } else if (heading) {
      listing = false;
      const name = heading.replaceAll(" › ", " > ");
      if (heading === "Console") current = undefined;
      else if (heading === "Test suite failed to run") current = errors[errors.push({ name: file ?? name }) - 1];
      else current = failed.set(`${file}\n${name}`, { name, file, status: "failed" }).get(`${file}\n${name}`);
    } else if (test) {
      const name = outline.nameAt(indentOf(line), test[3] ?? "");
      if (test[1] || test[2]) listed.push({ name, file, status: test[1] ? "passed" : "skipped" });
    } else if (listing && line.trim()) outline.open(indentOf(line), line.trim());
    else if (current) current.message = `${current.message ?? ""}${line}\n`;
  }
  const totals = {
    passed: sumOf(summary, "passed"),
    failed: sumOf(summary, "failed"),
    skipped: sumOf(summary, "skipped|todo"),
  };
  return { tests: withTotals([...listed, ...failed.values()], totals), errors };
}
