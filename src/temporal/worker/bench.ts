import { existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { readJsonIfPresent, writeFileAtomic } from "../../base/files.js";
import {
  type EventBody,
  Guard,
  type OutsideWatch,
  type Revision,
  type RunStart,
  refPatternsOf,
  refsOf,
  Workbench,
  watchesOutside,
  watchOutside,
} from "../../engine/index.js";
import { GitWorkspace } from "../../git/index.js";
import type { Remote } from "../remote/remote.js";
import type { Host } from "./host.js";
import type { Progress } from "./progress.js";

/** A run's checkouts on this worker, for one stretch of the run. */
export interface Bench {
  workbench: Workbench;
  outside: OutsideWatch | null;
  stretch: string;
  /** Events that belong to no one call. The next note takes them along. */
  unsent: EventBody[];
}

const markerIn = (dir: string): string => join(dir, "bench.json");

/** Where in the worker's clone the run's `cwd` is. */
export function cwdOf({ origin, cwd }: RunStart, { clone }: Host): string {
  return origin ? join(clone.root, relative(origin.root, cwd)) : clone.root;
}

/** Sets aside what an earlier process left in `dir`. Throws a pause if that process's agents have tampered with git. */
export async function openBench(dir: string, host: Host, progress: Progress, isTolerated: boolean): Promise<Bench> {
  const { view, stretch, recorded, definition } = progress;
  const { start, settings } = view;
  const earlier = readJsonIfPresent<{ stretch: string }>(markerIn(dir));
  if (isTolerated && earlier?.stretch !== stretch) Guard.forget(dir);
  writeFileAtomic(markerIn(dir), JSON.stringify({ stretch }), { sync: false });
  const cwd = cwdOf(start, host);
  mkdirSync(cwd, { recursive: true });
  const repo = cwd === host.clone.root ? host.clone : await GitWorkspace.open(cwd);
  const unsent: EventBody[] = [];
  const emit = (event: EventBody) => void unsent.push(event);
  const workbench = await Workbench.open({ repo, runId: start.runId, dir, settings, recorded: () => recorded, emit });
  if (earlier) await workbench.recover();
  else if (start.origin) await host.remember(start.origin.base.commit);
  const watches = watchesOutside(definition, settings);
  const outside = watches ? await watchOutside(repo.root, host.runsDir, settings, emit) : null;
  return { workbench, outside, stretch, unsent };
}

export const hasBench = (dir: string): boolean => existsSync(markerIn(dir));

/** Whatever is in `dir`, without entering a checkout: to mark a rejection, or to clear it away. */
export function benchAsItIs(dir: string, runId: string, { clone }: Host, recorded: Revision[]): Promise<Workbench> {
  if (!hasBench(dir)) writeFileAtomic(markerIn(dir), "{}", { sync: false });
  return Workbench.open({ repo: clone, runId, dir, settings: { copy: [] }, recorded: () => recorded, emit() {} });
}

export const rescuedIn = (workbench: Workbench, runId: string): [ref: string, commit: string][] =>
  workbench.refs.under(`${refsOf(runId)}/rescued/`);

/**
 * Removes the run's checkouts and refs from the clone, once all work that was set aside is on the remote. After
 * tampering it leaves everything and gives `false`.
 */
export async function clearBench(workbench: Workbench, runId: string, remote: Remote): Promise<boolean> {
  if (await workbench.guard.isTripped()) return false;
  await workbench.close();
  for (const [ref, commit] of rescuedIn(workbench, runId)) await remote.push([{ ref, to: commit, from: null }]);
  const { repo } = workbench;
  for (const ref of Object.keys(await repo.refs(...refPatternsOf(runId)))) await repo.setRef(ref, null);
  return true;
}
