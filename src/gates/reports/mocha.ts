import { indentOf, Outline, type ReportedTest, sumOf, type TestReport, withTotals } from "./report.js";

const PASSING = /^ {2}\d+ passing \(\d+\w+\)$/;
const TEST = /^ +(?:([✔✓√])|(-)|\d+\)) (.*?)(?: \(\d+ms\))?$/;

/** A failure's heading spreads its groups over lines, and ends with a colon. */
function readFailures(epilogue: string): ReportedTest[] {
  const blocks = epilogue.split(/^ {2}\d+\) /m).slice(1);
  return blocks.map((block) => {
    const [heading = "", ...rest] = block.split(/:\n/);
    const titles = heading.split("\n").map((title) => title.trim());
    return { name: titles.join(" > "), status: "failed", message: rest.join(":\n") };
  });
}

/** The `spec` reporter of mocha, and the totals of its other console reporters. */
export function readMocha(text: string): TestReport | undefined {
  const lines = text.split("\n");
  if (!lines.some((line) => PASSING.test(line))) {
    if (/^Error: No test files found/m.test(text)) return { tests: [] };
    const crashed = /^ ?Exception during run:/m.test(text);
    return crashed ? { tests: [], errors: [{ name: "a test file does not load" }] } : undefined;
  }
  const listed: ReportedTest[] = [];
  const epilogue: string[] = [];
  const outline = new Outline();
  let listing = true;
  for (const [index, line] of lines.entries()) {
    if (PASSING.test(line)) listing = false;
    else if (line.startsWith("> ") && lines[index - 1] === "") listing = true;
    const test = TEST.exec(line);
    if (!listing) epilogue.push(line);
    else if (test) {
      const name = outline.nameAt(indentOf(line), test[3] ?? "");
      if (test[1] || test[2]) listed.push({ name, status: test[1] ? "passed" : "skipped" });
    } else if (/^( {2})+\S/.test(line) && isGroup(lines, index)) outline.open(indentOf(line), line.trim());
  }
  const summary = epilogue.filter((line) => /^ {2}\d+ (passing \(.*|pending|failing)$/.test(line)).join(" ");
  const totals = {
    passed: sumOf(summary, "passing"),
    failed: sumOf(summary, "failing"),
    skipped: sumOf(summary, "pending"),
  };
  return { tests: withTotals([...listed, ...readFailures(epilogue.join("\n"))], totals) };
}

/** Tells a group from indented text that a test printed: the outermost groups follow a blank line. */
function isGroup(lines: string[], index: number): boolean {
  const line = lines[index] ?? "";
  if (indentOf(line) === 2) return lines[index - 1] === "";
  const next = lines.slice(index + 1, index + 200).find((later) => TEST.test(later));
  return !/^\s*(at |[}\]])|[,{[]$/.test(line) && indentOf(next ?? "") > indentOf(line);
}
