import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { AdversarialError } from "../base/errors.js";
import { unlessAbsent } from "./disk.js";
import type { RawPath } from "./raw-path.js";
import type { Repository } from "./repository.js";

/** Git would wait for ever on a FIFO in one of these places. */
function refuseFifos({ gitDir, commonDir }: Repository): void {
  const own = ["HEAD", "config.worktree", "commondir"].map((name) => join(gitDir, name));
  const shared = ["config", "packed-refs", "info/exclude"].map((name) => join(commonDir, name));
  const fifo = [...own, ...shared].find((path) => unlessAbsent(() => statSync(path))?.isFIFO());
  if (fifo) throw new AdversarialError("io-failed", `${fifo} is a FIFO, which git cannot read. Put the file back.`);
}

/**
 * Runs a git command that only reads, and gives its raw output. With `mayBeEmpty`, exit code 1 means "none".
 * No caller's command reads the index or a work tree file, which is where git runs fsmonitor and filters.
 */
export async function askGit(
  repo: Repository,
  args: string[],
  { input, mayBeEmpty = false }: { input?: RawPath; mayBeEmpty?: boolean } = {},
): Promise<string> {
  refuseFifos(repo);
  const r = spawnSync(
    "git",
    ["-c", "core.fsmonitor=false", `--git-dir=${repo.gitDir}`, `--work-tree=${repo.root}`, ...args],
    { cwd: repo.root, input: Buffer.from(input ?? "", "latin1"), timeout: 60_000, maxBuffer: 1 << 30 },
  );
  if (r.status === 0 || (mayBeEmpty && r.status === 1)) return r.stdout.toString("latin1");
  throw new AdversarialError("git-failed", `git ${args[0]} failed in ${repo.root}: ${r.stderr}`);
}

/** The fields of `-z` output. */
export function fields(output: string): RawPath[] {
  return output.split("\0").slice(0, -1);
}
