import { AdversarialError } from "../../base/errors.js";
import type { CallRecord, CallResult } from "../events.js";
import type { CallRequest } from "./request.js";

interface Waiting {
  request: CallRequest;
  resolve(result: CallResult): void;
  reject(error: unknown): void;
}

export const OWN_CALLS_ONLY = "A flow may await only its own calls. Move timers and I/O into a step.";

/** Resolves once no promise callback is left to run, and before any timer or I/O callback can. */
const microtasksDrained = () => new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/**
 * The calls that a run's flows are waiting for. Flows move only in a turn, when one record is released, so the order
 * of the records alone decides what they do.
 */
export class Calls {
  /** A broken rule. It ends the run even if the flow catches it. */
  fault: AdversarialError | undefined;
  /** Called when a flow breaks a rule between turns. */
  onFault: () => void = () => {};
  onIssue: (request: CallRequest) => void = () => {};
  onAbandon: (call: string) => void = () => {};
  readonly #waiting = new Map<string, Waiting>();
  readonly #used = new Set<string>();
  readonly #failures = new WeakMap<object, string>();
  #last: CallRecord | undefined;
  #inTurn = false;

  get waiting(): CallRequest[] {
    return [...this.#waiting.values()].map(({ request }) => request);
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  isWaiting(call: string): boolean {
    return this.#waiting.has(call);
  }

  expects({ call, hash }: CallRecord): boolean {
    return this.#waiting.get(call)?.request.hash === hash;
  }

  async turn(move: () => void): Promise<void> {
    this.#inTurn = true;
    move();
    await microtasksDrained();
    this.#inTurn = false;
  }

  refuse(message: string): AdversarialError {
    this.fault ??= new AdversarialError("invalid-flow", message);
    this.onFault();
    return this.fault;
  }

  requireTurn(what: string): void {
    if (!this.#inTurn) throw this.refuse(`${what} after it had awaited something else. ${OWN_CALLS_ONLY}`);
  }

  issue(request: CallRequest): Promise<CallResult> {
    const { call } = request;
    this.requireTurn(`The flow made the call "${call}"`);
    if (this.#used.has(call)) {
      throw this.refuse(`The id "${call}" is used twice. Each call needs its own: in a loop, put the round in it.`);
    }
    this.#used.add(call);
    this.onIssue(request);
    return new Promise((resolve, reject) => this.#waiting.set(call, { request, resolve, reject }));
  }

  /** Its flow has ended, so the call is stopped and its promise never settles. */
  abandon(call: string): void {
    this.#waiting.delete(call);
    this.onAbandon(call);
  }

  release(record: CallRecord): Promise<void> {
    const waiting = this.#waiting.get(record.call);
    if (waiting?.request.hash !== record.hash) throw this.#mismatch(record, waiting !== undefined);
    this.#waiting.delete(record.call);
    this.#last = record;
    return this.turn(() => {
      // The flow may change what it gets, and the record must stay as it is.
      if (record.type === "call-finished")
        return waiting.resolve({ ...record, output: structuredClone(record.output) });
      const error = new AdversarialError(record.error.code, record.error.message);
      this.#failures.set(error, record.call);
      waiting.reject(error);
    });
  }

  /** The failed call that made a flow throw: the one whose error this is or wraps, else one that had only just failed. */
  culpritOf(thrown: unknown): string | undefined {
    const errors = new Set([thrown]);
    for (const error of errors) {
      if (!(error instanceof Error)) continue;
      const call = this.#failures.get(error);
      if (call !== undefined) return call;
      for (const inner of [error.cause, ...(error instanceof AggregateError ? error.errors : [])]) errors.add(inner);
    }
    return this.#last?.type === "call-failed" ? this.#last.call : undefined;
  }

  #mismatch({ call }: CallRecord, isMade: boolean): AdversarialError {
    const instead = this.waiting.slice(0, 3).map((request) => `"${request.call}"`);
    const problem = isMade
      ? "now has another name, input, commit or command than the recorded one"
      : `is recorded, but the flow no longer makes it there${instead[0] ? ` (it waits for ${instead.join(", ")})` : ""}`;
    const wayOut = `Resume with the pipeline as it was, or redo from that call (--from ${call}).`;
    return new AdversarialError("replay-mismatch", `The call "${call}" ${problem}. ${wayOut}`, { cause: this.fault });
  }
}
