import { dirname } from "node:path";
import { messageOf } from "../../base/errors.js";
import { writeFileAtomic } from "../../base/files.js";
import type { GitWorkspace } from "../../git/index.js";
import type { Definition } from "../../pipeline/index.js";
import { Runner } from "../../runner/index.js";
import type { Cast } from "../cast.js";
import { discardedOf, type Ending, endingOf, giveUp, patchOf, resultOf } from "../conclude.js";
import type { EventBody, Revision } from "../events.js";
import type { GitSite, Site } from "../perform/site.js";
import type { Replay } from "../replay/replay.js";
import type { RunResult } from "../result.js";
import { filesOf } from "../store/paths.js";
import type { RunStore } from "../store/run-store.js";
import { pathsInside, realLocation, watchesOutside, watchOutside } from "../workbench/outside.js";
import { localTarget } from "../workbench/target.js";
import { Workbench } from "../workbench/workbench.js";
import { drive } from "./drive.js";
import { stopSignal } from "./stop-signal.js";

/** One stretch of a run in this process, from its start or a resume to an ending. */
export interface Stretch {
  definition: Definition;
  replay: Replay;
  store: RunStore;
  cast: Cast;
  repo: GitWorkspace | null;
  signal: AbortSignal | undefined;
  /** For a resume: the commits that the journal knows. */
  recorded?: Revision[];
  answer?: { call: string; approved: boolean };
  /** A person has given the run up. */
  rejection?: string;
}

/** Takes a run to its next ending. It throws nothing: a fault is a failed result. */
export async function runStretch(stretch: Stretch): Promise<RunResult> {
  const { store, replay, repo, rejection } = stretch;
  const { start, settings } = store.view;
  const recorded = [...(start.origin ? [start.origin.head] : []), ...(stretch.recorded ?? [])];
  const emit = (event: EventBody) => {
    store.emit(event);
    if (event.type === "call-finished" && event.head) recorded.push(event.head);
  };
  const stop = stopSignal(store, stretch.signal);
  let git: GitSite | null = null;
  let ending: Ending;
  try {
    for (const message of stretch.cast.warnings) emit({ type: "warning", message });
    const bench =
      repo &&
      (await Workbench.open({ repo, runId: start.runId, dir: store.dir, settings, recorded: () => recorded, emit }));
    git = bench && gitSiteOf(bench, stretch);
    if (rejection !== undefined) ending = await giveUp(replay, git?.bench, rejection);
    else {
      if (git && !replay.ending) await prepare(git, stretch);
      ending = await drive(replay, siteOf(stretch, git, emit), stop.signal);
    }
  } catch (thrown) {
    ending = endingOf(thrown);
  }
  stop.dispose();
  if (git) ending = await tidy(git, stretch, ending);
  const result = resultOf(ending, replay, store.view, store.dir);
  try {
    store.emit({ type: "run-ended", result }, result.endedAt);
  } catch (error) {
    // The result is true all the same, and a resume will arrive at it again.
    result.warnings.push(messageOf(error));
  }
  store.close();
  return result;
}

function gitSiteOf(bench: Workbench, { store, cast }: Stretch): GitSite {
  const { start, settings } = store.view;
  const { root } = bench.repo;
  const branch = start.origin?.target;
  return {
    bench,
    target: branch ? localTarget(bench.repo, bench.refs, start.runId, branch) : null,
    outside: null,
    userDir: root,
    controlPaths: pathsInside(root, [cast.providers?.file, settings.personaDir, start.source]),
  };
}

async function prepare(git: GitSite, { definition, store, recorded }: Stretch): Promise<void> {
  const { settings } = store.view;
  if (recorded) await git.bench.recover();
  if (!watchesOutside(definition, settings)) return;
  git.outside = await watchOutside(git.userDir, realLocation(dirname(store.dir)), settings, (event) =>
    store.emit(event),
  );
}

function siteOf({ definition, store, cast, answer }: Stretch, git: GitSite | null, emit: Site["emit"]): Site {
  const { dir, view } = store;
  return {
    ...{ definition, dir, git, emit, start: view.start, cwd: view.start.cwd, settings: view.settings },
    providers: cast.providers,
    personas: cast.personas,
    runner: new Runner({ recordDir: filesOf(dir).processes }),
    spent: () => view.spent,
    admit: emit,
    answerTo: (call) => (call === answer?.call ? answer.approved : undefined),
  };
}

/** A fault here cannot undo what was decided, so it is a warning. Only strict mode's last look can still fail a run. */
async function tidy({ bench, outside }: GitSite, { store, replay, cast }: Stretch, ending: Ending): Promise<Ending> {
  let final = ending;
  await outside?.look().catch((thrown) => {
    if (ending.status === "approved" && !ending.landing && store.view.settings.strict) final = endingOf(thrown);
  });
  const savePatch = async () =>
    writeFileAtomic(filesOf(store.dir).patch, await patchOf(replay, bench.repo, cast.providers), { sync: false });
  // A throwaway that lost a race or threw has had no turn to give up its branch.
  const close = async () => {
    await bench.close();
    if (final.status !== "approved" && final.status !== "rejected") return;
    for (const { id, commit, hasBranch } of discardedOf(replay)) if (id && hasBranch) await bench.discard(id, commit);
  };
  for (const chore of await Promise.allSettled([savePatch(), close()])) {
    if (chore.status === "rejected") store.view.warnings.add(`Tidying up failed: ${messageOf(chore.reason)}`);
  }
  return final;
}
