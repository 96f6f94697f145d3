import { z } from "zod";
import { AdversarialError } from "../base/errors.js";
import { isRecord } from "../base/json.js";
import { describeIssues } from "../base/schema.js";
import { suggest } from "../base/suggest.js";

/** A string goes through `sh -c`; an array is a program and its arguments. */
export type GateCommand = string | readonly string[];

/** One glob or several. */
export type Globs = string | readonly string[];

export const globs = () =>
  z.preprocess(
    (value) => (typeof value === "string" ? [value] : value),
    z.array(z.string().trim().min(1).max(1000), { error: "expected a glob or a list of globs" }).optional(),
  );

export const timeout = () => z.union([z.number().positive(), z.literal(Infinity)]).optional();

export function checkCommand(gate: string, command: GateCommand): GateCommand {
  const words: unknown[] = Array.isArray(command) ? command : [command];
  if (words.every((word) => typeof word === "string" && !word.includes("\0")) && String(words[0] ?? "").trim()) {
    return typeof command === "string" ? command.replaceAll("\r\n", "\n").trim() : [...command];
  }
  throw new AdversarialError("invalid-argument", `${gate} needs a command, such as "npm test" or ["npm", "test"].`);
}

export function checkOptions<Shape extends z.ZodRawShape>(gate: string, shape: Shape, options: unknown) {
  const known = Object.keys(shape);
  const unknown = Object.keys(isRecord(options) ? options : {}).find((key) => !known.includes(key));
  if (unknown) {
    throw new AdversarialError("invalid-argument", `${gate} has no option "${unknown}".${suggest(unknown, known)}`);
  }
  const result = z.object(shape).safeParse(options);
  if (result.success) return result.data;
  throw new AdversarialError("invalid-argument", `${gate} has a bad option: ${describeIssues(result.error.issues)}.`);
}

/** A deadline as JSON, which has no `Infinity`. */
export const timeoutConfig = (ms: number | undefined): number | string | undefined => (ms === Infinity ? "none" : ms);
