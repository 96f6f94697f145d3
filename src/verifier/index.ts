export { Assessment, type Check, type StartedCheck } from "./check.js";
export { type CommandCheckOptions, commandCheck } from "./command-check.js";
export type { TallyOptions, VerifierOptions } from "./options.js";
export type { CheckResult, VerifierReport } from "./report.js";
export { Verifier } from "./verifier.js";
