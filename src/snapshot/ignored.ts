import { askGit, fields } from "./ask-git.js";
import { lstat } from "./disk.js";
import { type RawPath, toRaw } from "./raw-path.js";
import type { Repository } from "./repository.js";

const parentOf = (path: RawPath) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

/** Which of `paths`, relative to the folder `prefix`, git's rules ignore. */
export async function findIgnored(repo: Repository, prefix: RawPath, paths: RawPath[]): Promise<Set<RawPath>> {
  // Git would wait for ever on a `.gitignore` that is a FIFO. Everything below one counts as not ignored.
  const blocked = new Map<RawPath, boolean>();
  const isBlocked = (folder: RawPath): boolean => {
    const answer =
      blocked.get(folder) ??
      (lstat(`${toRaw(repo.root)}/${folder}/.gitignore`)?.isFIFO() || (folder !== "" && isBlocked(parentOf(folder))));
    blocked.set(folder, answer);
    return answer;
  };

  // "./" keeps a name that starts with a colon from being read as pathspec magic.
  const start = `./${prefix}`;
  const asked = paths.filter((path) => !isBlocked(parentOf(prefix + path)));
  const input = asked.map((path) => `${start}${path}\0`).join("");
  const output = await askGit(repo, ["check-ignore", "--no-index", "--stdin", "-z"], { input, mayBeEmpty: true });
  return new Set(fields(output).map((path) => path.slice(start.length)));
}
