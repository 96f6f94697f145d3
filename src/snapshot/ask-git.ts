import { statSync } from "node:fs";
import { join } from "node:path";
import { AdversarialError } from "../base/errors.js";
import { runGit } from "../git/index.js";
import { unlessAbsent } from "./disk.js";
import type { RawPath } from "./raw-path.js";
import type { Repository } from "./repository.js";

const TIMEOUT_MS = 60_000;

/** Git would wait for ever on a FIFO in one of these places. */
function refuseFifos({ gitDir, commonDir }: Repository): void {
  const own = ["HEAD", "config.worktree", "commondir"].map((name) => join(gitDir, name));
  const shared = ["config", "packed-refs", "info/exclude"].map((name) => join(commonDir, name));
  const fifo = [...own, ...shared].find((path) => unlessAbsent(() => statSync(path))?.isFIFO());
  if (fifo) throw new AdversarialError("io-failed", `${fifo} is a FIFO, which git cannot read. Put the file back.`);
}

/**
 * Runs a git command that only reads, and gives its raw output. With `mayBeEmpty`, exit code 1 means "none".
 * Never pass a command that compares work tree files: that is where git runs the repository's filters.
 */
export async function askGit(
  repo: Repository,
  args: string[],
  { input, mayBeEmpty = false }: { input?: RawPath; mayBeEmpty?: boolean } = {},
): Promise<string> {
  refuseFifos(repo);
  const { stdout } = await runGit(repo.root, args, {
    // With no protocol allowed, a missing object cannot start a fetch through a configured program.
    env: {
      GIT_DIR: repo.gitDir,
      GIT_WORK_TREE: repo.root,
      GIT_ALLOW_PROTOCOL: "",
      GIT_NO_LAZY_FETCH: "1",
      GIT_FLUSH: "0",
    },
    input: input === undefined ? undefined : Buffer.from(input, "latin1"),
    exitCodes: mayBeEmpty ? [0, 1] : [0],
    timeoutMs: TIMEOUT_MS,
  });
  return stdout.toString("latin1");
}

/** Areas start together and some ask the same thing. Calls made in one synchronous stretch share one answer. */
export function shared<T>(read: (repo: Repository) => Promise<T>): (repo: Repository) => Promise<T> {
  const started = new WeakMap<Repository, Promise<T>>();
  return (repo) => {
    const answer = started.get(repo) ?? read(repo);
    started.set(repo, answer);
    queueMicrotask(() => started.delete(repo));
    return answer;
  };
}

/** The fields of `-z` output. */
export function fields(output: string): RawPath[] {
  return output.split("\0").slice(0, -1);
}
