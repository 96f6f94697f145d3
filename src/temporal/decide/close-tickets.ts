import type { CallRecord, Ending } from "../../engine/index.js";
import type { Note, OpenTicket } from "../run/entry.js";
import { readTickets } from "../run/notes.js";
import type { TurnInput } from "../workflow/protocol.js";
import type { Turn } from "./turn.js";

/** A call that takes down every worker that it meets must not go round the fleet for ever. */
const MAX_LOST_WORKERS = 5;

/** When a provider at its limit is asked again, if it has not said when it will be back. */
const LIMIT_WAIT_MS = 60_000;

/**
 * Takes back every ticket that the workflow no longer holds, with whatever its worker has reported. The ref goes in
 * the same push as the entry, and a worker can push only while its ref is there: nothing that it does later counts.
 */
export async function closeTickets(turn: Turn, { kept, ended }: TurnInput): Promise<void> {
  const { standing } = turn;
  const order = ({ id }: OpenTicket) => ended.findIndex((one) => one.id === id);
  const closing = standing.tickets.filter(({ id }) => !kept.includes(id)).sort((a, b) => order(a) - order(b));
  standing.tickets = standing.tickets.filter(({ id }) => kept.includes(id));
  const refs = await readTickets(
    turn.run.journal.remote,
    closing.map(({ id }) => id),
  );
  for (const [index, ticket] of closing.entries()) {
    const { ref, commit, note } = refs[index] ?? {};
    if (ref && commit) turn.updates.push({ ref, to: null, from: commit });
    if (commit && note) takeNote(turn, commit, note);
    const outcome = note?.outcome;
    if (outcome && "record" in outcome) await takeRecord(turn, ticket, outcome.record);
    else if (ticket.stop) continue;
    else if (!outcome) takeLoss(turn, ticket);
    else if ("halt" in outcome) takeHalt(turn, ticket, outcome.halt, note.worker);
  }
}

function takeNote(turn: Turn, commit: string, { events, rescued }: Note): void {
  turn.notes.push(commit);
  for (const [ref, to] of Object.entries(rescued)) {
    if (!turn.updates.some((update) => update.ref === ref)) turn.updates.push({ ref, to });
  }
  for (const event of events) turn.emit(event, event.at);
}

async function takeRecord(turn: Turn, { stop }: OpenTicket, record: CallRecord): Promise<void> {
  if (stop && record.type === "call-failed") return;
  const replay = await turn.replay();
  // A landing has happened, whether or not this worker can replay the run.
  if (replay ? replay.calls.isWaiting(record.call) : !stop || record.kind === "land") turn.emit(record);
}

function takeHalt(turn: Turn, { call }: OpenTicket, halt: Ending, worker: string): void {
  const pause = halt.status === "paused" ? halt.pause : undefined;
  if (pause?.kind === "limit" && turn.progress.view.settings.waitForLimits) {
    const until = pause.resumeAt ?? new Date(Date.now() + LIMIT_WAIT_MS).toISOString();
    turn.standing.deferred.push({ call, until });
    turn.emit({ type: "warning", message: `The call "${call}" had to wait for a provider's limit.` });
    return;
  }
  if (pause?.kind === "tamper") turn.standing.tamperedAt ??= worker;
  turn.halt(halt);
}

function takeLoss(turn: Turn, { call }: OpenTicket): void {
  turn.standing.lost.push(call);
  if (turn.standing.lost.filter((other) => other === call).length < MAX_LOST_WORKERS) {
    turn.emit({ type: "warning", message: `A worker was lost in the call "${call}", which was started again.` });
    return;
  }
  const message = `${MAX_LOST_WORKERS} workers were lost in the call "${call}". Look at their logs and memory, then resume.`;
  turn.halt({ status: "failed", error: { code: "io-failed", message } });
}
