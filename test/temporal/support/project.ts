import { join } from "node:path";
import { git, makeRepo, tempDir } from "../../helpers/repo.js";

/** A user's checkout, and the bare repository that is its `origin`. */
export function makeProject(files?, ...initArgs) {
  const cwd = makeRepo(files, ...initArgs);
  const remote = join(tempDir(), "remote.git");
  git(cwd, "clone", "-q", "--bare", ".", remote);
  git(cwd, "remote", "add", "origin", remote);
  return { cwd, remote };
}

export const subjects = (repo, rev = "main") => git(repo, "log", "--format=%s", rev).split("\n");

export const refsIn = (repo, ...patterns) =>
  git(repo, "for-each-ref", "--format=%(refname)", ...patterns)
    .split("\n")
    .filter(Boolean);
