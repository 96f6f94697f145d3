import { readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { AdversarialError } from "../../base/errors.js";
import { removeAll, statOf } from "../paths.js";
import { refOf, setRef } from "../refs.js";
import { gitDirOf, gitDirsUsing, readLine, rootOfLinked } from "../registry.js";
import { git, isObjectId, type Repo } from "../repo.js";
import { lockClears } from "../transaction.js";
import { recordFile } from "./record.js";

// All else in a worktree's git directory is a lock, a sparse setting or the state of a half-done operation.
const ESSENTIAL = /^(HEAD|commondir|gitdir|index|logs|reftable|modules|sharedindex\..*)$/;
const STALE_LOCK_MS = 1000;

/** The git directory of the worktree at `dir`, if both are in a state that git can use. */
export function usableGitDir(repo: Repo, dir: string): string | undefined {
  const gitDir = statOf(dir)?.isDirectory() ? gitDirOf(repo, dir) : undefined;
  if (!gitDir) return undefined;
  const head = readLine(join(gitDir, "HEAD")) ?? "";
  const common = resolve(gitDir, readLine(join(gitDir, "commondir")) ?? "");
  return common === repo.commonDir && (isObjectId(head) || head.startsWith("ref: refs/")) ? gitDir : undefined;
}

export async function tidyGitDir({ root, gitDir }: Repo): Promise<void> {
  for (const name of readdirSync(gitDir)) if (!ESSENTIAL.test(name)) await removeAll(join(gitDir, name));
  const link = join(root, ".git");
  if (statOf(link)?.isFile() && readLine(link) === `gitdir: ${gitDir}`) return;
  await removeAll(link);
  writeFileSync(link, `gitdir: ${gitDir}\n`);
}

/** Forcing a branch that the user has checked out would leave their files at odds with it. */
export async function requireOwnBranch(repo: Repo, branch: string): Promise<void> {
  for (const gitDir of await gitDirsUsing(repo, refOf("branch", branch))) {
    const root = gitDir === repo.commonDir ? undefined : rootOfLinked(gitDir);
    if (root && (statOf(recordFile(root)) || !statOf(root))) continue;
    const message = `The branch "${branch}" is checked out in ${root ?? repo.root}. Switch that checkout to another branch.`;
    throw new AdversarialError("unsupported-repository", message);
  }
}

export async function pointHead(checkout: Repo, commit: string): Promise<void> {
  const head = readLine(join(checkout.gitDir, "HEAD"));
  if (checkout.branch === undefined) {
    if (head !== commit) await setRef(checkout, "HEAD", commit);
    return;
  }
  const ref = refOf("branch", checkout.branch);
  const file = join(checkout.commonDir, ref);
  // The branch is this checkout's alone, so a lock that stays was left by a worker that was killed.
  if (!(await lockClears(`${file}.lock`, STALE_LOCK_MS))) await removeAll(`${file}.lock`);
  if (readLine(file) !== commit) await setRef(checkout, ref, commit);
  if (head !== `ref: ${ref}`) await git(checkout, ["symbolic-ref", "HEAD", ref]);
}
