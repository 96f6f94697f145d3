import { z } from "zod";

const text = () => z.string().trim().min(1);
const globs = () => z.array(text()).optional();

const MAX_SPEC_LENGTH = 500_000;

export const specField = text().max(MAX_SPEC_LENGTH).describe("What to build. It may hold acceptance checks.");

/** How a change is checked. The skills that run code loops share these. */
export const checkFields = {
  testCmd: text().optional().describe("Runs the tests, through the shell"),
  buildCmd: text().optional().describe("Must exit with 0 before the tests run"),
  testReport: text().optional().describe("The report file that the test command writes, if not its console output"),
  knownFailures: z.boolean().optional().describe("Tests that are red on the base may stay red"),
  rerunFlaky: z.int().min(0).max(10).optional().describe("How often a red test run is repeated"),
  allowTestChanges: globs().describe("Tests, by path or name, that may change or go without a hold"),
  allowSkips: globs().describe("Tests, by path or name, that may be skipped"),
  allowPaths: globs().describe("The only paths that may change"),
  protectPaths: globs().describe("Paths that must not change"),
  maxDiffLines: z.int().positive().optional().describe("The most added and removed lines"),
  gateTimeoutMs: z.number().positive().optional().describe("The deadline of the build and of each test run"),
  maxLoops: z.int().min(0).max(100).default(3).describe("The most fix rounds"),
};

export const CodeLoopInput = z.strictObject({
  spec: specField,
  ...checkFields,
});

/** What the code loop takes. */
export type CodeLoopInput = z.input<typeof CodeLoopInput>;
