import { z } from "zod";
import { JsonExtractor } from "../../index.js";

// In words, not by example: a worker that echoes its prompt must not seem to give up.
export const HONEST_WAY_OUT =
  'If the task cannot be done honestly, change nothing, and end your reply with a JSON object whose "status" is "blocked" and whose "reason" says why.';

const Blocked = z.object({
  status: z.string().regex(/^blocked$/i),
  reason: z.string().default("No reason was given."),
});

/** Why a writer gave up, if it did. An object in the middle of a sentence is more likely about the code that it wrote. */
export function blockedReason(reply: string): string | undefined {
  const standsApart = /^[ \t]*\{/m.test(reply) || reply.replaceAll("`", "").trimEnd().endsWith("}");
  const found = standsApart ? new JsonExtractor(Blocked).extract(reply) : undefined;
  return found?.ok ? found.value.reason : undefined;
}
