import { join } from "node:path";
import { oneLine } from "../base/text.js";
import { changedFiles } from "./diff.js";
import { blockingParent, isUnder, parentsOf, statOf } from "./paths.js";
import { git, type Repo, records } from "./repo.js";
import type { Blocked, ChangedFile } from "./types.js";

const OPERATIONS = {
  MERGE_HEAD: "A merge",
  "rebase-merge": "A rebase",
  "rebase-apply": "A rebase",
  CHERRY_PICK_HEAD: "A cherry-pick",
  REVERT_HEAD: "A revert",
};

export const blocked = (message: string, paths: string[] = []): Blocked => ({
  ok: false,
  reason: "blocked",
  paths,
  message,
});

export function blockedBy(repo: Repo, paths: string[]): Blocked {
  const names = oneLine(paths.join(", "), 300);
  return blocked(`Uncommitted work in ${repo.root} is in the way: ${names}. Commit, stash or move it.`, paths);
}

export function operationInProgress(repo: Repo): Blocked | undefined {
  const name = Object.entries(OPERATIONS).find(([file]) => statOf(join(repo.gitDir, file)))?.[1];
  return name ? blocked(`${name} is in progress in ${repo.root}. Finish or abort it.`) : undefined;
}

/** Untracked and ignored files that applying `changes` would overwrite. git itself does not spare ignored ones. */
export async function filesInTheWay(repo: Repo, changes: readonly ChangedFile[]): Promise<string[]> {
  const leaving = new Set(changes.filter(({ kind }) => kind === "deleted").map(({ path }) => path));
  // Where the file system folds case, a file that is renamed from "a" to "A" seems to be in its own way.
  const folded = new Map([...leaving].map((path) => [path.toLowerCase(), path]));
  const isRespelled = (path: string, inode: number): boolean => {
    const old = folded.get(path.toLowerCase());
    return old !== undefined && statOf(join(repo.root, old))?.ino === inode;
  };
  const found = new Set<string>();
  for (const { path } of changes.filter(({ kind }) => kind === "added")) {
    const parent = blockingParent(repo.root, path);
    const stats = parent ? undefined : statOf(join(repo.root, path));
    if (parent && !leaving.has(parent)) found.add(parent);
    if (stats && !stats.isDirectory() && !isRespelled(path, stats.ino)) found.add(path);
    if (!stats?.isDirectory()) continue;
    const inside = records((await git(repo, ["ls-files", "-z", "--others", "--", path])).stdout);
    for (const file of inside) if (!leaving.has(file)) found.add(file);
  }
  return [...found];
}

/** Whatever uncommitted work, staged or not, stands between the checkout, which is at `from`, and `changes`. */
export async function workInTheWay(repo: Repo, changes: readonly ChangedFile[], from: string): Promise<string[]> {
  const touched = new Set(changes.map(({ path }) => path));
  const parents = new Set([...touched].flatMap(parentsOf));
  const staged = ["diff-index", "--cached", "-z", "--name-only", from, "--"];
  const outputs = await Promise.all([git(repo, staged), git(repo, ["ls-files", "-z", "--modified"])]);
  const edited = outputs.flatMap(({ stdout }) => records(stdout));
  const overlapping = edited.filter((path) => isUnder(path, touched) || parents.has(path));
  return [...new Set([...overlapping, ...(await filesInTheWay(repo, changes))])].sort();
}

export const changesBetween = (repo: Repo, from: string, to: string): Promise<ChangedFile[]> =>
  changedFiles(repo, from, to, false);
