import { setTimeout as sleep } from "node:timers/promises";
import type { LimitFunction } from "p-limit";
import { abortedError } from "../../base/errors.js";
import type { WorkerFailure } from "../adapter.js";
import type { Provider } from "../provider.js";

/** A quota or rate limit that a provider ran into. */
export interface Limit {
  failure: WorkerFailure;
  until: number;
  /** Whether `until` is the worker's own word. A guess only sends the provider to the back of its chain. */
  stated: boolean;
}

export const isLimit = (failure: WorkerFailure | null | undefined): boolean =>
  failure?.kind === "quota" || failure?.kind === "rate-limit";

/** What the calls of one registry know together: who is limited, and who is busy. */
export class Availability {
  readonly #limits = new Map<Provider, Limit>();
  readonly #queues = new Map<Provider, Promise<LimitFunction>>();

  limitOf(provider: Provider): Limit | undefined {
    const limit = this.#limits.get(provider);
    return limit && limit.until > Date.now() ? limit : undefined;
  }

  /** When a provider said that it would be back, while that is still ahead. */
  resetOf(provider: Provider): number | undefined {
    const limit = this.limitOf(provider);
    return limit?.stated ? limit.until : undefined;
  }

  note(provider: Provider, failure: WorkerFailure | null, cooldownMs: number): void {
    const reset = Date.parse(failure?.resetAt ?? "");
    const stated = reset > Date.now();
    // An attempt that began before the limit was hit may end after it, and says nothing against it.
    if (!stated && this.resetOf(provider) !== undefined) return;
    if (!failure) this.#limits.delete(provider);
    else if (isLimit(failure)) {
      this.#limits.set(provider, { failure, stated, until: stated ? reset : Date.now() + cooldownMs });
    }
  }

  /** Runs `work` once the provider has room. An abort ends the wait in the queue at once. */
  async withRoom<T>(provider: Provider, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    const { concurrency } = provider;
    if (concurrency === undefined) return work();
    const queue = this.#queues.get(provider) ?? import("p-limit").then(({ default: pLimit }) => pLimit(concurrency));
    this.#queues.set(provider, queue);
    const enqueue = await queue;
    if (signal?.aborted) throw abortedError(signal);
    return new Promise((resolve, reject) => {
      const leave = (): void => reject(abortedError(signal));
      signal?.addEventListener("abort", leave, { once: true });
      void enqueue(async () => {
        signal?.removeEventListener("abort", leave);
        if (!signal?.aborted) await work().then(resolve, reject);
      });
    });
  }
}

/** Goes by the clock in short steps, because a timer stands still while a laptop sleeps. */
export async function waitUntil(time: number, signal: AbortSignal | undefined): Promise<void> {
  try {
    while (Date.now() < time) await sleep(Math.min(time - Date.now(), 10_000), undefined, { signal });
  } catch {
    throw abortedError(signal);
  }
}
