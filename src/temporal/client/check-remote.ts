import { AdversarialError } from "../../base/errors.js";
import { branchOf, refsOf, type StartEvent } from "../../engine/index.js";
import { runGit } from "../../git/index.js";
import { type Definition, hasWriter, needsRepository } from "../../pipeline/index.js";
import type { Remote } from "../remote/remote.js";

const unsupported = (message: string) => new AdversarialError("unsupported-repository", message);

/** The start checks that only a cluster needs. */
export async function checkRemote(remote: Remote, definition: Definition, start: StartEvent): Promise<void> {
  const { runId, origin, settings } = start;
  if (!origin || !needsRepository(definition)) return;
  const lfs = ["grep", "--quiet", "-e", "^[^#]*filter=lfs", origin.head.commit, "--", ":(glob)**/.gitattributes"];
  if ((await runGit(origin.root, lfs, { exitCodes: [0, 1] })).exitCode === 0) {
    throw unsupported("The repository uses Git LFS, whose files would not travel between workers. Run it locally.");
  }
  if (!hasWriter(definition)) return;
  const own = [`refs/heads/${branchOf(runId)}`, `${refsOf(runId)}/*`];
  const [taken] = (await remote.list(["refs/heads/adversarial", ...own])).keys();
  if (taken === "refs/heads/adversarial") {
    throw unsupported(`A branch named "adversarial" on ${remote.name} leaves no room for those of runs. Rename it.`);
  }
  if (taken) {
    throw new AdversarialError("run-exists", `${remote.name} has ${taken} from another run. Choose another id.`);
  }
  if (!settings.merge || !origin.target) return;
  const tip = await remote.tipOf(origin.target);
  const ancestry =
    tip && (await remote.git(["merge-base", "--is-ancestor", origin.base.commit, tip], { exitCodes: [0, 1] }));
  if (ancestry && ancestry.exitCode === 0) return;
  const problem = tip ? `${origin.target} has commits that are` : `The branch ${origin.target} is`;
  throw unsupported(
    `${problem} not on ${remote.name}, where the run would land. Push first, or pass --no-merge (merge: false).`,
  );
}
