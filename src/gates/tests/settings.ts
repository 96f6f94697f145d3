import { z } from "zod";
import { matchesAny, matchesName } from "../globs.js";
import { checkCommand, checkOptions, type GateCommand, type Globs, globs, timeout } from "../options.js";
import type { ReportedTest, ReportReader } from "../reports/report.js";

/** Settings of `testGate`. Globs start at the project's folder. */
export interface TestGateOptions {
  /** A path or glob of the report files that the command writes. Default: its console output is read. */
  report?: string;
  /** Reads a format of your own. Where it gives `undefined`, the built-in readers try. */
  reader?: ReportReader;
  /** Lets tests that are red on the base stay red. Default: `false`. */
  knownFailures?: boolean;
  /** Paths or names of the base's tests that may be changed or removed without a hold. */
  allowTestChanges?: Globs;
  /** Paths or names of tests that may be skipped. In strict mode, the base's skips must be listed too. */
  allowSkips?: Globs;
  /** How often a red run is repeated. A test that then passes counts as passed, with a warning. Default: 0. */
  rerunFlaky?: number;
  /** Tests and their fixtures in places other than the usual ones. A `!glob` takes a usual one out. */
  testFiles?: Globs;
  /** A run that takes longer is stopped, and the gate is red. Default: 30 minutes. */
  timeoutMs?: number;
}

export type TestSettings = ReturnType<typeof toSettings>;

export function toSettings(command: GateCommand, options: TestGateOptions) {
  const inside = (path: string) => !path.startsWith("/") && !path.split("/").includes("..");
  const shape = {
    report: z.string().trim().min(1).refine(inside, "must be a relative path inside the project").optional(),
    reader: z.custom<ReportReader>((value) => typeof value === "function", "expected a function").optional(),
    knownFailures: z.boolean().default(false),
    allowTestChanges: globs(),
    allowSkips: globs(),
    rerunFlaky: z.int().min(0).max(10).default(0),
    testFiles: globs(),
    timeoutMs: timeout(),
  };
  return { command: checkCommand("testGate", command), ...checkOptions("testGate", shape, options) };
}

/** Whether a list of paths and names covers a test. `**` covers even one that the report neither names nor places. */
export function covers(list: readonly string[] | undefined, { name, file }: Omit<ReportedTest, "status">): boolean {
  const fits = (glob: string) =>
    /^\*+$/.test(glob) ||
    (file !== undefined && matchesAny(file, [glob])) ||
    (name !== undefined && matchesName(file ? `${file} > ${name}` : name, glob));
  const [wanted, excepted] = [list?.filter((glob) => glob[0] !== "!"), list?.filter((glob) => glob[0] === "!")];
  return Boolean(wanted?.some(fits)) && !excepted?.some((glob) => fits(glob.slice(1)));
}
