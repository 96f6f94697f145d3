import { commandGate, testGate } from "../../index.js";
import type { ReviewSettings } from "./input.js";

export function reviewGates({ buildCmd, testCmd, testReport: report, gateTimeoutMs: timeoutMs }: ReviewSettings) {
  return {
    build: buildCmd ? commandGate(buildCmd, { timeoutMs }) : undefined,
    test: testCmd ? testGate(testCmd, { report, timeoutMs }) : undefined,
  };
}
