import { endingOf, type Replay, timeIsUp } from "../../engine/index.js";
import { DEFAULT_TASK_QUEUE } from "../options.js";
import { REFS } from "../run/entry.js";
import { routeOf } from "../worker/routes.js";
import type { Turn } from "./turn.js";

/** Keeps each payload small, and a run far below Temporal's limit on pending activities. Further calls wait. */
const MAX_OPEN_TICKETS = 64;

/** Stops the calls that are no longer wanted, and gives a ticket to each call that may start. */
export function advance(turn: Turn, replay: Replay): void {
  const { standing, progress } = turn;
  const { maxTimeMs } = progress.view.settings.budget;
  if (replay.ending) turn.stopAll();
  else if (maxTimeMs !== undefined && progress.view.spent.elapsedMs >= maxTimeMs) {
    turn.halt({ status: "paused", pause: { kind: "budget" }, reason: timeIsUp(maxTimeMs) });
    turn.stopAll();
  }
  for (const ticket of standing.tickets) if (!replay.calls.isWaiting(ticket.call)) ticket.stop = true;
  standing.deferred = standing.deferred.filter(({ until }) => Date.parse(until) > Date.now());
  if (replay.ending || standing.halt) return;
  try {
    issue(turn, replay);
  } catch (thrown) {
    turn.halt(endingOf(thrown));
  }
}

function issue(turn: Turn, { calls, root }: Replay): void {
  const { standing, run, progress } = turn;
  const taken = new Set([...standing.tickets, ...standing.deferred].map(({ call }) => call));
  const ready = calls.waiting.filter(({ call }) => !taken.has(call));
  const ownQueue = progress.view.start.cluster?.taskQueue ?? DEFAULT_TASK_QUEUE;
  for (const request of ready.slice(0, MAX_OPEN_TICKETS - standing.tickets.length)) {
    const { call, kind, name, hash } = request;
    const taskQueue = routeOf(request, root.definition, run.host) ?? ownQueue;
    const id = String(++standing.issued);
    standing.tickets.push({ id, call, hash, taskQueue });
    turn.opened.push(run.journal.remote.prefix + REFS.ticket(id));
    turn.emit({ type: "call-started", call, kind, name });
  }
}
