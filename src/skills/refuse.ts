import type { z } from "zod";
import { AdversarialError } from "../index.js";

/** Makes a refinement of a function that throws, so that a worker is told what is wrong and asked again. */
export function refuseIfThrown<Value>(check: (value: Value) => unknown) {
  return (value: Value, context: z.RefinementCtx): void => {
    try {
      check(value);
    } catch (error) {
      if (!(error instanceof AdversarialError)) throw error;
      context.addIssue({ code: "custom", message: error.message });
    }
  };
}
