import { workflowInfo } from "@temporalio/workflow";

/** A tenth of what Temporal allows by default. A server may call a history long before that. */
const LONG = { events: 5000, bytes: 5_000_000 };

/** How many times as long a history may get while it waits for a moment at which no call is running. */
const PATIENCE = 4;

/** Tells when the workflow should continue as new, which it cannot do while an activity runs. */
export class History {
  #longAt: typeof LONG | undefined;

  /** It is time to continue as new at the next chance. */
  isLong(): boolean {
    const { historyLength: events, historySize: bytes, continueAsNewSuggested } = workflowInfo();
    if (continueAsNewSuggested || events > LONG.events || bytes > LONG.bytes) this.#longAt ??= { events, bytes };
    return this.#longAt !== undefined;
  }

  /** No chance has come, so new calls must wait until those under way have ended. */
  isFull(): boolean {
    const { historyLength, historySize } = workflowInfo();
    const { events, bytes } = this.#longAt ?? LONG;
    return historyLength > events * PATIENCE || historySize > bytes * PATIENCE;
  }
}
