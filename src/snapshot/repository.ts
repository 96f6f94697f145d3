import { realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { AdversarialError } from "../base/errors.js";
import { list, lstat, readRegular, unlessAbsent } from "./disk.js";
import { toRaw } from "./raw-path.js";

/** Where a checkout and its git folders are. All three are absolute. */
export interface Repository {
  root: string;
  gitDir: string;
  commonDir: string;
}

function followPointer(file: string, prefix: string): string | undefined {
  const text = readRegular(toRaw(file))?.bytes.toString();
  if (text === undefined) return undefined;
  const target = text.slice(prefix.length).replace(/[\r\n]+$/, "");
  const path = isAbsolute(target) ? target : `${dirname(file)}/${target}`;
  const found = text.startsWith(prefix) ? unlessAbsent(() => realpathSync.native(path)) : undefined;
  if (found) return found;
  throw new AdversarialError("not-a-repository", `${file} does not lead to a git folder. Repair it or remove it.`);
}

/** The repository whose checkout starts at `root`. */
export function repositoryAt(root: string): Repository | undefined {
  const dotGit = join(root, ".git");
  const stats = unlessAbsent(() => statSync(dotGit));
  // Agents' sandboxes leave an empty `.git` behind, which git passes over too.
  if (!stats || (stats.isDirectory() ? list(toRaw(dotGit)).length : stats.size) === 0) return undefined;
  const gitDir = stats.isDirectory() ? dotGit : followPointer(dotGit, "gitdir: ");
  if (!gitDir) return undefined;
  return { root, gitDir, commonDir: followPointer(join(gitDir, "commondir"), "") ?? gitDir };
}

/** Found without git, so that a plain folder needs none and a planted `core.worktree` redirects nothing. */
export function findRepository(dir: string): Repository | undefined {
  for (let root = dir; basename(root) !== ".git"; root = dirname(root)) {
    const repo = repositoryAt(root);
    // A damaged repository in `dir` itself must end in an error. A stray `.git` further up is none of ours.
    if (repo && (root === dir || lstat(toRaw(join(repo.gitDir, "HEAD"))))) return repo;
    if (root === dirname(root)) break;
  }
  return undefined;
}
