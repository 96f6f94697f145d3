import { commandGate, type Gate, type GateReport, testGate } from "../../index.js";
import type { ReviewSettings } from "./input.js";

const RED = "red, which does not decide a review: ";

/** What the build or the tests did on the reviewed change. */
export interface ReviewCheck {
  name: string;
  passed: boolean;
  summary: string;
  details: string;
}

/** The engine lets no flow approve beside a red gate, but here nothing lands and only findings decide. */
function advisory(gate: Gate): Gate {
  return {
    ...gate,
    // The base's warnings tell a builder what it must mend.
    baseline: async (context) => ({ value: (await gate.baseline?.(context))?.value ?? null }),
    async check(context, baseline) {
      const given = await gate.check(context, baseline);
      const verdict = typeof given === "boolean" ? { passed: given } : given;
      return verdict.passed ? verdict : { ...verdict, passed: true, summary: RED + (verdict.summary ?? "") };
    },
  };
}

export function reviewGates({ buildCmd, testCmd, testReport: report, gateTimeoutMs: timeoutMs }: ReviewSettings) {
  return {
    build: buildCmd ? advisory(commandGate(buildCmd, { timeoutMs })) : undefined,
    test: testCmd ? advisory(testGate(testCmd, { report, timeoutMs })) : undefined,
  };
}

/** The gates' true results. */
export function checksIn({ results }: GateReport): ReviewCheck[] {
  return results.map(({ name, passed, summary, details }) => ({
    name,
    passed: passed && !summary.startsWith(RED),
    summary: summary.replace(RED, ""),
    details,
  }));
}
