import { CancellationScope, proxyActivities } from "@temporalio/workflow";
import { type Activities, callsQueueOf, type Ended, type Ticket, type WorkflowInput } from "./protocol.js";

/** The workflow's `perform` activities, one for each ticket. */
export class Calls {
  /** Those that are over and that no turn has been told of, in the order of their ends. */
  readonly ended: Ended[] = [];
  readonly #input: WorkflowInput;
  readonly #running = new Map<string, CancellationScope>();

  constructor(input: WorkflowInput) {
    this.#input = input;
  }

  get isIdle(): boolean {
    return this.#running.size === 0 && this.ended.length === 0;
  }

  /** Without `mayStart` new tickets wait, so that a moment comes at which the workflow can continue as new. */
  follow(tickets: readonly Ticket[], mayStart: boolean): void {
    const starts = mayStart || this.isIdle;
    for (const ticket of tickets) {
      const { id, stop } = ticket;
      const scope = this.#running.get(id);
      if (scope && stop) scope.cancel();
      if (scope || this.ended.some((one) => one.id === id)) continue;
      if (stop) this.ended.push({ id, note: null });
      else if (starts) void this.#perform(ticket);
    }
  }

  async #perform({ id, call, taskQueue }: Ticket): Promise<void> {
    const { perform } = proxyActivities<Activities>({
      taskQueue: callsQueueOf(taskQueue),
      summary: call,
      // The engine has its own deadlines. Temporal's part is to notice a worker that has gone silent.
      startToCloseTimeout: "365 days",
      heartbeatTimeout: this.#input.heartbeatTimeoutMs,
      // Only a turn may try a call again, because it first takes the old ticket back.
      retry: { maximumAttempts: 1 },
      cancellationType: "WAIT_CANCELLATION_COMPLETED",
    });
    const scope = new CancellationScope();
    this.#running.set(id, scope);
    const note = await scope.run(() => perform({ runId: this.#input.runId, ticket: id })).catch(() => null);
    this.#running.delete(id);
    this.ended.push({ id, note });
  }
}
