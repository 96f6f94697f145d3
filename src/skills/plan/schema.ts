import { z } from "zod";
import { orderByNeeds, parseAcceptance } from "../../index.js";
import { refuseIfThrown } from "../refuse.js";

const MAX_STEPS = 100;

const id = z.preprocess(
  (value: string | number) => (typeof value === "number" ? String(value) : value),
  z
    .string()
    .trim()
    .regex(/^[A-Za-z0-9][\w.-]{0,59}$/, 'an id is 1 to 60 letters, digits, ".", "_" or "-"'),
);

function hasChecks(task: string): boolean {
  try {
    return parseAcceptance(task).length > 0;
  } catch {
    return true;
  }
}

// Strict, because a misspelt `needs` that was ignored would start a step too early.
const PlanStep = z.strictObject({
  id: id.describe("A short name, unique in the plan"),
  task: z
    .string()
    .trim()
    .min(1)
    .max(50_000)
    // A step's checks would be commands that a model wrote and nobody read.
    .refine((task) => !hasChecks(task), "acceptance blocks belong in the spec, not in a step")
    .describe("What to build and test in this step, in which files, and what later steps rely on"),
  needs: z.array(id).default([]).describe("The ids of the steps whose code this one builds on"),
});

export const Plan = z.strictObject({
  steps: z.array(PlanStep).min(1).max(MAX_STEPS).superRefine(refuseIfThrown(orderByNeeds)),
});

/** One step of a {@link Plan}. */
export interface PlanStep {
  id: string;
  task: string;
  /** The ids of the steps that must be merged before this one starts. */
  needs: string[];
}

/** Steps with dependencies, as the plan skill writes them and the plan loop runs them. */
export interface Plan {
  steps: PlanStep[];
}
