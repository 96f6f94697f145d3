import type { Assessment, Check } from "./check.js";
import { toAssessment } from "./tally.js";

/** Asks a check once. It ends at the deadline or on abort, even if the check ignores its signal. */
export async function attempt<Subject>(
  check: Check<Subject>,
  subject: Subject,
  timeoutMs: number,
  outer: AbortSignal | undefined,
): Promise<Assessment> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const abort = (): void => controller.abort(outer?.reason);
  const expire = (): void => controller.abort(new Error(`It timed out after ${timeoutMs} ms.`));
  const timer = timeoutMs === Infinity ? undefined : setTimeout(expire, timeoutMs);
  outer?.addEventListener("abort", abort);
  const answer = (async () => check.verify(subject, { signal }))();
  try {
    return toAssessment(await Promise.race([stopped, answer]));
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", abort);
    if (check.stopsOnAbort) await Promise.allSettled([answer]);
  }
}
