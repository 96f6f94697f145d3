import { messageOf } from "../../base/errors.js";
import { isRecord } from "../../base/json.js";
import type { AdapterReply } from "../adapter.js";
import { classifyFailure } from "../adapters/index.js";
import type { ProviderFunction } from "../config/types.js";
import { checkReply } from "./check-reply.js";
import { type Job, lateFailure, type Outcome, STOPPED, withPersona } from "./job.js";

/** Time for a function to heed its signal, so that it is not still writing when the checkout is reset. */
const GRACE_MS = 250;

async function ask(fn: ProviderFunction, job: Job, signal: AbortSignal): Promise<AdapterReply> {
  const { cwd, role, runId, callId, writes } = job;
  const onActivity = (text: string): void => (signal.aborted ? undefined : job.onActivity(String(text)));
  try {
    return checkReply(
      await fn(withPersona(job), { cwd, role, runId, callId, writes, signal, onActivity }),
      "A function",
    );
  } catch (error) {
    // The errors of the vendors' SDKs carry the HTTP status.
    const status = isRecord(error) && typeof error.status === "number" ? error.status : undefined;
    return { failure: classifyFailure(job.redact(messageOf(error)), { status }) };
  }
}

export async function runFunction(fn: ProviderFunction, job: Job): Promise<Outcome> {
  const stop = new AbortController();
  const timers = [
    setTimeout(() => stop.abort(new DOMException("The deadline passed.", "TimeoutError")), job.timeoutMs),
  ];
  const onAbort = (): void => stop.abort(job.signal.reason);
  const gaveUp = new Promise<undefined>((resolve) => {
    stop.signal.addEventListener("abort", () => timers.push(setTimeout(() => resolve(undefined), GRACE_MS)));
  });
  job.signal.addEventListener("abort", onAbort);
  try {
    const reply = await Promise.race([ask(fn, job, stop.signal), gaveUp]);
    if (job.signal.aborted) return { failure: STOPPED, usage: reply?.usage };
    if (!reply || stop.signal.aborted)
      return { failure: lateFailure(job.timeoutMs), usage: reply?.usage, timedOut: true };
    return { ...reply, stdout: "text" in reply ? reply.text : "" };
  } finally {
    job.signal.removeEventListener("abort", onAbort);
    for (const timer of timers) clearTimeout(timer);
  }
}
