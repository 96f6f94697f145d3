import { type Ending, type EventBody, endingOf, haltAfter, letsOthersFinish, type Replay } from "../../engine/index.js";
import type { Files } from "../remote/objects.js";
import type { Update } from "../remote/remote.js";
import { type Entry, plainEnding, type Standing } from "../run/entry.js";
import type { HostedRun } from "../worker/hosted-run.js";
import type { Progress } from "../worker/progress.js";

/** An entry of the journal in the making. None of it has happened until `append` has given `true`. */
export class Turn {
  readonly run: HostedRun;
  readonly progress: Progress;
  readonly standing: Standing;
  readonly notes: string[] = [];
  readonly replies: Entry["replies"] = {};
  readonly files: Files = {};
  readonly keep: string[] = [];
  readonly updates: Update[] = [];
  /** The refs of new tickets. They start at the entry itself. */
  readonly opened: string[] = [];
  /** A person has given the run up, for this reason. */
  rejection: string | undefined;
  readonly #id: string;

  constructor(run: HostedRun, id: string) {
    this.run = run;
    this.progress = run.progress();
    this.standing = structuredClone(run.journal.standing);
    this.#id = id;
  }

  emit(body: EventBody, at = new Date().toISOString()): void {
    if (body.type === "warning" && this.progress.view.warnings.has(body.message)) return;
    this.progress.add({ ...body, runId: this.run.runId, at });
  }

  /** Starts no further call. */
  halt(ending: Ending): void {
    this.standing.halt = haltAfter(this.standing.halt, plainEnding(ending));
    if (!letsOthersFinish(ending)) this.stopAll();
  }

  stopAll(): void {
    for (const ticket of this.standing.tickets) ticket.stop = true;
  }

  /** Halts the run and gives nothing if this worker cannot replay it. */
  replay(): Promise<Replay | undefined> {
    return this.progress.replay().catch((thrown) => void this.halt(endingOf(thrown)));
  }

  append(): Promise<boolean> {
    const { journal } = this.run;
    const { standing, notes, replies, files, keep } = this;
    const events = this.progress.events.slice(journal.events.length);
    const updates = (commit: string) => [...this.updates, ...this.opened.map((ref) => ({ ref, to: commit }))];
    return journal.append({ turn: this.#id, events, standing, notes, replies, files, keep, updates });
  }
}
