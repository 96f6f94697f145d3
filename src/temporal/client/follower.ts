import { type Listeners, type RunEvent, RunView } from "../../engine/index.js";
import { inOrder } from "../in-order.js";
import { type Appended, runNotFound, type SharedJournal } from "../run/journal.js";
import { localised, Mirror } from "./mirror.js";

/** A run as this process knows it: its journal, the copy on this machine, and those who listen. */
export class Follower {
  readonly runId: string;
  readonly journal: SharedJournal;
  readonly view: RunView;
  readonly mirror: Mirror;
  /** The entries whose events the view has. */
  entries: readonly Appended[] = [];
  readonly #dir: string;
  readonly #listeners: Listeners;
  readonly #inOrder = inOrder();
  readonly #warned = new Set<string>();
  #seen = 0;
  readonly #heard: number;
  #users = 0;

  /** The listeners hear of the events after the first `heard`. */
  constructor(runId: string, dir: string, journal: SharedJournal, listeners: Listeners, heard: number) {
    const [start] = journal.events;
    if (start?.type !== "run-started") throw runNotFound(runId, journal.remote);
    this.runId = runId;
    this.journal = journal;
    this.view = new RunView(start);
    this.mirror = new Mirror(dir, runId, listeners.logger);
    this.#dir = dir;
    this.#listeners = listeners;
    this.#heard = heard;
  }

  /** The run's folder is owned for as long as some `work` goes on. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.#users++;
    try {
      return await work();
    } finally {
      if (--this.#users === 0) this.mirror.release();
    }
  }

  catchUp({ pull = true } = {}): Promise<void> {
    return this.#inOrder(async () => {
      const { journal } = this;
      const [start] = journal.events;
      if (pull) await journal.pull();
      if (!start || journal.events[0] !== start) throw runNotFound(this.runId, journal.remote);
      await this.mirror.update(journal);
      for (const event of journal.events.slice(this.#seen)) {
        const local = localised(event, this.#dir);
        this.view.add(local);
        if (++this.#seen > this.#heard) this.#tell(local);
      }
      this.entries = [...journal.entries];
    });
  }

  /** Tells of trouble with the cluster, once. It is no part of the run's journal. */
  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.#listeners.logger?.warn({ runId: this.runId }, message);
    this.#tell({ type: "warning", message, runId: this.runId, at: new Date().toISOString() });
  }

  #tell(event: RunEvent): void {
    const { onEvent, logger } = this.#listeners;
    const tell = async () => onEvent?.(structuredClone(event));
    tell().catch((err) => logger?.error({ err }, "A view of the run could not be updated"));
  }
}
