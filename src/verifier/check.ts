import { z } from "zod";

/** What a check answers. Use it as the `output` of a role that acts as a check. */
export const Assessment = z.lazy(() =>
  z.object({
    score: z.number().min(0).max(1).describe("From 0, wholly wrong, to 1, faultless."),
    passed: z.boolean().describe("Whether the subject is acceptable."),
    reasoning: z.string().describe("The evidence for the score."),
  }),
);
export type Assessment = z.infer<typeof Assessment>;

/** One independent opinion on a subject: code, a command or a model. */
export interface Check<Subject = unknown> {
  /** Names the check in the report. Unique within a verifier. */
  id: string;
  /** Its share of the score, above 0. It has one vote whatever its weight. Default: 1. */
  weight?: number;
  /** Throw when no answer can be given. `signal` fires when the attempt times out or the caller aborts. */
  verify: (subject: Subject, context: { signal: AbortSignal }) => Assessment | Promise<Assessment>;
  /** @internal The check settles soon after its signal fires, so its clean-up can be waited for. */
  stopsOnAbort?: boolean;
}

/** A check that the caller has started, for `Verifier.tally`. */
export interface StartedCheck {
  id: string;
  /** Its share of the score, above 0. Default: 1. */
  weight?: number;
  /** An `Assessment` or a promise of one. A rejection, or any other value, counts as never answered. */
  answer: unknown;
}
