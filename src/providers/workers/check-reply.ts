import { isRecord } from "../../base/json.js";
import type { AdapterReply, WorkerFailure } from "../adapter.js";

const KINDS: readonly WorkerFailure["kind"][] = [
  "auth",
  "rate-limit",
  "quota",
  "context-too-long",
  "transient",
  "other",
];

function checkFailure(failure: unknown): WorkerFailure {
  const { kind, message, resetAt } = isRecord(failure) ? failure : { kind: "other", message: failure, resetAt: null };
  const reset = typeof resetAt === "string" || resetAt instanceof Date ? new Date(resetAt) : undefined;
  return {
    kind: KINDS.find((known) => known === kind) ?? "other",
    message: typeof message === "string" && message ? message : "It gave no reason.",
    ...(reset && !Number.isNaN(reset.getTime()) && { resetAt: reset.toISOString() }),
  };
}

/** A user's function or adapter may be plain JavaScript, so what it gave is checked. A failure wins over text. */
export function checkReply(given: unknown, who: string): AdapterReply {
  if (typeof given === "string") return { text: given };
  const { text, failure, usage: reported } = isRecord(given) ? given : {};
  const usage = isRecord(reported) ? reported : undefined;
  if (failure) return { failure: checkFailure(failure), usage };
  if (typeof text === "string") return { text, usage };
  return { failure: { kind: "other", message: `${who} must give a string, { text } or { failure }.` }, usage };
}
