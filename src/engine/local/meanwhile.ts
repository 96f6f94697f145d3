import { AdversarialError } from "../../base/errors.js";
import type { GitWorkspace } from "../../git/index.js";
import { type Answered, GIVEN_UP, landedAlready } from "../answer.js";
import type { RunView } from "../store/view.js";
import { RunRefs } from "../workbench/refs.js";
import { localTarget } from "../workbench/target.js";

/** What is left of a person's answer, given what has happened in the repository since the run stopped. */
export async function meanwhile(
  repo: GitWorkspace,
  view: RunView,
  answered: Answered,
  isRedo: boolean,
): Promise<Answered> {
  // A run that died in the middle of landing may have landed. Then it can only be finished.
  if (await hasLanded(repo, view)) {
    if (isRedo) throw landedAlready(view.start.runId);
    return { ...answered, rejection: undefined };
  }
  const moved = await movedBranch(repo, view);
  if (!moved) return answered;
  if (answered.rejection !== undefined || answered.answer?.approved === false) return { rejection: GIVEN_UP };
  // A run goes on from its recorded commit. Whoever has committed on its branch would expect their work to land.
  throw new AdversarialError(
    "unsupported-repository",
    `${moved.branch} has commits that the run did not make, and a run lands only its own work. Give the run up (--reject) and merge the branch by hand, or keep those commits on another branch and put this one back: git branch --force ${moved.branch} ${moved.commit}`,
  );
}

async function hasLanded(repo: GitWorkspace, { start: { runId, origin } }: RunView): Promise<boolean> {
  if (!origin?.target) return false;
  const target = localTarget(repo, await RunRefs.read(repo, runId), runId, origin.target);
  const tip = await target.tip();
  return tip !== null && (await target.landedIn(tip)) !== undefined;
}

async function movedBranch(repo: GitWorkspace, { result }: RunView) {
  if (!result?.pause || result.pause.kind === "tamper" || !result.branch || !result.commit) return undefined;
  const { branch, commit } = result;
  const tip = await repo.resolve(`refs/heads/${branch}`);
  return tip && !(await repo.isAncestor(tip, commit)) ? { branch, commit } : undefined;
}
