import { isRecord } from "../../base/json.js";
import { CUT_SHORT, type ReportError, type ReportedTest, type Status, type TestReport } from "./report.js";

const PACKAGE = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)$/;
const STATUS: Record<string, Status> = { pass: "passed", fail: "failed", skip: "skipped" };

/** Whether this is `go test` without `-json` or `-v`, which prints nothing of a skipped test. */
export function isPlainGo(text: string): boolean {
  const ran = /^(?:ok {2}|FAIL)\t\S+\t(?:[\d.]+s|\(cached\))(?!.*no tests to run)/m.test(text);
  return ran && !/^=== RUN |^\{.*"Action":/m.test(text);
}

function parseEvent(line: string): Record<string, unknown> | undefined {
  try {
    const event: unknown = line.startsWith("{") ? JSON.parse(line) : undefined;
    return isRecord(event) && typeof event.Action === "string" ? event : undefined;
  } catch {
    return undefined;
  }
}

/** Events of several packages interleave. Sorted by package, their text is what `-v` prints. */
function toVerbose(text: string): string[] {
  const packages = new Map<unknown, string[]>();
  for (const line of text.split("\n")) {
    const event = parseEvent(line);
    const output = event ? String(event.Output ?? "") : `${line}\n`;
    const chunks = packages.get(event?.Package) ?? [];
    chunks.push(output);
    packages.set(event?.Package, chunks);
  }
  return [...packages.values()].flatMap((chunks) => chunks.join("").split("\n"));
}

/** `go test -json` and `go test -v`. */
export function readGo(text: string): TestReport | undefined {
  if (isPlainGo(text) || !/^(ok {2}|FAIL|\? {3})\t|^=== RUN |^\{.*"Action":"(run|output)"/m.test(text))
    return undefined;
  const tests: ReportedTest[] = [];
  const errors: ReportError[] = [];
  const running = new Map<string, string[]>();
  let finished: ReportedTest[] = [];
  let output: string[] | undefined;
  for (const line of toVerbose(text)) {
    const [, verb, started] = /^=== (RUN|CONT|NAME) +(\S+)/.exec(line) ?? [];
    const [, word = "", name] = /--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$/.exec(line) ?? [];
    const [, result, pack] = PACKAGE.exec(line) ?? [];
    if (started) {
      if (verb === "RUN") running.set(started, []);
      output = running.get(started);
    } else if (name) {
      finished.push({ name, status: STATUS[word.toLowerCase()] ?? "failed", message: running.get(name)?.join("\n") });
      running.delete(name);
    } else if (pack) {
      if (result === "FAIL" && !finished.some((test) => test.status === "failed")) errors.push({ name: pack });
      else if (running.size > 0) errors.push(CUT_SHORT);
      for (const test of finished) tests.push({ ...test, name: `${pack} > ${test.name}` });
      finished = [];
      running.clear();
    } else output?.push(line);
  }
  if (running.size > 0 || finished.length > 0) errors.push(CUT_SHORT);
  return { tests, errors };
}
