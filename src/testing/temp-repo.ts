import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readIfPresent } from "../base/files.js";
import { type Files, putFiles } from "./files.js";
import { gitIn } from "./git.js";

/** A real git repository on the branch `main`, in a temporary folder. `using` removes it, as does `remove()`. */
export interface TempRepo extends Disposable {
  /** The checkout. Give it to a run as `cwd`. */
  readonly cwd: string;
  /** A folder beside the checkout. Give it to a run as `stateDir`, so that the run is removed with the repository. */
  readonly stateDir: string;
  /** Runs git in the checkout, and gives its output without the last line break. */
  git(...args: string[]): string;
  /** A file of the checkout, or `undefined` if there is none. */
  read(path: string): string | undefined;
  /** Writes or removes files, and commits nothing. */
  write(files: Files): void;
  /** Writes files, commits all that has changed, and gives the commit's id. */
  commit(files: Files, message?: string): string;
  remove(): void;
}

/** In the repository's own config, because the runs in it read the user's too. */
const CONFIG = `[user]
\tname = Scripted
\temail = scripted@example.invalid
[commit]
\tgpgSign = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

/** Makes a repository with `files` in its one commit. It needs no git identity and reads none of your git settings. */
export function tempRepo(files: Files = { "README.md": "# Project\n" }): TempRepo {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "adversarial-kit-")));
  const cwd = join(root, "repo");
  const remove = () => rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  const git = (...args: string[]) => gitIn(cwd, ...args);
  const commit = (changes: Files, message = "Change") => {
    putFiles(cwd, changes);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  };
  try {
    mkdirSync(cwd);
    git("init", "--quiet", "--initial-branch=main");
    appendFileSync(join(cwd, ".git", "config"), CONFIG);
    commit(files, "Start");
  } catch (error) {
    remove();
    throw error;
  }
  return {
    cwd,
    stateDir: join(root, "state"),
    git,
    read: (path) => readIfPresent(join(cwd, path))?.toString(),
    write: (changes) => putFiles(cwd, changes),
    commit,
    remove,
    [Symbol.dispose]: remove,
  };
}
