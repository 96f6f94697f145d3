import { rmdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { blockingParent, isUnder, parentsOf, rawInput, removeAll, repoPath, toRaw } from "./paths.js";
import { requireCommit, setRef } from "./refs.js";
import { readLine } from "./registry.js";
import { git, type Repo, records, revision } from "./repo.js";
import type { GitOptions } from "./run-git.js";
import { withScratchIndex } from "./scratch.js";

const MAX_CHECKOUT_WORKERS = 8;

/** Puts files or whole folders in the working folder as they are at `commit`. */
export async function restore(repo: Repo, commit: string, given: readonly string[]): Promise<void> {
  const paths = given.map(repoPath);
  if (paths.length === 0) return;
  await withScratchIndex(null, async (index) => {
    await git(repo, ["read-tree", revision(commit)], index);
    const wanted = new Set(paths.map(toRaw));
    const all = records((await git(repo, ["ls-files", "-z"], index)).stdout, "latin1");
    const files = all.filter((path) => isUnder(path, wanted));
    for (const path of paths.filter((path) => !blockingParent(repo.root, path))) {
      await removeAll(join(repo.root, path));
      const parents = parentsOf(path).filter((parent) => !repo.prefix.startsWith(`${parent}/`));
      // Only an empty folder can be removed this way, as git does after it deletes a file.
      for (const parent of parents.reverse()) await rmdir(join(repo.root, parent)).catch(() => {});
    }
    // git replaces a symlink that stands where a folder belongs.
    if (files.length > 0)
      await git(repo, ["checkout-index", "-f", "-z", "--stdin"], { ...index, input: rawInput(files) });
  });
}

export interface Listing {
  tracked: string[];
  /** With `others`: what the index lacks, ignored or not. A folder with no tracked file is one entry. */
  untracked: string[];
}

/** Forces tracked files and the index to `commit`, whatever state they are in. Gives raw paths. */
export async function forceFiles(
  repo: Repo,
  commit: string,
  options: GitOptions & { others?: boolean },
): Promise<Listing> {
  const workers = String(Math.min(availableParallelism(), MAX_CHECKOUT_WORKERS));
  const config = { "core.sparseCheckout": "false", "index.sparse": "false", "checkout.workers": workers };
  const settings = { ...options, config };
  const list = ["ls-files", "-z", "-v", "--cached", ...(options.others ? ["--others", "--directory"] : [])];
  const attempt = async (): Promise<string[]> => {
    await git(repo, ["read-tree", "--reset", "-u", commit], settings);
    return records((await git(repo, list, settings)).stdout, "latin1");
  };
  await removeAll(join(repo.gitDir, "index.lock"));
  let rows = await attempt().catch(() => undefined);
  if (!rows || rows.some((row) => row[0] !== "H" && row[0] !== "?")) {
    // The index is unreadable, or has flags that hide edits. Without it git writes every file afresh.
    await removeAll(join(repo.gitDir, "index"));
    rows = await attempt();
  }
  const listing: Listing = { tracked: [], untracked: [] };
  for (const row of rows) {
    if (row[0] === "?") listing.untracked.push(row.slice(2).replace(/\/$/, ""));
    else listing.tracked.push(row.slice(2));
  }
  return listing;
}

/** For a disposable checkout only: it overrides a lock on the index. */
export async function restoreTracked(repo: Repo, rev: string): Promise<void> {
  const commit = await requireCommit(repo, rev);
  await forceFiles(repo, commit, {});
  if (readLine(join(repo.gitDir, "HEAD")) === commit) return;
  const head = await git(repo, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"], { exitCodes: "any" });
  const [id, ref = "HEAD"] = head.exitCode === 0 ? head.stdout.toString().split("\n") : [];
  if (id === commit) return;
  // Code that ran here may have switched to a branch of the user's, which must not move.
  await setRef(repo, ref === `refs/heads/${repo.branch}` ? ref : "HEAD", commit);
}
