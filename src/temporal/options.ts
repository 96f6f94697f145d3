import { z } from "zod";
import { AdversarialError } from "../base/errors.js";
import { describeIssues } from "../base/schema.js";

export const DEFAULT_TASK_QUEUE = "adversarial";

export const taskQueueSchema = () => z.string().trim().min(1).max(200);

export function parseOptions<Parsed>(schema: z.ZodType<Parsed>, given: unknown, whose: string): Parsed {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  throw new AdversarialError("invalid-argument", `${whose} options are wrong: ${describeIssues(error.issues)}`);
}
