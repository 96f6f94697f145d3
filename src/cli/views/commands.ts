import type { ClusterFlags, ViewFlags } from "../flags/tables.js";
import { pathOf } from "../paths.js";
import { connectionWords } from "../run/cluster.js";
import { shellLine } from "../terminal/format.js";
import type { Io } from "../terminal/io.js";

/** Commands to suggest, ready to paste in any folder. */
export interface Commands {
  of(...words: string[]): string;
  resume(runId: string, ...flags: string[]): string;
  git(repo: string, ...words: string[]): string;
  /** Where `--out` puts the run's product. */
  out: string | undefined;
}

export function commandsFor(io: Io, flags: ViewFlags & ClusterFlags): Commands {
  const state = flags.stateDir ? ["--state-dir", pathOf(io, flags.stateDir)] : [];
  const out = flags.out && pathOf(io, flags.out);
  const cluster = flags.temporal ? ["--temporal", ...connectionWords(io, flags)] : [];
  const of = (...words: string[]) => shellLine([...io.program, ...words, ...state]);
  return {
    of,
    resume: (runId, ...more) => of("resume", runId, ...more, ...(out ? ["--out", out] : []), ...cluster),
    git: (repo, ...words) => shellLine(["git", ...(repo === io.cwd ? [] : ["-C", repo]), ...words]),
    out,
  };
}
