import { abortedError } from "../../base/errors.js";

const MAX_DELAY_MS = 60_000;

/** Repeats `pass`, with a pause that doubles, for as long as it gives `"again"`. What it throws passes unchanged. */
export async function withBackoff<T>(
  pass: () => Promise<T | "again">,
  { delayMs, signal }: { delayMs: number; signal: AbortSignal | undefined },
): Promise<T> {
  const { default: pRetry } = await import("p-retry");
  const again = new Error("Another pass is due.");
  // p-retry replaces some of the errors that it sees, so it sees none but this one.
  let settled: PromiseSettledResult<T> | undefined;
  const once = async (): Promise<void> => {
    const [result] = await Promise.allSettled([pass()]);
    if (result.status === "rejected") settled = result;
    else if (result.value === "again") throw again;
    else settled = { status: "fulfilled", value: result.value };
  };
  const maxTimeout = Math.max(delayMs, MAX_DELAY_MS);
  await pRetry(once, { retries: Infinity, minTimeout: delayMs, maxTimeout, randomize: true, signal }).catch(() => {});
  if (!settled) throw abortedError(signal);
  if (settled.status === "rejected") throw settled.reason;
  return settled.value;
}
