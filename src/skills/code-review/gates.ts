import { commandGate, type GateReport, type GateResult, testGate } from "../../index.js";
import type { ReviewSettings } from "./input.js";

/** What the build or the tests did on the reviewed change. */
export type ReviewCheck = Pick<GateResult, "name" | "passed" | "summary" | "details">;

export function reviewGates({ buildCmd, testCmd, testReport: report, gateTimeoutMs: timeoutMs }: ReviewSettings) {
  return {
    build: buildCmd ? commandGate(buildCmd, { timeoutMs }) : undefined,
    test: testCmd ? testGate(testCmd, { report, timeoutMs }) : undefined,
  };
}

export function checksIn({ results }: GateReport): ReviewCheck[] {
  return results.map(({ name, passed, summary, details }) => ({ name, passed, summary, details }));
}
