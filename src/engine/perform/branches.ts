import { abortedError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { oneLine } from "../../base/text.js";
import type { CallResult, Revision } from "../events.js";
import type { CallRequest } from "../replay/request.js";
import type { Workbench } from "../workbench/workbench.js";
import { writerOf } from "./desks.js";
import { gitFor, type Site } from "./site.js";

/** Merges a nested pipeline's approved commit into its parent's branch, and removes its own. */
export async function mergeNested(request: CallRequest<"merge">, site: Site, signal: AbortSignal): Promise<CallResult> {
  const { bench, base, head } = gitFor(request, site);
  const { repo, refs } = bench;
  const { commit: theirs, flow } = request.input;
  await bench.guard.check();
  let merged = { commit: theirs, tree: await repo.treeOf(theirs) };
  if (!(await repo.isAncestor(head.commit, theirs))) {
    const result = await repo.merge(head.commit, theirs);
    if (!result.ok) return { output: { conflicts: result.conflicts, holds: [] } };
    const commit = await repo.createCommit({
      tree: result.tree,
      parents: [head.commit, theirs],
      message: `Merge ${oneLine(flow)}`,
    });
    merged = { commit, tree: result.tree };
  }
  // A hold protects what the user had. A test that an earlier nested pipeline added is not yet theirs.
  const holds: Json[] = [];
  for (const hold of request.holds) {
    if (hold.path === undefined || (await repo.readFile(base.commit, hold.path))) holds.push({ ...hold });
  }
  if (signal.aborted) throw abortedError(signal);
  await refs.set(bench.branchRef(request.flow.id), merged.commit);
  await bench.checkouts.remove(`writer-${writerOf(flow)}`);
  await bench.dropBranch(flow);
  return { output: { conflicts: [], holds }, head: merged };
}

export async function discardBranch(request: CallRequest<"discard">, site: Site): Promise<CallResult> {
  const { bench, head } = gitFor(request, site);
  const { id } = request.flow;
  await bench.guard.check();
  await bench.checkouts.remove(`writer-${writerOf(id)}`);
  await bench.discard(id, head.commit);
  return {};
}

/** An empty commit on the flow's branch that says why its work did not land. It runs nothing that a worker could plant. */
export async function commitRejection(
  bench: Workbench,
  flowId: string,
  head: Revision,
  reason: string,
): Promise<Revision> {
  const message = `[REJECTED] ${oneLine(reason, 100)}\n\n${oneLine(reason, 2000)}`;
  const commit = await bench.repo.createCommit({ tree: head.tree, parents: [head.commit], message });
  await bench.refs.set(bench.branchRef(flowId), commit);
  return { commit, tree: head.tree };
}
