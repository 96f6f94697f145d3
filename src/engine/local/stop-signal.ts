import { existsSync } from "node:fs";
import { Paused } from "../result.js";
import { filesOf } from "../store/paths.js";
import type { RunStore } from "../store/run-store.js";
import { timeIsUp } from "../usage.js";

const POLL_MS = 100;

/** Fires, with the pause as its reason, on the caller's signal, on `cancelRun` and when the time budget is spent. */
export function stopSignal(
  { dir, view }: RunStore,
  callers: AbortSignal | undefined,
): { signal: AbortSignal; dispose(): void } {
  const controller = new AbortController();
  const interrupt = () => controller.abort(new Paused({ kind: "interrupted" }, "The run was interrupted."));
  const timer = setInterval(() => {
    const { maxTimeMs } = view.settings.budget;
    if (existsSync(filesOf(dir).cancel)) interrupt();
    if (maxTimeMs !== undefined && view.spent.elapsedMs >= maxTimeMs)
      controller.abort(new Paused({ kind: "budget" }, timeIsUp(maxTimeMs)));
  }, POLL_MS);
  callers?.addEventListener("abort", interrupt);
  if (callers?.aborted) interrupt();
  return {
    signal: controller.signal,
    dispose() {
      clearInterval(timer);
      callers?.removeEventListener("abort", interrupt);
    },
  };
}
