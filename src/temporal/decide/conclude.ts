import { messageOf } from "../../base/errors.js";
import type { Replay } from "../../engine/index.js";
import {
  branchOf,
  discardedOf,
  discardedRefOf,
  type Ending,
  endingOf,
  giveUp,
  patchOf,
  resultOf,
} from "../../engine/index.js";
import { FILES, REFS } from "../run/entry.js";
import { benchAsItIs } from "../worker/bench.js";
import type { Turn } from "./turn.js";

/** Ends the run if it has an ending and nothing is running. `refusal` is why the remote would not take its branches. */
export async function conclude(turn: Turn, replay: Replay | undefined, refusal: string | undefined): Promise<void> {
  const { standing, progress, run } = turn;
  if (standing.tickets.length > 0) return;
  const ending = (replay && (await rejection(turn, replay))) ?? replay?.ending ?? standing.halt;
  if (!ending) return;
  const warn = (message: string) => turn.emit({ type: "warning", message });
  if (replay) {
    try {
      turn.files[FILES.patch] = await patchOf(replay, run.host.clone, run.host.providers);
    } catch (error) {
      warn(`Tidying up failed: ${messageOf(error)}`);
    }
    if (refusal === undefined) await publishBranches(turn, replay, ending);
    else warn(`The run's branches could not be published, but its journal keeps their commits. ${refusal}`);
  }
  const result = resultOf(ending, replay, progress.view, "");
  const head = replay?.root.head?.commit;
  if (result.evidenceRef && head && refusal === undefined) turn.updates.push({ ref: result.evidenceRef, to: head });
  const { prefix, refs } = run.journal.remote;
  // Another worker may have set it, unseen by this one.
  if (progress.view.settings.budget.maxCalls !== undefined) {
    await run.journal.remote.fetch();
    if (refs.has(prefix + REFS.tally)) turn.updates.push({ ref: prefix + REFS.tally, to: null });
  }
  Object.assign(standing, { halt: undefined, answer: undefined, deferred: [], lost: [] });
  turn.emit({ type: "run-ended", result }, result.endedAt);
}

async function rejection(turn: Turn, replay: Replay): Promise<Ending | undefined> {
  if (turn.rejection === undefined) return undefined;
  const { dir, runId, host } = turn.run;
  try {
    const bench = await benchAsItIs(dir, runId, host, turn.progress.recorded);
    // This clone's branch is as old as the last call that ran here.
    if (replay.root.hasBranch && replay.root.head) await bench.refs.set(bench.branchRef(""), replay.root.head.commit);
    const ending = await giveUp(replay, bench, turn.rejection);
    if (replay.root.head) turn.keep.push(replay.root.head.commit);
    return ending;
  } catch (thrown) {
    return endingOf(thrown);
  }
}

/** The branches that a local run would leave: those of flows whose work was neither merged nor landed. */
function branchesOf({ run }: Turn, { root }: Replay, ending: Ending): Record<string, string> {
  const isOnTarget = ending.status === "approved" && ending.landing !== undefined && ending.landing.status !== "kept";
  const branches = root.shared.flows.flatMap(({ ref: { id }, hasBranch, isThrowaway, head }) => {
    const isGone = id === "" ? isOnTarget : isThrowaway;
    return hasBranch && head && !isGone ? [[`refs/heads/${branchOf(run.runId, id)}`, head.commit]] : [];
  });
  return Object.fromEntries(branches);
}

async function publishBranches(turn: Turn, replay: Replay, ending: Ending): Promise<void> {
  const { standing, run } = turn;
  const [before, wanted] = [standing.branches, branchesOf(turn, replay, ending)];
  const changed = Object.keys({ ...before, ...wanted }).filter((ref) => before[ref] !== wanted[ref]);
  const actual = changed.length > 0 ? await run.journal.remote.list(changed) : undefined;
  for (const ref of changed) {
    const [from = null, to = null] = [actual?.get(ref), wanted[ref]];
    if (from === to) continue;
    if (from === null || from === before[ref]) turn.updates.push({ ref, from, to });
    else turn.emit({ type: "warning", message: `Someone else has pushed to ${ref}, so it was left as it is.` });
  }
  standing.branches = wanted;
  for (const { id, commit } of discardedOf(replay))
    turn.updates.push({ ref: discardedRefOf(run.runId, id), to: commit });
}
