import { AdversarialError } from "../../base/errors.js";
import { Refused } from "../remote/remote.js";
import { REFS } from "../run/entry.js";
import type { HostedRun } from "../worker/hosted-run.js";
import type { Plan, TurnInput } from "../workflow/protocol.js";
import { advance } from "./advance.js";
import { closeTickets } from "./close-tickets.js";
import { checkCast, takeCommands } from "./commands.js";
import { conclude } from "./conclude.js";
import { Turn } from "./turn.js";

const MAX_SWAPS = 10;

/** A budget may be any number, but a timer may not. */
const MAX_WAIT_MS = 365 * 86_400_000;

/**
 * Adds what has happened to the journal, replays the flow, and says which calls should be under way. Each turn enters
 * the journal once: a second try of it, or a late one, finds it there.
 */
export function decide(run: HostedRun, input: TurnInput): Promise<Plan> {
  return run.inOrder(async () => {
    const { journal } = run;
    let refusal: string | undefined;
    for (let swap = 1; swap <= MAX_SWAPS; swap++) {
      if (swap > 1 || !isUpToDate(run, input)) await journal.pull();
      const isNext = journal.tip === null || journal.tip === input.after;
      if (!isNext && journal.entries.some(({ turn }) => turn === input.turn)) return planOf(run);
      if (!isNext && input.after !== null) {
        throw new AdversarialError("run-locked", `Another workflow has taken over the run ${run.runId}.`);
      }
      try {
        if (await takeTurn(run, input, refusal)) return planOf(run);
      } catch (error) {
        run.forgetProgress();
        // A rule against the run's branches must not keep its ending from being recorded.
        if (!(error instanceof Refused) || refusal !== undefined) throw error;
        refusal = error.message;
      }
      run.forgetProgress();
    }
    throw new AdversarialError("git-failed", `The refs of the run ${run.runId} keep moving.`);
  });
}

/** Whether this worker took the last turn and performed the calls that have ended since. Then it need not fetch. */
function isUpToDate({ journal: { tip, remote } }: HostedRun, { after, ended, commands }: TurnInput): boolean {
  const hasNotes = ended.every(({ id, note }) => remote.refs.get(remote.prefix + REFS.ticket(id)) === note);
  return after !== null && tip === after && hasNotes && commands.length === 0;
}

async function takeTurn(run: HostedRun, input: TurnInput, refusal: string | undefined): Promise<boolean> {
  const turn = new Turn(run, input.turn);
  if (run.journal.entries.length === 1) await checkCast(turn);
  await closeTickets(turn, input);
  await takeCommands(turn, input);
  if (!turn.progress.view.result) {
    const replay = await turn.replay();
    if (replay && turn.rejection === undefined) advance(turn, replay);
    await conclude(turn, replay, refusal);
  }
  return turn.append();
}

function planOf(run: HostedRun): Plan {
  const { tip, standing } = run.journal;
  const { view } = run.progress();
  const { status = "running", pause = null, landed = false } = view.result ?? {};
  const { attempts, knownCostUsd, elapsedMs } = view.spent;
  const { maxTimeMs } = view.settings.budget;
  const isWanted = standing.tickets.some(({ stop }) => !stop);
  const waits = [
    ...(standing.halt ? [] : standing.deferred.map(({ until }) => Date.parse(until) - Date.now())),
    ...(maxTimeMs !== undefined && (isWanted || standing.tickets.length === 0) ? [maxTimeMs - elapsedMs] : []),
  ];
  return {
    ...{ status, pause, landed, finishedCalls: view.finishedCalls, attempts, knownCostUsd, journal: tip ?? "" },
    tickets: standing.tickets.map(({ hash, ...ticket }) => ticket),
    ...(status === "running" &&
      waits.length > 0 && { wakeInMs: Math.max(1, Math.ceil(Math.min(MAX_WAIT_MS, ...waits))) }),
  };
}
