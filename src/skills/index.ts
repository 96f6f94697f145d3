export { codeLoop } from "./code-loop/code-loop.js";
export type { CodeLoopInput } from "./code-loop/input.js";
export type { DraftFinding } from "./drafting/challenge.js";
export { type WritePlanInput, type WritePlanOutput, writePlan } from "./plan/plan.js";
export type { Plan, PlanStep } from "./plan/schema.js";
export { type PlanLoopInput, type PlanLoopOutput, planLoop } from "./plan-loop/plan-loop.js";
export type { StepResult } from "./plan-loop/schedule.js";
